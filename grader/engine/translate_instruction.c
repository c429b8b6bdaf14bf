// One PTX instruction to operations. PTX lets a register be wider than the type that an instruction reads or writes;
// here that becomes explicit, so that every operation finds its inputs in lanes of the width that it expects.
#include "engine/addresses.h"
#include "engine/translator.h"

static bool is_wide(PtxType type)
{
    return ptx_type_size(type) == 8;
}

static bool register_is_wide(const Translator *translator, Reg reg)
{
    return ROUTINE_REGISTER(translator->routine, reg)->wide;
}

Reg translator_register(Translator *translator, int ptx_register)
{
    const PtxRegister *declared = &translator->instance->function->registers[ptx_register];
    Reg *reg = &translator->instance->registers[ptx_register];
    if (!*reg) *reg = routine_add_register(translator->routine, is_wide(declared->type), declared->variable);
    return *reg;
}

static Reg with_width(Translator *translator, Reg reg, bool wide)
{
    if (register_is_wide(translator, reg) == wide) return reg;
    return translator_value(translator, wide, (Op){.kind = OP_EXTRACT, .inputs = {reg}, .size = 4});
}

Op compute_op(const PtxInstruction *instruction)
{
    return (Op){.kind = OP_COMPUTE,
                .instruction = instruction,
                .scalar = scalar_for_instruction(instruction),
                .lane_op = lane_op_for_instruction(instruction)};
}

static Reg add_offset(Translator *translator, Reg address, int64_t offset)
{
    static const PtxInstruction add = {
        .opcode = PTX_ADD, .type = PTX_S64, .source_type = PTX_S64, .source_count = 2, .spelling = "add.s64"};
    if (!offset) return address;
    Op op = compute_op(&add);
    op.inputs[0] = with_width(translator, address, true);
    op.inputs[1] = routine_constant(translator->routine, offset, true);
    return translator_value(translator, true, op);
}

static Reg negate(Translator *translator, Reg predicate)
{
    static const PtxInstruction not = {
        .opcode = PTX_NOT, .type = PTX_PRED, .source_type = PTX_PRED, .source_count = 1, .spelling = "not.pred"};
    Op op = compute_op(&not );
    op.inputs[0] = predicate;
    return translator_value(translator, false, op);
}

// The .local or .param symbol whose base an operand is, or -1.
static int frame_of(const Translator *translator, const PtxOperand *operand)
{
    if (operand->kind == PTX_REGISTER) return translator->instance->frame_of[operand->index];
    if (operand->kind != PTX_SYMBOL) return -1;
    PtxSpace space = translator->routine->module->symbols[operand->index].space;
    return space == PTX_LOCAL || space == PTX_PARAM ? operand->index : -1;
}

// An operand's value is the returned register plus `*offset`.
static Reg source_base(Translator *translator, const PtxOperand *operand, bool wide, int64_t *offset)
{
    Routine *routine = translator->routine;
    *offset = operand->kind == PTX_REGISTER || operand->kind == PTX_SYMBOL ? operand->value : 0;
    int frame = frame_of(translator, operand);
    if (frame >= 0) return translator_frame_address(translator, frame, offset);
    switch (operand->kind) {
    case PTX_REGISTER: return translator_register(translator, operand->index);
    case PTX_IMMEDIATE: return routine_constant(routine, operand->value, wide);
    case PTX_FUNCTION: return routine_constant(routine, FUNCTION_START + operand->index, true);
    case PTX_SYMBOL:
        if (routine->module->symbols[operand->index].space == PTX_SHARED)
            return routine_fixed(routine, (Register){.kind = REG_SHARED_OFFSET, .wide = wide, .index = operand->index});
        return routine_fixed(routine, (Register){.kind = REG_SYMBOL, .wide = true, .index = operand->index});
    case PTX_SPECIAL:
        if (operand->index == PTX_CLOCK) return translator_value(translator, true, (Op){.kind = OP_CLOCK});
        return routine_fixed(routine, (Register){.kind = REG_SPECIAL, .index = operand->index});
    default: return routine_constant(routine, 0, wide);
    }
}

Reg translator_source(Translator *translator, const PtxOperand *operand, bool wide)
{
    int64_t offset;
    Reg base = source_base(translator, operand, wide, &offset);
    Reg value = with_width(translator, add_offset(translator, base, offset), wide);
    return operand->negated && !wide ? negate(translator, value) : value;
}

