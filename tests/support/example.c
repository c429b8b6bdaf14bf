#include "support/example.h"

#include "report/terminal.h"

#include <check.h>
#include <cmark.h>

#define MARK_PATTERN "^ *// (\\^|gets) ([a-z-]+)\n"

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

// "ID on line N", or "nothing".
static char *marked_finding(const char *source)
{
    g_autoptr(GRegex) mark = g_regex_new(MARK_PATTERN, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(mark, source, 0, &match)) return g_strdup("nothing");
    int start;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autofree char *kind = g_match_info_fetch(match, 1), *id = g_match_info_fetch(match, 2);
    g_autofree char *above = g_strndup(source, start);
    return g_strdup_printf("%s on line %d", id, *kind == '^' ? line_count(above) : 0);
}

static char *first_finding(const char *report)
{
    g_autoptr(GRegex) finding = g_regex_new("^(?:error|warning|note)\\[([a-z-]+)\\](?:(?:.+\n)+? *--> .*:(\\d+)$)?",
                                            G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(finding, report, 0, &match)) return g_strdup("nothing");
    g_autofree char *id = g_match_info_fetch(match, 1), *line = g_match_info_fetch(match, 2);
    return g_strdup_printf("%s on line %s", id, line && *line ? line : "0");
}

void assert_reports_mark(const CliRun *run, const char *source, const char *name)
{
    g_autofree char *marked = marked_finding(source), *reported = first_finding(run->out);
    ck_assert_msg(*run->out && g_str_equal(marked, reported), "%s marks %s, but cugrade reports %s:\n%.2500s%.500s",
                  name, marked, reported, run->out, run->err);
    const char *error = strstr(run->out, "error[");
    ck_assert_msg(!error || !strstr(error, "\nerror["), "%s gets several errors:\n%.3000s", name, run->out);
}
