// Records a Trace. Each register has, beside its lanes, the node that gave each lane its value.
#include "engine/addresses.h"
#include "engine/machine.h"

enum { DEFAULT_NODE_LIMIT = 1 << 20 };

typedef struct {
    int object, lane; // the lane is 0 unless each has its own copy of the object
    int64_t offset;
    TraceId store;
} Spot;

// What an operation read, since its result may overwrite that.
typedef struct {
    TraceId inputs[3];
    uint64_t address;
} Pending;

struct TraceState {
    GHashTable *objects; // id -> ObjectInfo *
    GHashTable *stores;  // Spot *: the latest store at each
    LaneMask wanted;
    TraceId branches[MAX_LANES];
    Pending pending[MAX_LANES];
};

static guint hash_spot(const void *key)
{
    const Spot *spot = key;
    return (spot->object * 1031u + spot->lane) * 2654435761u + (guint)spot->offset;
}

static gboolean equal_spots(const void *left, const void *right)
{
    const Spot *a = left, *b = right;
    return a->object == b->object && a->lane == b->lane && a->offset == b->offset;
}

Trace *trace_new(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.only_launch = -1,
                     .only_block = -1,
                     .node_limit = DEFAULT_NODE_LIMIT,
                     .nodes = g_array_new(FALSE, TRUE, sizeof(TraceNode)),
                     .accesses = g_array_new(FALSE, FALSE, sizeof(TraceId)),
                     .state = g_new0(struct TraceState, 1)};
    g_array_set_size(trace->nodes, 1);
    trace->state->objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    trace->state->stores = g_hash_table_new_full(hash_spot, equal_spots, g_free, NULL);
    return trace;
}

void trace_free(Trace *trace)
{
    g_array_unref(trace->nodes);
    g_array_unref(trace->accesses);
    g_hash_table_unref(trace->state->objects);
    g_hash_table_unref(trace->state->stores);
    g_free(trace->state);
    g_free(trace);
}

const ObjectInfo *trace_object(const Trace *trace, int object)
{
    return g_hash_table_lookup(trace->state->objects, GINT_TO_POINTER(object));
}

TraceId trace_last_store(const Trace *trace, int object, int64_t offset)
{
    const Spot *spot = g_hash_table_lookup(trace->state->stores, &(Spot){.object = object, .offset = offset});
    return spot ? spot->store : 0;
}

void trace_host_write(Trace *trace, int object, int64_t offset, uint64_t size)
{
    GHashTableIter spots;
    g_hash_table_iter_init(&spots, trace->state->stores);
    for (Spot *spot; g_hash_table_iter_next(&spots, (void **)&spot, NULL);)
        if (spot->object == object && (uint64_t)(spot->offset - offset) < size) g_hash_table_iter_remove(&spots);
}

bool tracer_wants_launch(const Trace *trace, int launch)
{
    return trace->only_launch < 0 || trace->only_launch == launch;
}

bool tracer_wants_block(const Trace *trace, int launch, uint64_t block)
{
    return !trace->full && (trace->only_block < 0 || (uint64_t)trace->only_block == block) &&
           (!trace->wants_block || trace->wants_block(launch, block, trace->filter_data));
}

void tracer_start_block(Machine *machine)
{
    Trace *trace = machine->trace;
    trace->state->wanted = mask_none(&machine->all);
    for (int lane = 0; lane < machine->lanes; lane++) {
        trace->state->branches[lane] = 0;
        if (!trace->wants_thread ||
            trace->wants_thread(machine->launch->index, machine->now.block, lane, trace->filter_data))
            mask_add(&trace->state->wanted, lane);
    }
}

static TraceId add_node(const Machine *machine, int lane, TraceNode node)
{
    Trace *trace = machine->trace;
    trace->full |= trace->nodes->len >= trace->node_limit;
    if (trace->full) return 0;
    node.launch = machine->launch->index;
    node.block = machine->now.block;
    node.thread = lane;
    node.branch = trace->state->branches[lane];
    g_array_append_val(trace->nodes, node);
    return trace->nodes->len - 1;
}