// Gives `size` bytes of `value`, from byte `offset`, to a result operand.
static void set_result(Translator *translator, const PtxOperand *result, Reg value, int offset, int size,
                       bool is_signed)
{
    if (result->kind != PTX_REGISTER) return;
    Reg reg = translator_register(translator, result->index);
    translator->instance->frame_of[result->index] = -1;
    // What lies above a 16-bit register or a predicate is never read, so it need not be cleared.
    if (!offset && size < 4 && size >= ptx_type_size(translator->instance->function->registers[result->index].type))
        size = 4;
    Op op = routine_extract(translator->routine, reg, value, offset,
                            MIN(size, register_is_wide(translator, reg) ? 8 : 4), is_signed);
    if (op.kind == OP_EXTRACT && translator->instruction->opcode == PTX_CVT) op.instruction = translator->instruction;
    translator_emit(translator, op);
}

static void set_typed_result(Translator *translator, const PtxOperand *result, Op op, PtxType type)
{
    Reg value = translator_value(translator, is_wide(type), op);
    set_result(translator, result, value, 0, ptx_type_size(type), ptx_type_is_signed(type));
}

static void unsupported(Translator *translator, const PtxInstruction *instruction)
{
    translator_emit(translator, (Op){.kind = OP_UNSUPPORTED, .name = instruction->spelling});
}

static void count_float_operations(Op *op, const PtxInstruction *instruction)
{
    if (!ptx_type_is_float(instruction->type)) return;
    PtxOpcode opcode = instruction->opcode;
    bool fused = opcode == PTX_FMA || opcode == PTX_MAD;
    op->float_multiplies = fused || opcode == PTX_MUL;
    op->float_operations =
        fused ? 2
              : opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_MUL || opcode == PTX_DIV || opcode == PTX_ATOM;
}

static Reg second_result(Translator *translator, Op op)
{
    op.scalar = scalar_for_second_result(op.instruction);
    op.lane_op = LANE_NONE;
    return translator_value(translator, false, op);
}

static void translate_arithmetic(Translator *translator, const PtxInstruction *instruction)
{
    Op op = compute_op(instruction);
    if (!op.scalar || !instruction->result_count) {
        unsupported(translator, instruction);
        return;
    }
    for (int i = 0; i < instruction->source_count; i++)
        op.inputs[i] =
            translator_source(translator, &instruction->sources[i], is_wide(ptx_source_type(instruction, i)));
    count_float_operations(&op, instruction);
    // Both results are computed before either is assigned, since they may overwrite sources.
    Reg second = instruction->result_count == 2 ? second_result(translator, op) : 0;
    set_typed_result(translator, instruction->results, op, ptx_result_type(instruction, 0));
    if (second) set_result(translator, &instruction->results[1], second, 0, 4, false);
}

// An offset from a frame's base picks a variable in the frame.
static void translate_add(Translator *translator, const PtxInstruction *add)
{
    if (frame_of(translator, &add->sources[0]) < 0 || add->sources[1].kind != PTX_IMMEDIATE || !add->result_count) {
        translate_arithmetic(translator, add);
        return;
    }
    PtxOperand address = add->sources[0];
    address.value = (uint64_t)address.value + add->sources[1].value;
    set_result(translator, add->results, translator_source(translator, &address, true), 0, 8, false);
}

static void translate_conversion(Translator *translator, const PtxInstruction *cvt)
{
    if (ptx_type_is_float(cvt->type) || ptx_type_is_float(cvt->source_type) || cvt->flags || !cvt->result_count) {
        translate_arithmetic(translator, cvt);
        return;
    }
    PtxType narrower = ptx_type_size(cvt->source_type) < ptx_type_size(cvt->type) ? cvt->source_type : cvt->type;
    Reg source = translator_source(translator, cvt->sources, is_wide(cvt->source_type));
    set_result(translator, cvt->results, source, 0, ptx_type_size(narrower), ptx_type_is_signed(narrower));
}

static void translate_move(Translator *translator, const PtxInstruction *move)
{
    int size = ptx_type_size(move->type), parts = MAX(move->source_count, move->result_count), part = size / parts;
    if (!part || !move->result_count) {
        unsupported(translator, move);
        return;
    }
    Reg value = move->source_count > 1 ? routine_constant(translator->routine, 0, size == 8)
                                       : translator_source(translator, move->sources, size == 8);
    for (int i = 0; i < move->source_count && move->source_count > 1; i++) {
        Reg source = translator_source(translator, &move->sources[i], false);
        value = translator_value(translator, size == 8,
                                 (Op){.kind = OP_INSERT, .inputs = {value, source}, .offset = i * part, .size = part});
    }
    for (int i = 0; i < move->result_count; i++)
        set_result(translator, &move->results[i], value, i * part, move->result_count > 1 ? part : size, false);
}

