// Saves are found by reading the file again and again: file events get lost on WSL2's Windows drives, and time stamps
// there are coarse. A change is graded once two readings agree, which merges a burst of saves and outlasts the moment
// in which an editor has emptied or renamed the file.
#include "learn/session.h"

#include "base/error.h"
#include "learn/keyboard.h"
#include "learn/reading.h"
#include "learn/screen.h"
#include "report/terminal.h"

#include <unistd.h>

enum { POLL_MILLISECONDS = 100, SETTLE_MILLISECONDS = 25 };

typedef struct {
    const GPtrArray *labs;
    const GradeOptions *options;
    Progress *progress;
    int current;
    char *file, *news, *problem;
    Result *result;
    char *graded, *seen; // fingerprints: of what the screen shows, and of the last reading
} Session;

static void replace(char **text, char *replacement)
{
    g_free(*text);
    *text = replacement;
}

static const Lab *current_lab(const Session *session)
{
    return session->labs->pdata[session->current];
}

static void open_lab(Session *session, int index)
{
    session->current = index;
    progress_set_current(session->progress, current_lab(session)->id);
    g_clear_pointer(&session->result, result_free);
    replace(&session->graded, NULL);
    replace(&session->seen, NULL);
}

// What hints are counted against. It leaves out the line, which moves as the learner types.
static char *fault_key(const Session *session)
{
    const Finding *fault = screen_fault(session->result);
    return fault ? g_strdup_printf("%s: %s", finding_id_name(fault->id), fault->message) : g_strdup("");
}

static int hints_shown(const Session *session)
{
    g_autofree char *key = fault_key(session);
    return CLAMP(progress_hints(session->progress, current_lab(session)->id, key), 0,
                 screen_hint_count(session->result));
}

static void clear_screen(void)
{
    fputs(isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 ? "\033[H\033[2J" : "\n", stdout);
}

static void draw(const Session *session)
{
    if (!session->graded) return;
    Screen screen = {session->labs,   session->progress, current_lab(session), session->file,
                     session->result, session->problem,  session->news,        hints_shown(session)};
    ReportOptions options = report_options_for(stdout, false);
    g_autofree char *text = screen_render(&screen, &options, terminal_height());
    clear_screen();
    fputs(text, stdout);
    fflush(stdout);
}

static Submission *read_submission(Session *session, GError **error)
{
    replace(&session->file, lab_student_file(current_lab(session), NULL));
    if (session->file) return submission_load_own((const char *[]){session->file, NULL}, NULL, error);
    g_autofree char *name = g_path_get_basename(current_lab(session)->stub);
    fail(error, "There is no `student_template/%s`. Put your file back, or run `cugrade init .` for a new stub.", name);
    return NULL;
}

static char *fingerprint(const Submission *submission)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < submission->sources->len; i++) {
        const char *text = ((Source *)submission->sources->pdata[i])->text;
        g_checksum_update(sum, (const guchar *)text, strlen(text) + 1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

// The next lab that is not passed yet, going round, or -1.
static int next_unpassed(const Session *session)
{
    for (guint step = 1; step < session->labs->len; step++) {
        int index = (session->current + step) % session->labs->len;
        if (!progress_passed(session->progress, ((Lab *)session->labs->pdata[index])->id)) return index;
    }
    return -1;
}

// Only a first pass moves on, so that the learner can go back and improve a lab.
static void note_pass(Session *session)
{
    const Lab *lab = current_lab(session);
    if (progress_passed(session->progress, lab->id)) return;
    progress_set_passed(session->progress, lab->id);
    int next = next_unpassed(session);
    if (next < 0) return;
    replace(&session->news,
            g_strdup_printf(
                "✓ You passed \"%s\" with %d/%d.%s", lab->title, session->result->score, session->result->max_score,
                session->result->findings->len ? " Its report has remarks: go back with p to read them." : ""));
    open_lab(session, next);
}

static void grade(Session *session, Submission *submission)
{
    if (isatty(STDOUT_FILENO)) fputs("Grading…\r", stdout);
    fflush(stdout);
    g_autoptr(GError) problem = NULL;
    session->result = grade_submission(current_lab(session), submission, session->options, &problem);
    if (!session->result) {
        replace(&session->problem, g_strdup_printf("cugrade could not grade the file: %s", problem->message));
        return;
    }
    result_limit_feedback(session->result, current_lab(session)->feedback);
    if (result_status(session->result) == STATUS_PASSED) note_pass(session);
}

static bool is_settled(const Session *session)
{
    return session->graded && g_str_equal(session->graded, session->seen);
}

// Returns whether anything changed.
static bool look_for_save(Session *session)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Submission) submission = read_submission(session, &problem);
    g_autofree char *before = g_steal_pointer(&session->seen);
    session->seen = submission ? fingerprint(submission) : g_strdup(problem->message);
    if (is_settled(session) || (session->graded && !g_str_equal(before, session->seen))) return false;

    if (session->graded) replace(&session->news, NULL);
    replace(&session->graded, g_strdup(session->seen));
    g_clear_pointer(&session->result, result_free);
    if (submission)
        grade(session, g_steal_pointer(&submission));
    else
        replace(&session->problem, g_strdup(problem->message));
    return true;
}

