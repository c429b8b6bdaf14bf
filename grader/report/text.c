// The report that a student reads. A terminal shows the end of what was printed, so the order is: what ran, what it
// cost, and then the findings, the picture and the score, which stay on the screen. With no error to
// read, the GPU's results take that place.
#include "report/text.h"

#include "base/text.h"
#include "report/marks.h"
#include "report/wording.h"

enum {
    INDENT = 2,
    LAB_OUTPUT_LINES = 12, // in a lab, printing is only a debugging aid
    MAX_FULL_FINDINGS = 8, // any more are listed one to a line
};

Style severity_style(Severity severity)
{
    return severity == SEVERITY_ERROR ? STYLE_ERROR : severity == SEVERITY_WARNING ? STYLE_WARNING : STYLE_NOTE;
}

void text_headline(Terminal *terminal, const Finding *finding)
{
    Terminal line = terminal_fragment(terminal);
    terminal_print(&line, severity_style(finding->severity), "%s[%s]", severity_name(finding->severity),
                   finding_id_name(finding->id));
    terminal_print(&line, STYLE_STRONG, ": %s", finding->message);
    g_autofree char *styled = terminal_finish(&line);
    g_auto(GStrv) lines = wrap_lines(styled, terminal->width - INDENT);
    for (char **part = lines; *part; part++)
        g_string_append_printf(terminal->text, "%*s%s\n", part > lines ? INDENT : 0, "", *part);
}

void text_remark(Terminal *terminal, Style style, const char *kind, const char *text)
{
    terminal_pad(terminal, INDENT);
    terminal_print(terminal, style, "%4s:", kind);
    terminal_print(terminal, STYLE_PLAIN, " ");
    terminal_prose(terminal, STYLE_PLAIN, "%s", text);
}

void text_notes(Terminal *terminal, const Finding *finding)
{
    for (guint i = 0; i < finding->notes->len; i++) text_remark(terminal, STYLE_NOTE, "note", finding->notes->pdata[i]);
}

// The patch is indented evenly, which `patch` accepts.
static void print_patch(Terminal *terminal, const char *patch)
{
    g_autofree char *printable = text_printable(patch);
    g_auto(GStrv) lines = g_strsplit(printable, "\n", 0);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        terminal_pad(terminal, strlen("  note: "));
        terminal_print(terminal, diff_line_style(*line), "%s", *line);
        terminal_print(terminal, STYLE_PLAIN, "\n");
    }
}

void text_fixes(Terminal *terminal, const Finding *finding)
{
    for (guint i = 0; i < finding->fixes->len; i++) {
        const Fix *fix = &g_array_index(finding->fixes, Fix, i);
        text_remark(terminal, STYLE_HELP, i ? "or" : "fix", fix->summary ? fix->summary : "");
        print_patch(terminal, fix->patch);
    }
}

static void print_finding(Terminal *terminal, const Result *result, const Finding *finding, bool show_fix)
{
    terminal_gap(terminal);
    text_headline(terminal, finding);
    text_excerpt(terminal, result->submission, finding);
    text_notes(terminal, finding);
    if (finding->help) text_remark(terminal, STYLE_HELP, "help", finding->help);
    if (show_fix) text_fixes(terminal, finding);
}

static void print_pointer(Terminal *terminal, const char *kind, const char *text)
{
    terminal_print(terminal, STYLE_FAINT, "  %4s: ", kind);
    terminal_prose(terminal, STYLE_FAINT, "%s", text);
}

static void print_pointers(Terminal *terminal, const Result *result, const Finding *finding,
                           const ReportOptions *options)
{
    const char *offer = wording_fix_offer(result, finding, options);
    if (offer) print_pointer(terminal, "fix", offer);
    g_autofree char *more = wording_more(finding, options);
    if (findings_find(result->findings, finding->id) == finding) print_pointer(terminal, "more", more);
}

