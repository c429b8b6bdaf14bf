#include "report/markdown.h"

#include <cmark.h>

enum { CODE_INDENT = 4, QUOTE_INDENT = 2 };

static void render_blocks(Terminal *terminal, cmark_node *parent, int indent, bool tight);

static void render_inlines(Terminal *terminal, cmark_node *parent, Style style)
{
    for (cmark_node *node = cmark_node_first_child(parent); node; node = cmark_node_next(node)) {
        switch (cmark_node_get_type(node)) {
        case CMARK_NODE_TEXT: terminal_print(terminal, style, "%s", cmark_node_get_literal(node)); break;
        case CMARK_NODE_CODE: terminal_print(terminal, STYLE_CODE, "`%s`", cmark_node_get_literal(node)); break;
        case CMARK_NODE_SOFTBREAK: terminal_print(terminal, STYLE_PLAIN, " "); break;
        case CMARK_NODE_LINEBREAK: terminal_print(terminal, STYLE_PLAIN, "\n"); break;
        case CMARK_NODE_STRONG: render_inlines(terminal, node, STYLE_STRONG); break;
        case CMARK_NODE_EMPH: render_inlines(terminal, node, STYLE_EMPHASIS); break;
        case CMARK_NODE_LINK:
        case CMARK_NODE_IMAGE:
            render_inlines(terminal, node, style);
            // A relative address means nothing in a terminal.
            if (g_uri_peek_scheme(cmark_node_get_url(node)))
                terminal_print(terminal, STYLE_FAINT, " <%s>", cmark_node_get_url(node));
            break;
        default: break;
        }
    }
}

static void render_paragraph(Terminal *terminal, cmark_node *node, Style style, int indent)
{
    Terminal line = terminal_fragment(terminal);
    render_inlines(&line, node, style);
    g_autofree char *styled = terminal_finish(&line);
    terminal_flow(terminal, styled, indent);
}

static void render_heading(Terminal *terminal, cmark_node *node, int indent)
{
    gsize start = terminal->text->len;
    render_paragraph(terminal, node, STYLE_STRONG, indent);
    int level = cmark_node_get_heading_level(node);
    if (level > 2) return;
    int width = MIN(display_width(terminal->text->str + start) - 1, terminal->width);
    terminal_repeat(terminal, STYLE_FAINT, level == 1 ? "═" : "─", width);
    terminal_end_line(terminal);
}

static void render_code_line(Terminal *terminal, const char *line, const char *language)
{
    const char *comment = g_str_has_prefix(language, "cuda") ? strstr(line, "//") : NULL;
    if (comment) {
        terminal_print(terminal, STYLE_PLAIN, "%.*s", (int)(comment - line), line);
        terminal_print(terminal, STYLE_FAINT, "%s", comment);
    } else if (g_str_has_prefix(language, "diff")) {
        terminal_print(terminal, diff_line_style(line), "%s", line);
    } else {
        terminal_print(terminal, g_str_has_prefix(line, "$ ") ? STYLE_STRONG : STYLE_PLAIN, "%s", line);
    }
}

static void render_code(Terminal *terminal, cmark_node *node, int indent)
{
    g_auto(GStrv) lines = g_strsplit(cmark_node_get_literal(node), "\n", 0);
    for (char **line = lines; *line && line[1]; line++) {
        terminal_pad(terminal, indent + CODE_INDENT);
        render_code_line(terminal, *line, cmark_node_get_fence_info(node));
        terminal_end_line(terminal);
    }
}

static void render_list(Terminal *terminal, cmark_node *list, int indent)
{
    int number = cmark_node_get_list_start(list);
    bool tight = cmark_node_get_list_tight(list);
    for (cmark_node *item = cmark_node_first_child(list); item; item = cmark_node_next(item)) {
        if (!tight && cmark_node_previous(item)) terminal_gap(terminal);
        terminal_pad(terminal, indent);
        if (cmark_node_get_list_type(list) == CMARK_ORDERED_LIST)
            terminal_print(terminal, STYLE_STRONG, "%d. ", number++);
        else
            terminal_print(terminal, STYLE_PLAIN, "• ");
        render_blocks(terminal, item, terminal_column(terminal), tight);
        if (terminal_column(terminal) > 0) terminal_end_line(terminal);
    }
}

static void render_blocks(Terminal *terminal, cmark_node *parent, int indent, bool tight)
{
    for (cmark_node *node = cmark_node_first_child(parent); node; node = cmark_node_next(node)) {
        if (!tight && cmark_node_previous(node)) terminal_gap(terminal);
        switch (cmark_node_get_type(node)) {
        case CMARK_NODE_PARAGRAPH: render_paragraph(terminal, node, STYLE_PLAIN, indent); break;
        case CMARK_NODE_HEADING: render_heading(terminal, node, indent); break;
        case CMARK_NODE_CODE_BLOCK: render_code(terminal, node, indent); break;
        case CMARK_NODE_LIST: render_list(terminal, node, indent); break;
        case CMARK_NODE_BLOCK_QUOTE: render_blocks(terminal, node, indent + QUOTE_INDENT, false); break;
        case CMARK_NODE_THEMATIC_BREAK:
            terminal_repeat(terminal, STYLE_FAINT, "─", terminal->width - terminal_column(terminal));
            terminal_end_line(terminal);
            break;
        default: break;
        }
    }
}

void markdown_render(Terminal *terminal, const char *markdown)
{
    cmark_node *document = cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_VALIDATE_UTF8);
    render_blocks(terminal, document, 0, false);
    cmark_node_free(document);
}
