// Takes one wrong element, and sets the input elements that reached it beside those that the reference needs.
// Elements that it should not have used point at an index; elements that it lacks point at a loop or a lost sum; and
// the right elements point at the arithmetic.
#include "diagnose/causes.h"
#include "diagnose/needs.h"
#include "diagnose/slice.h"

typedef struct {
    const Survey *survey;
    const Subject *subject;
    Slicer *slicer;
    const Comparison *output;
    size_t element;
    const TraceNode *store;
    TraceId store_id;
    Slice slice;
    GArray *needed, *missing; // InputCell
    GArray *extra;            // Use
} Inquiry;

static void clear_inquiry(Inquiry *inquiry)
{
    g_clear_pointer(&inquiry->slice.uses, g_array_unref);
    g_clear_pointer(&inquiry->needed, g_array_unref);
    g_clear_pointer(&inquiry->missing, g_array_unref);
    g_clear_pointer(&inquiry->extra, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, clear_inquiry)

static void *cell_key(InputCell cell)
{
    return GSIZE_TO_POINTER((gsize)(cell.input + 1) << 32 | (uint32_t)cell.index);
}

static int compare_uses(const void *left, const void *right)
{
    const Use *a = left, *b = right;
    return a->cell.input != b->cell.input ? a->cell.input - b->cell.input : (a->load > b->load) - (a->load < b->load);
}

static void compare_with_needs(Inquiry *inquiry)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    inquiry->extra = g_array_new(FALSE, FALSE, sizeof(Use));
    inquiry->missing = g_array_new(FALSE, FALSE, sizeof(InputCell));
    g_array_sort(inquiry->slice.uses, compare_uses);
    for (guint i = 0; i < inquiry->needed->len; i++)
        g_hash_table_add(needed, cell_key(g_array_index(inquiry->needed, InputCell, i)));
    for (guint i = 0; i < inquiry->slice.uses->len; i++) {
        const Use *use = &g_array_index(inquiry->slice.uses, Use, i);
        if (g_hash_table_add(used, cell_key(use->cell)) && use->cell.input >= 0 &&
            !g_hash_table_contains(needed, cell_key(use->cell)))
            g_array_append_val(inquiry->extra, *use);
    }
    for (guint i = 0; i < inquiry->needed->len; i++)
        if (!g_hash_table_contains(used, cell_key(g_array_index(inquiry->needed, InputCell, i))))
            g_array_append_val(inquiry->missing, g_array_index(inquiry->needed, InputCell, i));
}

static const char *say_element_of(const Inquiry *inquiry)
{
    return say_cell(inquiry->subject, inquiry->output->parameter, (int64_t)inquiry->element);
}

static const char *say_input(const Inquiry *inquiry, InputCell cell)
{
    return say_cell(inquiry->subject, cell.input, cell.index);
}

static const InputCell *first_missing(const Inquiry *inquiry, int input)
{
    for (guint i = 0; i < inquiry->missing->len; i++)
        if (g_array_index(inquiry->missing, InputCell, i).input == input)
            return &g_array_index(inquiry->missing, InputCell, i);
    return NULL;
}

static const Use *first_use(const Inquiry *inquiry, int input)
{
    for (guint i = 0; i < inquiry->slice.uses->len; i++)
        if (g_array_index(inquiry->slice.uses, Use, i).cell.input == input)
            return &g_array_index(inquiry->slice.uses, Use, i);
    return NULL;
}

// "`c[1][2]` used `b[0][5]` where it needed `b[1][2]`", or NULL if it used just what it needs.
static const char *say_difference(const Inquiry *inquiry)
{
    const Subject *subject = inquiry->subject;
    const InputCell *missing = inquiry->missing->len ? &g_array_index(inquiry->missing, InputCell, 0) : NULL;
    if (inquiry->extra->len == 0) {
        if (!missing) return NULL;
        return say(subject, "%s is computed without %s%s, which it needs", say_element_of(inquiry),
                   say_input(inquiry, *missing),
                   inquiry->missing->len > 1
                       ? say(subject, " and %s", say_count(subject, inquiry->missing->len - 1, "other element"))
                       : "");
    }
    InputCell extra = g_array_index(inquiry->extra, Use, 0).cell;
    missing = first_missing(inquiry, extra.input);
    if (!missing)
        return say(subject, "%s used %s, which it does not need", say_element_of(inquiry), say_input(inquiry, extra));
    return say(subject, "%s used %s where it needed %s", say_element_of(inquiry), say_input(inquiry, extra),
               say_input(inquiry, *missing));
}