static void print_brief_finding(Terminal *terminal, const Result *result, const Finding *finding)
{
    terminal_print(terminal, severity_style(finding->severity), "%s[%s]", severity_name(finding->severity),
                   finding_id_name(finding->id));
    if (finding->at.line > 0)
        terminal_print(terminal, STYLE_PLAIN, " at %s:%d", source_name(result->submission, finding->at),
                       finding->at.line);
    terminal_end_line(terminal);
    terminal_pad(terminal, INDENT);
    terminal_prose(terminal, STYLE_PLAIN, "%s", finding->message);
}

// Speed matters only once the answer is right, so efficiency notes are brief while there are errors.
static void print_findings(Terminal *terminal, const Result *result, const ReportOptions *options)
{
    bool failed = result_status(result) == STATUS_FAILED, brief = false;
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (i >= MAX_FULL_FINDINGS ||
            (failed && finding->severity == SEVERITY_NOTE && finding->id >= FINDING_UNCOALESCED)) {
            if (!brief) terminal_gap(terminal);
            print_brief_finding(terminal, result, finding);
            brief = true;
            continue;
        }
        print_finding(terminal, result, finding, options->show_fix);
        if (!options->no_pointers) print_pointers(terminal, result, finding, options);
        brief = false;
    }
}

// Every line has a margin, so that a program cannot print something that passes for the report.
void text_printed(Terminal *terminal, const char *output, int max_lines, bool cut)
{
    g_autofree char *printable = text_printable(output ? output : "");
    g_auto(GStrv) lines = g_strsplit(printable, "\n", 0);
    for (int i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++) {
        if (i == max_lines) {
            cut = true;
            break;
        }
        terminal_print(terminal, STYLE_FAINT, "  │");
        terminal_print(terminal, STYLE_PLAIN, " %s", lines[i]);
        terminal_end_line(terminal);
    }
    if (cut) terminal_prose(terminal, STYLE_FAINT, "  … and more, not shown");
}

static void print_output(Terminal *terminal, const Result *result)
{
    g_autofree char *heading = wording_output_heading(result);
    if (!heading) return;
    terminal_gap(terminal);
    terminal_prose(terminal, STYLE_STRONG, "%s", heading);
    text_printed(terminal, result->output, result->lab ? LAB_OUTPUT_LINES : G_MAXINT, result->output_cut);
}

static void print_verdict(Terminal *terminal, const Result *result)
{
    static const Style styles[] = {
        [STATUS_PASSED] = STYLE_HELP, [STATUS_FAILED] = STYLE_STRONG, [STATUS_UNSUPPORTED] = STYLE_WARNING};
    Style style = styles[result_status(result)];
    terminal_gap(terminal);
    if (result_has_score(result))
        terminal_print(terminal, style, "Score: %d/%d  ", result->score, result->max_score);
    else if (result->lab)
        terminal_print(terminal, style, "No score.  ");

    g_autofree char *verdict = wording_verdict(result);
    g_autoptr(GString) text = g_string_new(verdict);
    const Finding *first = result->findings->len > 0 ? result->findings->pdata[0] : NULL;
    if (first && first->severity == SEVERITY_ERROR && first->at.line > 0)
        g_string_append_printf(text, " Start at %s:%d.", source_name(result->submission, first->at), first->at.line);
    terminal_prose(terminal, result->lab ? STYLE_PLAIN : style, "%s", text->str);
}

char *report_text(const Result *result, const ReportOptions *options)
{
    Terminal terminal = terminal_new(options);
    if (result->lab) {
        g_autofree char *title = wording_title(result);
        terminal_print(&terminal, STYLE_STRONG, "%s", title);
        terminal_print(&terminal, STYLE_FAINT, "  %s", source_name(result->submission, (Location){0}));
        terminal_end_line(&terminal);
    }
    text_cases(&terminal, result);
    print_output(&terminal, result);
    bool failed = result_status(result) == STATUS_FAILED;
    if (failed) text_gpu(&terminal, result->gpu);
    print_findings(&terminal, result, options);
    text_picture(&terminal, result->picture);
    if (!failed) text_gpu(&terminal, result->gpu);
    print_verdict(&terminal, result);
    if (result->reproduce) terminal_print(&terminal, STYLE_PLAIN, "To get this result again: %s\n", result->reproduce);
    return terminal_finish(&terminal);
}
