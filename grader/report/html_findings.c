// Findings in HTML, twice: each as a card with its excerpt, and all of them on the full source. The two link to each
// other.
#include "report/html.h"
#include "report/marks.h"
#include "report/wording.h"

enum { CONTEXT_LINES = 1, DRAWN_BARRIERS = 2 };

static const Finding *finding_at(const Result *result, guint index)
{
    return result->findings->pdata[index];
}

// Ends a line of code. `marks` are that line's, in order; where two overlap, the first keeps the overlap.
static void print_code(GString *page, const char *line, const Mark *marks, int count, const char *primary_class)
{
    int done = 0, length = strlen(line);
    page_print(page, "<code>");
    for (int i = 0; i < count; i++) {
        int start = CLAMP(marks[i].start, done, length), end = CLAMP(marks[i].end, start, length);
        if (start == end) continue;
        g_autofree char *before = g_strndup(line + done, start - done), *marked = g_strndup(line + start, end - start);
        page_print(page, "%s<mark class=\"%s\">%s</mark>", before, marks[i].primary ? primary_class : "note", marked);
        done = end;
    }
    page_print(page, "%s</code></div>\n", line + done);
}

static void print_excerpt_line(GString *page, const Submission *submission, Location at, const Mark *marks, int count,
                               const char *primary_class)
{
    g_autofree char *line = submission_line(submission, at);
    if (!line) return;
    page_print(page, "<div><span class=\"n\">%d</span>", at.line);
    print_code(page, line, marks, count, primary_class);
    for (int i = 0; i < count; i++) {
        if (!marks[i].text) continue;
        page_print(page, "<div class=\"label %s\"><span>", marks[i].primary ? primary_class : "note");
        page_prose(page, marks[i].text);
        page_print(page, "</span></div>\n");
    }
}

static void print_excerpt(GString *page, const Submission *submission, const Finding *finding)
{
    g_autoptr(GArray) array = marks_of(submission, finding);
    const Mark *marks = (const Mark *)array->data;
    if (array->len == 0) return;

    page_print(page, "<div class=\"code\">\n");
    Location last = {finding->at.file, 0, 0};
    for (guint first = 0, end = 0; first < array->len; first = end) {
        Location at = {marks[first].file, marks[first].line, 0};
        while (end < array->len && marks[end].file == at.file && marks[end].line == at.line) end++;
        if (at.file != last.file) {
            page_print(page, "<div class=\"faint\"><span class=\"n\">in</span>%s</div>\n", source_name(submission, at));
            last = (Location){at.file, 0, 0};
        }
        if (last.line > 0 && last.line < at.line - CONTEXT_LINES - 1)
            page_print(page, "<div><span class=\"n\">⋮</span></div>\n");
        for (last.line = MAX(last.line + 1, at.line - CONTEXT_LINES); last.line < at.line; last.line++)
            print_excerpt_line(page, submission, last, NULL, 0, NULL);
        print_excerpt_line(page, submission, at, marks + first, end - first, severity_name(finding->severity));
    }
    page_print(page, "</div>\n");
}

static void print_running(GString *page)
{
    page_print(page, "<tr class=\"runs\" aria-hidden=\"true\"><td></td><td></td></tr>\n");
}

static void print_shared_barriers(GString *page, int count)
{
    for (int number = MAX(count - DRAWN_BARRIERS + 1, 1); number <= count; number++) {
        bool summed = number > 1 && number == count - DRAWN_BARRIERS + 1;
        page_print(page, "<tr class=\"barrier\"><td colspan=\"2\">%s %d: both threads wait here</td></tr>\n",
                   summed ? "barriers 1 to" : "barrier", number);
        print_running(page);
    }
}

static void print_separate_barriers(GString *page, const RaceSide *sides)
{
    if (sides[0].barriers_passed + sides[1].barriers_passed == 0) return;
    page_print(page, "<tr class=\"barrier apart\">");
    for (int i = 0; i < 2; i++)
        page_print(page, "<td>has passed %d barrier%s of its block</td>", sides[i].barriers_passed,
                   sides[i].barriers_passed == 1 ? "" : "s");
    page_print(page, "</tr>\n");
    print_running(page);
}

static void print_access(GString *page, const Submission *submission, const RaceSide *side, int lane)
{
    g_autofree char *line = submission_line(submission, side->at);
    g_string_append(page, lane ? "<tr class=\"access\"><td class=\"idle\"></td>" : "<tr class=\"access\">");
    page_print(page, "<td><div><b>%s</b> on line %d<code>%s</code></div></td>", side->writes ? "writes" : "reads",
               side->at.line, line ? g_strstrip(line) : "");
    g_string_append(page, lane ? "</tr>\n" : "<td class=\"idle\"></td></tr>\n");
    print_running(page);
}