static Excerpt excerpt_node(const Inquiry *inquiry, TraceId id)
{
    return excerpt_statement(inquiry->subject, trace_node(inquiry->survey->trace, id)->at);
}

// The last thing that was done to the element's value.
static Excerpt excerpt_computation(const Inquiry *inquiry)
{
    const Slice *slice = &inquiry->slice;
    return excerpt_node(inquiry, slice->arithmetic     ? slice->arithmetic
                                 : slice->shared_store ? slice->shared_store
                                                       : inquiry->store_id);
}

// Whether an access like `example`, in its block or its thread alone, ever read any of `count` input elements.
static bool was_read(const Inquiry *inquiry, TraceId example, bool by_its_thread, const InputCell *cells, guint count)
{
    const Trace *trace = inquiry->survey->trace;
    const TraceNode *like = trace_node(trace, example);
    for (guint i = 0; i < trace->accesses->len; i++) {
        TraceId id = g_array_index(trace->accesses, TraceId, i);
        const TraceNode *node = trace_node(trace, id);
        if (node->kind != TRACE_LOAD || node->object != like->object || node->launch != like->launch ||
            node->block != like->block || (by_its_thread && node->thread != like->thread))
            continue;
        const GArray *uses = slice_of(inquiry->slicer, id)->uses;
        for (guint cell = 0; uses->len == 1 && cell < count; cell++)
            if (cell_key(g_array_index(uses, Use, 0).cell) == cell_key(cells[cell])) return true;
    }
    return false;
}

// Wrong elements

static int side_with_thread(const AccessSite *site, int axis)
{
    return site->index.at[ROW].depends & DEPENDS_ON_THREAD << axis      ? ROW
           : site->index.at[COLUMN].depends & DEPENDS_ON_THREAD << axis ? COLUMN
                                                                        : -1;
}

// A tile may be kept transposed, so its store and its load only have to agree. The one to blame is the one that does
// not keep the matrix's own orientation.
static const AccessSite *blame_in_tile(const AccessSite *load, const AccessSite *store, const AccessSite *fetch)
{
    int own_side = load->index.at[ROW].depends & DEPENDS_ON_ANY_BLOCK ? ROW : COLUMN;
    for (int axis = 0; axis < 2; axis++)
        if (side_with_thread(load, axis) == own_side && side_with_thread(store, axis) == !own_side &&
            side_with_thread(fetch, axis) == own_side)
            return store;
    return fetch;
}

static Finding *blame_index(const Inquiry *inquiry, const Use *use)
{
    const Survey *survey = inquiry->survey;
    const AccessSite *site = survey_site_of(survey, use->load), *store = NULL, *fetch = NULL;
    const InputCell *missing = first_missing(inquiry, use->cell.input);
    if (use->staged_by && (!missing || was_read(inquiry, use->load, false, missing, 1))) {
        store = survey_site_of(survey, use->staged_by);
        fetch = survey_site_of(survey, use->fetched_by);
        site = site && store && fetch ? blame_in_tile(site, store, fetch) : fetch;
    }
    if (!site) return NULL;
    Excerpt where = excerpt_site(survey, site);
    Finding *finding =
        add_error(inquiry->subject, FINDING_INDEX_FORMULA, where, "this index into %s picks the wrong element: %s",
                  say_array(survey, site), say_difference(inquiry));
    add_label(finding, where,
              site->writes ? "stored in a cell where it is not looked for" : "the wrong element is read here");
    for (int side = ROW; side <= COLUMN && !fetch; side++)
        if (site->index.at[side].count > 1)
            add_label(finding, excerpt_coordinate(survey, site, &site->index.at[side]), "its %s",
                      side_name(site, side));
    if (store && fetch) {
        add_label(finding, excerpt_site(survey, site == store ? fetch : store),
                  site == store ? "read here" : "the tile is filled here, with the right elements");
        note_formula(survey, finding, store);
        note_formula(survey, finding, fetch);
        finding_help(
            finding,
            "follow one element by hand, from the thread that stores it in the tile to the thread that needs it");
    } else {
        note_formula(survey, finding, site);
        finding_help(finding,
                     "write down the row and the column that this thread needs, and compare them with the index");
    }
    return finding;
}