uint64_t compute_shared_to_generic(G_GNUC_UNUSED const PtxInstruction *instruction, const uint64_t *inputs)
{
    return shared_offset_to_generic(inputs[0]);
}

static uint64_t compute_generic_to_shared(G_GNUC_UNUSED const PtxInstruction *instruction, const uint64_t *inputs)
{
    return shared_offset_from_generic(inputs[0]);
}

static uint64_t compute_is_in_space(const PtxInstruction *instruction, const uint64_t *inputs)
{
    uint64_t part = inputs[0] & UINT64_C(15) << 60;
    return instruction->space == (part == SHARED_START ? PTX_SHARED : part == LOCAL_START ? PTX_LOCAL : PTX_GLOBAL);
}

static Reg shared_to_generic(Translator *translator, Reg offset)
{
    return translator_value(translator, true,
                            (Op){.kind = OP_COMPUTE, .scalar = compute_shared_to_generic, .inputs = {offset}});
}

// Only shared memory has addresses of its own; in the other spaces they are the generic ones.
static void translate_address_conversion(Translator *translator, const PtxInstruction *cvta)
{
    Reg address = translator_source(translator, cvta->sources, true);
    if (cvta->space == PTX_SHARED && cvta->mode == PTX_TO)
        address = translator_value(translator, true,
                                   (Op){.kind = OP_COMPUTE, .scalar = compute_generic_to_shared, .inputs = {address}});
    else if (cvta->space == PTX_SHARED)
        address = shared_to_generic(translator, address);
    if (cvta->result_count) set_result(translator, cvta->results, address, 0, 8, false);
}

// A function's first two instructions put its frame's base into %SPL and %SP.
static bool takes_frame_base(Translator *translator, const PtxInstruction *instruction)
{
    const PtxOperand *source = instruction->sources;
    int frame = frame_of(translator, source);
    if (frame < 0 || translator->routine->module->symbols[frame].space != PTX_LOCAL || source->value ||
        instruction - translator->instance->function->instructions >= 2 || instruction->result_count != 1 ||
        instruction->results->kind != PTX_REGISTER)
        return false;
    translator->instance->frame_of[instruction->results->index] = frame;
    return true;
}

// The access to element `index` of an instruction's vector.
static Op access_op(Translator *translator, const PtxInstruction *instruction, OpKind kind, int index, int count)
{
    int size = ptx_type_size(instruction->type);
    PtxOperand address = instruction->sources[0];
    address.value = (uint64_t)address.value + index * size;
    Op op = {.kind = kind, .instruction = instruction, .size = size, .request_size = index ? 0 : size * count};
    if (instruction->vector_length) op.request_size = instruction->vector_index ? 0 : size * instruction->vector_length;
    op.inputs[0] = with_width(translator, source_base(translator, &address, true, &op.offset), true);
    if (address.kind == PTX_IMMEDIATE) op.offset = 0;
    bool names_shared = ROUTINE_REGISTER(translator->routine, op.inputs[0])->kind == REG_SHARED_OFFSET;
    if (instruction->space == PTX_SHARED || names_shared) op.inputs[0] = shared_to_generic(translator, op.inputs[0]);
    op.may_signal = instruction->flags & (PTX_VOLATILE | PTX_ORDERED);
    translator->routine->has_fence |= instruction->flags & PTX_ORDERED;
    return op;
}

// All elements are loaded before any is assigned, since one may overwrite the address.
static void translate_load(Translator *translator, const PtxInstruction *load)
{
    Reg values[4];
    int count = MIN(load->result_count, (int)G_N_ELEMENTS(values)), size = ptx_type_size(load->type);
    for (int i = 0; i < count; i++)
        values[i] = translator_value(translator, size == 8, access_op(translator, load, OP_LOAD, i, count));
    for (int i = 0; i < count; i++)
        set_result(translator, &load->results[i], values[i], 0, size, ptx_type_is_signed(load->type));
}

static void translate_store(Translator *translator, const PtxInstruction *store)
{
    for (int i = 0; i < store->source_count - 1; i++) {
        Op op = access_op(translator, store, OP_STORE, i, store->source_count - 1);
        op.inputs[1] = translator_source(translator, &store->sources[i + 1], is_wide(store->type));
        translator_emit(translator, op);
    }
}

