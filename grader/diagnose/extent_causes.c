// A well-formed coordinate must still stop where its array does. One that goes too far lacks a guard, has the wrong
// one, or is the wrong coordinate. One that stops short does so because of a guard, a loop or the grid.
#include "diagnose/causes.h"

static const char *say_extent(const Survey *survey, const AccessSite *site, int side)
{
    return say(survey->subject, "%s has %s", say_array(survey, site),
               say_count(survey->subject, site->extent[side], side_name(site, side)));
}

static bool is_plain_counter(const Coordinate *coordinate)
{
    return coordinate->depends == DEPENDS_ON_LOOP;
}

Finding *blame_loop(const Survey *survey, FindingId id, const Guard *guard, const char *effect)
{
    Excerpt condition = excerpt_guard(survey, guard),
            where = guard->bound.kind == ATOM_CONSTANT ? condition : excerpt_loop_bound(condition);
    Finding *finding =
        add_error(survey->subject, id, where, "the loop over %s %s", say_coordinate(survey, &guard->subject), effect);
    const char *rounds = say_count(survey->subject, loop_rounds(guard), "round");
    add_label(finding, where, "this gives %s", rounds);
    add_label(finding, condition, "the loop's condition");
    finding_help(finding, span_find(where.code, where.span, "/") >= 0
                              ? "dividing integers rounds down: a last, partial piece needs a round of its own"
                              : "count the rounds by hand at a small size: N items are numbered from 0 to N - 1");
    return finding;
}

// Too far

// Whether a comparison decides if the access runs: it is around it, beside it, or leaves before it.
static bool controls(const Survey *survey, const Guard *guard, const AccessSite *site)
{
    Location at = trace_node(survey->trace, guard->comparison)->at;
    const Code *code = subject_code(survey->subject, at);
    Span statement = syntax_statement_at(code, at);
    int access = code_token_at(code, site->at);
    if (at.file != site->at.file || at.line == site->at.line || span_holds(statement, access)) return true;
    if (token_is(code, statement.first + token_is(code, statement.first, "const"), "bool")) {
        const char *flag = code_token(code, span_find(code, statement, "=") - 1)->text;
        return span_find(code, syntax_condition(code, syntax_enclosing_control(code, access)), flag) >= 0;
    }
    if (!token_is_any(code, statement.first, "if for while")) return false;
    Span whole = {statement.first, syntax_statement_end(code, statement.first)};
    FunctionSyntax own, other;
    bool is_in_helper = syntax_function_around(code, access, &own) &&
                        syntax_function_around(code, statement.first, &other) && own.name != other.name;
    return is_in_helper || span_holds(whole, access) ||
           token_is_any(code, statement.end + token_is(code, statement.end, "{"), "return continue break");
}

// A guard over the refused access that tests something, though not enough.
static const Guard *find_partial_guard(const Survey *survey, const AccessSite *site)
{
    for (guint i = 0; i < site->refused.guards->len; i++) {
        const Guard *guard = &g_array_index(site->refused.guards, Guard, i);
        if (!guard->is_loop && controls(survey, guard, site) &&
            (guard->subject.signature == site->refused.at[ROW].signature ||
             guard->subject.signature == site->refused.at[COLUMN].signature))
            return guard;
    }
    return NULL;
}