static void print_timeline(GString *page, const Submission *submission, const RaceSide *sides)
{
    bool same_block = memcmp(&sides[0].block, &sides[1].block, sizeof(Dim3)) == 0;
    page_print(page, "<table class=\"timeline\"><caption>The two threads, with time running downward</caption>\n<tr>");
    for (int i = 0; i < 2; i++) {
        g_autofree char *thread = wording_index(sides[i].thread), *block = wording_index(sides[i].block);
        page_print(page, "<th scope=\"col\">Thread %s of block %s</th>", thread, block);
    }
    page_print(page, "</tr>\n");
    print_running(page);
    if (same_block && sides[0].barriers_passed == sides[1].barriers_passed)
        print_shared_barriers(page, sides[0].barriers_passed);
    else
        print_separate_barriers(page, sides);
    print_access(page, submission, &sides[0], 0);
    page_print(page, "<tr class=\"missing\"><td colspan=\"2\">%s, so either can come first</td></tr>\n",
               same_block ? "no barrier between them" : "blocks never wait for each other");
    print_running(page);
    print_access(page, submission, &sides[1], 1);
    page_print(page, "</table>\n");
}

static void print_remark(GString *page, const char *kind, const char *text)
{
    page_print(page, "<dt>%s</dt><dd>", kind);
    page_prose(page, text);
    page_print(page, "</dd>\n");
}

static void print_fix(GString *page, const Fix *fix, bool alternative)
{
    page_print(page, "<dt>%s</dt><dd>", alternative ? "Or" : "Fix");
    page_prose(page, fix->summary ? fix->summary : "");
    page_print(page, "<pre>");
    g_auto(GStrv) lines = g_strsplit(fix->patch, "\n", 0);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        const char *tag = **line == '+' ? "ins" : **line == '-' ? "del" : "span";
        page_print(page, "<%s>%s</%s>\n", tag, g_strchomp(*line), tag);
    }
    page_print(page, "</pre></dd>\n");
}

static void print_remarks(GString *page, const Result *result, const Finding *finding, const ReportOptions *options)
{
    page_print(page, "<dl class=\"remarks\">\n");
    for (guint i = 0; i < finding->notes->len; i++) print_remark(page, "Note", finding->notes->pdata[i]);
    if (finding->help) print_remark(page, "Help", finding->help);
    for (guint i = 0; options->show_fix && i < finding->fixes->len; i++)
        print_fix(page, &g_array_index(finding->fixes, Fix, i), i > 0);
    const char *offer = wording_fix_offer(result, finding, options);
    if (offer) print_remark(page, "Fix", offer);
    g_autofree char *more = wording_more(finding, options);
    print_remark(page, "More", more);
    page_print(page, "</dl>\n");
}

void html_findings(GString *page, const Result *result, const ReportOptions *options)
{
    if (result->findings->len > 0) page_print(page, "<h2 id=\"findings\">Findings</h2>\n");
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = finding_at(result, i);
        const char *severity = severity_name(finding->severity);
        page_print(page, "<article id=\"finding-%u\" class=\"card finding %s\">\n<span class=\"tag\">%s: %s</span>\n",
                   i + 1, severity, severity, finding_id_name(finding->id));
        if (finding->at.line > 0)
            page_print(page, "<a href=\"#line-%d-%d\">%s:%d</a>\n", finding->at.file, finding->at.line,
                       source_name(result->submission, finding->at), finding->at.line);
        page_print(page, "<h3>");
        page_prose(page, finding->message);
        page_print(page, "</h3>\n");
        if (result->submission) print_excerpt(page, result->submission, finding);
        if (result->submission && finding->has_race) print_timeline(page, result->submission, finding->race);
        print_remarks(page, result, finding, options);
        page_print(page, "</article>\n");
    }
}

// The line is marked for the most important finding on it.
static void print_source_code(GString *page, const Result *result, Location at, const char *line)
{
    for (guint i = 0; i < result->findings->len; i++) {
        if (!location_same_line(finding_at(result, i)->at, at)) continue;
        g_autoptr(GArray) marks = marks_of(result->submission, finding_at(result, i));
        for (guint j = 0; j < marks->len; j++) {
            const Mark *mark = &g_array_index(marks, Mark, j);
            if (!mark->primary) continue;
            print_code(page, line, mark, 1, severity_name(finding_at(result, i)->severity));
            return;
        }
    }
    print_code(page, line, NULL, 0, NULL);
}

static void print_source_line(GString *page, const Result *result, Location at, const char *line)
{
    page_print(page, "<div id=\"line-%d-%d\"><span class=\"n\">%d</span>", at.file, at.line, at.line);
    print_source_code(page, result, at, line);
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = finding_at(result, i);
        if (!location_same_line(finding->at, at)) continue;
        page_print(page, "<div class=\"label %s\"><span><a href=\"#finding-%u\">%s: %s</a> ",
                   severity_name(finding->severity), i + 1, severity_name(finding->severity),
                   finding_id_name(finding->id));
        page_prose(page, finding->message);
        page_print(page, "</span></div>\n");
    }
}

void html_sources(GString *page, const Result *result)
{
    if (!result->submission) return;
    page_print(page, "<h2 id=\"source\">Source</h2>\n");
    for (guint file = 0; file < result->submission->sources->len; file++) {
        const Source *source = result->submission->sources->pdata[file];
        page_print(page, "<section class=\"card\">\n<h3>%s</h3>\n<div class=\"code\">\n", source->name);
        g_auto(GStrv) lines = g_strsplit(source->text, "\n", 0);
        for (int i = 0; lines[i] && lines[i + 1]; i++)
            print_source_line(page, result, (Location){(int)file, i + 1, 0}, lines[i]);
        page_print(page, "</div>\n</section>\n");
    }
}
