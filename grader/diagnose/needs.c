// Changing one element at a time would take a run of the reference for each. Changing a whole row or a whole column
// takes far fewer, and an output that depends on one row or one column of an input needs exactly the crossings.
#include "diagnose/needs.h"

#include "diagnose/layout.h"

#include <math.h>
#include <string.h>

// Inner-loop steps of the reference, over all of its runs.
static const double work_limit = 3e7;

struct Needs {
    const Subject *subject;
    const Lab *lab;
    const LabCase *lab_case;
    int output;
    size_t elements;
    RunArgument *arguments;
    void **outputs;
    uint8_t **changed; // by input: for each of its rows and then each of its columns, a flag for each output element
    double work_left;
};

// Sets `changed` for the output elements that depend on `count` elements of an input, `step` apart.
static bool disturb(Needs *needs, int input, size_t first, size_t step, size_t count, uint8_t *changed)
{
    ElementType type = needs->lab->signature.parameters[input].type;
    RunArgument original = needs->arguments[input];
    g_autofree void *values = g_memdup2(original.bytes, original.size);
    for (size_t i = 0; i < count; i++)
        element_set(type, values, first + i * step, type == ELEMENT_INT ? 1009.0 + (double)i : INFINITY);
    needs->arguments[input].bytes = values;
    bool ran = lab_run_reference(needs->lab, needs->lab_case, needs->arguments, needs->outputs, NULL);
    needs->arguments[input] = original;
    needs->work_left -= needs->lab_case->work;

    size_t size = (size_t)element_type_size(needs->lab->signature.parameters[needs->output].type);
    const char *expected = needs->subject->tried->data->expected[needs->output],
               *actual = needs->outputs[needs->output];
    for (size_t i = 0; ran && i < needs->elements; i++)
        changed[i] = memcmp(expected + i * size, actual + i * size, size) != 0;
    return ran;
}

static bool probe_input(Needs *needs, int input)
{
    size_t rows = (size_t)needs->lab_case->shapes[input].rows, cols = (size_t)needs->lab_case->shapes[input].cols;
    if ((double)(rows + cols) * needs->lab_case->work > needs->work_left) return false;
    uint8_t *changed = needs->changed[input] = g_malloc0_n(rows + cols, needs->elements);
    bool ran = true;
    for (size_t row = 0; ran && row < rows; row++)
        ran = disturb(needs, input, row * cols, 1, cols, changed + row * needs->elements);
    for (size_t col = 0; ran && col < cols; col++)
        ran = disturb(needs, input, col, cols, rows, changed + (rows + col) * needs->elements);
    return ran;
}

Needs *needs_new(const Subject *subject, int output)
{
    const Lab *lab = subject->diagnosis->attempt->lab;
    const LabCase *lab_case = subject->tried->lab_case;
    int count = lab->signature.count;
    g_autoptr(Needs) needs = g_new(Needs, 1);
    *needs = (Needs){.subject = subject,
                     .lab = lab,
                     .lab_case = lab_case,
                     .output = output,
                     .elements = lab_element_count(lab_case, output),
                     .arguments = g_memdup2(subject->tried->data->arguments, (size_t)count * sizeof(RunArgument)),
                     .outputs = g_new0(void *, count),
                     .changed = g_new0(uint8_t *, count),
                     .work_left = work_limit};
    for (int i = 0; i < count; i++)
        if (lab->signature.parameters[i].role == PARAMETER_OUTPUT)
            needs->outputs[i] = g_malloc0(lab_array_size(lab, lab_case, i));
    for (int i = 0; i < count; i++)
        if (lab->signature.parameters[i].role == PARAMETER_INPUT && !probe_input(needs, i)) return NULL;
    return g_steal_pointer(&needs);
}

void needs_free(Needs *needs)
{
    for (int i = 0; i < needs->lab->signature.count; i++) {
        g_free(needs->outputs[i]);
        g_free(needs->changed[i]);
    }
    g_free(needs->outputs);
    g_free(needs->changed);
    g_free(needs->arguments);
    g_free(needs);
}

static void add_needs(Needs *needs, int input, size_t element, GArray *cells)
{
    int rows = needs->lab_case->shapes[input].rows, cols = needs->lab_case->shapes[input].cols, row_count = 0,
        col_count = 0;
    const uint8_t *by_row = needs->changed[input] + element, *by_col = by_row + (size_t)rows * needs->elements;
    for (int row = 0; row < rows; row++) row_count += by_row[row * needs->elements];
    for (int col = 0; col < cols; col++) col_count += by_col[col * needs->elements];
    g_autofree uint8_t *changed = row_count > 1 && col_count > 1 ? g_malloc0(needs->elements) : NULL;

    for (int row = 0; row < rows; row++)
        for (int col = 0; by_row[row * needs->elements] && col < cols; col++) {
            InputCell cell = {input, row * cols + col};
            if (!by_col[col * needs->elements]) continue;
            if (changed && needs->work_left > 0 && disturb(needs, input, (size_t)cell.index, 1, 1, changed) &&
                !changed[element])
                continue;
            g_array_append_val(cells, cell);
        }
}

GArray *needs_of(Needs *needs, size_t element)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(InputCell));
    for (int input = 0; input < needs->lab->signature.count; input++)
        if (needs->changed[input]) add_needs(needs, input, element, cells);
    return cells;
}