static Finding *blame_store(const Inquiry *inquiry)
{
    const AccessSite *site = survey_site_of(inquiry->survey, inquiry->store_id);
    if (!site) return NULL;
    Excerpt where = excerpt_site(inquiry->survey, site);
    Finding *finding = add_error(inquiry->subject, FINDING_INDEX_FORMULA, where,
                                 "this stores a result in another result's place: %s", say_difference(inquiry));
    add_label(finding, where, "every input of this value belongs to another element");
    note_formula(inquiry->survey, finding, site);
    finding_help(finding, "store the result at the same row and column that it was computed for");
    return finding;
}

static Finding *blame_leftover(const Inquiry *inquiry)
{
    Excerpt where = excerpt_node(inquiry, inquiry->store_id);
    Finding *finding = add_error(inquiry->subject, FINDING_WRONG_RESULT, where,
                                 "this adds to what the previous launch left: %s", say_difference(inquiry));
    add_label(finding, where, "the old value is still here");
    finding_help(finding,
                 "device memory keeps its contents between launches, so a sum must be cleared before each one");
    return finding;
}

static Finding *explain_extra(const Inquiry *inquiry)
{
    const Use *first = &g_array_index(inquiry->extra, Use, 0),
              *last = &g_array_index(inquiry->extra, Use, inquiry->extra->len - 1);
    if (inquiry->missing->len == 0 && trace_node(inquiry->survey->trace, first->load)->launch != inquiry->store->launch)
        return case_fault(inquiry->subject->diagnosis->attempt, inquiry->subject->run) ? NULL : blame_leftover(inquiry);
    return first->cell.input != last->cell.input && inquiry->missing->len ? blame_store(inquiry)
                                                                          : blame_index(inquiry, first);
}

// Missing elements

static Finding *blame_lost_sum(const Inquiry *inquiry)
{
    const TraceNode *start = trace_node(inquiry->survey->trace, inquiry->slice.start);
    Excerpt reset = excerpt_node(inquiry, inquiry->slice.start);
    bool is_reset = inquiry->slice.start && syntax_enclosing_loop(reset.code, reset.span.first) >= 0;
    Excerpt where = is_reset              ? reset
                    : inquiry->slice.term ? excerpt_node(inquiry, inquiry->slice.term)
                                          : excerpt_computation(inquiry);
    Finding *finding =
        is_reset ? add_error(inquiry->subject, FINDING_WRONG_RESULT, where,
                             "`%s` starts again in each round of the loop, so only the last round's terms survive",
                             start->name)
                 : add_error(inquiry->subject, FINDING_WRONG_RESULT, where,
                             "terms are computed here and then lost, because a later one replaces them");
    add_label(finding, where, "the sum so far is thrown away");
    finding_help(finding, "a running sum starts once, before all of its loops, and every term is added to it");
    return finding;
}

static Finding *blame_enclosing_loop(const Inquiry *inquiry, TraceId id, const char *message)
{
    Excerpt statement = excerpt_node(inquiry, id);
    Excerpt where = excerpt_loop_around(inquiry->subject, statement.at, (Location){0});
    Finding *finding = add_error(inquiry->subject, FINDING_WRONG_RESULT, where, "%s", message);
    add_label(finding, where, "some terms are left out here");
    add_label(finding, statement, "the others come in here");
    finding_help(finding, "check where it starts, how it steps and where it stops, by hand at a small size");
    return finding;
}

// The store that last left a partial result in shared memory, or else the node that combined them.
static TraceId last_combining_step(const Inquiry *inquiry)
{
    const TraceNode *node = trace_node(inquiry->survey->trace, inquiry->slice.combining);
    return node->kind == TRACE_LOAD ? node->inputs[1] : inquiry->slice.combining;
}

