#include "diagnose/picture.h"

#include "diagnose/needs.h"
#include "diagnose/slice.h"

// Cells times the terms of each: past this, a page would be too heavy with what each cell read.
static const double detail_limit = 40000;

static const Comparison *choose_output(const GArray *comparisons)
{
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *output = &g_array_index(comparisons, Comparison, i);
        if (output->wrong + output->untouched + output->poison) return output;
    }
    return comparisons->len ? &g_array_index(comparisons, Comparison, 0) : NULL;
}

// A picture numbers the inputs alone, not all the parameters.
static void append_input(const Subject *subject, GArray *cells, InputCell cell)
{
    InputCell renumbered = {0, cell.index};
    for (int i = 0; i < cell.input; i++) renumbered.input += subject_parameter(subject, i)->role == PARAMETER_INPUT;
    if (cell.input >= 0) g_array_append_val(cells, renumbered);
}

static void add_inputs(const Subject *subject, Slicer *slicer, Needs *needs, size_t element, TraceId store, Cell *cell)
{
    g_autoptr(GArray) needed = needs_of(needs, element);
    cell->needed = g_array_new(FALSE, FALSE, sizeof(InputCell));
    for (guint i = 0; i < needed->len; i++) append_input(subject, cell->needed, g_array_index(needed, InputCell, i));
    if (!store) return;
    const GArray *uses = slice_of(slicer, store)->uses;
    cell->read = g_array_new(FALSE, FALSE, sizeof(InputCell));
    for (guint i = uses->len; i-- > 0;) append_input(subject, cell->read, g_array_index(uses, Use, i).cell);
}

static void add_writers(const Subject *subject, const Trace *trace, const Comparison *output, Picture *picture)
{
    g_autoptr(Slicer) slicer = slicer_new(subject, trace);
    g_autofree Writer *writers = find_writers(slicer, output->parameter);
    g_autoptr(Needs) needs =
        subject->tried->lab_case->work <= detail_limit ? needs_new(subject, output->parameter) : NULL;
    for (size_t i = 0; i < (size_t)output->shape.rows * output->shape.cols; i++) {
        Cell *cell = &picture->cells[i];
        const TraceNode *store = trace_node(trace, writers[i].store);
        const LaunchRecord *launch = writers[i].store ? subject_launch(subject, store->launch) : NULL;
        if (needs) add_inputs(subject, slicer, needs, i, store->inputs[0] ? writers[i].store : 0, cell);
        if (!launch) continue;
        cell->has_writer = true;
        cell->block = dim3_position(launch->grid, store->block);
        cell->thread = dim3_position(launch->block, store->thread);
        if (writers[i].is_contested && subject->tried->verdict != CASE_PASSED)
            cell->outcome = CELL_WRITTEN_TWICE;
        else if (output->outcomes[i] == ELEMENT_POISON)
            cell->outcome = CELL_WRONG;
    }
}

Picture *draw_picture(const Subject *subject, const Trace *trace)
{
    const Comparison *output = choose_output(subject->tried->comparisons);
    if (!output) return NULL;
    const LabCase *lab_case = subject->tried->lab_case;
    Picture *picture = picture_new(output->shape.name, output->shape.rows, output->shape.cols);
    bool has_undefined_result = evidence_find(subject->run->evidence, EVIDENCE_UNDEFINED_RESULT) != NULL;
    picture->case_name = g_strdup(lab_case->name);
    picture->sizes = g_strdup(lab_case->sizes);
    for (int i = 0; i < subject->diagnosis->attempt->lab->signature.count; i++) {
        if (subject_parameter(subject, i)->role != PARAMETER_INPUT) continue;
        MatrixShape shape = {g_strdup(lab_case->shapes[i].name), lab_case->shapes[i].rows, lab_case->shapes[i].cols};
        g_array_append_val(picture->inputs, shape);
    }
    for (size_t i = 0; i < (size_t)output->shape.rows * output->shape.cols; i++) {
        ElementOutcome outcome = output->outcomes[i];
        picture->cells[i].outcome = outcome == ELEMENT_RIGHT   ? CELL_RIGHT
                                    : outcome == ELEMENT_WRONG ? CELL_WRONG
                                                               : CELL_NEVER_WRITTEN;
        picture->cells[i].undefined = outcome == ELEMENT_POISON || (outcome == ELEMENT_WRONG && has_undefined_result);
        picture->cells[i].value = element_get(output->type, output->actual, i);
        picture->cells[i].expected = element_get(output->type, output->expected, i);
    }
    if (trace) add_writers(subject, trace, output, picture);
    return picture;
}
