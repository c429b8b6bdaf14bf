// An index is a row times the length of a row, plus a column. These are the ways of getting that join wrong: another
// length, the two swapped, or a size passed to the kernel in the wrong place.
#include "diagnose/causes.h"

#include <math.h>

static const char row_major_help[] =
    "a matrix is stored row after row, so an element is at its row times the number of "
    "columns of that matrix, plus its column";
static const char split_help[] =
    "divide by the length of a row for the row, and take the remainder of that same division for the column";

static const char *say_row_length(const Survey *survey, const AccessSite *site)
{
    const Subject *subject = survey->subject;
    const char *number = say_number(subject, site->pitch);
    if (site->pitch != site->extent[COLUMN])
        return say(subject, "%s apart, as its pitch says",
                   site->index.stride.value == site->index.row_step
                       ? say_count(subject, site->pitch, "element")
                       : say_count(subject, site->pitch * site->element_size, "byte"));
    if (!site->has_layout) return say(subject, "%s long", number);
    return say(subject, "%s long (the lab's `%s`)", number,
               subject->diagnosis->attempt->lab->shapes[site->layout.parameter].cols->text);
}

static bool is_same_parameter(const Survey *survey, const Atom *a, const Atom *b)
{
    return a->kind == ATOM_PARAMETER && b->kind == ATOM_PARAMETER && a->which == b->which &&
           trace_node(survey->trace, a->source)->offset == trace_node(survey->trace, b->source)->offset;
}

// Whether some access uses a kernel parameter as a size that is right for its array.
static bool serves_well(const Survey *survey, const Atom *parameter)
{
    FOR_EACH_SITE (site, survey) {
        if (!site->has_shape || site->object->space != PTX_GLOBAL) continue;
        if (site->index.is_split && site->index.row_step == site->pitch &&
            is_same_parameter(survey, &site->index.stride, parameter))
            return true;
        for (int side = ROW; side <= COLUMN; side++) {
            int64_t bound;
            const Guard *guard = index_guard(survey, &site->index, &site->index.at[side], &bound);
            if (guard && bound == site->extent[side] && is_same_parameter(survey, &guard->bound, parameter))
                return true;
        }
    }
    return false;
}

// An array that is indexed by exactly another input's shape has been passed in that one's place.
static Finding *check_pointer_order(const Survey *survey, const AccessSite *site)
{
    FOR_EACH_SITE (other, survey) {
        if (!site->has_layout || !other->has_layout || other->writes != site->writes ||
            site->index.base.kind != ATOM_PARAMETER || other->pitch != site->index.row_step ||
            other->index.row_step != site->pitch || other->extent[ROW] != coordinate_bound(survey, site, ROW))
            continue;
        Excerpt argument = excerpt_kernel_argument(survey->subject, site->launch, site->index.base.which);
        Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, argument,
                                     "%s is passed as %s, but the kernel indexes that with the shape of `%s`",
                                     say_quoted(survey->subject, argument, "a buffer"), say_array(survey, site),
                                     subject_parameter(survey->subject, other->layout.parameter)->name);
        add_label(finding, argument, "this holds `%s`",
                  subject_parameter(survey->subject, site->layout.parameter)->name);
        finding_help(finding, "compare the order of the launch's arguments with the kernel's parameters");
        return finding;
    }
    return NULL;
}

static Finding *blame_argument(const Survey *survey, const AccessSite *site)
{
    const Atom *stride = &site->index.stride;
    Finding *misplaced = check_pointer_order(survey, site);
    if (misplaced) return misplaced;
    Excerpt argument = excerpt_kernel_argument(survey->subject, site->launch, stride->which);
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, argument,
                                 "the kernel takes %s for the length of a row of %s, but its rows are %s",
                                 say_factor(survey, stride), say_array(survey, site), say_row_length(survey, site));
    add_label(finding, argument, "passed as %s", say_atom(survey, stride));
    add_label(finding, excerpt_stride(survey, site), "used as the distance between rows");
    finding_help(finding, "compare each argument of the launch with what the kernel does with that parameter");
    return finding;
}