static Finding *blame_missing_guard(const Survey *survey, const AccessSite *site, int side)
{
    const Subject *subject = survey->subject;
    const Coordinate *coordinate = &site->refused.at[side];
    const Guard *partial = find_partial_guard(survey, site);
    Excerpt where = partial ? excerpt_guard(survey, partial) : excerpt_site(survey, site);
    Span condition = syntax_condition(where.code, excerpt_statement(subject, where.at).span.first);
    if (partial && span_holds(condition, where.span.first)) where = excerpt_of(where.code, condition);
    Finding *finding = add_error(
        subject, FINDING_BOUNDS_GUARD, where,
        partial ? "this guard lets %s reach %s, but %s" : "no guard stops %s, which reaches %s, but %s",
        say_coordinate(survey, coordinate), say_number(subject, coordinate->value), say_extent(survey, site, side));
    if (partial) {
        add_label(finding, where, "this is not enough to stop %s", say_coordinate(survey, coordinate));
        Span statement = excerpt_statement(subject, where.at).span;
        bool leaves =
            token_is_any(where.code, statement.end + token_is(where.code, statement.end, "{"), "return continue");
        if (span_find(where.code, statement, leaves ? "&&" : "||") >= 0)
            finding_note(finding, "with `%s`, a thread that is outside in only one direction gets through",
                         leaves ? "&&" : "||");
    }
    finding_note(finding, coordinate->depends & DEPENDS_ON_LOOP
                              ? "tiles are whole, so the last one hangs over the edge of the array"
                              : "blocks are whole, so the last ones have threads beyond the edge of the array");
    finding_help(finding, "test each coordinate against the size of the array that it indexes, before the access");
    return finding;
}

static Finding *blame_loose_guard(const Survey *survey, const AccessSite *site, int side, const Guard *guard,
                                  int64_t bound)
{
    const Coordinate *coordinate = &site->refused.at[side];
    const char *most = say_number(survey->subject, bound - 1);
    if (guard->is_loop && is_plain_counter(coordinate))
        return blame_loop(survey, FINDING_OUT_OF_BOUNDS, guard,
                          say(survey->subject, "runs up to %s, but %s", most, say_extent(survey, site, side)));
    Excerpt where = excerpt_or_caller(survey, site, excerpt_guard(survey, guard));
    Finding *finding = add_error(survey->subject, FINDING_BOUNDS_GUARD, where, "this guard lets %s reach %s, but %s",
                                 say_coordinate(survey, coordinate), most, say_extent(survey, site, side));
    bool is_off_by_one = bound == site->extent[side] + 1 && guard->bound.value == site->extent[side];
    add_label(finding, where, is_off_by_one ? "this lets one too many through" : "this is not the bound for %s",
              say_array(survey, site));
    finding_help(finding, is_off_by_one ? "indices start at 0, so the size itself is already outside"
                                        : "test each coordinate against the size of the array that it indexes");
    return finding;
}

static Finding *blame_wrong_coordinate(const Survey *survey, const AccessSite *site, int side, int64_t bound)
{
    Excerpt where = excerpt_or_caller(survey, site, excerpt_index(survey, site));
    Finding *finding =
        add_error(survey->subject, FINDING_INDEX_FORMULA, where, "%s picks the %s of %s, but it counts %s, and %s",
                  say_coordinate(survey, &site->index.at[side]), side_name(site, side), say_array(survey, site),
                  say(survey->subject, "%s of another array", say_count(survey->subject, bound, "position")),
                  say_extent(survey, site, side));
    add_label(finding, where, "this index belongs to another dimension");
    note_formula(survey, finding, site);
    finding_help(
        finding,
        "name what each dimension of this array stands for, and index it with the variable that walks that dimension");
    return finding;
}

static Finding *blame_offset(const Survey *survey, const AccessSite *site, int side)
{
    const Coordinate *coordinate = &site->refused.at[side];
    Excerpt where = excerpt_or_caller(survey, site, excerpt_site(survey, site));
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "this index adds an offset of %s, which takes it to %s %s, but %s",
                                 say_number(survey->subject, coordinate->offset), side_name(site, side),
                                 say_number(survey->subject, coordinate->value), say_extent(survey, site, side));
    add_label(finding, where, "the part that is the same for every thread is too large");
    finding_help(finding, "row i starts after i whole rows of that same array");
    return finding;
}