// How an input element got into a tile of the writer's block, with some load of the writer's from that tile.
static bool find_staged(const Inquiry *inquiry, InputCell cell, Use *staged)
{
    const Trace *trace = inquiry->survey->trace;
    *staged = (Use){0};
    for (guint i = 0; i < trace->accesses->len && !staged->fetched_by; i++) {
        TraceId id = g_array_index(trace->accesses, TraceId, i);
        const TraceNode *node = trace_node(trace, id);
        if (node->launch != inquiry->store->launch || node->block != inquiry->store->block) continue;
        if (staged->load && node->kind == TRACE_LOAD && node->inputs[0] &&
            node->object == trace_node(trace, staged->staged_by)->object)
            staged->fetched_by = id;
        if (staged->load || node->kind != TRACE_STORE) continue;
        const Slice *slice = slice_of(inquiry->slicer, id);
        const Use *only = slice->uses->len == 1 && slice->shared_store == id && !slice->arithmetic
                              ? &g_array_index(slice->uses, Use, 0)
                              : NULL;
        if (only && cell_key(only->cell) == cell_key(cell)) *staged = (Use){cell, only->load, id, 0};
    }
    return staged->fetched_by != 0;
}

// A loop over the data, before the store, whose condition failed the very first time.
static Finding *blame_idle_loop(const Inquiry *inquiry, int input)
{
    const Trace *trace = inquiry->survey->trace;
    const TraceNode *test = NULL;
    for (TraceId id = inquiry->store->branch; id; id = trace_node(trace, id)->branch) {
        const TraceNode *branch = trace_node(trace, id);
        if (branch->detail != 1) continue;
        if (test && location_same_line(test->at, branch->at)) return NULL;
        if (!test) test = branch;
    }
    if (!test) return NULL;
    Excerpt head = excerpt_statement(inquiry->subject, test->at);
    Span whole = {head.span.first, syntax_statement_end(head.code, head.span.first)};
    if (!token_is_any(head.code, whole.first, "for while") ||
        span_holds(whole, code_token_at(head.code, inquiry->store->at)))
        return NULL;

    Excerpt where = excerpt_loop_bound(excerpt_of(head.code, syntax_condition(head.code, whole.first)));
    Finding *finding = add_error(inquiry->subject, FINDING_WRONG_RESULT, where,
                                 "this loop never runs, so nothing from `%s` reaches %s",
                                 subject_parameter(inquiry->subject, input)->name, say_element_of(inquiry));
    add_label(finding, where, "this gives no round at all");
    finding_help(
        finding,
        "check the condition at a small size; dividing integers rounds down, and a partial piece needs a round too");
    return finding;
}

static Finding *explain_missing(const Inquiry *inquiry)
{
    InputCell first = g_array_index(inquiry->missing, InputCell, 0),
              last = g_array_index(inquiry->missing, InputCell, inquiry->missing->len - 1);
    const Use *use = first_use(inquiry, first.input);
    Use staged;
    bool uses_some_input = inquiry->missing->len < inquiry->needed->len;
    if (!use && uses_some_input && find_staged(inquiry, first, &staged)) return blame_index(inquiry, &staged);
    Finding *finding = inquiry->slice.uses->len ? NULL : blame_idle_loop(inquiry, first.input);
    if (finding) return finding;
    if (!use) {
        Excerpt where = excerpt_computation(inquiry);
        finding = add_error(inquiry->subject, FINDING_WRONG_RESULT, where, "nothing from `%s` reaches %s",
                            subject_parameter(inquiry->subject, first.input)->name, say_element_of(inquiry));
        add_label(finding, where, "its value comes from here");
        finding_help(finding, "follow that input from its copy to the launch's arguments, and on to this line");
        return finding;
    }
    bool has_other_input = g_array_index(inquiry->needed, InputCell, 0).input !=
                           g_array_index(inquiry->needed, InputCell, inquiry->needed->len - 1).input;
    if (first.input == last.input && has_other_input) return blame_index(inquiry, use);

    TraceId consumer = use->fetched_by ? use->fetched_by : use->load;
    if (was_read(inquiry, consumer, true, &g_array_index(inquiry->missing, InputCell, 0), inquiry->missing->len))
        finding = blame_lost_sum(inquiry);
    else if (inquiry->slice.combining && was_read(inquiry, use->load, false, &first, 1))
        finding = blame_enclosing_loop(inquiry, last_combining_step(inquiry),
                                       "the threads' partial sums are not all added together");
    else
        finding = blame_enclosing_loop(
            inquiry, use->staged_by && !was_read(inquiry, use->load, false, &first, 1) ? use->load : consumer,
            "this does not visit every term of the sum");
    finding_note(finding, "%s", say_difference(inquiry));
    return finding;
}

