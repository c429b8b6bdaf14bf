// A sound coordinate counts like an odometer: each part's step is the ground that the finer parts cover. A smaller
// step makes threads collide, and a larger one skips cells. Loads may overlap by design, as a stencil's do, so they
// are blamed only where they fail to cover a lab's input.
#include "diagnose/causes.h"

static const char global_position_help[] = "a thread's position along an axis is the threads in all the blocks before "
                                           "its own, plus its place in its block; every term uses that one axis";

// One coordinate

static const Part *find_part(const Coordinate *coordinate, AtomKind kind, int axis)
{
    for (int i = 0; i < coordinate->count; i++)
        if (coordinate->parts[i].atom.kind == kind && coordinate->parts[i].atom.which == axis)
            return &coordinate->parts[i];
    return NULL;
}

// threadIdx.x * blockDim.x + threadIdx.x, or blockIdx.x + threadIdx.x * blockDim.x
static Finding *blame_scaled_thread(const Survey *survey, const AccessSite *site, const Coordinate *coordinate)
{
    for (const Part *part = coordinate->parts; part < coordinate->parts + coordinate->count; part++) {
        int axis = part->atom.which;
        if (part->atom.kind != ATOM_THREAD || part->step == 1) continue;
        const Part *block = find_part(coordinate, ATOM_BLOCK, axis);
        bool is_twice =
            !block && find_part(coordinate, ATOM_THREAD, axis) != part && part->step == part_extent(survey, site, part);
        bool is_swapped = block && block->step == 1 && part->scale.kind == ATOM_BLOCK_SIZE;
        if (!is_twice && !is_swapped) continue;

        Excerpt where = part->atom.name && is_twice &&
                                g_strcmp0(part->atom.name, find_part(coordinate, ATOM_THREAD, axis)->atom.name) != 0
                            ? excerpt_alias(survey, &part->atom)
                            : excerpt_part(survey, coordinate, &part->atom);
        const char *name = say_coordinate(survey, coordinate);
        Finding *finding =
            is_twice ? add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "%s uses `threadIdx.%c` twice and never depends on `blockIdx`, so every block works "
                                 "on the same cells",
                                 name, "xyz"[axis])
                     : add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "%s multiplies the thread's number, not the block's, by the size of a block", name);
        add_label(finding, where, "this makes neighbouring threads %s apart", say_number(survey->subject, part->step));
        return finding;
    }
    return NULL;
}

// blockIdx.x * blockDim.x + blockIdx.x
static Finding *blame_doubled_block(const Survey *survey, const Coordinate *coordinate)
{
    const Part *finest = coordinate->parts, *block = coordinate_part(coordinate, ATOM_BLOCK);
    if (!block || block == finest || finest->atom.identity != block->atom.identity || finest->step != 1 ||
        coordinate_part(coordinate, ATOM_THREAD))
        return NULL;
    Excerpt where = finest->atom.name && g_strcmp0(finest->atom.name, block->atom.name) != 0
                        ? excerpt_alias(survey, &finest->atom)
                        : excerpt_part(survey, coordinate, &finest->atom);
    Finding *finding = add_error(
        survey->subject, FINDING_INDEX_FORMULA, where,
        "%s uses `blockIdx.%c` twice and never depends on `threadIdx`, so a block's threads all work on one cell",
        say_coordinate(survey, coordinate), "xyz"[block->atom.which]);
    add_label(finding, where, "this is the same for every thread of a block");
    return finding;
}

static Finding *blame_product(const Survey *survey, const Coordinate *coordinate)
{
    const Part *product = coordinate_part(coordinate, ATOM_PRODUCT);
    unsigned depends = product ? product->atom.depends : 0;
    if (!(depends & DEPENDS_ON_ANY_BLOCK) || depends & DEPENDS_ON_LOOP) return NULL;
    Excerpt where = excerpt_statement(survey->subject, trace_node(survey->trace, product->atom.source)->at);
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "%s multiplies one index by another, so it skips some cells and repeats others",
                                 say_coordinate(survey, coordinate));
    add_label(finding, where, "an index should be multiplied only by a size");
    return finding;
}

