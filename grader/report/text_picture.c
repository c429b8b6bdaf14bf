// The output matrix as one glyph a cell. A vertical block edge takes the space between two glyphs, and a horizontal
// one gets a line of its own. Edges are drawn cell by cell, since the cells of a block need not form a rectangle.
#include "report/picture.h"
#include "report/text.h"
#include "report/wording.h"

enum { MAX_ROWS = 18, MAX_COLS = 40, MARGIN = 8, COLUMN_NUMBER_STEP = 4 };

static const Style outcome_styles[] = {[CELL_RIGHT] = STYLE_GOOD,
                                       [CELL_WRONG] = STYLE_ERROR,
                                       [CELL_NEVER_WRITTEN] = STYLE_WARNING,
                                       [CELL_WRITTEN_TWICE] = STYLE_NOTE};

static void print_column_numbers(Terminal *terminal, const PictureView *view)
{
    int step = view->left + view->cols <= 10 ? 1 : COLUMN_NUMBER_STEP;
    for (int col = 0; col < view->cols; col++) {
        if ((view->left + col) % step != 0) continue;
        terminal_pad(terminal, MARGIN + 2 * col);
        terminal_print(terminal, STYLE_FAINT, "%d", view->left + col);
    }
    terminal_end_line(terminal);
}

// The glyph at the top left corner of a cell.
static const char *junction(const PictureView *view, int row, int col)
{
    static const char *const glyphs[] = {" ", "│", "│", "│", "─", "┘", "┐", "┤",
                                         "─", "└", "┌", "├", "─", "┴", "┬", "┼"};
    return glyphs[picture_edge_left(view, row - 1, col) | picture_edge_left(view, row, col) << 1 |
                  picture_edge_above(view, row, col - 1) << 2 | picture_edge_above(view, row, col) << 3];
}

static bool print_edge_above(Terminal *terminal, const PictureView *view, int row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool any = false;
    for (int col = 0; col < view->cols; col++) {
        bool edge = picture_edge_above(view, row, col);
        g_string_append_printf(line, "%s%s", col ? junction(view, row, col) : "", edge ? "─" : " ");
        any |= edge;
    }
    if (!any) return false;
    terminal_pad(terminal, MARGIN);
    terminal_print(terminal, STYLE_FAINT, "%s", g_strchomp(line->str));
    terminal_end_line(terminal);
    return true;
}

static bool print_row(Terminal *terminal, const PictureView *view, int row)
{
    bool any_edge = false;
    terminal_print(terminal, STYLE_FAINT, "%*d ", MARGIN - 2, view->top + row);
    for (int col = 0; col < view->cols; col++) {
        CellOutcome outcome = view->picture->cells[picture_view_index(view, row, col)].outcome;
        bool edge = picture_edge_left(view, row, col);
        terminal_print(terminal, edge ? STYLE_FAINT : STYLE_PLAIN, edge ? "│" : " ");
        terminal_print(terminal, outcome_styles[outcome], "%s", wording_outcome_glyph(outcome));
        any_edge |= edge;
    }
    terminal_end_line(terminal);
    return any_edge;
}

static void start_legend_entry(Terminal *terminal, int width)
{
    if (terminal_column(terminal) + width > terminal->width) terminal_end_line(terminal);
    terminal_pad(terminal, MARGIN);
}

static void print_legend(Terminal *terminal, const Picture *picture, bool has_edges)
{
    for (CellOutcome outcome = CELL_RIGHT; outcome <= CELL_WRITTEN_TWICE; outcome++) {
        int count = picture_count(picture, outcome);
        if (count == 0) continue;
        g_autofree char *meaning = g_strdup_printf(" %s (%d)   ", wording_outcome(outcome), count);
        start_legend_entry(terminal, strlen(meaning));
        terminal_print(terminal, outcome_styles[outcome], "%s", wording_outcome_glyph(outcome));
        terminal_print(terminal, STYLE_PLAIN, "%s", meaning);
    }
    if (has_edges) {
        start_legend_entry(terminal, display_width("┼ block edges"));
        terminal_print(terminal, STYLE_FAINT, "┼");
        terminal_print(terminal, STYLE_PLAIN, " block edges");
    }
    terminal_end_line(terminal);
}

static void print_matrix(Terminal *terminal, const PictureView *view)
{
    bool has_edges = false;
    print_column_numbers(terminal, view);
    for (int row = 0; row < view->rows; row++) {
        has_edges |= print_edge_above(terminal, view, row);
        has_edges |= print_row(terminal, view, row);
    }
    print_legend(terminal, view->picture, has_edges);
}

void text_picture(Terminal *terminal, const Picture *picture)
{
    int fault = picture ? picture_first_fault(picture) : -1;
    if (fault < 0) return;
    if (picture_count(picture, CELL_NEVER_WRITTEN) == picture->output.rows * picture->output.cols) {
        terminal_gap(terminal);
        terminal_prose(terminal, STYLE_PLAIN, "No result reached your `%s`.", picture->output.name);
        return;
    }

    PictureView view = picture_view(picture, MAX_ROWS, MIN(MAX_COLS, (terminal->width - MARGIN) / 2 - 1));
    g_autofree char *extent = picture_view_extent(&view);
    g_autofree char *example = wording_cell(picture, fault);
    terminal_gap(terminal);
    terminal_prose(terminal, STYLE_STRONG, "Your `%s` with %s%s%s", picture->output.name,
                   picture->sizes ? picture->sizes : "", extent ? ", " : "", extent ? extent : "");
    bool one_cell = view.rows * view.cols == 1;
    if (!one_cell) print_matrix(terminal, &view);
    terminal_pad(terminal, one_cell ? 2 : MARGIN);
    terminal_prose(terminal, STYLE_PLAIN, "%s", example);
}