// Whether the overshoot is no more than rounding up to whole blocks or tiles would give.
static bool is_only_rounded_up(const Survey *survey, const AccessSite *site, int side)
{
    const Coordinate *coordinate = &site->refused.at[side];
    const Part *coarsest = &coordinate->parts[coordinate->count - 1];
    int64_t reach = coordinate_reach(survey, site, coordinate);
    if (coordinate->offset != 0 || !coordinate->is_regular) return false;
    if (site->has_layout) return true;
    if (coordinate->count == 1 && coarsest->atom.kind == ATOM_BLOCK) return false;
    return coarsest->atom.kind >= ATOM_QUOTIENT && coordinate->depends & (DEPENDS_ON_ANY_BLOCK | DEPENDS_ON_LOOP) &&
           reach > 0 &&
           reach - site->extent[side] <=
               (coordinate->count > 1 ? coarsest->step : (int64_t)dim3_volume(site->launch->block));
}

// `if (i < n) a[2 * i]` has a guard, although not on the index itself.
static bool is_multiple_of_guarded(const AccessSite *site, const Coordinate *coordinate)
{
    const Part *own = coordinate_part(coordinate, ATOM_BLOCK);
    for (guint i = 0; own && !site->has_layout && i < site->refused.guards->len; i++) {
        const Guard *guard = &g_array_index(site->refused.guards, Guard, i);
        const Part *tested = coordinate_part(&guard->subject, ATOM_BLOCK);
        if (guard->holds && tested && tested->atom.identity == own->atom.identity && tested->step != own->step)
            return true;
    }
    return false;
}

// A shared array that has a cell for each thread, and is smaller than the block. Either could be the one that is wrong.
static Finding *check_small_tile(const Survey *survey, const AccessSite *site, int side)
{
    const Subject *subject = survey->subject;
    const Coordinate *coordinate = &site->refused.at[side];
    const Part *thread = coordinate->parts;
    if (subject->tried || site->object->is_dynamic || coordinate->count != 1 || coordinate->offset ||
        thread->atom.kind != ATOM_THREAD || thread->step != 1)
        return NULL;
    Finding *finding =
        add_error(subject, FINDING_OUT_OF_BOUNDS, excerpt_site(survey, site), "a block has %s along %c, but %s",
                  say_count(subject, part_extent(survey, site, thread), "thread"), "xyz"[thread->atom.which],
                  say_extent(survey, site, side));
    add_label(finding, excerpt_launch_size(subject, site->launch, LAUNCH_PART_BLOCK, -1), "the block is %s",
              say_size(subject, site->launch->block));
    label_origin(subject, finding, site->object, "declared here");
    finding_help(finding, "size the array and the block from the same constant");
    return finding;
}

static Finding *check_overshoot(const Survey *survey, const AccessSite *site, int side)
{
    const Coordinate *coordinate = &site->refused.at[side];
    if (coordinate->count == 0 || coordinate->value < site->extent[side]) return NULL;
    int64_t bound;
    const Guard *guard = index_guard(survey, &site->refused, coordinate, &bound);
    bool is_global = site->object->space == PTX_GLOBAL;
    if (!guard && !is_global) return check_small_tile(survey, site, side);
    if (!guard)
        return is_only_rounded_up(survey, site, side) && !is_multiple_of_guarded(site, coordinate)
                   ? blame_missing_guard(survey, site, side)
                   : NULL;
    if (coordinate->offset != 0 && site->has_layout && !FIND_ERROR(survey->subject, FINDING_OUT_OF_BOUNDS) &&
        bound - coordinate->offset <= site->extent[side])
        return blame_offset(survey, site, side);
    if (coordinate->offset != 0 || (!is_global && !is_plain_counter(coordinate))) return NULL;
    if (is_global && survey_vouches_for(survey, site, coordinate, bound))
        return site->has_layout || (site->index.is_split && (side == COLUMN || !site->writes) &&
                                    !FIND_ERROR(survey->subject, FINDING_COPY_SIZE))
                   ? blame_wrong_coordinate(survey, site, side, bound)
                   : NULL;
    if (!controls(survey, guard, site) && is_global && guard->subject.signature == coordinate->signature &&
        !guard->is_loop)
        return blame_missing_guard(survey, site, side);
    // With no lab, a flat bound far past the end may as well mean too small an allocation.
    if (!site->has_layout && !site->index.is_split && bound != site->extent[side] + 1) return NULL;
    return blame_loose_guard(survey, site, side, guard, bound);
}

