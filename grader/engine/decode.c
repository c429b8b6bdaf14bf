// Decodes each function once, on first use, and keeps it for every later launch.
#include "engine/code.h"

// Each round uncovers the variables that are reached through one more level of references.
enum { PROMOTION_ROUND_LIMIT = 12 };

struct Engine {
    GMutex lock;
    GHashTable *routines[2]; // PtxFunction * -> Routine *, by keep_names
    const LaneCode *lane_code;
    uint32_t place_count;
};

Engine *engine_new(void)
{
    Engine *engine = g_new0(Engine, 1);
    g_mutex_init(&engine->lock);
    for (int i = 0; i < 2; i++)
        engine->routines[i] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)routine_free);
    engine->lane_code = lanes_available()[0];
    return engine;
}

void engine_free(Engine *engine)
{
    for (int i = 0; i < 2; i++) g_hash_table_unref(engine->routines[i]);
    g_mutex_clear(&engine->lock);
    g_free(engine);
}

const LaneCode *engine_lane_code(const Engine *engine)
{
    return engine->lane_code;
}

void engine_use_lane_code(Engine *engine, const LaneCode *code)
{
    engine->lane_code = code;
}

static void choose_extraction(Routine *routine, Op *op)
{
    bool from_wide = ROUTINE_REGISTER(routine, op->inputs[0])->wide,
         to_wide = ROUTINE_REGISTER(routine, op->result)->wide;
    if (op->size == 4 && !op->offset && from_wide != to_wide) {
        op->lane_op = from_wide ? LANE_TRUNCATE : op->is_signed ? LANE_SIGN_EXTEND : LANE_ZERO_EXTEND;
    } else if (!from_wide && !to_wide && op->offset + op->size <= 4) {
        op->lane_op = op->is_signed ? LANE_FIELD_S : LANE_FIELD_U;
        op->inputs[1] = routine_constant(routine, 32 - 8 * (op->offset + op->size), false);
        op->inputs[2] = routine_constant(routine, 32 - 8 * op->size, false);
    }
}

static void choose_lane_ops(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine) {
        FOR_EACH_OP (op, block) {
            if (op->kind == OP_MOVE)
                op->lane_op = ROUTINE_REGISTER(routine, op->result)->wide ? LANE_MOVE_64 : LANE_MOVE_32;
            if (op->kind == OP_EXTRACT) choose_extraction(routine, op);
        }
    }
}

static bool optimise(Routine *routine)
{
    flow_tidy(routine);
    for (int round = 0;; round++) {
        if (!flow_find_live(routine)) return false;
        simplify_copies(routine);
        if (round == PROMOTION_ROUND_LIMIT || !promote_locals(routine)) break;
    }
    if (!routine->keep_names) simplify_fuse(routine);
    flow_tidy(routine);
    return flow_find_live(routine);
}

static void replace_with_refusal(Routine *routine)
{
    const Op ops[] = {
        {.kind = OP_UNSUPPORTED, .name = "a device function of this size", .place.at = routine->function->at},
        {.kind = OP_RETURN}};
    g_array_set_size(routine->blocks, 0);
    routine_add_block(routine);
    g_array_append_vals(ROUTINE_BLOCK(routine, 0)->ops, ops, G_N_ELEMENTS(ops));
    flow_find_live(routine);
}

static Routine *decode(const PtxModule *module, const PtxFunction *function, bool keep_names)
{
    Routine *routine = routine_new(module, function, keep_names);
    translate_function(routine);
    if (!optimise(routine)) replace_with_refusal(routine);
    if (keep_names) flow_mark_loops(routine);
    effects_find(routine);
    choose_lane_ops(routine);
    slots_assign(routine);
    return routine;
}

const Routine *engine_routine(Engine *engine, const PtxModule *module, const PtxFunction *function, bool keep_names)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&engine->lock);
    Routine *routine = g_hash_table_lookup(engine->routines[keep_names], function);
    if (routine) return routine;
    routine = decode(module, function, keep_names);
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_OP (op, block)
            if (op_is_access(op) || op->kind == OP_BRANCH) op->place.id = engine->place_count++;
    g_hash_table_insert(engine->routines[keep_names], (void *)function, routine);
    return routine;
}

uint64_t engine_static_shared(Engine *engine, const PtxModule *module, const PtxFunction *kernel)
{
    return engine_routine(engine, module, kernel, false)->static_shared;
}
