// Text for a terminal or a plain file: styles, display widths and wrapping. Whatever passes through these functions
// loses its control characters, so a submission's text can never move the cursor or forge a colour.
#pragma once

#include "report/report.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_EMPHASIS,
    STYLE_FAINT,
    STYLE_CODE,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_NOTE,
    STYLE_HELP,
} Style;

typedef struct {
    GString *text;
    bool colour;
    int width;      // for prose
    int code_width; // for a line of source, which may use the whole of a wide window
} Terminal;

Terminal terminal_new(const ReportOptions *options);
// An empty one like `terminal`, for text that is to be wrapped into it.
Terminal terminal_fragment(const Terminal *terminal);
// The text so far, which the caller frees.
char *terminal_finish(Terminal *terminal);

void terminal_print(Terminal *terminal, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Prose with `code` picked out, to the end of a line. It wraps to the column at which it starts.
void terminal_prose(Terminal *terminal, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Adds text that another Terminal made, wrapped, with each further line starting at column `indent`.
void terminal_flow(Terminal *terminal, const char *styled, int indent);
// Adds `text` with its `code` picked out, and neither wraps nor ends the line.
void terminal_inline(Terminal *terminal, Style style, const char *text);
// Adds spaces up to `column`, counted from 0.
void terminal_pad(Terminal *terminal, int column);
void terminal_repeat(Terminal *terminal, Style style, const char *glyph, int count);
// Ends the line, without its trailing spaces.
void terminal_end_line(Terminal *terminal);
// Leaves one empty line after what came before, if anything did.
void terminal_gap(Terminal *terminal);

// The rows of the terminal on standard output, or G_MAXINT if it is not one.
int terminal_height(void);
int line_count(const char *text);
Style diff_line_style(const char *line);
int terminal_column(const Terminal *terminal);
int character_width(gunichar character);
// The columns that one line of valid UTF-8 takes. Styles take none.
int display_width(const char *text);
// Breaks prose into lines of at most `width` columns, keeping short `code` whole. Free them with g_strfreev().
char **wrap_lines(const char *text, int width);
