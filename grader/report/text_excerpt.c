// Source lines with their marks underneath. Positions are display columns, so that a mark stays under its code after
// tabs and wide characters. Indentation that all the lines share is dropped, and a long line is cut around its mark.
#include "base/text.h"
#include "report/marks.h"
#include "report/text.h"

enum {
    TAB_STOP = 4,
    KEPT_INDENT = 2,
    MAX_FILLED_GAP = 2, // unmarked lines between two marks; more become "..."
    MIN_LABEL_ROOM = 32,
    CUT_CONTEXT = 16, // columns kept before the mark in a line that is cut
    REPLACEMENT_CHARACTER = 0xfffd,
};

typedef struct {
    Terminal *terminal;
    const Submission *submission;
    Style primary_style;
    int number_width, dedent;
} Excerpt;

// The columns [from, to) of a line that are shown.
typedef struct {
    int from, to;
} Window;

// Invisible characters are often the very thing that a finding is about.
static gunichar visible(gunichar character)
{
    return character == '\t' || g_unichar_isprint(character) ? character : REPLACEMENT_CHARACTER;
}

static int column_after(int column, gunichar character)
{
    return character == '\t' ? (column / TAB_STOP + 1) * TAB_STOP : column + character_width(visible(character));
}

static int column_of(const char *line, int offset)
{
    int column = 0;
    const char *at = line;
    for (; *at && at - line < offset; at = g_utf8_next_char(at)) column = column_after(column, g_utf8_get_char(at));
    return column + MAX(offset - (int)(at - line), 0);
}

static char *line_text(const Excerpt *excerpt, int file, int number)
{
    return submission_line(excerpt->submission, (Location){file, number, 0});
}

static Window window_for(const Excerpt *excerpt, const char *line, const Mark *mark)
{
    int room = excerpt->terminal->code_width - excerpt->number_width - (int)strlen(" | ");
    int length = column_of(line, strlen(line)), from = excerpt->dedent;
    if (length - from <= room) return (Window){from, length + 1};
    if (mark && column_of(line, mark->end) - from >= room)
        from = MAX(from, MIN(column_of(line, mark->start) - CUT_CONTEXT, length + 1 - room));
    return (Window){from, from + room};
}

static void print_gutter(const Excerpt *excerpt, int number)
{
    if (number)
        terminal_print(excerpt->terminal, STYLE_FAINT, "%*d |", excerpt->number_width, number);
    else
        terminal_print(excerpt->terminal, STYLE_FAINT, "%*s |", excerpt->number_width, "");
    terminal_print(excerpt->terminal, STYLE_PLAIN, " ");
}

static void print_line(const Excerpt *excerpt, int number, const char *line, Window window)
{
    g_autoptr(GString) shown = g_string_new(window.from > excerpt->dedent ? "…" : "");
    int column = 0, first = window.from + (shown->len > 0);
    for (const char *at = line; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        int next = column_after(column, character);
        if (next >= window.to) {
            g_string_append(shown, "…");
            break;
        }
        if (column >= first && character != '\t')
            g_string_append_unichar(shown, visible(character));
        else if (next > first)
            g_string_append_printf(shown, "%*s", next - MAX(column, first), "");
        column = next;
    }
    print_gutter(excerpt, number);
    terminal_print(excerpt->terminal, STYLE_PLAIN, "%s", shown->str);
    terminal_end_line(excerpt->terminal);
}

// A label goes beside its mark where there is room, and otherwise below it.
static void print_label(const Excerpt *excerpt, Style style, const char *text, int mark_column)
{
    Terminal *terminal = excerpt->terminal;
    g_autofree char *valid = text_printable(text);
    int column = terminal_column(terminal) + 1, wanted = display_width(valid);
    bool below = terminal->width - column < MIN(wanted, MIN_LABEL_ROOM);
    if (below) {
        int leftmost = excerpt->number_width + (int)strlen(" | ") + KEPT_INDENT;
        column = MAX(MIN(mark_column, terminal->width - wanted), MIN(mark_column, leftmost));
    }
    g_auto(GStrv) lines = wrap_lines(valid, terminal->width - column);
    for (char **line = lines; *line; line++) {
        if (below || line > lines) {
            terminal_end_line(terminal);
            print_gutter(excerpt, 0);
        }
        terminal_pad(terminal, column);
        terminal_print(terminal, style, "%s", *line);
    }
}

