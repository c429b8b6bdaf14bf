#include "diagnose/slice.h"

struct Slicer {
    const Subject *subject;
    const Trace *trace;
    GHashTable *layouts; // by object, launch and role; NULL where there is none
    uint32_t *visited;   // by node: the number of the last slice that held it
    uint32_t slices;
    GArray *pending; // TraceId
    Slice slice;
};

Slicer *slicer_new(const Subject *subject, const Trace *trace)
{
    Slicer *slicer = g_new(Slicer, 1);
    *slicer = (Slicer){.subject = subject,
                       .trace = trace,
                       .layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .visited = g_new0(uint32_t, trace->nodes->len),
                       .pending = g_array_new(FALSE, FALSE, sizeof(TraceId)),
                       .slice.uses = g_array_new(FALSE, FALSE, sizeof(Use))};
    return slicer;
}

void slicer_free(Slicer *slicer)
{
    g_hash_table_unref(slicer->layouts);
    g_free(slicer->visited);
    g_array_unref(slicer->pending);
    g_array_unref(slicer->slice.uses);
    g_free(slicer);
}

static InputCell cell_of(Slicer *slicer, const TraceNode *access, ParameterRole role)
{
    void *key = GSIZE_TO_POINTER((gsize)access->object << 32 | (gsize)access->launch << 2 | role);
    Layout *layout = NULL, found;
    bool is_known = g_hash_table_lookup_extended(slicer->layouts, key, NULL, (void **)&layout);
    if (!is_known || !layout || (layout->copy && layout_element(layout, access->offset) < 0)) {
        const ObjectInfo *object = trace_object(slicer->trace, access->object);
        bool has_layout = object && layout_find(slicer->subject, is_known ? NULL : slicer->trace, object,
                                                access->offset, access->launch, role, &found);
        layout = has_layout ? g_memdup2(&found, sizeof found) : NULL;
        if (layout || !is_known) g_hash_table_insert(slicer->layouts, key, layout);
    }
    int64_t element = layout && !access->refused ? layout_element(layout, access->offset) : -1;
    return element < 0 ? (InputCell){-1, -1} : (InputCell){layout->parameter, (int)element};
}

static PtxSpace space_of(const Slicer *slicer, const TraceNode *access)
{
    const ObjectInfo *object = trace_object(slicer->trace, access->object);
    return object ? object->space : PTX_LOCAL;
}

// Past variables, moves and a thread's own arrays, to what made a value.
static TraceId skip_copies(const Slicer *slicer, TraceId id)
{
    for (;;) {
        const TraceNode *node = trace_node(slicer->trace, id);
        bool is_move = node->kind == TRACE_OPERATION && !node->inputs[1] &&
                       (!node->instruction || node->instruction->opcode == PTX_MOV);
        if (node->kind == TRACE_ASSIGN || is_move)
            id = node->inputs[0];
        else if (node->kind == TRACE_LOAD && node->inputs[1] && space_of(slicer, node) == PTX_LOCAL)
            id = trace_node(slicer->trace, node->inputs[1])->inputs[1];
        else
            return id;
    }
}

static void visit(Slicer *slicer, TraceId id)
{
    if (!id || slicer->visited[id] == slicer->slices) return;
    slicer->visited[id] = slicer->slices;
    g_array_append_val(slicer->pending, id);
}

static void keep_first(TraceId *kept, TraceId id)
{
    if (!*kept) *kept = id;
}

static bool is_host_value(const Slicer *slicer, const TraceNode *node)
{
    return node->kind == TRACE_LOAD && !node->inputs[1] &&
           (space_of(slicer, node) == PTX_GLOBAL || space_of(slicer, node) == PTX_CONST);
}

static bool is_input_element(const Slicer *slicer, TraceId id)
{
    const TraceNode *node = trace_node(slicer->trace, skip_copies(slicer, id)),
                    *store = trace_node(slicer->trace, node->inputs[1]);
    if (node->kind == TRACE_LOAD && store->kind == TRACE_STORE && space_of(slicer, node) == PTX_SHARED)
        node = trace_node(slicer->trace, skip_copies(slicer, store->inputs[1]));
    return is_host_value(slicer, node);
}