// Whether a part is a loop counter that itself runs the whole length of a side, so that its own step is what counts.
static bool walks_whole_side(const AccessSite *site, int side, const Part *part)
{
    const Guard *loop =
        part->atom.kind == ATOM_COUNTER && part->step == part->atom.own_step ? index_loop_of(&site->index, part) : NULL;
    return loop && site->has_layout && site->has_shape && loop->limit == site->extent[side];
}

static Finding *blame_step(const Survey *survey, const AccessSite *site, int side, const Coordinate *coordinate,
                           const Part *part, int64_t covered)
{
    const Subject *subject = survey->subject;
    bool is_block = part->atom.kind == ATOM_BLOCK, is_round = part->atom.kind == ATOM_COUNTER;
    const char *unit = is_block   ? "block"
                       : is_round ? "round of the loop"
                                  : say(subject, "value of %s", say_atom(survey, &part->atom));
    Excerpt where = excerpt_part(survey, coordinate, part->scale.kind ? &part->scale : &part->atom);
    if (!part->scale.kind && coordinate_part(coordinate, ATOM_THREAD) != coordinate->parts)
        where = excerpt_coordinate(survey, site, coordinate);
    if (walks_whole_side(site, side, part) || (is_round && !part->atom.own_step))
        where = excerpt_statement(subject, trace_node(survey->trace, part->atom.source)->at);
    Finding *finding = add_error(
        subject, FINDING_INDEX_FORMULA, where, "%s moves by %s from one %s to the next, but each covers %s, so %s",
        coordinate->variable                  ? say_coordinate(survey, coordinate)
        : side == ROW && site->index.is_split ? "the row in this index"
                                              : "this index",
        part->scale.value == part->step ? say_factor(survey, &part->scale) : say_number(subject, part->step), unit,
        say_number(subject, covered), part->step < covered ? "they overlap" : "the cells between are skipped");
    add_label(finding, where, "a step of %s", say_number(subject, part->step));
    if (is_block && part->scale.kind == ATOM_CONSTANT && !site->has_layout)
        add_label(finding, excerpt_launch_size(subject, site->launch, LAUNCH_PART_BLOCK, -1), "the block is %s",
                  say_size(subject, site->launch->block));
    if (is_block && part - coordinate->parts > 1)
        finding_help(
            finding,
            "where a thread computes several cells, a block covers its whole tile, which is more than `blockDim`");
    if (!is_block) finding_help(finding, "each step must move on by exactly as many cells as the last one dealt with");
    return finding;
}

// Whether a site alone has to reach all of its array, and something shows that it may not.
static bool must_cover(const Survey *survey, const AccessSite *site)
{
    if (site->object->space != PTX_GLOBAL || !survey_is_only_formula(survey, site)) return false;
    if (!site->writes)
        return subject_failed(survey->subject) &&
               (site->has_layout ||
                (site->index.is_split && object_has_unread_bytes(survey->subject->run, site->object->id) &&
                 !evidence_find(survey->subject->run->evidence, EVIDENCE_UNSET_UPLOAD)));
    return subject_failed(survey->subject) || object_has_gaps(survey->subject->run, site->object->id) ||
           site->refused.node;
}

static bool overlap_does_harm(const Survey *survey, const AccessSite *site, int side, const Part *part)
{
    if (site->writes && !site->is_atomic && object_has_collision(survey->subject->run, site->object->id)) return true;
    int64_t reach = coordinate_reach(survey, site, &site->index.at[side]);
    bool falls_short = site->has_shape && reach > 0 && reach < site->extent[side];
    return must_cover(survey, site) && (falls_short || walks_whole_side(site, side, part));
}

