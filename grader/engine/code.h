// The form in which the engine runs a function: basic blocks of operations on registers.
//
// decode.c drives the steps. translate.c turns PTX into it and inlines calls; flow.c tidies the blocks and finds what
// is live; simplify.c and promote.c take turns to remove copies and to move stack variables into registers; effects.c
// notes what the code may write; slots.c packs the registers. No step drops or moves a barrier, or an access to
// anything but a variable whose address is never needed.
#pragma once

#include "engine/observer.h"
#include "engine/scalar.h"

// Indexes Routine.registers until slots.c has run, and a frame's values after that. 0 is no register; it reads as 0.
typedef int Reg;

typedef enum {
    REG_PLAIN,
    // The rest are fixed: nothing assigns to them, and they get their values when a block or a call starts.
    REG_CONSTANT,      // `value`
    REG_SPECIAL,       // the PtxSpecial `index`
    REG_PARAMETER,     // `size` bytes at offset `value` of kernel parameter `index`
    REG_SYMBOL,        // the generic address of symbol `index`
    REG_SHARED_OFFSET, // its 32-bit address in the shared space
    REG_LOCAL,         // the address of byte `value` of local `index`
    REG_ARGUMENT,      // the address of argument `index` of a call that was not inlined
} RegisterKind;

typedef struct {
    RegisterKind kind;
    bool wide; // 8 bytes a lane, not 4
    uint8_t size;
    int index;
    int64_t value;
    const char *name; // of the source variable, or NULL
    int variable;     // its bit in a live set, or -1 if it never outlives a basic block
} Register;

typedef enum {
    // These only compute their result.
    OP_MOVE,
    OP_EXTRACT, // `size` bytes of inputs[0] from byte `offset`, extended
    OP_INSERT,  // inputs[0], with its `size` bytes at `offset` taken from the start of inputs[1]
    OP_INDEX,   // inputs[0] + (inputs[1], extended, << inputs[2])
    OP_COMPUTE, // `scalar` applied to the inputs
    OP_LAST_PURE = OP_COMPUTE,

    // The address is inputs[0] + offset.
    OP_LOAD,
    OP_STORE,
    OP_ATOMIC,

    // Threads wait for one another at these, so each begins a basic block. A warp's member mask is inputs[3].
    OP_BARRIER,
    OP_GRID_BARRIER, // always follows an OP_BARRIER
    OP_WARP_SYNC,
    OP_SHUFFLE,
    OP_VOTE,
    OP_MATCH,

    OP_ACTIVE_MASK,
    OP_CLOCK,
    OP_IS_COOPERATIVE,
    OP_ARGUMENT, // inputs[0] is the address of argument `offset` of the next call; the result's comes first
    OP_CALL,     // of the function whose address is inputs[0]; `size` arguments
    OP_PRINT,
    OP_ASSERT,
    OP_MALLOC,
    OP_FREE,
    OP_TRAP,
    OP_UNSUPPORTED, // `name`

    // One of these ends each basic block.
    OP_JUMP,
    OP_BRANCH, // to targets[0] if inputs[0] is true, otherwise to targets[1]
    OP_RETURN,
} OpKind;

enum { OP_MAX_INPUTS = SCALAR_MAX_INPUTS };

typedef struct {
    OpKind kind;
    LaneOp lane_op;
    Reg result, inputs[OP_MAX_INPUTS];
    uint8_t size, request_size;
    bool is_signed;
    bool gives_predicate;    // a shuffle's or a match's second result, in place of its first
    bool peeks;              // a load that expects atomics to change its value, as before a compare-and-swap
    bool may_signal;         // an access that the program may be using as a lock or a flag
    bool shared_write_ahead; // one may follow before the next barrier
    uint8_t float_operations, float_multiplies;
    int64_t offset;
    int targets[2];
    Place place;
    ScalarFunction scalar;
    const PtxInstruction *instruction; // NULL for a math function and the decoder's own operations
    const char *name;                  // of that function
    const char *result_name, *input_names[OP_MAX_INPUTS];
    uint64_t stores_fed; // a bit for each store that its result flows into; of a store, its own bit
    int access;          // numbers a routine's accesses
} Op;

