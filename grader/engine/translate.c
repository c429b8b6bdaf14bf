// PTX functions to basic blocks. Calls are inlined, so that control flow and stack frames can be treated as one;
// recursive and indirect calls, and those past a size limit, stay calls.
#include "engine/translator.h"

enum { INLINE_INSTRUCTION_LIMIT = 30000, INLINE_DEPTH_LIMIT = 64 };

typedef struct {
    const char *name;
    OpKind kind;
    int input_count;
} Service;

static const Service services[] = {
    {"vprintf", OP_PRINT, 2},
    {"__assertfail", OP_ASSERT, 1},
    {"malloc", OP_MALLOC, 1},
    {"free", OP_FREE, 1},
    {"__cugrade_grid_sync", OP_GRID_BARRIER, 0},
    {"__cugrade_is_cooperative", OP_IS_COOPERATIVE, 0},
};

static void translate_body(Translator *translator, Instance *instance);

void translator_begin_block(Translator *translator, int block)
{
    if (translator->block >= 0) translator_emit(translator, (Op){.kind = OP_JUMP, .targets = {block}});
    translator->block = block;
    g_array_append_val(translator->order, block);
}

void translator_emit(Translator *translator, Op op)
{
    if (translator->block < 0 || op_waits(&op))
        translator_begin_block(translator, routine_add_block(translator->routine));
    op.place = translator->place;
    g_array_append_val(ROUTINE_BLOCK(translator->routine, translator->block)->ops, op);
    if (op.kind >= OP_JUMP) translator->block = -1;
}

Reg translator_value(Translator *translator, bool wide, Op op)
{
    op.result = routine_add_register(translator->routine, wide, NULL);
    translator_emit(translator, op);
    return op.result;
}

static void add_piece(Routine *routine, GArray *pieces, uint32_t start, Local local)
{
    local.skew = start % 16;
    g_array_append_val(routine->locals, local);
    Register address = {.kind = REG_LOCAL, .wide = true, .index = routine->locals->len - 1};
    Piece piece = {start, routine_fixed(routine, address)};
    g_array_append_val(pieces, piece);
}

static int compare_frame_variables(const void *left, const void *right)
{
    const PtxFrameVariable *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// One piece for each source variable, and one for each gap between them, where the compiler keeps temporaries.
static void split_frame(Translator *translator, int symbol, GArray *pieces)
{
    Routine *routine = translator->routine;
    const PtxFunction *function = translator->instance->function;
    const PtxSymbol *frame = &routine->module->symbols[symbol];
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(PtxFrameVariable));
    for (int i = 0; i < function->frame_variable_count; i++) {
        const PtxFrameVariable *variable = &function->frame_variables[i];
        if (frame->space == PTX_LOCAL && variable->symbol == symbol && variable->size &&
            (uint64_t)variable->offset + variable->size <= frame->size)
            g_array_append_val(variables, *variable);
    }
    g_array_sort(variables, compare_frame_variables);

    uint32_t end = 0;
    for (guint i = 0; i < variables->len; i++) {
        const PtxFrameVariable *next = &g_array_index(variables, PtxFrameVariable, i);
        if (next->offset > end) add_piece(routine, pieces, end, (Local){.size = next->offset - end, .parameter = -1});
        if (next->offset >= end)
            add_piece(routine, pieces, next->offset,
                      (Local){.variable = next->variable, .size = next->size, .parameter = -1});
        else if (next->offset + next->size > end)
            ROUTINE_LOCAL(routine, routine->locals->len - 1)->size += next->offset + next->size - end;
        end = MAX(end, next->offset + next->size);
    }
    if (end < frame->size || !pieces->len)
        add_piece(routine, pieces, end, (Local){.size = MIN(frame->size - end, INT32_MAX), .parameter = -1});
}

static GArray *new_pieces(Instance *instance, int symbol)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_hash_table_insert(instance->pieces, GINT_TO_POINTER(symbol), pieces);
    return pieces;
}

static void bind_symbol(Instance *instance, int symbol, Reg address)
{
    Piece whole = {0, address};
    g_array_append_val(new_pieces(instance, symbol), whole);
}

Reg translator_frame_address(Translator *translator, int symbol, int64_t *offset)
{
    GArray *pieces = g_hash_table_lookup(translator->instance->pieces, GINT_TO_POINTER(symbol));
    if (!pieces) split_frame(translator, symbol, pieces = new_pieces(translator->instance, symbol));
    guint low = 0, high = pieces->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        *(g_array_index(pieces, Piece, middle).start <= *offset ? &low : &high) = middle;
    }
    *offset -= g_array_index(pieces, Piece, low).start;
    return g_array_index(pieces, Piece, low).address;
}

static Reg param_address(Translator *translator, const PtxOperand *param)
{
    return translator_source(translator, param, true);
}

static int param_size(const Translator *translator, const PtxOperand *param)
{
    return param->kind == PTX_SYMBOL ? MIN(translator->routine->module->symbols[param->index].size, INT32_MAX) : 0;
}

