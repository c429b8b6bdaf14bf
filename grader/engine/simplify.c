// Removes the copies and address arithmetic that fill unoptimised PTX. Needs current live sets.
#include "engine/translator.h"

typedef struct {
    int writes, reads;
    Reg same_as; // everywhere
    // In `block` only, and until either register is written again.
    const BasicBlock *block;
    Reg copy_of;
    int version, copied_version;
} Facts;

typedef struct {
    Routine *routine;
    Facts *facts;
    Reg known; // how many registers have facts; those added later are fixed
} Simplifier;

static Simplifier simplifier_new(Routine *routine)
{
    Simplifier simplifier = {routine, g_new0(Facts, routine->registers->len), routine->registers->len};
    FOR_EACH_BLOCK (block, routine) {
        FOR_EACH_OP (op, block) {
            simplifier.facts[op->result].writes++;
            for (int i = 0; i < OP_MAX_INPUTS; i++) simplifier.facts[op->inputs[i]].reads++;
        }
    }
    return simplifier;
}

// Whether every read of a register sees one and the same write.
static bool has_one_value(const Simplifier *simplifier, Reg reg)
{
    const Register *info = ROUTINE_REGISTER(simplifier->routine, reg);
    if (info->kind != REG_PLAIN) return true;
    return simplifier->facts[reg].writes == 1 &&
           (info->variable < 0 || !bits_have(ROUTINE_BLOCK(simplifier->routine, 0)->live_in, info->variable));
}

static int version_of(const Simplifier *simplifier, Reg reg)
{
    return reg < simplifier->known ? simplifier->facts[reg].version : 0;
}

static Reg original_of(const Simplifier *simplifier, const BasicBlock *block, Reg reg)
{
    const Facts *facts = &simplifier->facts[reg];
    if (facts->same_as) return facts->same_as;
    bool holds = facts->block == block && version_of(simplifier, facts->copy_of) == facts->copied_version;
    return holds ? facts->copy_of : reg;
}

// Compilers write `or` for an addition that cannot carry.
static bool adds_to_local(const Routine *routine, const Op *op, const Register *local, const Register *amount)
{
    if (!op->instruction || local->kind != REG_LOCAL || amount->kind != REG_CONSTANT) return false;
    uint64_t position = (uint64_t)local->value + ROUTINE_LOCAL(routine, local->index)->skew;
    return op->lane_op == LANE_ADD_64 || (op->lane_op == LANE_OR_64 && !(position & amount->value));
}

// The fixed register that an operation on addresses amounts to, or 0.
static Reg fold_address(Routine *routine, const Op *op)
{
    Register first = *ROUTINE_REGISTER(routine, op->inputs[0]);
    const Register *second = ROUTINE_REGISTER(routine, op->inputs[1]);
    if (op->kind == OP_COMPUTE && adds_to_local(routine, op, &first, second)) {
        first.value = (uint64_t)first.value + second->value;
    } else if (first.kind == REG_SHARED_OFFSET && op->kind == OP_EXTRACT && op->size == 4 && !op->offset) {
        first.wide = ROUTINE_REGISTER(routine, op->result)->wide;
    } else if (first.kind == REG_SHARED_OFFSET && op->scalar == compute_shared_to_generic) {
        first.kind = REG_SYMBOL;
        first.wide = true;
    } else {
        return 0;
    }
    return routine_fixed(routine, first);
}

static void note_copy(Simplifier *simplifier, const BasicBlock *block, Reg copy, Reg original)
{
    Register *to = ROUTINE_REGISTER(simplifier->routine, copy), *from = ROUTINE_REGISTER(simplifier->routine, original);
    if (copy == original || (simplifier->routine->keep_names && to->name && from->kind != REG_LOCAL)) return;
    if (from->kind == REG_PLAIN && !from->name) from->name = to->name;
    Facts *facts = &simplifier->facts[copy];
    if (has_one_value(simplifier, copy) && has_one_value(simplifier, original)) facts->same_as = original;
    facts->block = block;
    facts->copy_of = original;
    facts->copied_version = version_of(simplifier, original);
}

static void propagate(Routine *routine)
{
    Simplifier simplifier = simplifier_new(routine);
    FOR_EACH_BLOCK (block, routine) {
        FOR_EACH_OP (op, block) {
            for (int i = 0; i < OP_MAX_INPUTS; i++) op->inputs[i] = original_of(&simplifier, block, op->inputs[i]);
            if (!op->result) continue;
            Reg folded = fold_address(routine, op);
            if (folded) *op = (Op){.kind = OP_MOVE, .result = op->result, .inputs = {folded}, .place = op->place};
            simplifier.facts[op->result].version++;
            simplifier.facts[op->result].block = NULL;
            if (op->kind == OP_MOVE) note_copy(&simplifier, block, op->result, op->inputs[0]);
        }
    }
    g_free(simplifier.facts);
}

static bool is_unused(const Simplifier *simplifier, const Op *op)
{
    return (op->kind <= OP_LAST_PURE || op->gives_predicate) && !simplifier->facts[op->result].reads;
}

