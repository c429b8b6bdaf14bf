#include "report/terminal.h"

#include "base/formatted.h"
#include "base/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MIN_WIDTH = 40,
    MAX_WIDTH = 100, // longer lines of prose are hard to read, however wide the window
    FILE_CODE_WIDTH = 140,
    MIN_PROSE_ROOM = 20,
    UNBROKEN_CODE = 36, // `code` up to this many bytes stays on one line
    ESCAPE = '\033',
};

// Only the sixteen standard colours, which a terminal's theme keeps readable on its own background.
static const char *const style_codes[] = {
    [STYLE_PLAIN] = NULL,     [STYLE_STRONG] = "1",  [STYLE_EMPHASIS] = "3", [STYLE_FAINT] = "2",
    [STYLE_CODE] = "36",      [STYLE_GOOD] = "32",   [STYLE_BAD] = "31",     [STYLE_ERROR] = "1;31",
    [STYLE_WARNING] = "1;33", [STYLE_NOTE] = "1;34", [STYLE_HELP] = "1;32",
};

Terminal terminal_new(const ReportOptions *options)
{
    int width = options->width ? MAX(options->width, MIN_WIDTH) : FILE_CODE_WIDTH;
    return (Terminal){g_string_new(NULL), options->colour, MIN(width, MAX_WIDTH), width};
}

Terminal terminal_fragment(const Terminal *terminal)
{
    return (Terminal){g_string_new(NULL), terminal->colour, terminal->width, terminal->code_width};
}

char *terminal_finish(Terminal *terminal)
{
    return g_string_free(g_steal_pointer(&terminal->text), FALSE);
}

static void append_styled(Terminal *terminal, Style style, const char *text)
{
    g_autofree char *printable = text_printable(text);
    if (terminal->colour && style_codes[style] && *printable)
        g_string_append_printf(terminal->text, "\033[%sm%s\033[0m", style_codes[style], printable);
    else
        g_string_append(terminal->text, printable);
}

void terminal_print(Terminal *terminal, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    append_styled(terminal, style, text);
}

void terminal_inline(Terminal *terminal, Style style, const char *text)
{
    const char *open, *close;
    while ((open = strchr(text, '`')) && (close = strchr(open + 1, '`'))) {
        terminal_print(terminal, style, "%.*s", (int)(open - text), text);
        terminal_print(terminal, style == STYLE_PLAIN ? STYLE_CODE : style, "%.*s", (int)(close + 1 - open), open);
        text = close + 1;
    }
    append_styled(terminal, style, text);
}

void terminal_flow(Terminal *terminal, const char *styled, int indent)
{
    int start = MAX(indent, terminal_column(terminal));
    g_auto(GStrv) lines = wrap_lines(styled, MAX(terminal->width - start, MIN_PROSE_ROOM));
    for (char **line = lines; *line; line++) {
        terminal_pad(terminal, indent);
        g_string_append(terminal->text, *line);
        terminal_end_line(terminal);
    }
}

void terminal_prose(Terminal *terminal, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    Terminal prose = terminal_fragment(terminal);
    terminal_inline(&prose, style, text);
    g_autofree char *styled = terminal_finish(&prose);
    terminal_flow(terminal, styled, terminal_column(terminal));
}

int terminal_column(const Terminal *terminal)
{
    const char *newline = memrchr(terminal->text->str, '\n', terminal->text->len);
    return display_width(newline ? newline + 1 : terminal->text->str);
}

void terminal_pad(Terminal *terminal, int column)
{
    terminal_repeat(terminal, STYLE_PLAIN, " ", column - terminal_column(terminal));
}

void terminal_repeat(Terminal *terminal, Style style, const char *glyph, int count)
{
    g_autoptr(GString) run = g_string_new(NULL);
    for (int i = 0; i < count; i++) g_string_append(run, glyph);
    append_styled(terminal, style, run->str);
}

void terminal_end_line(Terminal *terminal)
{
    GString *text = terminal->text;
    while (text->len > 0 && text->str[text->len - 1] == ' ') g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
}

void terminal_gap(Terminal *terminal)
{
    GString *text = terminal->text;
    while (text->len > 0 && !(text->len >= 2 && g_str_equal(text->str + text->len - 2, "\n\n")))
        terminal_end_line(terminal);
}

int terminal_height(void)
{
    struct winsize window;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > 0 ? window.ws_row : G_MAXINT;
}

int line_count(const char *text)
{
    int count = 0;
    for (; (text = strchr(text, '\n')); text++) count++;
    return count;
}

Style diff_line_style(const char *line)
{
    if (g_str_has_prefix(line, "--- ") || g_str_has_prefix(line, "+++ ") || *line == '@') return STYLE_FAINT;
    return *line == '+' ? STYLE_GOOD : *line == '-' ? STYLE_BAD : STYLE_PLAIN;
}

int character_width(gunichar character)
{
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

// Steps over one character or one style, and returns its width.
static int advance(const char **text)
{
    if (**text == ESCAPE) {
        *text += strcspn(*text, "m");
        if (**text) ++*text;
        return 0;
    }
    int width = character_width(g_utf8_get_char(*text));
    *text = g_utf8_next_char(*text);
    return width;
}

int display_width(const char *text)
{
    int width = 0;
    while (*text) width += advance(&text);
    return width;
}

// Where the first line of `text` ends: at a newline, at the last space that fits, or inside a word that cannot fit.
static const char *line_end(const char *text, int width, bool *in_code)
{
    const char *space = NULL, *unbroken_until = text;
    bool code = *in_code;
    int used = 0;
    for (const char *at = text;;) {
        if (!*at || *at == '\n') {
            *in_code = false;
            return at;
        }
        if (*at == '`' && (code = !code)) {
            const char *close = memchr(at + 1, '`', strnlen(at + 1, UNBROKEN_CODE));
            if (close) unbroken_until = close;
        }
        if (*at == ' ' && at > unbroken_until) {
            space = at;
            *in_code = code;
        }
        const char *character = at;
        used += advance(&at);
        if (used > width && character > text) {
            if (!space) *in_code = code;
            return space ? space : character;
        }
    }
}

char **wrap_lines(const char *text, int width)
{
    GPtrArray *lines = g_ptr_array_new();
    bool in_code = false;
    do {
        const char *end = line_end(text, width, &in_code);
        g_ptr_array_add(lines, g_strndup(text, end - text));
        text = end + (*end == '\n' ? 1 : strspn(end, " "));
    } while (*text);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}