// The right elements

static Finding *blame_narrowing(const Inquiry *inquiry)
{
    const TraceNode *conversion = trace_node(inquiry->survey->trace, inquiry->slice.narrowing);
    Excerpt statement = excerpt_node(inquiry, inquiry->slice.narrowing), where = statement;
    const Code *code = statement.code;
    int declared = token_is_any(code, statement.span.first + 1, "= +=")
                       ? syntax_declaration(code, code->tokens[statement.span.first].text, statement.span.first)
                       : -1;
    if (declared >= 0 && span_find(code, syntax_statement(code, declared), "float") < 0)
        where = excerpt_of(code, syntax_statement(code, declared));
    bool is_half = conversion->instruction->type == PTX_F16;
    Finding *finding =
        add_error(inquiry->subject, FINDING_WRONG_RESULT, where,
                  "%s is computed from the right elements, but passes through %s", say_element_of(inquiry),
                  is_half ? "half precision, which keeps only three digits" : "an integer, which drops the fraction");
    add_label(finding, statement, "the value is cut short here");
    add_label(finding, where, "because of this type");
    finding_help(finding, "keep every intermediate value in a type at least as precise as the result's");
    return finding;
}

static Finding *blame_arithmetic(const Inquiry *inquiry)
{
    if (inquiry->slice.narrowing) return blame_narrowing(inquiry);
    const TraceNode *start = trace_node(inquiry->survey->trace, inquiry->slice.start);
    bool has_inputs = inquiry->needed->len > 0, starts_wrongly = has_inputs && start->name && start->value != 0;
    TraceId node = starts_wrongly        ? inquiry->slice.start
                   : !has_inputs         ? 0
                   : inquiry->slice.term ? inquiry->slice.term
                                         : inquiry->slice.arithmetic;
    Excerpt where = excerpt_node(inquiry, node ? node : inquiry->store_id);
    Finding *finding = add_error(inquiry->subject, FINDING_WRONG_RESULT, where,
                                 has_inputs ? "%s is computed from the right elements, but its value is wrong"
                                            : "%s is given the wrong value",
                                 say_element_of(inquiry));
    add_label(finding, where, starts_wrongly ? "this constant goes into it" : "its value comes from here");
    finding_help(
        finding,
        has_inputs
            ? "check the arithmetic: each operator, the value that a sum starts from, and which elements are paired"
            : "work out by hand what this thread should store, and in which array");
    return finding;
}

// The inquiry

// A wrong element off the diagonal and off the edges says the most.
static bool choose_element(Inquiry *inquiry, const Trace *trace, bool needs_slice)
{
    const GArray *outputs = inquiry->subject->tried->comparisons;
    int best = -1;
    for (guint number = 0; number < outputs->len && best < 0; number++) {
        const Comparison *output = inquiry->output = &g_array_index(outputs, Comparison, number);
        g_autofree Writer *writers = find_writers(inquiry->slicer, output->parameter);
        for (size_t i = 0; i < (size_t)output->shape.rows * output->shape.cols; i++) {
            size_t row = i / output->shape.cols, col = i % output->shape.cols;
            int score = (row > 0) + (col > 0) + (row != col);
            const TraceNode *store = trace_node(trace, writers[i].store);
            if (score <= best || output->outcomes[i] == ELEMENT_RIGHT || output->outcomes[i] == ELEMENT_UNTOUCHED ||
                !writers[i].store || (needs_slice && !store->inputs[0]))
                continue;
            best = score;
            inquiry->element = i;
            inquiry->store_id = writers[i].store;
            inquiry->store = store;
        }
    }
    return best >= 0;
}