static void remove_unused(Routine *routine)
{
    Simplifier simplifier = simplifier_new(routine);
    for (int index = routine->blocks->len - 1; index >= 0; index--) {
        BasicBlock *block = ROUTINE_BLOCK(routine, index);
        int first_kept = block->ops->len;
        for (int i = block->ops->len - 1; i >= 0; i--) {
            Op *op = BLOCK_OP(block, i);
            if (op->kind == OP_ATOMIC && !simplifier.facts[op->result].reads) op->result = 0;
            if (!is_unused(&simplifier, op)) {
                if (--first_kept != i) *BLOCK_OP(block, first_kept) = *op;
                continue;
            }
            for (int input = 0; input < OP_MAX_INPUTS; input++) simplifier.facts[op->inputs[input]].reads--;
        }
        g_array_remove_range(block->ops, 0, first_kept);
    }
    g_free(simplifier.facts);
}

void simplify_copies(Routine *routine)
{
    propagate(routine);
    remove_unused(routine);
}

enum { FUSE_DISTANCE = 24 };

// The operation shortly before `user`, in its block, that made `reg` from inputs that still hold; or NULL.
static Op *maker_of(BasicBlock *block, const Op *user, Reg reg)
{
    Op *maker = BLOCK_OP(block, user - BLOCK_OP(block, 0));
    do {
        if (maker == BLOCK_OP(block, 0) || user - maker == FUSE_DISTANCE) return NULL;
    } while ((--maker)->result != reg);
    for (const Op *later = maker; later < user; later++)
        for (int i = 0; i < OP_MAX_INPUTS; i++)
            if (later->result && later->result == maker->inputs[i]) return NULL;
    return maker;
}

// base + (extend(index) << shift) is three passes over wide lanes; as one operation it is one.
static void fuse_index(Routine *routine, BasicBlock *block, Op *add)
{
    const Op *scale = maker_of(block, add, add->inputs[1]);
    if (!scale || scale->lane_op != LANE_SHL_64) return;
    const Register *shift = ROUTINE_REGISTER(routine, scale->inputs[1]);
    const Op *extend = maker_of(block, add, scale->inputs[0]);
    if (!extend || extend->kind != OP_EXTRACT || extend->size != 4 || shift->kind != REG_CONSTANT ||
        shift->value >= 64 || ROUTINE_REGISTER(routine, extend->inputs[0])->wide)
        return;
    *add = (Op){.kind = OP_INDEX,
                .lane_op = extend->is_signed ? LANE_INDEX_S : LANE_INDEX_U,
                .result = add->result,
                .inputs = {add->inputs[0], extend->inputs[0], scale->inputs[1]},
                .place = add->place};
}

// row * width + column
static void fuse_product(BasicBlock *block, Op *add)
{
    static const PtxInstruction mad = {.opcode = PTX_MAD,
                                       .type = PTX_S32,
                                       .source_type = PTX_S32,
                                       .mode = PTX_LO,
                                       .source_count = 3,
                                       .spelling = "mad.lo.s32"};
    for (int side = 0; side < 2 && ptx_type_size(add->instruction->type) == 4; side++) {
        const Op *product = maker_of(block, add, add->inputs[side]);
        if (!product || product->lane_op != LANE_MUL_32 || ptx_type_size(product->instruction->type) != 4) continue;
        Op fused = compute_op(&mad);
        fused.result = add->result;
        fused.inputs[0] = product->inputs[0];
        fused.inputs[1] = product->inputs[1];
        fused.inputs[2] = add->inputs[!side];
        fused.place = add->place;
        *add = fused;
        return;
    }
}

static void fuse_negation(BasicBlock *block, Op *branch)
{
    const Op *negation = maker_of(block, branch, branch->inputs[0]);
    if (!negation || negation->lane_op != LANE_NOT_PREDICATE) return;
    int first = branch->targets[0];
    branch->inputs[0] = negation->inputs[0];
    branch->targets[0] = branch->targets[1];
    branch->targets[1] = first;
}

// `t = a + b; x = t` becomes `x = a + b`; the move is left to copy nothing, and goes with the unused operations.
static void write_directly(Routine *routine)
{
    Simplifier simplifier = simplifier_new(routine);
    FOR_EACH_BLOCK (block, routine) {
        for (Op *move = BLOCK_END(block); move > BLOCK_OP(block, 0); move--) {
            Reg temporary = move->inputs[0];
            if (move->kind != OP_MOVE || move[-1].result != temporary || simplifier.facts[temporary].reads != 1)
                continue;
            move[-1].result = move->result;
            move->result = routine_add_register(routine, false, NULL);
            move->inputs[0] = 0;
        }
    }
    g_free(simplifier.facts);
}

void simplify_fuse(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine) {
        FOR_EACH_OP (op, block) {
            if (op->lane_op == LANE_ADD_64) fuse_index(routine, block, op);
            if (op->lane_op == LANE_ADD_32) fuse_product(block, op);
            if (op->kind == OP_BRANCH) fuse_negation(block, op);
        }
    }
    remove_unused(routine);
    write_directly(routine);
    remove_unused(routine);
}