static void give_hint(Session *session)
{
    g_autofree char *key = fault_key(session);
    if (screen_hint_count(session->result) > 0)
        progress_set_hints(session->progress, current_lab(session)->id, key, hints_shown(session) + 1);
}

// Takes ownership of `text`, and does nothing if that is NULL.
static void show(bool (*page)(const char *), char *text)
{
    if (!text) return;
    keyboard_close();
    clear_screen();
    bool paged = page(text);
    g_free(text);
    keyboard_open();
    if (paged || !isatty(STDIN_FILENO)) return;
    fputs("\nPress any key to go back.", stdout);
    fflush(stdout);
    while (keyboard_read(-1) == KEY_REDRAW) continue;
}

static void show_report(const Session *session)
{
    ReportOptions options = report_options_for(stdout, false);
    options.no_pointers = true;
    if (session->result) show(reading_page, report_text(session->result, &options));
}

static void choose_lab(Session *session, int index)
{
    if (index < 0 || index >= (int)session->labs->len) return;
    replace(&session->news, NULL);
    open_lab(session, index);
}

static int index_of_number(const GPtrArray *labs, int number)
{
    for (guint i = 0; i < labs->len; i++)
        if (((Lab *)labs->pdata[i])->number == number) return (int)i;
    return -1;
}

// Returns whether the key means anything.
static bool obey(Session *session, int key)
{
    const Finding *fault = screen_fault(session->result);
    switch (key) {
    case 'h': give_hint(session); return true;
    case 'e': show(reading_show, fault ? reading_lesson(fault->id, NULL) : NULL); return true;
    case 'w': show(reading_show, reading_walkthrough(current_lab(session), NULL)); return true;
    case 'r': show_report(session); return true;
    case 'n': choose_lab(session, session->current + 1); return true;
    case 'p': choose_lab(session, session->current - 1); return true;
    case '1' ... '9': choose_lab(session, index_of_number(session->labs, key - '0')); return true;
    default: return key == KEY_REDRAW;
    }
}

static bool run_loop(Session *session, GError **error)
{
    for (;;) {
        bool changed = look_for_save(session);
        if (!changed) {
            int key = keyboard_read(is_settled(session) ? POLL_MILLISECONDS : SETTLE_MILLISECONDS);
            if (key == 'q' || key == KEY_END) return true;
            changed = obey(session, key);
        }
        if (changed && !progress_save(session->progress, error)) return false;
        if (changed) draw(session);
    }
}

static int saved_place(const Session *session)
{
    for (guint i = 0; i < session->labs->len; i++)
        if (g_strcmp0(((Lab *)session->labs->pdata[i])->id, progress_current(session->progress)) == 0) return (int)i;
    return 0;
}

static bool in_workspace(const GPtrArray *labs)
{
    for (guint i = 0; i < labs->len; i++) {
        g_autofree char *file = lab_student_file(labs->pdata[i], NULL);
        if (file) return true;
    }
    return false;
}

bool session_run(const GPtrArray *labs, int first, const GradeOptions *options, GError **error)
{
    if (!in_workspace(labs))
        return fail(error, "this folder has no lab files; go to your workspace, or make one with `cugrade init DIR`");
    g_autoptr(Progress) progress = progress_load(PROGRESS_FILE, error);
    if (!progress) return false;

    Session session = {.labs = labs, .options = options, .progress = progress};
    open_lab(&session, first < 0 ? saved_place(&session) : first);
    keyboard_open();
    bool ended_well = run_loop(&session, error);
    keyboard_close();
    if (ended_well) puts("Your place is saved.");

    g_clear_pointer(&session.result, result_free);
    char *texts[] = {session.file, session.news, session.problem, session.graded, session.seen};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
    return ended_well;
}