static int note_object(const Machine *machine, const MemoryObject *object)
{
    if (!object) return 0;
    GHashTable *objects = machine->trace->state->objects;
    void *key = GINT_TO_POINTER(object->info.id);
    if (!g_hash_table_contains(objects, key))
        g_hash_table_insert(objects, key, g_memdup2(&object->info, sizeof(ObjectInfo)));
    return object->info.id;
}

static TraceNode starting_node(const Machine *machine, const Register *info, uint64_t value)
{
    const Launch *launch = machine->launch;
    switch (info->kind) {
    case REG_PLAIN: return (TraceNode){.kind = TRACE_UNDEFINED, .value = value, .name = info->name};
    case REG_SPECIAL: return (TraceNode){.kind = TRACE_SPECIAL, .value = value, .detail = info->index};
    case REG_PARAMETER: {
        const PtxVariable *variable = &launch->module->symbols[launch->kernel->parameters[info->index]].variable;
        return (TraceNode){.kind = TRACE_PARAMETER,
                           .value = value,
                           .detail = info->index,
                           .offset = info->value,
                           .size = info->size,
                           .name = variable->name,
                           .at = variable->at};
    }
    case REG_SYMBOL:
    case REG_LOCAL: {
        const MemoryObject *object = access_find_object(machine, value);
        return (TraceNode){.kind = TRACE_ADDRESS,
                           .value = value,
                           .object = note_object(machine, object),
                           .name = object ? object->info.variable.name : NULL};
    }
    default: return (TraceNode){.kind = TRACE_CONSTANT, .value = value};
    }
}

void tracer_enter(Machine *machine, Frame *frame)
{
    memset(frame->values[0].nodes, 0, machine->padded * sizeof(TraceId));
    for (guint reg = 1; reg < frame->routine->registers->len; reg++) {
        const Register *info = ROUTINE_REGISTER(frame->routine, reg);
        Value *value = &frame->values[reg];
        memset(value->nodes, 0, machine->padded * sizeof(TraceId));
        if (info->kind == REG_PLAIN && (info->variable < 0 || !value->tainted)) continue;
        TraceId node = 0;
        FOR_EACH_LANE (lane, &machine->trace->state->wanted) {
            if (!node || value->lanes.step || info->kind == REG_SPECIAL)
                node = add_node(machine, lane, starting_node(machine, info, lanes_get(&value->lanes, lane)));
            value->nodes[lane] = node;
        }
    }
}

void tracer_before(Machine *machine, Frame *frame, const Op *op)
{
    struct TraceState *state = machine->trace->state;
    if (machine->trace->full) return;
    FOR_EACH_LANE (lane, &frame->mask) {
        Pending *pending = &state->pending[lane];
        bool in_range;
        int source = op->kind == OP_SHUFFLE ? warp_shuffle_source(frame, op, lane, &in_range) : lane;
        for (int i = 0; i < 3; i++) pending->inputs[i] = frame->values[op->inputs[i]].nodes[i ? lane : source];
        if (op->kind == OP_EXTRACT || op->kind == OP_SHUFFLE) pending->inputs[1] = pending->inputs[2] = 0;
        if (op_is_access(op)) pending->address = input_get(frame, op, 0, lane) + op->offset;
    }
}

// Shared and local memory start afresh in every block.
static TraceId earlier_store(const Machine *machine, const Spot *spot, PtxSpace space)
{
    if (!spot) return 0;
    const TraceNode *store = trace_node(machine->trace, spot->store);
    bool same_block = store->launch == machine->launch->index && store->block == (uint32_t)machine->now.block;
    return same_block || space == PTX_GLOBAL ? spot->store : 0;
}

static uint64_t bytes_at(const Machine *machine, const MemoryObject *object, int64_t offset, int size, int lane)
{
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uint64_t)object->bytes[access_position(machine, object, offset + i, lane)] << 8 * i;
    return value;
}