static bool gap_does_harm(const Survey *survey, const AccessSite *site, int side, const Coordinate *coordinate,
                          const Part *part, int64_t covered)
{
    if (!must_cover(survey, site) || (site->has_shape && covered >= site->extent[side])) return false;
    // A tile that a loop of its own fills only in part is better told by the cells that it leaves unset.
    const Atom *finest = &coordinate->parts[0].atom;
    if (!site->writes && part > coordinate->parts && finest->kind != ATOM_COUNTER && finest->depends & DEPENDS_ON_LOOP)
        return false;
    if (site->has_layout || !site->writes) return site->has_layout;

    // A program that succeeds may leave gaps on purpose, but hardly by way of the wrong built-in size.
    bool is_built_in = part->scale.kind == ATOM_BLOCK_SIZE || part->scale.kind == ATOM_GRID_SIZE;
    return covered > 1 && (site->index.is_split || object_has_gaps(survey->subject->run, site->object->id)) &&
           (is_built_in || subject_failed(survey->subject) || site->refused.node);
}

// What the grid covers, if a counter's loop starts from the block's offset and steps over less than that; else 0.
static int64_t grid_not_stepped_over(const Survey *survey, const AccessSite *site, const Part *part)
{
    const Guard *loop = part->atom.kind == ATOM_COUNTER ? index_loop_of(&site->index, part) : NULL;
    const Part *block = loop ? coordinate_part(&loop->subject, ATOM_BLOCK) : NULL;
    int64_t whole = block && block->step == part->step ? block->step * part_extent(survey, site, block) : 0;
    return whole > part->step ? whole : 0;
}

static Finding *check_odometer(const Survey *survey, const AccessSite *site, int side, const Coordinate *coordinate)
{
    int64_t covered = 1;
    for (int i = 0; coordinate->is_regular && i < coordinate->count; i++) {
        const Part *part = &coordinate->parts[i];
        int64_t extent = part_extent(survey, site, part), grid = grid_not_stepped_over(survey, site, part);
        if (extent == 1) continue;
        if (grid && (subject_failed(survey->subject) || overlap_does_harm(survey, site, side, part)))
            return blame_step(survey, site, side, coordinate, part, grid);
        if (part->step < covered ? overlap_does_harm(survey, site, side, part)
                                 : part->step > covered && gap_does_harm(survey, site, side, coordinate, part, covered))
            return blame_step(survey, site, side, coordinate, part, covered);
        if (extent == 0 || grid) break;
        covered += part->step * (extent - 1);
    }
    return NULL;
}

// blockIdx.x + blockDim.x + threadIdx.x, or an index that counts from 1.
static Finding *check_start(const Survey *survey, const AccessSite *site, const Coordinate *coordinate)
{
    if (!site->has_layout || !subject_failed(survey->subject) || !survey_is_only_formula(survey, site) ||
        !coordinate->is_regular || coordinate->count == 0 || coordinate->offset == 0 ||
        is_launched_by_row(survey->subject, site->layout.parameter) ||
        (!site->writes && coordinate->offset < 0 && !site->refused.node))
        return NULL;
    const Part *counter = coordinate->count == 1 ? coordinate_part(coordinate, ATOM_COUNTER) : NULL;
    const Guard *loop = counter ? index_loop_of(&site->index, counter) : NULL;
    if (loop && loop->bound.kind && loop->limit + coordinate->offset == loop->bound.value)
        return blame_loop(survey, FINDING_WRONG_RESULT, loop,
                          say(survey->subject, "starts at %s, so it misses the start of %s",
                              say_number(survey->subject, coordinate->offset), say_array(survey, site)));
    const TraceNode *variable = trace_node(survey->trace, coordinate->variable);
    Excerpt where = variable->name && trace_integer(variable) == coordinate->value
                        ? excerpt_coordinate(survey, site, coordinate)
                        : excerpt_site(survey, site);
    Finding *finding = add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                                 "this index into %s starts at %s, but its cells are numbered from 0",
                                 say_array(survey, site), say_number(survey->subject, coordinate->offset));
    add_label(finding, where, "this is %s for the very first thread", say_number(survey->subject, coordinate->offset));
    return finding;
}