// row = id / d, column = id % e, and row * stride + column: all three must be the length of a row.
static Finding *check_split(const Survey *survey, const AccessSite *site)
{
    const Index *index = &site->index;
    const Atom *row = &index->at[ROW].parts[0].atom, *column = &index->at[COLUMN].parts[0].atom;
    if (index->at[ROW].count != 1 || index->at[COLUMN].count != 1 || row->kind != ATOM_QUOTIENT ||
        column->kind != ATOM_REMAINDER || (site->has_layout && site->has_shape && index->row_step != site->pitch))
        return NULL;
    int64_t length = site->has_layout && site->has_shape ? site->extent[COLUMN] : index->row_step;
    const Atom *odd = llround(row->divisor) != length ? row : llround(column->divisor) != length ? column : NULL;
    if (!odd ||
        (!site->has_layout && !site->refused.node && !object_has_collision(survey->subject->run, site->object->id) &&
         !object_has_gaps(survey->subject->run, site->object->id)))
        return NULL;
    Excerpt where = excerpt_statement(survey->subject, trace_node(survey->trace, odd->use)->at);
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "the thread's number is split into rows of %lld, but %s is indexed with rows of %s",
                                 llround(odd->divisor), say_array(survey, site), say_factor(survey, &index->stride));
    add_label(finding, where, "divided by %lld", llround(odd->divisor));
    finding_help(finding, "%s", split_help);
    return finding;
}

// The elements of the output that the kernel stores to, or -1.
static int64_t count_outputs(const Survey *survey)
{
    FOR_EACH_SITE (site, survey)
        if (site->writes && site->has_layout && site->has_shape) return site->extent[ROW] * site->extent[COLUMN];
    return -1;
}

// A row or a column that is cut from a flat thread number must come out with its own side's length.
static Finding *check_divisions(const Survey *survey, const AccessSite *site)
{
    for (int side = ROW; side <= COLUMN && site->has_layout && site->has_shape; side++) {
        const Coordinate *coordinate = &site->index.at[side];
        const Atom *atom = &coordinate->parts[0].atom;
        if (coordinate->count != 1 || (atom->kind != ATOM_REMAINDER && atom->kind != ATOM_QUOTIENT) ||
            !(atom->depends & DEPENDS_ON_ANY_BLOCK) || coordinate->offset)
            continue;
        Coordinate dividend;
        coordinate_of_dividend(survey, atom, &dividend);
        int64_t divisor = llround(atom->divisor), extent = site->extent[side], threads = 0;
        index_guard(survey, &site->index, &dividend, &threads);
        bool is_wrong = divisor != (atom->kind == ATOM_REMAINDER ? extent : threads / extent);
        if (threads != count_outputs(survey) || threads % extent != 0 || !is_wrong) continue;
        Excerpt where = excerpt_statement(survey->subject, trace_node(survey->trace, atom->use)->at);
        Finding *finding =
            add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                      "%s divides the thread's number by %s, which does not give the %s of %s",
                      say_coordinate(survey, coordinate), say_number(survey->subject, divisor),
                      say_count(survey->subject, extent, side_name(site, side)), say_array(survey, site));
        add_label(finding, where, "the wrong divisor");
        finding_help(finding, "%s", split_help);
        return finding;
    }
    return NULL;
}

// The name of a lab's input that no site reads, and whose rows are as long as this site takes rows to be; or NULL.
static const char *find_unread_input(const Survey *survey, const AccessSite *site)
{
    const Subject *subject = survey->subject;
    for (int i = 0; site->has_layout && !site->writes && i < subject->diagnosis->attempt->lab->signature.count; i++) {
        bool is_unread = subject_parameter(subject, i)->role == PARAMETER_INPUT &&
                         subject->tried->lab_case->shapes[i].cols == site->index.row_step;
        FOR_EACH_SITE (other, survey)
            is_unread &= other->writes || other->object->space != PTX_GLOBAL ||
                         (other->has_layout && other->layout.parameter != i);
        if (is_unread) return subject_parameter(subject, i)->name;
    }
    return NULL;
}

// With no lab to give the shape, this has two readings.
static Finding *blame_own_range(const Survey *survey, const AccessSite *site, int64_t added)
{
    Excerpt where = excerpt_or_caller(survey, site, excerpt_stride(survey, site));
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "%s is multiplied by %s, which is its own range, so this index does not fit %s",
                                 say_coordinate(survey, &site->index.at[ROW]), say_factor(survey, &site->index.stride),
                                 say_array(survey, site));
    add_label(finding, where, "used as the length of a row");
    finding_note(finding,
                 "the index that is added takes %s: either that is the length of a row, or row and column are swapped",
                 say_count(survey->subject, added, "value"));
    finding_help(finding, "%s", row_major_help);
    return finding;
}