// With a guard on the whole index alone, the spare threads of a row stay in bounds and race with those of the next.
static Finding *check_wrapping(const Survey *survey, const AccessSite *site)
{
    const Subject *subject = survey->subject;
    const Coordinate *column = &site->index.at[COLUMN];
    const Part *block = coordinate_part(column, ATOM_BLOCK);
    int64_t spare = coordinate_reach(survey, site, column) - site->pitch, bound;
    if (subject->tried || !object_has_race(subject->run, site->object->id) || !site->writes || !site->index.is_split ||
        !block || spare <= 0 || spare >= block->step || index_guard(survey, &site->index, column, &bound) ||
        !site->index.guards->len)
        return NULL;
    const Guard *guard = &g_array_index(site->index.guards, Guard, 0);
    if (site->index.guards->len > 1 || !coordinate_part(&guard->subject, ATOM_BLOCK) ||
        guard->subject.depends != (column->depends | site->index.at[ROW].depends))
        return NULL;
    Excerpt where = excerpt_guard(survey, guard);
    Finding *finding = add_error(subject, FINDING_BOUNDS_GUARD, where,
                                 "this guard lets %s reach %s, but %s, so those threads work on the next row",
                                 say_coordinate(survey, column), say_number(subject, site->pitch + spare - 1),
                                 say_extent(survey, site, COLUMN));
    add_label(finding, where, "this tests only the whole index");
    finding_help(finding, "test the row and the column, each against its own side of the array");
    return finding;
}

// Too short

// A comparison with a constant is about a tile, since a lab's sizes are not known when it is compiled.
static bool walks_a_tile(const AccessSite *site, const Guard *guard)
{
    return guard->bound.kind == ATOM_CONSTANT && site->has_layout;
}

static Finding *blame_tight_guard(const Survey *survey, const AccessSite *site, int side, const Guard *guard,
                                  int64_t bound)
{
    const Coordinate *coordinate = &site->index.at[side];
    const char *most = say_number(survey->subject, bound - 1);
    if (guard->is_loop && coordinate->depends & DEPENDS_ON_LOOP && !site->writes)
        return blame_loop(survey, FINDING_WRONG_RESULT, guard,
                          say(survey->subject, "stops at %s, but %s", most, say_extent(survey, site, side)));
    Excerpt where = excerpt_or_caller(survey, site, excerpt_guard(survey, guard));
    Finding *finding = add_error(survey->subject, FINDING_BOUNDS_GUARD, where, "this guard stops %s at %s, but %s",
                                 say_coordinate(survey, coordinate), most, say_extent(survey, site, side));
    add_label(finding, where, "this turns away threads that have work to do");
    if (guard->bound.kind == ATOM_PARAMETER && !site->has_layout)
        add_label(finding, excerpt_kernel_argument(survey->subject, site->launch, guard->bound.which),
                  "its bound is passed here");
    finding_help(finding, "test each coordinate against the size of the array that it indexes");
    return finding;
}

static int block_axis(const Coordinate *coordinate)
{
    for (int axis = 0; axis < 3; axis++)
        if (coordinate->depends & DEPENDS_ON_BLOCK << axis) return axis;
    return -1;
}

// Whether an earlier launch, on another line, has the very same grid.
static bool inherits_grid(const Subject *subject, const LaunchRecord *launch)
{
    Excerpt own = excerpt_launch_part(subject, launch, LAUNCH_PART_GRID);
    for (const LaunchRecord *earlier = subject_launch(subject, 0); earlier < launch; earlier++) {
        Excerpt other = excerpt_launch_part(subject, earlier, LAUNCH_PART_GRID);
        if (other.code == own.code && other.at.line != own.at.line && span_equal(own.code, own.span, other.span))
            return true;
    }
    return false;
}

