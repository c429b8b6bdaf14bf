// A site is one load or store instruction on one object. Its first traced access stands for it: the address is read as
// a formula, the factor most like a row's length splits that in two, and the thread's earlier branches give the guards.
#include "diagnose/survey.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SITES = 256, MAX_GUARDS = 48, MAX_PREDICATE_DEPTH = 12, MAX_CHANNELS = 4 };

// Coordinates

static int compare_parts(const void *left, const void *right)
{
    const Part *a = left, *b = right;
    return a->step != b->step ? (a->step < b->step ? -1 : 1) : (int)a->atom.kind - (int)b->atom.kind;
}

static void add_term(Coordinate *coordinate, const Term *term, int64_t unit)
{
    int64_t coefficient = term_coefficient(term), step = coefficient / unit;
    if (!term->index.kind) {
        coordinate->offset += step;
        coordinate->value += step;
        return;
    }
    if (coefficient == 0) return;
    Part part = {.atom = term->index, .step = step};
    if (step != 1 && term->scale_count) part.scale = term->scales[0];
    coordinate->parts[coordinate->count++] = part;
    qsort(coordinate->parts, (size_t)coordinate->count, sizeof(Part), compare_parts);
    coordinate->value += (int64_t)((uint64_t)step * (uint64_t)term->index.value);
    coordinate->signature += term->index.identity * (uint64_t)step;
    coordinate->depends |= term->index.depends;
    coordinate->is_regular &=
        step > 0 && step <= INT32_MAX && coefficient % unit == 0 && term->index.kind < ATOM_PRODUCT;
}

static void coordinate_from(const Survey *survey, const Formula *formula, int64_t unit, Coordinate *coordinate)
{
    *coordinate = (Coordinate){.is_regular = true};
    for (int i = 0; i < formula->count; i++) add_term(coordinate, &formula->terms[i], unit);
    coordinate->variable = formula_variable(survey->reader, coordinate->signature);
}

void coordinate_of_dividend(const Survey *survey, const Atom *atom, Coordinate *dividend)
{
    Formula formula;
    formula_read(survey->reader, atom->source, &formula);
    coordinate_from(survey, &formula, 1, dividend);
}

const Part *coordinate_part(const Coordinate *coordinate, AtomKind kind)
{
    for (int i = coordinate->count - 1; i >= 0; i--)
        if (coordinate->parts[i].atom.kind == kind) return &coordinate->parts[i];
    return NULL;
}

// Guards

static void add_guard(const Survey *survey, GArray *guards, TraceId id, bool is_loop)
{
    const TraceNode *node = trace_node(survey->trace, id);
    PtxMode mode = node->instruction->mode;
    Formula difference;
    formula_read_difference(survey->reader, id, &difference);
    Guard guard = {.comparison = id, .is_loop = is_loop};
    coordinate_from(survey, &difference, 1, &guard.subject);
    bool is_flipped = guard.subject.count && guard.subject.parts[0].step < 0;
    if (is_flipped) coordinate_from(survey, &difference, -1, &guard.subject);

    // `<` and `>=` ask the same question, as do `<=` and `>`.
    bool is_strict = (mode == PTX_LT || mode == PTX_GE) != is_flipped;
    bool asks_below = (mode == PTX_LT || mode == PTX_LE) != is_flipped;
    guard.limit = -guard.subject.offset + !is_strict;
    guard.holds = (node->value & 1) == asks_below;
    for (const Term *term = difference.terms; term < difference.terms + difference.count; term++)
        if (!term->index.kind && term->scale_count == 1 && term->negative != is_flipped && !guard.bound.kind)
            guard.bound = term->scales[0];
    if (guard.subject.count) g_array_append_val(guards, guard);
}