TraceId find_wrong_store(const Subject *subject, const Trace *trace)
{
    g_autoptr(Slicer) slicer = slicer_new(subject, trace);
    Inquiry inquiry = {.subject = subject, .slicer = slicer};
    return choose_element(&inquiry, trace, false) ? inquiry.store_id : 0;
}

static bool open_inquiry(Inquiry *inquiry)
{
    bool is_chosen = !inquiry->survey->trace->full && choose_element(inquiry, inquiry->survey->trace, true);
    g_autoptr(Needs) needs = is_chosen ? needs_new(inquiry->subject, inquiry->output->parameter) : NULL;
    if (!needs) return false;
    inquiry->needed = needs_of(needs, inquiry->element);
    inquiry->slice = *slice_of(inquiry->slicer, inquiry->store_id);
    inquiry->slice.uses = g_array_copy(inquiry->slice.uses);
    compare_with_needs(inquiry);
    return true;
}

// A value from memory that holds no known input, such as a copy that the host rearranged, leaves the slice in doubt.
// Zeros are padding, and the output's own first value is no input.
static bool is_fully_known(const Inquiry *inquiry)
{
    for (guint i = 0; i < inquiry->slice.uses->len; i++) {
        const Use *use = &g_array_index(inquiry->slice.uses, Use, i);
        const TraceNode *load = trace_node(inquiry->survey->trace, use->load);
        if (use->cell.input < 0 && load->value && load->object != inquiry->store->object) return false;
    }
    return !inquiry->slice.is_partial;
}

// Where no cause is established: the arithmetic behind a store.
static void point_at_computation(const Inquiry *inquiry, const char *what)
{
    Excerpt where = inquiry->slice.term ? excerpt_node(inquiry, inquiry->slice.term) : excerpt_computation(inquiry);
    Finding *finding =
        add_error(inquiry->subject, FINDING_WRONG_RESULT, where, "%s does not match the reference", what);
    add_label(finding, where, "its value comes from here");
    finding_help(
        finding,
        "follow one wrong element by hand: which thread computes it, from what, and how it gets back to the host");
}

static void point_at_any_computation(Inquiry *inquiry)
{
    const Comparison *output = inquiry->output;
    inquiry->store_id = previous_store(inquiry->survey->trace, inquiry->survey->trace->nodes->len, 0);
    if (!output || !output->wrong || output->untouched || output->poison || !inquiry->store_id) return;
    inquiry->slice = *slice_of(inquiry->slicer, inquiry->store_id);
    inquiry->slice.uses = NULL;
    point_at_computation(inquiry, say(inquiry->subject, "`%s`", output->shape.name));
}

void explain_provenance(const Survey *survey, Finding *known_cause)
{
    const Subject *subject = survey->subject;
    g_autoptr(Slicer) slicer = slicer_new(subject, survey->trace);
    g_auto(Inquiry) inquiry = {.survey = survey, .subject = subject, .slicer = slicer};
    if (!open_inquiry(&inquiry)) {
        if (!known_cause && !case_fault(subject->diagnosis->attempt, subject->run)) point_at_any_computation(&inquiry);
        return;
    }
    bool is_known = is_fully_known(&inquiry);
    bool may_be_anothers = inquiry.slice.shared_store && evidence_find(subject->run->evidence, EVIDENCE_RACE);
    if (known_cause) {
        if ((is_known || inquiry.extra->len) && say_difference(&inquiry))
            finding_note(known_cause, "%s", say_difference(&inquiry));
    } else if (inquiry.extra->len && !may_be_anothers) {
        explain_extra(&inquiry);
    } else if (case_fault(subject->diagnosis->attempt, subject->run)) {
        return;
    } else if (!is_known) {
        point_at_computation(&inquiry, say_element_of(&inquiry));
    } else if (inquiry.missing->len) {
        explain_missing(&inquiry);
    } else {
        blame_arithmetic(&inquiry);
    }
}