static Finding *blame_stride(const Survey *survey, const AccessSite *site, bool is_transposed)
{
    const Index *index = &site->index;
    if (!site->has_layout && index->row_step == site->extent[ROW])
        return blame_own_range(survey, site, site->extent[COLUMN]);
    Excerpt where = excerpt_or_caller(survey, site, excerpt_stride(survey, site));
    const Subject *subject = survey->subject;
    const char *array = say_array(survey, site), *row = say_coordinate(survey, &index->at[ROW]),
               *stride = say_factor(survey, &index->stride);
    const char *message =
        is_transposed
            ? say(subject, "%s is indexed as if it were stored column by column, with %s as the row", array, row)
            : say(subject, "this steps through %s by %s from row to row, but its rows are %s", array, stride,
                  say_row_length(survey, site));
    Finding *finding = add_error(subject, FINDING_INDEX_FORMULA, where, "%s", message);
    add_label(finding, where, "used as the length of a row");
    const char *unread = find_unread_input(survey, site);
    if (unread)
        finding_note(finding,
                     "`%s` has rows of that length, and the kernel never reads it: this may be the wrong array",
                     unread);
    finding_help(finding, "%s", row_major_help);
    return finding;
}

// In `a[i][j]` the array's type sets the stride, and the source cannot get it wrong.
static bool has_declared_rows(const Survey *survey, const AccessSite *site)
{
    return site->index.stride.kind == ATOM_CONSTANT && site->index.stride.value != site->index.row_step &&
           span_find(excerpt_site(survey, site).code, excerpt_index(survey, site).span, "*") < 0;
}

static Finding *blame_pitch_in_bytes(const Survey *survey, const AccessSite *site)
{
    Excerpt where = excerpt_stride(survey, site);
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "%s is a pitch in bytes, but it is used to count elements of %s",
                                 say_factor(survey, &site->index.stride), say_array(survey, site));
    add_label(finding, where, "each step is %s times too long", say_number(survey->subject, site->element_size));
    finding_help(finding, "step through the rows with a `char *`, or divide the pitch by the size of an element");
    return finding;
}

// a[threadIdx.x * width + threadIdx.y] in a block that is `width` wide.
static Finding *check_swapped(const Survey *survey, const AccessSite *site)
{
    const Coordinate *at = site->index.at;
    int64_t rows = coordinate_reach(survey, site, &at[ROW]),
            cols = coordinate_reach(survey, site, &at[COLUMN]) - at[COLUMN].offset, bound;
    if (!site->refused.node || site->refused.at[ROW].value < cols || has_declared_rows(survey, site) ||
        rows != site->index.row_step || cols <= 0 || cols >= rows ||
        index_guard(survey, &site->index, &at[ROW], &bound) ||
        (site->has_layout && (at[ROW].depends | at[COLUMN].depends) & DEPENDS_ON_ANY_BLOCK))
        return NULL;
    Excerpt where = excerpt_index(survey, site);
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "row and column are swapped: %s is multiplied by %s, which is its own range",
                                 say_coordinate(survey, &at[ROW]), say_factor(survey, &site->index.stride));
    add_label(finding, where, "this leaves gaps, and runs past the end of %s", say_array(survey, site));
    finding_note(finding, "the index that is added takes only %s, so it cannot fill a row of %s",
                 say_count(survey->subject, cols, "value"), say_number(survey->subject, rows));
    finding_help(finding, "multiply the row by the number of columns, and add the column");
    return finding;
}

// Whether, in every case of the lab, the grid is sized for this coordinate to walk one side of the site's array.
static bool grid_follows(const Survey *survey, const AccessSite *site, const Coordinate *coordinate, int side)
{
    const Attempt *attempt = survey->subject->diagnosis->attempt;
    const Part *block = coordinate_part(coordinate, ATOM_BLOCK);
    if (!block || !site->has_layout) return false;
    for (const CaseAttempt *tried = attempt->cases; tried < attempt->cases + attempt->lab->case_count; tried++) {
        if (!tried->run || tried->run->launches->len == 0) continue;
        const LaunchRecord *launch = &g_array_index(tried->run->launches, LaunchRecord, 0);
        const MatrixShape *shape = &tried->lab_case->shapes[site->layout.parameter];
        int64_t step =
            block->scale.kind == ATOM_BLOCK_SIZE ? dim3_along(launch->block, block->scale.which) : block->step;
        int64_t spare = step * dim3_along(launch->grid, block->atom.which) - (side == ROW ? shape->rows : shape->cols);
        if (spare < 0 || spare > step) return false;
    }
    return true;
}