static void collect_comparisons(const Survey *survey, GArray *guards, GHashTable *seen, TraceId id, bool is_loop,
                                int depth)
{
    const TraceNode *node = trace_node(survey->trace, id);
    if (!id || depth > MAX_PREDICATE_DEPTH || (node->kind != TRACE_OPERATION && node->kind != TRACE_ASSIGN)) return;
    const PtxInstruction *instruction = node->kind == TRACE_OPERATION ? node->instruction : NULL;
    if (instruction && !g_hash_table_add(seen, (void *)instruction)) return;
    if (instruction && instruction->opcode == PTX_SETP && instruction->mode >= PTX_LT && instruction->mode <= PTX_GE) {
        if (!ptx_type_is_float(instruction->type) && guards->len < MAX_GUARDS) add_guard(survey, guards, id, is_loop);
        return;
    }
    for (int i = 0; i < 3; i++) collect_comparisons(survey, guards, seen, node->inputs[i], is_loop, depth + 1);
}

GArray *survey_guards(const Survey *survey, TraceId last_branch)
{
    GArray *guards = g_array_new(FALSE, FALSE, sizeof(Guard));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (TraceId id = last_branch; id; id = trace_node(survey->trace, id)->branch) {
        const TraceNode *branch = trace_node(survey->trace, id);
        collect_comparisons(survey, guards, seen, branch->inputs[0], branch->detail == 1, 0);
    }
    return guards;
}