static Instance instance_new(const Translator *translator, const PtxFunction *function)
{
    Instance instance = {.caller = translator->instance,
                         .function = function,
                         .call_place = translator->place,
                         .registers = g_new0(Reg, function->register_count),
                         .frame_of = g_new(int, function->register_count),
                         .labels = g_new0(int, function->instruction_count + 1),
                         .pieces = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    for (int i = 0; i < function->register_count; i++) instance.frame_of[i] = -1;
    return instance;
}

static void instance_clear(Instance *instance)
{
    g_free(instance->registers);
    g_free(instance->frame_of);
    g_free(instance->labels);
    g_hash_table_unref(instance->pieces);
}

// Runs `op` in place of a call: its inputs are the first arguments, and its result is the call's.
static void replace_call(Translator *translator, const PtxInstruction *call, Op op, int input_count)
{
    for (int i = 0; i < input_count; i++) {
        int size = param_size(translator, &call->sources[i + 1]) > 4 ? 8 : 4;
        Op load = {.kind = OP_LOAD, .size = size, .inputs = {param_address(translator, &call->sources[i + 1])}};
        op.inputs[i] = translator_value(translator, size == 8, load);
    }
    if (!call->result_count) {
        if (op.kind != OP_COMPUTE) translator_emit(translator, op);
        return;
    }
    int size = param_size(translator, call->results) > 4 ? 8 : 4;
    Reg address = param_address(translator, call->results), value = translator_value(translator, size == 8, op);
    translator_emit(translator, (Op){.kind = OP_STORE, .size = size, .inputs = {address, value}});
}

static bool math_fits(const Translator *translator, const MathFunction *math, const PtxInstruction *call)
{
    if (call->source_count - 1 != math->input_count) return false;
    for (int i = 0; i < math->input_count; i++)
        if (param_size(translator, &call->sources[i + 1]) != MAX(4, ptx_type_size(math->inputs[i]))) return false;
    return !call->result_count || param_size(translator, call->results) == MAX(4, ptx_type_size(math->result));
}

// The math library and the runtime's device functions.
static bool translate_library_call(Translator *translator, const PtxInstruction *call, const PtxFunction *callee)
{
    if (callee->is_defined && callee->at.line) return false;
    const MathFunction *math = math_library_find(callee->name);
    if (math && math_fits(translator, math, call)) {
        bool is_fused = strstr(math->name, "fma") && math->input_count == 3;
        Op op = {.kind = OP_COMPUTE, .scalar = math->compute, .name = math->name};
        op.float_operations = ptx_type_is_float(math->result) + is_fused;
        op.float_multiplies = op.float_operations && (is_fused || strstr(math->name, "mul"));
        replace_call(translator, call, op, math->input_count);
        return true;
    }
    if (callee->is_defined) return false;
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        if (!g_str_equal(callee->name, services[i].name) || call->source_count <= services[i].input_count) continue;
        replace_call(translator, call, (Op){.kind = services[i].kind}, services[i].input_count);
        return true;
    }
    translator_emit(translator, (Op){.kind = OP_UNSUPPORTED, .name = callee->source_name ?: callee->name});
    return true;
}

static bool can_inline(const Translator *translator, const PtxInstruction *call, const PtxFunction *callee)
{
    int depth = 0;
    for (const Instance *instance = translator->instance; instance; instance = instance->caller, depth++)
        if (instance->function == callee) return false;
    return depth < INLINE_DEPTH_LIMIT && call->source_count - 1 == callee->parameter_count &&
           translator->inlined_instructions + callee->instruction_count + callee->register_count <
               INLINE_INSTRUCTION_LIMIT;
}

// A callee's parameter is the very .param that the caller filled, and takes its name.
static void inline_call(Translator *translator, const PtxInstruction *call, const PtxFunction *callee)
{
    Routine *routine = translator->routine;
    Instance instance = instance_new(translator, callee);
    for (int i = 0; i < callee->parameter_count; i++)
        bind_symbol(&instance, callee->parameters[i], param_address(translator, &call->sources[i + 1]));
    if (call->result_count && callee->result >= 0)
        bind_symbol(&instance, callee->result, param_address(translator, call->results));
    instance.return_block = routine_add_block(routine);
    translator->inlined_instructions += 1 + callee->instruction_count + callee->register_count;
    translate_body(translator, &instance);
    translator->place = instance.call_place;
    translator_begin_block(translator, instance.return_block);
    instance_clear(&instance);
}

static void translate_call(Translator *translator, const PtxInstruction *call)
{
    if (call->sources[0].kind == PTX_FUNCTION) {
        const PtxFunction *callee = &translator->routine->module->functions[call->sources[0].index];
        if (translate_library_call(translator, call, callee)) return;
        if (can_inline(translator, call, callee)) {
            inline_call(translator, call, callee);
            return;
        }
    }
    Reg function = translator_source(translator, &call->sources[0], true);
    for (int i = 0; i < call->source_count; i++) {
        const PtxOperand *param = i ? &call->sources[i] : call->result_count ? call->results : NULL;
        Reg address = param ? param_address(translator, param) : 0;
        translator_emit(translator, (Op){.kind = OP_ARGUMENT, .offset = i, .inputs = {address}});
    }
    translator_emit(translator, (Op){.kind = OP_CALL, .size = call->source_count, .inputs = {function}});
}