static Finding *blame_grid(const Survey *survey, const AccessSite *site, int side, int64_t reach, int64_t needed)
{
    const Subject *subject = survey->subject;
    const Coordinate *coordinate = &site->index.at[side], *other = &site->index.at[!side];
    int axis = block_axis(coordinate);
    // Where the grid has this direction and the block has not, the block is what was left flat.
    bool is_flat = axis > 0 && coordinate->depends & DEPENDS_ON_THREAD << axis &&
                   dim3_along(site->launch->block, axis) == 1 && dim3_along(site->launch->grid, axis) > 1;
    Excerpt where = axis < 0 || is_flat ? excerpt_launch_size(subject, site->launch, LAUNCH_PART_BLOCK, -1)
                                        : excerpt_launch_size(subject, site->launch, LAUNCH_PART_GRID, axis);
    const Part *block = coordinate_part(coordinate, ATOM_BLOCK), *other_block = coordinate_part(other, ATOM_BLOCK);
    if (block && !is_flat && !site->has_layout && needed - reach >= block->step && inherits_grid(subject, site->launch))
        where = excerpt_launch_part(subject, site->launch, LAUNCH_PART_GRID);
    Finding *finding = add_error(subject, FINDING_GRID_TOO_SMALL, where,
                                 "the launch has threads for only %s of the %s of %s", say_number(subject, reach),
                                 say_count(subject, needed, side_name(site, side)), say_array(survey, site));
    if (axis < 0)
        add_label(finding, where, "one block of %s threads has to cover it all",
                  say_size(subject, site->launch->block));
    else if (is_flat)
        add_label(finding, where, "this gives a block 1 thread along %c", "xyz"[axis]);
    else
        add_label(finding, where, "this gives %s along %c",
                  say_count(subject, dim3_along(site->launch->grid, axis), "block"), "xyz"[axis]);
    add_label(finding, excerpt_coordinate(survey, site, coordinate), "so this is never more than %s",
              say_number(subject, reach - 1));

    bool is_swapped =
        block && other_block && site->extent[!side] != needed &&
        part_extent(survey, site, block) == (site->extent[!side] + block->step - 1) / block->step &&
        part_extent(survey, site, other_block) > (site->extent[!side] + other_block->step - 1) / other_block->step;
    int list = code_token(where.code, where.span.first)->parent;
    if (token_is(where.code, list, "(") && token_is(where.code, list - 1, "=") &&
        syntax_argument_count(where.code, list) > 1) {
        finding_note(finding, "after `=`, `(a, b)` is C's comma operator, which gives `b` alone: the grid is %s",
                     say_size(subject, site->launch->grid));
        finding_help(finding, "give both sizes to the constructor of `dim3`");
    } else if (is_swapped) {
        if (!site->has_layout)
            add_label(finding, excerpt_call(subject, subject_call(subject, site->launch->call), 0),
                      "or else the sizes that are passed here are swapped");
        finding_note(finding, "along %c there are blocks to spare, so the grid's sizes look swapped",
                     "xyz"[other_block->atom.which]);
        finding_help(finding, "size each axis of the grid by what the kernel computes from that axis");
    } else if (span_find(where.code, where.span, "ceil") >= 0 && needed - reach < (block ? block->step : 0)) {
        finding_note(finding,
                     "dividing integers rounds down before `ceil` sees the result, so the last block is missing");
        finding_help(finding, "divide as floating-point numbers, or round up with integers alone");
    } else if (block && needed - reach < block->step && span_find(where.code, where.span, "/") >= 0) {
        finding_note(finding, "dividing integers rounds down, so the last, partial block is missing");
        finding_help(finding, "round the number of blocks up, and let a guard in the kernel stop the spare threads");
    } else {
        finding_help(
            finding,
            "along each axis, the number of blocks times what one block covers must reach the end of the data");
    }
    return finding;
}