static int64_t divide_up(int64_t dividend, int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

const Guard *index_guard(const Survey *survey, const Index *index, const Coordinate *coordinate, int64_t *bound)
{
    const Guard *tightest = NULL;
    for (guint i = 0; i < index->guards->len; i++) {
        const Guard *guard = &g_array_index(index->guards, Guard, i);
        if (guard->holds && guard->subject.signature == coordinate->signature &&
            (!tightest || guard->limit < tightest->limit))
            tightest = guard;
    }
    if (tightest) *bound = tightest->limit + coordinate->offset;
    const Part *part = coordinate->parts;
    if (tightest || coordinate->count != 1 || part->atom.kind != ATOM_QUOTIENT || part->step != 1) return tightest;

    Coordinate dividend;
    coordinate_of_dividend(survey, &part->atom, &dividend);
    tightest = index_guard(survey, index, &dividend, bound);
    if (tightest) *bound = divide_up(*bound, MAX(llround(part->atom.divisor), 1)) + coordinate->offset;
    return tightest;
}

// A loop may have several ways out. The one that tests least besides the counter is its own condition.
const Guard *index_loop_of(const Index *index, const Part *counter)
{
    const Guard *loop = NULL;
    for (guint i = 0; i < index->guards->len; i++) {
        const Guard *guard = &g_array_index(index->guards, Guard, i);
        const Part *own = coordinate_part(&guard->subject, ATOM_COUNTER);
        if (guard->is_loop && guard->subject.is_regular && own && own->atom.identity == counter->atom.identity &&
            (!loop || guard->subject.count < loop->subject.count))
            loop = guard;
    }
    return loop;
}

int64_t loop_rounds(const Guard *loop)
{
    const Part *counter = coordinate_part(&loop->subject, ATOM_COUNTER);
    return divide_up(MAX(loop->limit, 0), counter && counter->step > 0 ? counter->step : 1);
}

int64_t part_extent(const Survey *survey, const AccessSite *site, const Part *part)
{
    const Atom *atom = &part->atom;
    if (atom->kind == ATOM_THREAD) return dim3_along(site->launch->block, atom->which);
    if (atom->kind == ATOM_BLOCK) return dim3_along(site->launch->grid, atom->which);
    if (atom->kind == ATOM_COUNTER) {
        const Guard *guard = index_loop_of(&site->index, part);
        return guard ? MAX(loop_rounds(guard), 1) : 0;
    }
    if (atom->kind != ATOM_QUOTIENT && atom->kind != ATOM_REMAINDER) return 0;

    Coordinate dividend;
    coordinate_of_dividend(survey, atom, &dividend);
    int64_t divisor = MAX(llround(atom->divisor), 1), reach = coordinate_reach(survey, site, &dividend);
    if (!reach) index_guard(survey, &site->index, &dividend, &reach);
    if (atom->kind == ATOM_REMAINDER) return reach > 0 ? MIN(reach, divisor) : divisor;
    return reach > 0 ? divide_up(reach, divisor) : 0;
}

int64_t coordinate_reach(const Survey *survey, const AccessSite *site, const Coordinate *coordinate)
{
    int64_t reach = coordinate->offset + 1;
    for (int i = 0; i < coordinate->count; i++) {
        int64_t extent = coordinate->is_regular ? part_extent(survey, site, &coordinate->parts[i]) : 0;
        if (extent <= 0 || extent > INT32_MAX) return 0;
        reach += coordinate->parts[i].step * (extent - 1);
    }
    return reach;
}

// Rows and columns

static bool is_same_factor(const Survey *survey, const Atom *a, const Atom *b)
{
    if (a->kind != b->kind || a->value != b->value) return false;
    if (a->kind == ATOM_PARAMETER)
        return a->which == b->which &&
               trace_node(survey->trace, a->source)->offset == trace_node(survey->trace, b->source)->offset;
    return trace_node(survey->trace, a->use)->instruction == trace_node(survey->trace, b->use)->instruction;
}

static bool has_factor(const Survey *survey, const Term *term, const Atom *factor)
{
    for (int i = 0; i < term->scale_count; i++)
        if (is_same_factor(survey, &term->scales[i], factor)) return true;
    return false;
}

// How much a factor looks like the length of a row, and not like the size of a block or a tile.
static int stride_score(const Survey *survey, const AccessSite *site, const Formula *formula, const Atom *factor)
{
    unsigned scaled = 0, unscaled = 0;
    for (const Term *term = formula->terms; term < formula->terms + formula->count; term++)
        *(has_factor(survey, term, factor) ? &scaled : &unscaled) |= term->index.depends;
    bool scales_thread = scaled & 7 * DEPENDS_ON_THREAD, scales_block = scaled & DEPENDS_ON_ANY_BLOCK;
    bool is_block_size = factor->value == site->launch->block.x || factor->value == site->launch->block.y;
    bool is_built_in = factor->kind == ATOM_BLOCK_SIZE || factor->kind == ATOM_GRID_SIZE;
    bool is_row_length = site->has_layout && factor->value == site->layout.cols;
    if (is_built_in) return scales_thread && scales_block && unscaled & DEPENDS_ON_ANY_BLOCK ? 1 : 0;
    if (scales_thread) return 4 + 2 * (factor->kind == ATOM_PARAMETER) + scales_block;
    if (factor->kind == ATOM_PARAMETER) return is_block_size && unscaled & 7 * DEPENDS_ON_THREAD ? is_row_length : 5;
    if (site->object->variable.rank > 1) return 3;
    return !is_block_size && !(scales_block && unscaled & 7 * DEPENDS_ON_THREAD) ? 2 : 0;
}

// The 3 of `(y * width + x) * 3 + channel`: a small constant by which every multiple of a factor is multiplied next.
static int64_t count_channels(const Survey *survey, const Formula *formula, const Atom *factor, const Atom *next)
{
    if (next->kind != ATOM_CONSTANT || next->value < 2 || next->value > MAX_CHANNELS) return 1;
    for (const Term *term = formula->terms; term < formula->terms + formula->count; term++)
        for (int i = 0; i < term->scale_count; i++)
            if (is_same_factor(survey, &term->scales[i], factor) &&
                (i + 1 == term->scale_count || term->scales[i + 1].value != next->value))
                return 1;
    return next->value;
}

// Sets the index's stride, and returns it in bytes; 0 if the index has none.
static int64_t choose_stride(const Survey *survey, const AccessSite *site, const Formula *formula, Index *index)
{
    int64_t bytes = 0;
    int best = 0;
    for (const Term *term = formula->terms; term < formula->terms + formula->count; term++) {
        int last = term->scale_count - 1;
        if (!term->index.kind || last < 0) continue;
        bool ends_in_size = term->scales[last].kind == ATOM_CONSTANT && term->scales[last].value == site->element_size;
        for (int i = 0; i <= last - ends_in_size; i++) {
            const Atom *factor = &term->scales[i];
            bool is_outermost = i == last - ends_in_size;
            if (factor->kind != ATOM_PARAMETER && !is_outermost) continue;
            int score = 2 * stride_score(survey, site, formula, factor);
            if (score == 0 || score + is_outermost <= best || factor->value <= 0 || factor->value > INT32_MAX) continue;
            best = score + is_outermost;
            index->stride = *factor;
            bytes = factor->value * (ends_in_size ? site->element_size : 1);
            if (!is_outermost && !site->has_layout) bytes *= count_channels(survey, formula, factor, factor + 1);
        }
    }
    return bytes % site->element_size == 0 ? bytes : 0;
}

static bool is_pointer_into(const Term *term, const ObjectInfo *object)
{
    return !term->index.kind && term->scale_count == 1 && object->space == PTX_GLOBAL &&
           (uint64_t)term->scales[0].value - object->address + 2 * MEMORY_OBJECT_LIMIT < 4 * MEMORY_OBJECT_LIMIT;
}

// `id / n * n + id % n` is `id`.
static void rejoin(const Survey *survey, Index *index)
{
    const Atom *row = &index->at[ROW].parts[0].atom, *col = &index->at[COLUMN].parts[0].atom;
    if (!index->is_split || index->at[ROW].count != 1 || index->at[COLUMN].count != 1 || row->kind != ATOM_QUOTIENT ||
        col->kind != ATOM_REMAINDER || llround(row->divisor) != index->row_step ||
        llround(col->divisor) != index->row_step)
        return;
    Coordinate dividend;
    coordinate_of_dividend(survey, row, &dividend);
    index->at[COLUMN] = dividend;
    index->at[ROW] = (Coordinate){.is_regular = true};
    index->is_split = false;
}

static void read_index(const Survey *survey, const AccessSite *site, TraceId id, Index *index)
{
    const TraceNode *node = trace_node(survey->trace, id);
    Formula formula;
    formula_read(survey->reader, node->inputs[0], &formula);
    *index = (Index){.node = id, .at = {{.is_regular = true}, {.is_regular = true}}};
    int64_t stride = choose_stride(survey, site, &formula, index);
    index->is_split = stride > 0;
    index->row_step = stride / site->element_size;

    for (const Term *term = formula.terms; term < formula.terms + formula.count; term++) {
        if (is_pointer_into(term, site->object)) {
            index->base = term->scales[0];
            index->start = (int64_t)((uint64_t)index->base.value - site->object->address);
        } else if (index->is_split && has_factor(survey, term, &index->stride)) {
            add_term(&index->at[ROW], term, stride);
        } else if (term->index.kind) {
            add_term(&index->at[COLUMN], term, site->element_size);
        }
    }
    Coordinate *column = &index->at[COLUMN];
    column->offset = (node->offset - index->start - index->at[ROW].value * stride) / site->element_size - column->value;
    column->value += column->offset;
    for (int side = ROW; side <= COLUMN; side++)
        index->at[side].variable = formula_variable(survey->reader, index->at[side].signature);
    index->guards = survey_guards(survey, node->branch);
    rejoin(survey, index);
}

// Shapes

int64_t coordinate_bound(const Survey *survey, const AccessSite *site, int side)
{
    int64_t bound = 0;
    const Coordinate *coordinate = &site->index.at[side];
    return index_guard(survey, &site->index, coordinate, &bound) ? bound : coordinate_reach(survey, site, coordinate);
}

static void set_shape(AccessSite *site, int64_t rows, int64_t cols, int64_t pitch)
{
    site->has_shape = rows > 0 && cols > 0;
    site->extent[ROW] = rows;
    site->extent[COLUMN] = cols;
    site->pitch = pitch;
}

static void shape_from_layout(const Survey *survey, AccessSite *site)
{
    const Layout *layout = &site->layout;
    if (layout->element_size != site->element_size) return;
    bool is_one_row = layout->count == layout->cols || is_launched_by_row(survey->subject, layout->parameter);
    int64_t rows = survey->subject->tried->lab_case->shapes[layout->parameter].rows;
    if (site->index.is_split && (!is_one_row || rows == 1))
        set_shape(site, rows, layout->cols, layout->pitch / layout->element_size);
    else if (!site->index.is_split &&
             (is_one_row ||
              span_is_empty(
                  excerpt_host_loop(survey->subject, subject_call(survey->subject, site->launch->call)).span)) &&
             (is_one_row || survey->subject->run->launch_count == 1))
        set_shape(site, 1, is_one_row ? layout->cols : rows * layout->cols, 0);
}

static bool is_passed_in_pieces(const Subject *subject, int object)
{
    const LaunchRecord *launch;
    for (int i = 0; (launch = subject_launch(subject, i)); i++)
        for (guint j = 0; j < launch->arguments->len; j++) {
            const Pointer *pointer = &g_array_index(launch->arguments, KernelArgument, j).pointer;
            if (pointer->object == object && pointer->offset != 0) return true;
        }
    return false;
}

// With no lab to say, a shape counts only if it fills the object exactly.
static void infer_shape(const Survey *survey, AccessSite *site)
{
    const Index *index = &site->index;
    const AllocationRecord *allocation = run_allocation(survey->subject->run, site->object->id);
    int64_t size = (int64_t)site->object->size / site->element_size;
    if (is_passed_in_pieces(survey->subject, site->object->id)) return;
    if (!index->is_split) {
        set_shape(site, 1, size, 0);
        return;
    }
    int64_t rows = coordinate_bound(survey, site, ROW), cols = coordinate_bound(survey, site, COLUMN);
    int64_t row_reach = coordinate_reach(survey, site, &index->at[ROW]),
            col_reach = coordinate_reach(survey, site, &index->at[COLUMN]);
    bool are_guards_swapped = index->row_step == rows &&
                              (rows > cols ? row_reach > 0 && row_reach < rows : col_reach > 0 && col_reach < cols);
    if (allocation && allocation->pitch) {
        int64_t pitch = MAX((int64_t)allocation->pitch / site->element_size, 1);
        set_shape(site, size / pitch, MIN(cols, pitch), pitch);
    } else if (rows > 0 && cols > 0 && size % rows == 0 && size / rows == cols && site->object->variable.rank < 2 &&
               !are_guards_swapped) {
        set_shape(site, rows, cols, cols);
    } else if (index->row_step > 0 && size % index->row_step == 0) {
        set_shape(site, size / index->row_step, index->row_step, index->row_step);
    }
}

bool survey_vouches_for(const Survey *survey, const AccessSite *site, const Coordinate *coordinate, int64_t bound)
{
    FOR_EACH_SITE (other, survey) {
        if (other->object == site->object || !other->has_shape || other->object->space == PTX_SHARED ||
            (other->index.is_split && other->index.row_step != other->pitch))
            continue;
        for (int side = ROW; side <= COLUMN; side++)
            if (other->index.at[side].signature == coordinate->signature && other->extent[side] == bound &&
                coordinate_bound(survey, other, side) == bound)
                return true;
    }
    return false;
}

// Sites

static bool is_same_site(const TraceNode *a, const TraceNode *b)
{
    return a->instruction == b->instruction && a->object == b->object && a->kind == b->kind;
}

AccessSite *survey_site_of(const Survey *survey, TraceId access)
{
    FOR_EACH_SITE (site, survey)
        if (is_same_site(trace_node(survey->trace, site->index.node), trace_node(survey->trace, access))) return site;
    return NULL;
}

static bool is_same_formula(const Index *a, const Index *b)
{
    for (int side = ROW; side <= COLUMN; side++)
        if (a->at[side].signature != b->at[side].signature || a->at[side].offset != b->at[side].offset) return false;
    return true;
}

bool survey_is_only_formula(const Survey *survey, const AccessSite *site)
{
    FOR_EACH_SITE (other, survey)
        if (other->object == site->object && other->writes == site->writes &&
            (other->is_changing || !is_same_formula(&other->index, &site->index)))
            return false;
    return true;
}

static AccessSite *add_site(Survey *survey, TraceId id)
{
    const TraceNode *node = trace_node(survey->trace, id);
    const ObjectInfo *object = trace_object(survey->trace, node->object);
    const LaunchRecord *launch = subject_launch(survey->subject, node->launch);
    if (!object || !launch || !node->inputs[0] || survey->sites->len == MAX_SITES) return NULL;
    AccessSite *site = g_new(AccessSite, 1);
    *site = (AccessSite){.launch = launch,
                         .object = object,
                         .at = node->at,
                         .writes = node->kind != TRACE_LOAD,
                         .is_atomic = node->kind == TRACE_ATOMIC,
                         .element_size = MAX(node->size, 1),
                         .index.node = id};
    g_ptr_array_add(survey->sites, site);
    return site;
}

static void study_site(const Survey *survey, AccessSite *site)
{
    const TraceNode *node = trace_node(survey->trace, site->index.node);
    Formula address;
    formula_read(survey->reader, node->inputs[0], &address);
    int64_t start = 0;
    for (int i = 0; i < address.count; i++)
        if (is_pointer_into(&address.terms[i], site->object))
            start = (int64_t)((uint64_t)address.terms[i].scales[0].value - site->object->address);
    site->has_layout = layout_find(survey->subject, survey->trace, site->object, start, node->launch,
                                   site->writes ? PARAMETER_OUTPUT : PARAMETER_INPUT, &site->layout);
    read_index(survey, site, site->index.node, &site->index);
    Index last;
    read_index(survey, site, site->last, &last);
    site->is_changing = !is_same_formula(&site->index, &last);
    g_array_unref(last.guards);
    if (site->refused.node) read_index(survey, site, site->refused.node, &site->refused);
    if (site->has_layout)
        shape_from_layout(survey, site);
    else
        infer_shape(survey, site);
}

static void free_site(void *data)
{
    AccessSite *site = data;
    g_clear_pointer(&site->index.guards, g_array_unref);
    g_clear_pointer(&site->refused.guards, g_array_unref);
    g_free(site);
}

static int stores_first(const void *left, const void *right)
{
    const AccessSite *a = *(AccessSite *const *)left, *b = *(AccessSite *const *)right;
    return (b->writes && b->object->space == PTX_GLOBAL) - (a->writes && a->object->space == PTX_GLOBAL);
}

Survey *survey_new(const Subject *subject, const Trace *trace)
{
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){subject, trace, formula_reader_new(subject, trace), g_ptr_array_new_with_free_func(free_site)};
    AccessSite *site = NULL;
    for (guint i = 0; i < trace->accesses->len; i++) {
        TraceId id = g_array_index(trace->accesses, TraceId, i);
        const TraceNode *node = trace_node(trace, id);
        if (!node->inputs[0]) continue;
        if (!site || !is_same_site(trace_node(trace, site->index.node), node)) site = survey_site_of(survey, id);
        if (!site) site = add_site(survey, id);
        if (site && node->launch == trace_node(trace, site->index.node)->launch) site->last = id;
        if (site && node->refused && !site->refused.node) site->refused.node = id;
    }
    FOR_EACH_SITE (each, survey) study_site(survey, each);
    g_ptr_array_sort(survey->sites, stores_first);
    return survey;
}

void survey_free(Survey *survey)
{
    g_ptr_array_unref(survey->sites);
    formula_reader_free(survey->reader);
    g_free(survey);
}