static void translate_atomic(Translator *translator, const PtxInstruction *atom)
{
    Op op = access_op(translator, atom, OP_ATOMIC, 0, 1);
    if (!(op.scalar = scalar_for_instruction(atom))) {
        unsupported(translator, atom);
        return;
    }
    for (int i = 1; i < atom->source_count; i++)
        op.inputs[i] = translator_source(translator, &atom->sources[i], is_wide(atom->type));
    count_float_operations(&op, atom);
    op.may_signal = true;
    if (atom->result_count)
        set_typed_result(translator, atom->results, op, atom->type);
    else
        translator_emit(translator, op);
}

// The member mask is a warp instruction's last source. An old form, which has none, takes the lanes that are there.
static void translate_warp(Translator *translator, const PtxInstruction *instruction, OpKind kind)
{
    Op op = {.kind = kind, .instruction = instruction};
    int last = instruction->source_count - 1;
    bool has_mask = !(kind == OP_SHUFFLE && last == 2) && !(kind == OP_VOTE && last == 0);
    for (int i = 0; i <= last; i++) {
        bool wide = kind == OP_MATCH && i == 0 && is_wide(instruction->type);
        op.inputs[i == last && has_mask ? 3 : i] = translator_source(translator, &instruction->sources[i], wide);
    }
    if (!has_mask) op.inputs[3] = translator_value(translator, false, (Op){.kind = OP_ACTIVE_MASK});
    if (!instruction->result_count) {
        translator_emit(translator, op);
        return;
    }
    Reg value = translator_value(translator, false, op);
    if (instruction->result_count == 2) {
        op.gives_predicate = true;
        set_typed_result(translator, &instruction->results[1], op, PTX_PRED);
    }
    set_result(translator, instruction->results, value, 0, 4, false);
}

static void translate_barrier(Translator *translator, const PtxInstruction *barrier)
{
    Op op = {.kind = OP_BARRIER, .instruction = barrier};
    if (barrier->source_count != 1 + (barrier->result_count > 0)) {
        translator_emit(translator, (Op){.kind = OP_UNSUPPORTED, .name = "a barrier for part of a block"});
    } else if (barrier->result_count) {
        op.inputs[0] = translator_source(translator, &barrier->sources[1], false);
        set_typed_result(translator, barrier->results, op, PTX_U32);
    } else {
        translator_emit(translator, op);
    }
}

void translate_instruction(Translator *translator, const PtxInstruction *instruction)
{
    PtxOpcode opcode = instruction->opcode;
    if ((opcode == PTX_MOV || opcode == PTX_CVTA) && takes_frame_base(translator, instruction)) return;
    switch (opcode) {
    case PTX_ADD: translate_add(translator, instruction); break;
    case PTX_CVT: translate_conversion(translator, instruction); break;
    case PTX_MOV: translate_move(translator, instruction); break;
    case PTX_CVTA: translate_address_conversion(translator, instruction); break;
    case PTX_ISSPACEP: {
        Op op = {.kind = OP_COMPUTE, .instruction = instruction, .scalar = compute_is_in_space};
        op.inputs[0] = translator_source(translator, instruction->sources, true);
        set_typed_result(translator, instruction->results, op, PTX_PRED);
        break;
    }
    case PTX_LD: translate_load(translator, instruction); break;
    case PTX_ST: translate_store(translator, instruction); break;
    case PTX_ATOM: translate_atomic(translator, instruction); break;
    case PTX_TRAP: translator_emit(translator, (Op){.kind = OP_TRAP}); break;
    case PTX_BAR: translate_barrier(translator, instruction); break;
    case PTX_BAR_WARP: translate_warp(translator, instruction, OP_WARP_SYNC); break;
    case PTX_SHFL: translate_warp(translator, instruction, OP_SHUFFLE); break;
    case PTX_VOTE: translate_warp(translator, instruction, OP_VOTE); break;
    case PTX_MATCH: translate_warp(translator, instruction, OP_MATCH); break;
    case PTX_ACTIVEMASK:
        set_typed_result(translator, instruction->results, (Op){.kind = OP_ACTIVE_MASK}, PTX_B32);
        break;
    case PTX_MEMBAR: translator->routine->has_fence = true; break;
    case PTX_NANOSLEEP: break;
    case PTX_UNSUPPORTED: unsupported(translator, instruction); break;
    default: translate_arithmetic(translator, instruction);
    }
}