static void emit_return(Translator *translator)
{
    int target = translator->instance->return_block;
    translator_emit(translator, (Op){.kind = target ? OP_JUMP : OP_RETURN, .targets = {target}});
}

static void emit_branch(Translator *translator, const PtxInstruction *guarded, int if_true, int if_false)
{
    PtxOperand guard = {.kind = PTX_REGISTER, .index = guarded->guard};
    Op branch = {.kind = OP_BRANCH, .inputs = {translator_source(translator, &guard, false)}};
    branch.targets[guarded->guard_negated] = if_true;
    branch.targets[!guarded->guard_negated] = if_false;
    translator_emit(translator, branch);
}

static void translate_statement(Translator *translator, const PtxInstruction *instruction)
{
    int target = instruction->opcode == PTX_BRA ? translator->instance->labels[instruction->sources[0].index] : 0;
    int after = instruction->guard >= 0 ? routine_add_block(translator->routine) : 0;
    if (after && target) {
        emit_branch(translator, instruction, target, after);
        translator_begin_block(translator, after);
        return;
    }
    if (after) {
        int guarded = routine_add_block(translator->routine);
        emit_branch(translator, instruction, guarded, after);
        translator_begin_block(translator, guarded);
    }
    switch (instruction->opcode) {
    case PTX_BRA: translator_emit(translator, (Op){.kind = OP_JUMP, .targets = {target}}); break;
    case PTX_CALL: translate_call(translator, instruction); break;
    case PTX_RET: emit_return(translator); break;
    case PTX_EXIT: translator_emit(translator, (Op){.kind = OP_RETURN}); break;
    default: translate_instruction(translator, instruction);
    }
    if (after) translator_begin_block(translator, after);
}

static void translate_body(Translator *translator, Instance *instance)
{
    const PtxFunction *function = instance->function;
    Instance *caller = translator->instance;
    translator->instance = instance;
    for (int i = 0; i < function->instruction_count; i++) {
        if (function->instructions[i].opcode != PTX_BRA) continue;
        int *label = &instance->labels[function->instructions[i].sources[0].index];
        if (!*label) *label = routine_add_block(translator->routine);
    }
    for (int i = 0; i <= function->instruction_count; i++) {
        if (instance->labels[i]) translator_begin_block(translator, instance->labels[i]);
        if (i == function->instruction_count) break;
        const PtxInstruction *instruction = translator->instruction = &function->instructions[i];
        Location at = instruction->at.line ? instruction->at : instance->call_place.at;
        translator->place = (Place){.at = at, .caller = caller ? instance->call_place.caller : at};
        translate_statement(translator, instruction);
    }
    if (translator->block >= 0) emit_return(translator);
    translator->instance = caller;
}

static void bind_own_parameters(Routine *routine, Instance *instance)
{
    const PtxFunction *function = routine->function;
    for (int i = -1; i < function->parameter_count; i++) {
        int symbol = i < 0 ? function->result : function->parameters[i];
        if (symbol < 0) continue;
        const PtxSymbol *parameter = &routine->module->symbols[symbol];
        if (function->is_kernel)
            add_piece(routine, new_pieces(instance, symbol), 0,
                      (Local){.variable = parameter->variable, .size = parameter->size, .parameter = i});
        else
            bind_symbol(instance, symbol,
                        routine_fixed(routine, (Register){.kind = REG_ARGUMENT, .wide = true, .index = i + 1}));
    }
}

// Blocks were numbered when first mentioned; from here on their numbers are their order.
static void put_in_order(Routine *routine, const GArray *order)
{
    g_autofree int *position = g_new(int, order->len);
    g_autofree BasicBlock *numbered = g_memdup2(routine->blocks->data, order->len * sizeof(BasicBlock));
    for (guint i = 0; i < order->len; i++) position[g_array_index(order, int, i)] = i;
    for (guint i = 0; i < order->len; i++) {
        BasicBlock *block = ROUTINE_BLOCK(routine, i);
        *block = numbered[g_array_index(order, int, i)];
        Op *end = BLOCK_END(block);
        for (int side = 0; side < op_target_count(end); side++) end->targets[side] = position[end->targets[side]];
    }
}

void translate_function(Routine *routine)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(int));
    Translator translator = {.routine = routine, .block = -1, .order = order, .place.at = routine->function->at};
    translator_begin_block(&translator, routine_add_block(routine));
    Instance instance = instance_new(&translator, routine->function);
    bind_own_parameters(routine, &instance);
    translate_body(&translator, &instance);
    instance_clear(&instance);
    put_in_order(routine, order);
}
