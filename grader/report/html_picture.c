// The output matrix as a grid. Each cell carries its own facts as attributes, which html_picture.js shows when it is
// chosen; without the script, the grid and each cell's title remain.
#include "report/html.h"
#include "report/json.h"
#include "report/picture.h"
#include "report/wording.h"

enum { MAX_SIDE = 40 };

static const char *const outcome_classes[] = {
    [CELL_RIGHT] = "good", [CELL_WRONG] = "error", [CELL_NEVER_WRITTEN] = "warning", [CELL_WRITTEN_TWICE] = "note"};

static char *inputs_json(const Picture *picture)
{
    json_t *inputs = json_array();
    for (guint i = 0; i < picture->inputs->len; i++) {
        const MatrixShape *input = &g_array_index(picture->inputs, MatrixShape, i);
        json_array_append_new(
            inputs, json_pack("{so si si}", "name", json_text(input->name), "rows", input->rows, "cols", input->cols));
    }
    return json_render(inputs);
}

static void print_input_cells(GString *page, const char *attribute, const GArray *cells)
{
    if (!cells) return;
    g_string_append_printf(page, " %s=\"", attribute);
    for (guint i = 0; i < cells->len; i++) {
        const InputCell *cell = &g_array_index(cells, InputCell, i);
        g_string_append_printf(page, "%d:%d ", cell->input, cell->index);
    }
    g_string_append_c(page, '"');
}

static void print_cell(GString *page, const PictureView *view, int row, int col, int chosen)
{
    int index = picture_view_index(view, row, col);
    const Cell *cell = &view->picture->cells[index];
    g_autofree char *sentence = wording_cell(view->picture, index);
    g_autoptr(GString) title = g_string_new(sentence);
    g_string_replace(title, "`", "", 0);

    page_print(page, "<td class=\"%s%s%s\" title=\"%s\" aria-label=\"%s\"", outcome_classes[cell->outcome],
               picture_edge_left(view, row, col) ? " edge-left" : "",
               picture_edge_above(view, row, col) ? " edge-above" : "", title->str, title->str);
    g_string_append(page, index == chosen ? " tabindex=\"0\" aria-selected=\"true\"" : " tabindex=\"-1\"");
    if (cell->has_writer) {
        g_autofree char *thread = wording_index(cell->thread), *block = wording_index(cell->block);
        page_print(page, " data-writer=\"%s by thread %s of block %s.\"",
                   cell->outcome == CELL_WRITTEN_TWICE ? "One of the writes was" : "Written", thread, block);
    }
    print_input_cells(page, "data-read", cell->read);
    print_input_cells(page, "data-needed", cell->needed);
    page_print(page, ">%s</td>", wording_outcome_glyph(cell->outcome));
}

static void print_grid(GString *page, const PictureView *view)
{
    g_autofree char *inputs = inputs_json(view->picture);
    int chosen = MAX(picture_first_fault(view->picture), 0);
    page_print(page,
               "<div class=\"scroll\"><table id=\"output\" class=\"matrix\" role=\"grid\" aria-label=\"%s\" "
               "data-inputs=\"%s\">\n<tr><th></th>",
               view->picture->output.name, inputs);
    for (int col = 0; col < view->cols; col++) page_print(page, "<th scope=\"col\">%d</th>", view->left + col);
    for (int row = 0; row < view->rows; row++) {
        page_print(page, "</tr>\n<tr><th scope=\"row\">%d</th>", view->top + row);
        for (int col = 0; col < view->cols; col++) print_cell(page, view, row, col, chosen);
    }
    page_print(page, "</tr>\n</table></div>\n");
}

static void print_legend(GString *page, const Picture *picture)
{
    page_print(page, "<p class=\"legend\">");
    for (CellOutcome outcome = CELL_RIGHT; outcome <= CELL_WRITTEN_TWICE; outcome++)
        if (picture_count(picture, outcome) > 0)
            page_print(page, "<span><span class=\"key %s\">%s</span> %s (%d)</span>\n", outcome_classes[outcome],
                       wording_outcome_glyph(outcome), wording_outcome(outcome), picture_count(picture, outcome));
    page_print(page, "<span><span class=\"key edge\">&#8203;</span> edge between blocks</span></p>\n");
}

void html_picture(GString *page, const Picture *picture)
{
    if (!picture || picture->output.rows * picture->output.cols == 0) return;
    PictureView view = picture_view(picture, MAX_SIDE, MAX_SIDE);
    g_autofree char *extent = picture_view_extent(&view);
    page_print(page,
               "<h2 id=\"matrix\">Your <code>%s</code>, cell by cell</h2>\n<section class=\"card\">\n"
               "<p class=\"faint\">With %s%s%s. Click a cell, or move with the arrow keys.</p>\n",
               picture->output.name, picture->sizes ? picture->sizes : "", extent ? ", " : "", extent ? extent : "");
    print_legend(page, picture);
    page_print(page, "<div class=\"picture\">\n");
    print_grid(page, &view);
    page_print(page, "<div id=\"detail\"><div id=\"chosen\" aria-live=\"polite\"></div>"
                     "<div id=\"inputs\" aria-hidden=\"true\"></div></div>\n</div>\n</section>\n");
}