static Finding *blame_fixed_tile(const Survey *survey, const AccessSite *site, int side, int64_t reach,
                                 const Guard *loop)
{
    const Coordinate *coordinate = &site->index.at[side];
    Excerpt where = excerpt_or_caller(survey, site, excerpt_coordinate(survey, site, coordinate));
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "the %s of %s, %s, never depends on %s, so it stays below %s while %s",
                                 side_name(site, side), say_array(survey, site), say_coordinate(survey, coordinate),
                                 loop ? say_coordinate(survey, &loop->subject) : "`blockIdx`",
                                 say_number(survey->subject, reach), say_extent(survey, site, side));
    add_label(finding, where, loop ? "the same cells in every round of the loop" : "the same cells in every block");
    note_formula(survey, finding, site);
    finding_help(finding, "a position in the whole array is where the tile starts, plus the position in the tile");
    return finding;
}

// A loop around the access whose counter the index ignores.
static const Guard *find_ignored_loop(const Survey *survey, const AccessSite *site)
{
    const Guard *outermost = NULL;
    for (guint i = 0; i < site->index.guards->len; i++) {
        const Guard *guard = &g_array_index(site->index.guards, Guard, i);
        bool is_used = false;
        for (const Coordinate *at = site->index.at; at <= site->index.at + COLUMN; at++)
            for (int part = 0; part < at->count; part++)
                is_used |= at->parts[part].atom.identity == guard->subject.parts[0].atom.identity;
        if (!is_used && guard->is_loop && guard->holds && is_plain_counter(&guard->subject) &&
            !walks_a_tile(site, guard) && controls(survey, guard, site))
            outermost = guard;
    }
    return outermost;
}

static Finding *check_reach(const Survey *survey, const AccessSite *site, int side, int64_t needed)
{
    const Coordinate *coordinate = &site->index.at[side];
    int64_t reach = coordinate_reach(survey, site, coordinate);
    if (reach <= 0 || reach >= needed) return NULL;
    // A grid is not too small if its blocks would be enough, did each cover all of its step.
    const Part *block = coordinate_part(coordinate, ATOM_BLOCK);
    if (block && block->step * part_extent(survey, site, block) >= needed && !site->writes) return NULL;
    if (coordinate->depends & DEPENDS_ON_ANY_BLOCK) return blame_grid(survey, site, side, reach, needed);

    const Part *counter = coordinate_part(coordinate, ATOM_COUNTER);
    const Guard *own_loop = counter ? index_loop_of(&site->index, counter) : NULL,
                *ignored = find_ignored_loop(survey, site);
    if (own_loop && own_loop->limit >= needed) return NULL;
    if (own_loop && !ignored && !walks_a_tile(site, own_loop))
        return blame_loop(survey, FINDING_WRONG_RESULT, own_loop,
                          say(survey->subject, "ends when %s has reached %s, but %s",
                              say_coordinate(survey, coordinate), say_number(survey->subject, reach - 1),
                              say_extent(survey, site, side)));
    if (ignored && !site->writes) return blame_fixed_tile(survey, site, side, reach, ignored);
    unsigned axis_bits = coordinate->depends & 7 * DEPENDS_ON_THREAD;
    Dim3 grid = site->launch->grid;
    if (dim3_volume(grid) == 1 && axis_bits) {
        bool uses_blocks = false;
        FOR_EACH_SITE (other, survey)
            uses_blocks |=
                ((other->index.at[ROW].depends | other->index.at[COLUMN].depends) & DEPENDS_ON_ANY_BLOCK) != 0;
        if (!uses_blocks) return blame_grid(survey, site, side, reach, needed);
    }
    return coordinate->count && site->has_layout ? blame_fixed_tile(survey, site, side, reach, NULL) : NULL;
}