// Looks inside quotients too. With `by_steps`, for overlaps and gaps; otherwise for forms that are never right.
static Finding *check_coordinate(const Survey *survey, const AccessSite *site, int side, const Coordinate *coordinate,
                                 bool by_steps)
{
    Finding *finding =
        by_steps ? check_odometer(survey, site, side, coordinate) : blame_scaled_thread(survey, site, coordinate);
    if (!finding && !by_steps) finding = blame_doubled_block(survey, coordinate);
    if (!finding && !by_steps && site->writes) finding = blame_product(survey, coordinate);
    for (int i = 0; !finding && i < coordinate->count; i++) {
        const Atom *atom = &coordinate->parts[i].atom;
        if (atom->kind != ATOM_QUOTIENT) continue;
        Coordinate dividend;
        coordinate_of_dividend(survey, atom, &dividend);
        if (dividend.count > 1) finding = check_coordinate(survey, site, side, &dividend, by_steps);
    }
    return finding;
}

// A beginner makes the same slip for x and for y, or swaps the two: that is one mistake.
static Finding *check_both_sides(const Survey *survey, const AccessSite *site, bool by_steps)
{
    Finding *first = NULL;
    for (int side = ROW; side <= COLUMN; side++) {
        Finding *finding = check_coordinate(survey, site, side, &site->index.at[side], by_steps);
        if (!finding) continue;
        excuse_users(survey, &site->index.at[side]);
        if (!first) first = finding;
        merge_findings(survey->subject, first, finding);
    }
    return first;
}

// The row beside the column

// `ty = threadIdx.x`: a second name for one built-in, in a launch whose other axis nothing uses.
static bool is_misnamed(const Survey *survey, const Atom *atom, const Atom *twin)
{
    unsigned used = 0;
    FOR_EACH_SITE (site, survey) used |= site->index.at[ROW].depends | site->index.at[COLUMN].depends;
    unsigned other_axis = (atom->kind == ATOM_THREAD ? DEPENDS_ON_THREAD : DEPENDS_ON_BLOCK) << !atom->which;
    return atom->name && g_strcmp0(atom->name, twin->name) != 0 && !(used & other_axis);
}

// Whether a built-in is at home in a coordinate: its partner, threadIdx for blockIdx and so on, has the same axis.
static int belonging(const Coordinate *coordinate, const Atom *atom, int side)
{
    AtomKind partner = atom->kind == ATOM_THREAD ? ATOM_BLOCK : ATOM_THREAD;
    int score = find_part(coordinate, partner, atom->which) ? 4 : coordinate_part(coordinate, partner) ? -4 : 0;
    return score + ((atom->which == 0) == (side == COLUMN));
}

static Finding *check_shared_index(const Survey *survey, const AccessSite *site, const Coordinate **flawed)
{
    const Coordinate *at = site->index.at;
    bool collides = site->writes && object_has_collision(survey->subject->run, site->object->id);
    bool is_diagonal = at[ROW].signature == at[COLUMN].signature;
    if (!collides &&
        !(site->has_layout || (!is_diagonal && site->object->space == PTX_GLOBAL && subject_failed(survey->subject))))
        return NULL;
    for (const Part *part = at[ROW].parts; part < at[ROW].parts + at[ROW].count; part++) {
        const Part *twin = part->atom.kind == ATOM_THREAD || part->atom.kind == ATOM_BLOCK
                               ? find_part(&at[COLUMN], part->atom.kind, part->atom.which)
                               : NULL;
        if (!twin) continue;
        int side = belonging(&at[ROW], &part->atom, ROW) < belonging(&at[COLUMN], &twin->atom, COLUMN) ? ROW : COLUMN;
        const Atom *atom = side == ROW ? &part->atom : &twin->atom, *other = side == ROW ? &twin->atom : &part->atom;
        Excerpt where = is_diagonal ? excerpt_site(survey, site) : excerpt_part(survey, &at[side], atom);
        if (is_misnamed(survey, atom, other)) where = excerpt_alias(survey, atom);
        Finding *finding =
            add_error(survey->subject, FINDING_INDEX_FORMULA, where,
                      "the row and the column of %s both follow %s, so only a diagonal of its cells is %s",
                      say_array(survey, site), say_atom(survey, atom), site->writes ? "written" : "read");
        add_label(finding, where, "this goes into the %s", side_name(site, side));
        if (!is_diagonal)
            add_label(finding, excerpt_part(survey, &at[!side], other), "and so does this, into the %s",
                      side_name(site, !side));
        finding_help(finding, "the row and the column need an axis each: one follows x, and the other y");
        *flawed = is_diagonal ? NULL : &at[side];
        return finding;
    }
    return NULL;
}

