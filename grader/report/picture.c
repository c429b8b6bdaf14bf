#include "report/picture.h"

static int cell_count(const Picture *picture)
{
    return picture->output.rows * picture->output.cols;
}

int picture_first_fault(const Picture *picture)
{
    for (int i = 0; i < cell_count(picture); i++)
        if (picture->cells[i].outcome != CELL_RIGHT) return i;
    return -1;
}

int picture_count(const Picture *picture, CellOutcome outcome)
{
    int count = 0;
    for (int i = 0; i < cell_count(picture); i++) count += picture->cells[i].outcome == outcome;
    return count;
}

static int view_start(int fault, int shown, int size)
{
    return fault < shown ? 0 : MIN(fault - shown / 2, size - shown);
}

PictureView picture_view(const Picture *picture, int max_rows, int max_cols)
{
    const MatrixShape *output = &picture->output;
    PictureView view = {picture, .rows = MIN(output->rows, max_rows), .cols = MIN(output->cols, max_cols)};
    int fault = picture_first_fault(picture);
    if (fault >= 0) {
        view.top = view_start(fault / output->cols, view.rows, output->rows);
        view.left = view_start(fault % output->cols, view.cols, output->cols);
    }
    return view;
}

static void append_extent(GString *text, const char *unit, int first, int shown, int size)
{
    if (shown < size)
        g_string_append_printf(text, "%s%s %d to %d of %d", text->len ? " and " : "", unit, first, first + shown - 1,
                               size);
}

char *picture_view_extent(const PictureView *view)
{
    GString *text = g_string_new(NULL);
    append_extent(text, "rows", view->top, view->rows, view->picture->output.rows);
    append_extent(text, "columns", view->left, view->cols, view->picture->output.cols);
    return g_string_free(text, text->len == 0);
}

int picture_view_index(const PictureView *view, int row, int col)
{
    return (view->top + row) * view->picture->output.cols + view->left + col;
}

static const Dim3 *writing_block(const PictureView *view, int row, int col)
{
    if (row < 0 || row >= view->rows || col < 0 || col >= view->cols) return NULL;
    const Cell *cell = &view->picture->cells[picture_view_index(view, row, col)];
    return cell->has_writer && cell->outcome != CELL_WRITTEN_TWICE ? &cell->block : NULL;
}

static bool blocks_differ(const Dim3 *a, const Dim3 *b)
{
    return a && b && (a->x != b->x || a->y != b->y || a->z != b->z);
}

bool picture_edge_left(const PictureView *view, int row, int col)
{
    return blocks_differ(writing_block(view, row, col - 1), writing_block(view, row, col));
}

bool picture_edge_above(const PictureView *view, int row, int col)
{
    return blocks_differ(writing_block(view, row - 1, col), writing_block(view, row, col));
}