// With no lab, a buffer may be larger than its data. What is needed is known only from the kernel's own guard, from
// gaps in the results, or from a failing program's matrix that is not read to its end.
static Finding *check_program_shortfall(const Survey *survey, const AccessSite *site, int side, const Guard *guard,
                                        int64_t bound)
{
    const Subject *subject = survey->subject;
    const Coordinate *coordinate = &site->index.at[side];
    int64_t extent = site->extent[side];
    bool has_gaps = site->writes && object_has_gaps(subject->run, site->object->id), failed = subject_failed(subject);
    bool is_matrix_input =
        failed && !site->writes && site->index.is_split && object_has_unread_bytes(subject->run, site->object->id);
    if (guard && failed && (has_gaps || is_matrix_input) && bound < extent && coordinate->offset == 0 &&
        coordinate_reach(survey, site, coordinate) >= bound) {
        bool is_swapped = site->index.is_split && bound == site->extent[!side];
        // The grid is sized for all that is copied back, and so the buffer has no room to spare.
        bool has_idle_blocks = has_gaps && !site->index.is_split && !guard->is_loop &&
                               subject->run->launch_count == 1 &&
                               coordinate_reach(survey, site, coordinate) >= extent &&
                               extent - bound >= (int64_t)dim3_volume(site->launch->block);
        if (is_swapped || has_idle_blocks || (bound == extent - 1 && guard->bound.value != bound))
            return blame_tight_guard(survey, site, side, guard, bound);
    }
    // With no guard, a square that is done whole, or an input that the host also left part unset, means spare room.
    bool is_square = site->index.is_split && side == ROW &&
                     coordinate_reach(survey, site, coordinate) == site->index.row_step &&
                     extent % site->index.row_step == 0;
    if (!guard && (is_square || evidence_find(subject->run->evidence, EVIDENCE_UNSET_UPLOAD))) return NULL;
    bool is_by_thread = coordinate->depends & 7 * DEPENDS_ON_THREAD;
    bool is_needed = guard && site->writes ? has_gaps || failed
                                           : is_matrix_input || (has_gaps && failed && is_by_thread) ||
                                                 (guard && failed && coordinate->depends & DEPENDS_ON_ANY_BLOCK &&
                                                  object_has_unread_bytes(subject->run, site->object->id));
    if (!site->writes && evidence_find(subject->run->evidence, EVIDENCE_OUT_OF_BOUNDS)) return NULL;
    if (!is_needed || (subject->run->launch_count > 1 && !has_gaps && coordinate->offset)) return NULL;
    return check_reach(survey, site, side, guard ? MIN(bound, extent) : extent);
}

static Finding *check_shortfall(const Survey *survey, const AccessSite *site, int side)
{
    const Coordinate *coordinate = &site->index.at[side];
    int64_t bound = 0;
    const Guard *guard = index_guard(survey, &site->index, coordinate, &bound);
    if (guard && !controls(survey, guard, site)) guard = NULL;
    if (!site->has_layout) return check_program_shortfall(survey, site, side, guard, bound);
    if (!subject_failed(survey->subject)) return NULL;
    if (guard && bound < site->extent[side] && coordinate->offset == 0) {
        if (survey_vouches_for(survey, site, coordinate, bound))
            return blame_wrong_coordinate(survey, site, side, bound);
        if (!walks_a_tile(site, guard)) return blame_tight_guard(survey, site, side, guard, bound);
    }
    return check_reach(survey, site, side, site->extent[side]);
}

static Finding *check_extents(const Survey *survey, const AccessSite *site, bool too_far)
{
    if (site->is_explained || !site->has_shape || (site->index.is_split && site->index.row_step != site->pitch))
        return NULL;
    if (too_far && !site->refused.node) return check_wrapping(survey, site);
    if (!too_far && (site->object->space != PTX_GLOBAL || !survey_is_only_formula(survey, site))) return NULL;
    Finding *finding = NULL;
    for (int side = COLUMN; side >= (site->index.is_split ? ROW : COLUMN) && !finding; side--)
        finding = too_far ? check_overshoot(survey, site, side) : check_shortfall(survey, site, side);
    return finding;
}

