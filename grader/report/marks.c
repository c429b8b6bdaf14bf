// Debug information gives a column but no length, so the extent of the expression there is guessed from brackets and
// names. A poor guess costs only an underline of the wrong length.
#include "report/marks.h"

static bool is_name_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

static int skip_name(const char *line, int at)
{
    while (is_name_part(line[at])) at++;
    return at;
}

static int skip_brackets(const char *line, int at)
{
    int depth = 0;
    do {
        depth += (line[at] == '(' || line[at] == '[') - (line[at] == ')' || line[at] == ']');
        at++;
    } while (depth > 0 && line[at]);
    return at;
}

// An operand with its prefixes, subscripts, members, launch configuration and arguments.
static int skip_operand(const char *line, int at)
{
    at = skip_name(line, at + strspn(line + at, "*&!"));
    for (;;) {
        const char *rest = line + at;
        if (*rest == '(' || *rest == '[')
            at = skip_brackets(line, at);
        else if (*rest == '.' && is_name_part(rest[1]))
            at = skip_name(line, at + 1);
        else if (g_str_has_prefix(rest, "->") || g_str_has_prefix(rest, "::"))
            at = skip_name(line, at + 2);
        else if (g_str_has_prefix(rest, "<<<") && strstr(rest, ">>>"))
            at = strstr(rest, ">>>") + 3 - line;
        else
            return at;
    }
}

// Where the operand that ends at `end` starts.
static int operand_start(const char *line, int end)
{
    int depth = 0;
    for (; end > 0; end--) {
        char c = line[end - 1];
        if (c == ']')
            depth++;
        else if (c == '[' && depth > 0)
            depth--;
        else if (depth == 0 && !is_name_part(c) && c != '.' && c != '*')
            break;
    }
    return end;
}

static bool is_assignment(const char *text)
{
    if (*text && strchr("+-*/%&|^", *text)) text++;
    return text[0] == '=' && text[1] != '=';
}

static void mark_whole_line(Mark *mark, const char *line)
{
    mark->start = strspn(line, " \t");
    const char *comment = strstr(line + mark->start, " //");
    mark->end = comment ? comment - line : (int)strlen(line);
    while (mark->end > mark->start && g_ascii_isspace(line[mark->end - 1])) mark->end--;
}

static void mark_expression(Mark *mark, const char *line)
{
    mark->end = skip_operand(line, mark->start);
    // A store's column is that of its `=`, and a launch's that of its `<<<`. What precedes them is the thing to see.
    bool store = is_assignment(line + mark->start);
    if (store || g_str_has_prefix(line + mark->start, "<<<")) {
        int end = mark->start;
        while (end > 0 && g_ascii_isspace(line[end - 1])) end--;
        if (operand_start(line, end) < end) {
            mark->start = operand_start(line, end);
            if (store) mark->end = end;
        }
    }
    if (mark->end == mark->start) mark->end += strspn(line + mark->start, "<>=!+-/%|");
}

static bool is_continuation_byte(char c)
{
    return (c & 0xc0) == 0x80;
}

static void add_mark(GArray *marks, const Submission *submission, const Label *label, bool primary)
{
    if (label->at.line <= 0 || (guint)label->at.file >= submission->sources->len) return;
    g_autofree char *line = submission_line(submission, label->at);
    if (!line) return;

    int length = strlen(line);
    Mark mark = {label->at.file, label->at.line, MIN(label->at.column - 1, length), 0, primary, label->text};
    if (label->at.column <= 0)
        mark_whole_line(&mark, line);
    else if (label->length > 0)
        mark.end = mark.start + MIN(label->length, length - mark.start);
    else
        mark_expression(&mark, line);

    mark.end = MAX(mark.end, mark.start + 1);
    while (mark.start > 0 && is_continuation_byte(line[mark.start])) mark.start--;
    while (mark.end < length && is_continuation_byte(line[mark.end])) mark.end++;
    g_array_append_val(marks, mark);
}

// The label at the finding's own place, or else the first on its line.
static const Label *primary_label(const Finding *finding)
{
    const Label *on_line = NULL;
    for (guint i = 0; i < finding->labels->len; i++) {
        const Label *label = &g_array_index(finding->labels, Label, i);
        if (location_equal(label->at, finding->at)) return label;
        if (!on_line && location_same_line(label->at, finding->at)) on_line = label;
    }
    return on_line;
}

static int compare_marks(const void *left, const void *right, void *first_file)
{
    const Mark *a = left, *b = right;
    int first = GPOINTER_TO_INT(first_file);
    if (a->file != b->file) return a->file == first ? -1 : b->file == first ? 1 : a->file - b->file;
    return a->line != b->line ? a->line - b->line : a->start - b->start;
}

GArray *marks_of(const Submission *submission, const Finding *finding)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    const Label *primary = primary_label(finding);
    if (!primary) add_mark(marks, submission, &(Label){.at = finding->at}, true);
    for (guint i = 0; i < finding->labels->len; i++) {
        const Label *label = &g_array_index(finding->labels, Label, i);
        add_mark(marks, submission, label, label == primary);
    }
    g_array_sort_with_data(marks, compare_marks, GINT_TO_POINTER(finding->at.file));
    return marks;
}

const char *source_name(const Submission *submission, Location at)
{
    if (!submission || submission->sources->len == 0) return "";
    return ((Source *)submission->sources->pdata[(guint)at.file < submission->sources->len ? at.file : 0])->name;
}