// The guards suit the array turned round, and something else confirms that it is not they that are swapped.
static Finding *check_exchanged(const Survey *survey, const AccessSite *site, int64_t rows, int64_t cols)
{
    const Coordinate *at = site->index.at;
    if (rows == cols || rows != site->extent[COLUMN] || cols != site->extent[ROW]) return NULL;
    if (!survey_vouches_for(survey, site, &at[ROW], rows) && !survey_vouches_for(survey, site, &at[COLUMN], cols) &&
        !grid_follows(survey, site, &at[ROW], COLUMN) && !grid_follows(survey, site, &at[COLUMN], ROW))
        return NULL;
    if (!site->has_layout) return blame_own_range(survey, site, cols);
    Excerpt where = excerpt_or_caller(survey, site, excerpt_index(survey, site));
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "row and column are swapped: %s counts the %s of %s, but is used as its row",
                                 say_coordinate(survey, &at[ROW]), say_count(survey->subject, rows, "column"),
                                 say_array(survey, site));
    add_label(finding, where, "the column is multiplied, and the row is added");
    finding_help(finding, "multiply the row by the number of columns, and add the column");
    return finding;
}

static Finding *check_stride(const Survey *survey, const AccessSite *site)
{
    const Index *index = &site->index;
    // With no lab and no column, as in `a[3 * i]`, nothing says that there are rows at all.
    if (!site->has_shape || has_declared_rows(survey, site) || (!site->has_layout && !index->at[COLUMN].count))
        return NULL;
    int64_t rows = coordinate_bound(survey, site, ROW), cols = coordinate_bound(survey, site, COLUMN), bound;
    if (index->row_step == site->pitch) return check_exchanged(survey, site, rows, cols);
    const Guard *guard = index_guard(survey, index, &index->at[COLUMN], &bound);
    bool is_transposed = rows == site->extent[COLUMN] && cols == site->extent[ROW] && index->row_step == cols;
    bool is_pitched = site->pitch != site->extent[COLUMN];
    if (is_pitched && index->row_step == site->pitch * site->element_size) return blame_pitch_in_bytes(survey, site);
    if (index->stride.kind == ATOM_PARAMETER && !serves_well(survey, &index->stride) &&
        (is_pitched || (guard && is_same_parameter(survey, &guard->bound, &index->stride)))) {
        // Arrays that are all read and written column by column can still give the right answer.
        bool has_other_view = is_pitched;
        FOR_EACH_SITE (other, survey)
            has_other_view |=
                other->has_layout && other->has_shape &&
                (other->extent[ROW] != site->extent[ROW] || other->extent[COLUMN] != site->extent[COLUMN]);
        if (has_other_view || !is_transposed ||
            (grid_follows(survey, site, &index->at[ROW], ROW) &&
             grid_follows(survey, site, &index->at[COLUMN], COLUMN)))
            return blame_argument(survey, site);
        if (!site->writes || survey->subject->run->counts.global_load_bytes) return NULL;
    }
    if (is_transposed || cols == site->extent[COLUMN] || (site->has_layout && index->stride.kind == ATOM_PARAMETER))
        return blame_stride(survey, site, is_transposed);
    return NULL;
}

void explain_strides(const Survey *survey)
{
    FOR_EACH_SITE (site, survey) {
        if (site->is_explained || !site->index.is_split || site->object->space != PTX_GLOBAL ||
            !site_is_suspect(survey, site))
            continue;
        Finding *finding = check_split(survey, site);
        bool is_split_wrongly = finding != NULL;
        if (!finding) finding = check_stride(survey, site);
        if (!finding && (finding = check_divisions(survey, site))) is_split_wrongly = true;
        if (!finding) finding = check_swapped(survey, site);
        if (!finding) continue;
        complete_index_finding(survey, finding, site, is_split_wrongly ? &site->index.at[ROW] : NULL);
        if (is_split_wrongly) excuse_users(survey, &site->index.at[COLUMN]);
        bool is_argument = location_same_line(
            finding->at, excerpt_kernel_argument(survey->subject, site->launch, site->index.stride.which).at);
        FOR_EACH_SITE (other, survey) {
            bool is_alike =
                other->index.is_split && other->index.row_step == site->index.row_step && other->pitch == site->pitch &&
                other->index.at[ROW].signature == site->index.at[ROW].signature && other->object->space == PTX_GLOBAL;
            if (is_alike && !other->is_explained && !location_same_line(excerpt_stride(survey, other).at, finding->at))
                add_label(finding, excerpt_stride(survey, other), "the same here");
            other->is_explained |= is_alike || is_argument;
        }
    }
}