// A mistake in the guards or the grid shows at every access that shares them, and is reported once.
void explain_extents(const Survey *survey)
{
    Finding *first = NULL;
    for (int too_far = 1; too_far >= 0; too_far--) {
        FOR_EACH_SITE (site, survey) {
            Finding *finding = check_extents(survey, site, too_far);
            if (!finding) continue;
            site->is_explained = true;
            add_label(finding, excerpt_site(survey, site), too_far ? "outside %s" : "part of %s is never reached here",
                      say_array(survey, site));
            bool is_independent = first &&
                                  (first->id == FINDING_GRID_TOO_SMALL) != (finding->id == FINDING_GRID_TOO_SMALL) &&
                                  first->id == FINDING_BOUNDS_GUARD;
            if (first && !is_independent)
                merge_findings(survey->subject, first, finding);
            else if (!first)
                first = finding;
        }
    }
}

// No access at all

static bool blame_late_start(const Survey *survey, const Guard *guard)
{
    const TraceNode *variable = trace_node(survey->trace, guard->subject.variable);
    Excerpt value = excerpt_variable(survey, &guard->subject);
    const Part *counter = coordinate_part(&guard->subject, ATOM_COUNTER);
    if (guard->holds || !variable->name || !variable->value || !value.at.line || (counter && counter->atom.value))
        return false;
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, value,
                                 "`%s` is already %s for the very first thread, so the guard turns every thread away",
                                 variable->name, say_number(survey->subject, trace_integer(variable)));
    add_label(finding, value, "this should start at 0");
    add_label(finding, excerpt_guard(survey, guard), "no thread gets past this");
    finding_help(finding,
                 "only the indices, `blockIdx` and `threadIdx`, are 0 for the first thread; the sizes never are");
    return true;
}

static void check_inverted_guard(const Survey *survey, const Guard *guard, Location branch)
{
    if (!location_same_line(trace_node(survey->trace, guard->comparison)->at, branch) ||
        is_plain_counter(&guard->subject))
        return;
    // A thread that is inside the array and enters a branch has not been turned away: the branch is just empty so far.
    Excerpt head = excerpt_statement(survey->subject, branch), test = excerpt_guard(survey, guard);
    bool leaves = token_is(head.code, head.span.end + token_is(head.code, head.span.end, "{"), "return");
    bool asks_below = span_find(test.code, test.span, "<") >= 0 || span_find(test.code, test.span, "<=") >= 0;
    if (guard->holds && leaves != asks_below) return;
    Finding *finding = add_error(survey->subject, FINDING_BOUNDS_GUARD, test,
                                 "this guard turns away even the very first thread, so the kernel stores no result");
    add_label(finding, test, "no thread with work to do gets past this");
    finding_help(finding, "check the sense of the comparison: the threads that are inside the array must go on");
}

static bool is_idle(const Subject *subject)
{
    if (subject->run->counts.global_store_bytes == 0 && subject->run->counts.atomics == 0) return true;
    const GArray *outputs = subject->tried ? subject->tried->comparisons : NULL;
    const Comparison *output = outputs && outputs->len ? &g_array_index(outputs, Comparison, 0) : NULL;
    return output && output->right + output->wrong + output->untouched == 0;
}

// Asks why the very first thread went away, where a kernel stored nothing, or nothing in a lab's output.
void explain_idle_kernel(const Survey *survey)
{
    const Subject *subject = survey->subject;
    if (!subject_failed(subject) || !is_idle(subject)) return;
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if (evidence_is_fault(evidence) && evidence->kind != EVIDENCE_CRASH) return;
    TraceId last = survey->trace->nodes->len - 1;
    for (const TraceNode *node; last > 0; last--)
        if ((node = trace_node(survey->trace, last))->kind == TRACE_BRANCH && node->block == 0 && node->thread == 0)
            break;
    g_autoptr(GArray) guards = survey_guards(survey, last);
    for (guint i = guards->len; i-- > 0;)
        if (blame_late_start(survey, &g_array_index(guards, Guard, i))) return;
    if (guards->len)
        check_inverted_guard(survey, &g_array_index(guards, Guard, 0), trace_node(survey->trace, last)->at);
}