static TraceId record_access(Machine *machine, const Frame *frame, const Op *op, int lane, TraceNode node)
{
    Trace *trace = machine->trace;
    uint64_t address = trace->state->pending[lane].address;
    const MemoryObject *object = access_find_object(machine, address);
    PtxSpace space = object ? object->info.space : PTX_GENERIC;
    bool kept = op->kind == OP_LOAD ? space == PTX_GLOBAL && machine->shared->len : space != PTX_LOCAL;
    if (!kept && !mask_has(&trace->state->wanted, lane)) return 0;

    node.kind = op->kind == OP_LOAD ? TRACE_LOAD : op->kind == OP_STORE ? TRACE_STORE : TRACE_ATOMIC;
    node.object = note_object(machine, object);
    node.offset = object ? address - object->info.address : address;
    node.detail = op->offset;
    node.size = op->size;
    node.refused = !object || !object->bytes || object->info.size < op->size ||
                   (uint64_t)node.offset > object->info.size - op->size || address % op->size;
    if (op->kind == OP_STORE) node.value = input_get(frame, op, 1, lane);
    if (op->kind == OP_ATOMIC && !node.refused) node.value = bytes_at(machine, object, node.offset, op->size, lane);

    Spot key = {node.object, space == PTX_LOCAL ? lane : 0, node.offset, 0};
    Spot *spot = node.refused ? NULL : g_hash_table_lookup(trace->state->stores, &key);
    node.inputs[op->kind == OP_LOAD ? 1 : 2] = earlier_store(machine, spot, space);
    TraceId id = add_node(machine, lane, node);
    if (id && (space != PTX_LOCAL || node.refused)) g_array_append_val(trace->accesses, id);
    if (!id || op->kind == OP_LOAD || node.refused) return id;
    if (!spot) g_hash_table_add(trace->state->stores, spot = g_memdup2(&key, sizeof key));
    spot->store = id;
    return id;
}

static TraceId record(Machine *machine, const Frame *frame, const Op *op, int lane)
{
    const Pending *pending = &machine->trace->state->pending[lane];
    TraceNode node = {.kind = op->kind == OP_COMPUTE && op->name ? TRACE_CALL : TRACE_OPERATION,
                      .inputs = {pending->inputs[0], pending->inputs[1], pending->inputs[2]},
                      .value = lanes_get(&frame->values[op->result].lanes, lane),
                      .instruction = op->instruction,
                      .name = op->name,
                      .at = op->place.at};
    bool wanted = mask_has(&machine->trace->state->wanted, lane);
    TraceId id = op_is_access(op)      ? record_access(machine, frame, op, lane, node)
                 : op->kind == OP_MOVE ? pending->inputs[0]
                 : wanted              ? add_node(machine, lane, node)
                                       : 0;
    if (!op->result_name || !wanted) return id;
    return add_node(
        machine, lane,
        (TraceNode){.kind = TRACE_ASSIGN, .inputs = {id}, .value = node.value, .name = op->result_name, .at = node.at});
}

void tracer_after(Machine *machine, Frame *frame, const Op *op)
{
    if (machine->trace->full || (!op->result && !op_is_access(op))) return;
    FOR_EACH_LANE (lane, &frame->mask) {
        TraceId id = record(machine, frame, op, lane);
        if (op->result) frame->values[op->result].nodes[lane] = id;
    }
}

void tracer_branch(Machine *machine, Frame *frame, const BasicBlock *block)
{
    const Op *op = BLOCK_END(block);
    struct TraceState *state = machine->trace->state;
    LaneMask recorded = frame->mask;
    mask_intersect(&recorded, &state->wanted);
    FOR_EACH_LANE (lane, &recorded) {
        TraceNode node = {.kind = TRACE_BRANCH,
                          .detail = block->in_loop_control,
                          .inputs = {frame->values[op->inputs[0]].nodes[lane]},
                          .value = input_get(frame, op, 0, lane) & 1,
                          .at = op->place.at};
        state->branches[lane] = add_node(machine, lane, node);
    }
}