static void follow_load(Slicer *slicer, TraceId id)
{
    const TraceNode *load = trace_node(slicer->trace, id), *store = trace_node(slicer->trace, load->inputs[1]);
    Use use = {.load = id};
    if (store->kind == TRACE_STORE && space_of(slicer, load) == PTX_SHARED)
        use = (Use){.load = skip_copies(slicer, store->inputs[1]), .staged_by = load->inputs[1], .fetched_by = id};
    const TraceNode *origin = trace_node(slicer->trace, use.load);
    if (is_host_value(slicer, origin)) {
        use.cell = cell_of(slicer, origin, PARAMETER_INPUT);
        g_array_append_val(slicer->slice.uses, use);
        return;
    }
    if (use.staged_by && origin->kind != TRACE_CONSTANT && store->thread != load->thread)
        keep_first(&slicer->slice.combining, id);
    visit(slicer, load->inputs[1]);
}

static void classify_operation(Slice *slice, TraceId id, const PtxInstruction *instruction)
{
    PtxOpcode opcode = instruction->opcode;
    if (opcode == PTX_SHFL) keep_first(&slice->combining, id);
    if (opcode == PTX_CVT && ptx_type_is_float(instruction->source_type) &&
        (!ptx_type_is_float(instruction->type) || instruction->type == PTX_F16))
        keep_first(&slice->narrowing, id);

    if (opcode <= PTX_XOR && opcode != PTX_CVT) keep_first(&slice->arithmetic, id);
}

static void follow(Slicer *slicer, TraceId id)
{
    const TraceNode *node = trace_node(slicer->trace, id);
    bool is_untraced = !node->inputs[0] && !node->inputs[1];
    slicer->slice.is_partial |=
        is_untraced && (node->kind == TRACE_ATOMIC || (node->kind == TRACE_STORE && node->value));
    switch (node->kind) {
    case TRACE_LOAD: follow_load(slicer, id); return;
    case TRACE_STORE:
        if (space_of(slicer, node) == PTX_SHARED) keep_first(&slicer->slice.shared_store, id);
        visit(slicer, node->inputs[1]);
        return;
    case TRACE_ATOMIC:
        keep_first(&slicer->slice.combining, id);
        visit(slicer, node->inputs[1]);
        visit(slicer, node->inputs[2]);
        return;
    case TRACE_ASSIGN:
        if (trace_node(slicer->trace, skip_copies(slicer, id))->kind == TRACE_CONSTANT) slicer->slice.start = id;
        break;
    case TRACE_CALL: keep_first(&slicer->slice.arithmetic, id); break;
    default:
        if (node->kind == TRACE_OPERATION && node->instruction)
            classify_operation(&slicer->slice, id, node->instruction);
    }
    for (int i = 0; i < 3; i++) {
        if (!slicer->slice.term && node->inputs[1] && is_input_element(slicer, node->inputs[i]))
            slicer->slice.term = id;
        visit(slicer, node->inputs[i]);
    }
}

const Slice *slice_of(Slicer *slicer, TraceId access)
{
    slicer->slices++;
    slicer->slice = (Slice){.uses = g_array_set_size(slicer->slice.uses, 0)};
    g_array_set_size(slicer->pending, 0);
    visit(slicer, access);
    for (guint i = 0; i < slicer->pending->len; i++) follow(slicer, g_array_index(slicer->pending, TraceId, i));
    return &slicer->slice;
}

Writer *find_writers(Slicer *slicer, int output)
{
    const Trace *trace = slicer->trace;
    size_t count = lab_element_count(slicer->subject->tried->lab_case, output);
    Writer *writers = g_new0(Writer, count);
    for (guint i = 0; i < trace->accesses->len; i++) {
        TraceId id = g_array_index(trace->accesses, TraceId, i);
        const TraceNode *store = trace_node(trace, id);
        if (store->kind == TRACE_LOAD || space_of(slicer, store) != PTX_GLOBAL) continue;
        InputCell cell = cell_of(slicer, store, PARAMETER_OUTPUT);
        if (cell.input != output || (size_t)cell.index >= count) continue;
        Writer *writer = &writers[cell.index];
        const TraceNode *earlier = trace_node(trace, writer->store);
        writer->is_contested |= earlier->kind == TRACE_STORE && store->kind == TRACE_STORE &&
                                earlier->launch == store->launch &&
                                (earlier->block != store->block || earlier->thread != store->thread);
        writer->store = id;
    }
    return writers;
}

TraceId previous_store(const Trace *trace, TraceId before, int object)
{
    for (TraceId id = before; id-- > 1;) {
        const TraceNode *node = trace_node(trace, id);
        if ((node->kind != TRACE_STORE && node->kind != TRACE_ATOMIC) || !node->inputs[0] ||
            (object && node->object != object))
            continue;
        const ObjectInfo *target = trace_object(trace, node->object);
        if (target && target->space == PTX_GLOBAL) return id;
    }
    return 0;
}