// The coordinate that an unused built-in should have gone into: the one that has its partner, if any has.
static int side_lacking(const AccessSite *site, bool is_block, int axis)
{
    unsigned partner = (is_block ? DEPENDS_ON_THREAD : DEPENDS_ON_BLOCK) << axis;
    const Coordinate *at = site->index.at;
    for (int side = ROW; side <= COLUMN && is_block; side++)
        if (at[!side].depends & DEPENDS_ON_ANY_BLOCK && !(at[side].depends & DEPENDS_ON_ANY_BLOCK) &&
            at[side].depends & 7 * DEPENDS_ON_THREAD)
            return side;
    return at[ROW].depends & partner ? ROW : at[COLUMN].depends & partner ? COLUMN : -1;
}

static Finding *check_unused_axes(const Survey *survey, const AccessSite *site, const Coordinate **flawed)
{
    unsigned depends = site->index.at[ROW].depends | site->index.at[COLUMN].depends;
    FOR_EACH_EVIDENCE (race, survey->subject->run) {
        if ((race->kind != EVIDENCE_RACE && race->kind != EVIDENCE_SAME_VALUE_RACE) ||
            race->object.id != site->object->id)
            continue;
        const Dim3 *places[2][2] = {{&race->site.thread, &race->other.thread}, {&race->site.block, &race->other.block}};
        for (int bit = 0; bit < 6; bit++) {
            int is_block = bit / 3, axis = bit % 3, side = side_lacking(site, is_block, axis);
            if (depends >> bit & 1 || side < 0 ||
                dim3_along(*places[is_block][0], axis) == dim3_along(*places[is_block][1], axis))
                continue;
            // The threads of a block that add to one cell lack an atomic, not an index.
            int64_t reach = coordinate_reach(survey, site, &site->index.at[side]);
            if (!is_block && !(site->has_shape && reach > 0 && reach < site->extent[side]) &&
                !object_has_gaps(survey->subject->run, site->object->id) && site->index.at[side].count < 2 &&
                site->index.at[side].parts[0].step == 1)
                continue;
            // So do blocks that each add to all of an array, as a histogram's do.
            Excerpt target = excerpt_site(survey, site);
            if (token_is(target.code, target.span.end, "+=") && site->has_shape && reach >= site->extent[side])
                continue;
            *flawed = &site->index.at[side];
            Excerpt where = excerpt_coordinate(survey, site, *flawed);
            const char *unit = is_block ? "block" : "thread";
            Finding *finding = add_error(
                survey->subject, FINDING_INDEX_FORMULA, where,
                "the index %s never depends on `%sIdx.%c`, so the %s along %c all write the same cells",
                say_coordinate(survey, *flawed), unit, "xyz"[axis],
                say_count(survey->subject, dim3_along(is_block ? site->launch->grid : site->launch->block, axis), unit),
                "xyz"[axis]);
            add_label(finding, where, "this is the same in every %s", unit);
            return finding;
        }
    }
    return NULL;
}

static bool has_tile_side(const Survey *survey, const Atom *thread, int64_t length)
{
    FOR_EACH_SITE (tile, survey)
        for (int side = ROW; side <= COLUMN && tile->object->space == PTX_SHARED && tile->writes && tile->has_shape;
             side++) {
            const Coordinate *at = &tile->index.at[side];
            if (at->count == 1 && at->parts[0].atom.identity == thread->identity &&
                (tile->extent[side] == length || tile->extent[side] == length + 1))
                return true;
        }
    return false;
}

