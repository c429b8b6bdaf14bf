#include "support/example.h"

#include "report/terminal.h"

#include <check.h>
#include <cmark.h>

#define MARK_PATTERN "^ *// (\\^|cugrade reports) ([a-z-]+)(?: on line (\\d+))?\n"

static void clear_block(void *data)
{
    CodeBlock *block = data;
    g_free(block->info);
    g_free(block->text);
}

GArray *example_blocks(const char *markdown)
{
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(CodeBlock));
    g_array_set_clear_func(blocks, clear_block);
    cmark_node *document = cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_DEFAULT);
    for (cmark_node *node = cmark_node_first_child(document); node; node = cmark_node_next(node)) {
        if (cmark_node_get_type(node) != CMARK_NODE_CODE_BLOCK) continue;
        CodeBlock block = {g_strdup(cmark_node_get_fence_info(node)), g_strdup(cmark_node_get_literal(node)),
                           cmark_node_get_start_line(node)};
        g_array_append_val(blocks, block);
    }
    cmark_node_free(document);
    return blocks;
}

char *example_without_mark(const char *source)
{
    g_autoptr(GRegex) mark = g_regex_new(MARK_PATTERN, G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(mark, source, -1, 0, "", 0, NULL);
}

// `source` starts with a newline, so that a hunk matches whole lines.
static void apply_hunk(GString *source, const char *hunk)
{
    g_autoptr(GString) before = g_string_new("\n");
    g_autoptr(GString) after = g_string_new("\n");
    g_auto(GStrv) lines = g_strsplit(hunk, "\n", 0);
    for (char **line = lines; *line && **line; line++) {
        if (**line != '+') g_string_append_printf(before, "%s\n", *line + 1);
        if (**line != '-') g_string_append_printf(after, "%s\n", *line + 1);
    }
    ck_assert_msg(g_string_replace(source, before->str, after->str, 0) == 1, "this does not match once:\n%s", hunk);
}

char *example_cured(const char *source, const char *diff)
{
    g_autofree char *plain = example_without_mark(source);
    g_autoptr(GString) text = g_string_new("\n");
    g_string_append(text, plain);
    g_auto(GStrv) hunks = g_strsplit(diff, " ...\n", 0);
    for (char **hunk = hunks; *hunk; hunk++) apply_hunk(text, *hunk);
    return g_strdup(text->str + 1);
}

typedef struct {
    char id[32]; // empty if there is none
    int line;
} Place;

// A group that matched nothing may be NULL.
static int number_in(const char *group)
{
    return group ? (int)g_ascii_strtoll(group, NULL, 10) : 0;
}

static Place marked_finding(const char *source)
{
    Place marked = {0};
    g_autoptr(GRegex) mark = g_regex_new(MARK_PATTERN, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(mark, source, 0, &match)) return marked;
    int start;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autofree char *kind = g_match_info_fetch(match, 1), *id = g_match_info_fetch(match, 2);
    g_autofree char *above = g_strndup(source, start), *line = g_match_info_fetch(match, 3);
    g_strlcpy(marked.id, id, sizeof marked.id);
    marked.line = *kind == '^' ? line_count(above) : number_in(line);
    return marked;
}

void assert_reports_mark(const CliRun *run, const char *source, const char *name)
{
    Place marked = marked_finding(source);
    g_autoptr(GRegex) finding =
        g_regex_new("^(error|warning|note)\\[([a-z-]+)\\](?:(?:.+\n)+? *--> .*:(\\d+)$)?", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int found = 0, unwanted = 0;
    for (g_regex_match(finding, run->out, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *severity = g_match_info_fetch(match, 1), *id = g_match_info_fetch(match, 2);
        g_autofree char *line = g_match_info_fetch(match, 3);
        if (g_str_equal(id, marked.id) && number_in(line) == marked.line)
            found++;
        else
            unwanted += !*marked.id || g_str_equal(severity, "error");
    }
    ck_assert_msg(*run->out && found == (*marked.id != '\0') && unwanted == 0,
                  "%s marks %s on line %d, but cugrade reports:\n%.2500s%.500s", name,
                  *marked.id ? marked.id : "nothing", marked.line, run->out, run->err);
}