static void print_mark(const Excerpt *excerpt, const char *line, const Mark *mark, Window window)
{
    Style style = mark->primary ? excerpt->primary_style : STYLE_NOTE;
    int start = MAX(column_of(line, mark->start), window.from), end = MIN(column_of(line, mark->end), window.to);
    print_gutter(excerpt, 0);
    terminal_repeat(excerpt->terminal, STYLE_PLAIN, " ", start - window.from);
    int mark_column = terminal_column(excerpt->terminal);
    terminal_repeat(excerpt->terminal, style, mark->primary ? "^" : "-", MAX(end - start, 1));
    if (mark->text) print_label(excerpt, style, mark->text, mark_column);
    terminal_end_line(excerpt->terminal);
}

static bool gap_is_filled(int before, int after)
{
    return after - before - 1 <= MAX_FILLED_GAP;
}

static void print_gap(const Excerpt *excerpt, int file, int before, int after)
{
    if (!gap_is_filled(before, after)) {
        terminal_print(excerpt->terminal, STYLE_FAINT, "%*s", excerpt->number_width + 1, "...");
        terminal_end_line(excerpt->terminal);
        return;
    }
    for (int number = before + 1; number < after; number++) {
        g_autofree char *line = line_text(excerpt, file, number);
        print_line(excerpt, number, line, window_for(excerpt, line, NULL));
    }
}

static int shared_indent(const Excerpt *excerpt, const Mark *marks, int count)
{
    int indent = G_MAXINT;
    for (int i = 0; i < count; i++) {
        int last = marks[i].line;
        int first = i > 0 && gap_is_filled(marks[i - 1].line, last) ? marks[i - 1].line : last;
        for (int number = first; number <= last; number++) {
            g_autofree char *line = line_text(excerpt, marks[i].file, number);
            int spaces = strspn(line, " \t");
            if (number == last) spaces = MIN(spaces, marks[i].start);
            if (line[spaces] || number == last) indent = MIN(indent, column_of(line, spaces));
        }
    }
    return indent;
}

static void print_file(Excerpt *excerpt, const Mark *marks, int count)
{
    excerpt->dedent = MAX(shared_indent(excerpt, marks, count) - KEPT_INDENT, 0);
    Window window = {0};
    for (int i = 0; i < count; i++) {
        g_autofree char *line = line_text(excerpt, marks[i].file, marks[i].line);
        bool new_line = i == 0 || marks[i].line != marks[i - 1].line;
        if (new_line && i > 0) print_gap(excerpt, marks[i].file, marks[i - 1].line, marks[i].line);
        if (new_line || column_of(line, marks[i].start) >= window.to) {
            window = window_for(excerpt, line, &marks[i]);
            print_line(excerpt, marks[i].line, line, window);
        }
        print_mark(excerpt, line, &marks[i], window);
    }
}

static void print_place(const Excerpt *excerpt, const char *arrow, Location at)
{
    terminal_print(excerpt->terminal, STYLE_FAINT, "%*s", excerpt->number_width + 2, arrow);
    terminal_print(excerpt->terminal, STYLE_PLAIN, " %s:%d", source_name(excerpt->submission, at), at.line);
    terminal_end_line(excerpt->terminal);
}

void text_excerpt(Terminal *terminal, const Submission *submission, const Finding *finding)
{
    if (!submission) return;
    g_autoptr(GArray) array = marks_of(submission, finding);
    const Mark *marks = (const Mark *)array->data;
    Excerpt excerpt = {terminal, submission, severity_style(finding->severity), .number_width = 3};
    for (guint i = 0; i < array->len; i++)
        excerpt.number_width = MAX(excerpt.number_width, snprintf(NULL, 0, " %d", marks[i].line));

    if (finding->at.line > 0) print_place(&excerpt, "-->", finding->at);
    for (guint first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && marks[end].file == marks[first].file) end++;
        if (finding->at.line <= 0 || marks[first].file != finding->at.file)
            print_place(&excerpt, ":::", (Location){marks[first].file, marks[first].line, 0});
        print_file(&excerpt, marks + first, end - first);
    }
}