// Where the index and the tile agree on a side that the block does not have, the launch is the odd one out.
static bool check_block_against_tile(const Survey *survey, const AccessSite *site)
{
    for (const Coordinate *at = site->index.at; at <= site->index.at + COLUMN && site->writes; at++) {
        const Part *thread = at->parts, *block = at->parts + 1;
        if (at->count != 2 || thread->atom.kind != ATOM_THREAD || block->atom.kind != ATOM_BLOCK ||
            block->scale.kind != ATOM_CONSTANT || block->atom.which != thread->atom.which)
            continue;
        int64_t threads = part_extent(survey, site, thread);
        if (threads == block->step || !has_tile_side(survey, &thread->atom, block->step)) continue;
        Excerpt where = excerpt_launch_size(survey->subject, site->launch, LAUNCH_PART_BLOCK, -1);
        Finding *finding =
            add_error(survey->subject, threads > block->step ? FINDING_OUT_OF_BOUNDS : FINDING_GRID_TOO_SMALL, where,
                      "a block has %s along %c, but the kernel is written for tiles of %s",
                      say_count(survey->subject, threads, "thread"), "xyz"[thread->atom.which],
                      say_number(survey->subject, block->step));
        add_label(finding, where, "the block is %s", say_size(survey->subject, site->launch->block));
        add_label(finding, excerpt_coordinate(survey, site, at), "this expects one thread for each cell of a tile");
        finding_help(
            finding,
            "launch blocks of the tile's own shape, from the same constant; in `<<<...>>>` the grid comes first");
        FOR_EACH_SITE (other, survey) other->is_explained |= other->launch->kernel == site->launch->kernel;
        return true;
    }
    return false;
}

static void check_site(const Survey *survey, AccessSite *site)
{
    const Coordinate *flawed = NULL;
    if (check_block_against_tile(survey, site)) return;
    Finding *finding = site->index.is_split ? check_shared_index(survey, site, &flawed) : NULL;
    if (!finding) finding = check_both_sides(survey, site, false);
    if (!finding && site->writes && !site->is_atomic) finding = check_unused_axes(survey, site, &flawed);
    if (!finding) finding = check_both_sides(survey, site, true);
    for (int side = ROW; side <= COLUMN && !finding; side++)
        finding = check_start(survey, site, flawed = &site->index.at[side]);
    if (!finding) return;
    complete_index_finding(survey, finding, site, flawed);
    if (!finding->help) finding_help(finding, global_position_help);
}

// Threads that write one value to one cell do no harm, unless the formula or its guard shows that more were meant.
static bool repeats_and_skips(const Survey *survey, const AccessSite *site)
{
    if (!site->writes || !site->has_shape || site->object->space != PTX_GLOBAL ||
        !object_has_collision(survey->subject->run, site->object->id) || !survey_is_only_formula(survey, site))
        return false;
    for (int side = site->index.is_split ? ROW : COLUMN; side <= COLUMN; side++) {
        const Coordinate *coordinate = &site->index.at[side];
        int64_t reach = coordinate_reach(survey, site, coordinate), bound = 0;
        index_guard(survey, &site->index, coordinate, &bound);
        bool is_doubled =
            coordinate->count > 1 && coordinate->parts[0].atom.identity == coordinate->parts[1].atom.identity;
        if (is_doubled || (coordinate->count && reach > 0 && reach < bound)) return true;
    }
    return false;
}

void explain_coordinates(const Survey *survey)
{
    FOR_EACH_SITE (site, survey) {
        if (site->is_explained || site->object->space == PTX_LOCAL ||
            !(site_is_suspect(survey, site) || repeats_and_skips(survey, site)))
            continue;
        if (site->object->space != PTX_SHARED ||
            (site->writes && object_has_collision(survey->subject->run, site->object->id)))
            check_site(survey, site);
    }
}
