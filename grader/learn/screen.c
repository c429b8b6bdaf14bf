#include "learn/screen.h"

#include "learn/reading.h"
#include "report/text.h"
#include "report/wording.h"

typedef enum { HINT_IDEA, HINT_PLACE, HINT_FIX } Hint;

// What each level of feedback allows, in the order given.
static const struct {
    int count;
    Hint hints[3];
} ladders[] = {
    [FEEDBACK_SCORE] = {0},
    [FEEDBACK_FINDINGS] = {1, {HINT_PLACE}},
    [FEEDBACK_HINTS] = {2, {HINT_IDEA, HINT_PLACE}},
    [FEEDBACK_FIXES] = {3, {HINT_IDEA, HINT_PLACE, HINT_FIX}},
};

const Finding *screen_fault(const Result *result)
{
    if (!result || result->findings->len == 0 || result_status(result) == STATUS_PASSED) return NULL;
    return result->findings->pdata[0];
}

// There is nothing to puzzle out about a file that never ran, so that is shown whole.
static bool is_puzzle(const Finding *fault)
{
    return fault && fault->id > FINDING_NOT_STARTED;
}

int screen_hint_count(const Result *result)
{
    return is_puzzle(screen_fault(result)) ? ladders[result->feedback].count : 0;
}

static void print_course(Terminal *terminal, const Screen *screen)
{
    g_autofree char *title = wording_lab_title(screen->lab->id, screen->lab->title);
    terminal_print(terminal, STYLE_STRONG, "%s", title);
    terminal_print(terminal, STYLE_PLAIN, "   ");
    for (guint i = 0; i < screen->labs->len; i++) {
        const Lab *lab = screen->labs->pdata[i];
        bool passed = progress_passed(screen->progress, lab->id), current = lab == screen->lab;
        g_autofree char *name = lab->number ? g_strdup_printf("%d", lab->number) : g_strdup(lab->name);
        terminal_print(terminal,
                       passed    ? STYLE_GOOD
                       : current ? STYLE_STRONG
                                 : STYLE_FAINT,
                       "%s%s%s%s", current ? "[" : " ", name, passed ? "✓" : "", current ? "]" : " ");
    }
    terminal_end_line(terminal);
    if (screen->file) terminal_prose(terminal, STYLE_PLAIN, "Edit `%s`; every save is graded.", screen->file);
}

static bool all_passed(const Screen *screen)
{
    for (guint i = 0; i < screen->labs->len; i++)
        if (!progress_passed(screen->progress, ((Lab *)screen->labs->pdata[i])->id)) return false;
    return true;
}

static void print_score(Terminal *terminal, const Result *result)
{
    guint passed = 0;
    for (guint i = 0; i < result->cases->len; i++) passed += g_array_index(result->cases, CaseResult, i).passed;
    g_autofree char *verdict = wording_verdict(result);
    terminal_gap(terminal);
    if (result_has_score(result))
        terminal_print(terminal, result_status(result) == STATUS_PASSED ? STYLE_HELP : STYLE_STRONG, "Score: %d/%d  ",
                       result->score, result->max_score);
    if (result_status(result) == STATUS_FAILED)
        terminal_prose(terminal, STYLE_PLAIN, "%u of %u cases passed. %s", passed, result->cases->len, verdict);
    else
        terminal_prose(terminal, STYLE_PLAIN, "%s", verdict);
}

static void print_idea(Terminal *terminal, const Lab *lab, FindingId id)
{
    g_autofree char *lesson = lab->hints[id] ? NULL : reading_lesson(id, NULL);
    g_autofree char *idea = lesson ? lesson_idea(lesson) : g_strdup(lab->hints[id]);
    terminal_pad(terminal, 2);
    terminal_prose(terminal, STYLE_PLAIN, "%s", idea ? idea : "");
}

static void print_place(Terminal *terminal, const Result *result, const Finding *fault)
{
    text_excerpt(terminal, result->submission, fault);
    text_notes(terminal, fault);
    if (fault->help) text_remark(terminal, STYLE_HELP, "help", fault->help);
}