typedef struct {
    GArray *ops;       // Op
    uint64_t *live_in; // a bit for each variable
    bool shared_write_ahead;
    bool in_loop_control; // its branch closes or leaves a loop
} BasicBlock;

// A variable in a stack frame, or a .param.
typedef struct {
    PtxVariable variable;
    uint32_t size;
    uint32_t skew; // its offset from 16-byte alignment
    int parameter; // the kernel parameter that it starts out as, or -1
    bool promoted;
} Local;

typedef struct {
    const PtxModule *module;
    const PtxFunction *function;
    bool keep_names; // for tracing: every assignment to a source variable stays
    bool has_fence;
    GArray *blocks;    // BasicBlock, in source order, which is also their priority
    GArray *registers; // Register
    GArray *locals;    // Local
    GHashTable *fixed; // while decoding: the fixed registers, so that each exists once
    int variable_count, live_words;
    uint64_t *live_sets;

    int access_count;
    uint64_t static_shared;
    GArray *written_through; // Reg: the parameters and symbols from which the addresses of writes come
    bool writes_anywhere;    // some write's address has another source
} Routine;

#define ROUTINE_BLOCK(routine, index) (&g_array_index((routine)->blocks, BasicBlock, index))
#define ROUTINE_REGISTER(routine, reg) (&g_array_index((routine)->registers, Register, reg))
#define ROUTINE_LOCAL(routine, index) (&g_array_index((routine)->locals, Local, index))
#define BLOCK_OP(block, index) (&g_array_index((block)->ops, Op, index))
#define BLOCK_END(block) BLOCK_OP(block, (block)->ops->len - 1)

#define FOR_EACH_BLOCK(block, routine) \
    for (BasicBlock *block = ROUTINE_BLOCK(routine, 0); block < ROUTINE_BLOCK(routine, (routine)->blocks->len); block++)
#define FOR_EACH_OP(op, block) for (Op *op = BLOCK_OP(block, 0); op < BLOCK_OP(block, (block)->ops->len); op++)

static inline bool op_is_access(const Op *op)
{
    return op->kind >= OP_LOAD && op->kind <= OP_ATOMIC;
}

static inline bool op_waits(const Op *op)
{
    return op->kind >= OP_BARRIER && op->kind <= OP_MATCH;
}

static inline int op_target_count(const Op *op)
{
    return op->kind == OP_BRANCH ? 2 : op->kind == OP_JUMP;
}

static inline bool bits_have(const uint64_t *bits, int index)
{
    return bits[index >> 6] >> (index & 63) & 1;
}

static inline void bits_add(uint64_t *bits, int index)
{
    bits[index >> 6] |= UINT64_C(1) << (index & 63);
}

// routine.c
Routine *routine_new(const PtxModule *module, const PtxFunction *function, bool keep_names);
void routine_free(Routine *routine);
int routine_add_block(Routine *routine);
Reg routine_add_register(Routine *routine, bool wide, const char *name);
Reg routine_fixed(Routine *routine, Register fixed);
Reg routine_constant(Routine *routine, uint64_t value, bool wide);
// An operation that gives `result` some bytes of `source`: a move, if that is all of it.
Op routine_extract(const Routine *routine, Reg result, Reg source, int offset, int size, bool is_signed);

// The steps of decoding, in their files.
void translate_function(Routine *routine);
void flow_tidy(Routine *routine);
// Returns false if the routine is too large for that.
bool flow_find_live(Routine *routine);
void flow_mark_loops(Routine *routine);
// Sets a bit in `reached` for each block that can follow `block`.
void flow_reach(const Routine *routine, int block, uint64_t *reached);
void simplify_copies(Routine *routine);
void simplify_fuse(Routine *routine);
// Returns whether it moved anything.
bool promote_locals(Routine *routine);
void effects_find(Routine *routine);
void slots_assign(Routine *routine);
// The vector code for an instruction, or LANE_NONE.
LaneOp lane_op_for_instruction(const PtxInstruction *instruction);

// decode.c. The routine lasts as long as the engine.
const Routine *engine_routine(Engine *engine, const PtxModule *module, const PtxFunction *function, bool keep_names);
const LaneCode *engine_lane_code(const Engine *engine);
void engine_use_lane_code(Engine *engine, const LaneCode *code);