static void print_fix(Terminal *terminal, const Finding *fault)
{
    text_fixes(terminal, fault);
    if (fault->fixes->len > 0) return;
    terminal_pad(terminal, 2);
    terminal_prose(terminal, STYLE_PLAIN,
                   "cugrade found no small edit that makes every case pass. Press e for a worked example of "
                   "this mistake and its fix, or w for the lab's steps.");
}

static void print_hints(Terminal *terminal, const Screen *screen, const Finding *fault, int first)
{
    static const char *const names[] = {"the idea", "the place", "the fix"};
    for (int i = first; i < screen->hints; i++) {
        Hint hint = ladders[screen->result->feedback].hints[i];
        terminal_gap(terminal);
        terminal_prose(terminal, STYLE_HELP, "Hint %d of %d: %s", i + 1, screen_hint_count(screen->result),
                       names[hint]);
        switch (hint) {
        case HINT_IDEA: print_idea(terminal, screen->lab, fault->id); break;
        case HINT_PLACE: print_place(terminal, screen->result, fault); break;
        case HINT_FIX: print_fix(terminal, fault); break;
        }
    }
}

static void print_next_step(Terminal *terminal, const Screen *screen, const Finding *fault)
{
    const char *step = NULL;
    if (fault && fault->id == FINDING_NOT_STARTED && screen->lab->walkthrough)
        step = "Press w to read this lab's walkthrough first.";
    else if (result_status(screen->result) == STATUS_PASSED)
        step = all_passed(screen) ? "You have passed every lab. Well done." : "Press n for the next lab.";
    if (!step) return;
    terminal_gap(terminal);
    terminal_prose(terminal, STYLE_STRONG, "%s", step);
}

static void print_key(Terminal *terminal, const char *key, const char *meaning)
{
    if (terminal_column(terminal) + (int)(strlen(key) + 1 + strlen(meaning)) > terminal->width)
        terminal_end_line(terminal);
    terminal_print(terminal, STYLE_CODE, "%s", key);
    terminal_print(terminal, STYLE_PLAIN, " %s   ", meaning);
}

static void print_keys(Terminal *terminal, const Screen *screen)
{
    terminal_gap(terminal);
    if (screen->hints < screen_hint_count(screen->result)) print_key(terminal, "h", "hint");
    if (screen_fault(screen->result)) print_key(terminal, "e", "explain");
    if (screen->lab->walkthrough) print_key(terminal, "w", "walkthrough");
    if (screen->result) print_key(terminal, "r", "full report");
    print_key(terminal, "n/p", "other labs");
    print_key(terminal, "q", "quit");
    terminal_end_line(terminal);
}

// Leaves out `omitted` parts, the picture first and then the earliest hints.
static char *render(const Screen *screen, const ReportOptions *options, int omitted)
{
    Terminal terminal = terminal_new(options);
    if (screen->news) terminal_prose(&terminal, STYLE_HELP, "%s", screen->news);
    terminal_gap(&terminal);
    print_course(&terminal, screen);
    if (screen->result) {
        const Finding *fault = screen_fault(screen->result);
        if (!fault || fault->id != FINDING_NOT_STARTED) print_score(&terminal, screen->result);
        if (is_puzzle(fault) && omitted == 0) text_picture(&terminal, screen->result->picture);
        terminal_gap(&terminal);
        if (fault) text_headline(&terminal, fault);
        if (is_puzzle(fault))
            print_hints(&terminal, screen, fault, MAX(omitted - 1, 0));
        else if (fault)
            print_place(&terminal, screen->result, fault);
        print_next_step(&terminal, screen, fault);
    } else {
        terminal_gap(&terminal);
        terminal_prose(&terminal, STYLE_WARNING, "%s", screen->problem);
    }
    print_keys(&terminal, screen);
    return terminal_finish(&terminal);
}

char *screen_render(const Screen *screen, const ReportOptions *options, int height)
{
    for (int omitted = 0;; omitted++) {
        char *text = render(screen, options, omitted);
        if (line_count(text) < height || omitted >= MAX(screen->hints, 1)) return text;
        g_free(text);
    }
}
