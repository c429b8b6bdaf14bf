// A PTX module after parsing and validation: every index is in range, and every instruction has operands of the
// number and kind that its opcode takes. The text is untrusted, since a submission can write its own.
//
// A register operand is exactly as wide as ptx_source_type() or ptx_result_type() says, except that ld, st and cvt may
// use a wider one and an address may have 32 or 64 bits. Symbols, functions and special registers are sources of mov,
// cvt and cvta only, and a symbol may also be an address. A direct call's .params match the callee's in number and
// size.
#pragma once

#include "base/location.h"

#include <glib.h>

enum {
    PTX_MAX_REGISTERS = 1 << 16,    // of a function
    PTX_MAX_INSTRUCTIONS = 1 << 22, // of a module
    PTX_MAX_SYMBOLS = 1 << 20,      // of a module, and likewise its functions
    PTX_MAX_PARAM_SIZE = 1 << 20,
    PTX_MAX_ALIGNMENT = 1 << 16,
};

// Far more than a GPU allows in most spaces, so that the one who knows the real limit can name it.
#define PTX_MAX_SYMBOL_SIZE (UINT64_C(1) << 36)

typedef enum {
    PTX_NO_TYPE,
    PTX_PRED,
    PTX_B8,
    PTX_B16,
    PTX_B32,
    PTX_B64,
    PTX_U8,
    PTX_U16,
    PTX_U32,
    PTX_U64,
    PTX_S8,
    PTX_S16,
    PTX_S32,
    PTX_S64,
    PTX_F16,
    PTX_F32,
    PTX_F64,
} PtxType;

typedef enum { PTX_GENERIC, PTX_GLOBAL, PTX_SHARED, PTX_CONST, PTX_LOCAL, PTX_PARAM } PtxSpace;

typedef enum {
#define OPCODE(constant, mnemonic, fewest, most) constant,
#include "ptx/opcodes.def"
#undef OPCODE
    PTX_UNSUPPORTED, // well formed, but not in the table or with a modifier that we lack; it has no operands
} PtxOpcode;

// The suffix that picks one of an opcode's variants.
// clang-format off
typedef enum {
    PTX_NO_MODE,
    // setp and set; lo, ls, hi and hs are given as lt, le, gt and ge
    PTX_EQ, PTX_NE, PTX_LT, PTX_LE, PTX_GT, PTX_GE, PTX_EQU, PTX_NEU, PTX_LTU, PTX_LEU, PTX_GTU, PTX_GEU, PTX_NUM, PTX_NAN,
    // mul and mad
    PTX_LO, PTX_HI, PTX_WIDE,
    // atom, and bar.red (and, or, popc)
    PTX_MODE_ADD, PTX_MODE_MIN, PTX_MODE_MAX, PTX_MODE_AND, PTX_MODE_OR, PTX_MODE_XOR, PTX_MODE_INC, PTX_MODE_DEC,
    PTX_MODE_EXCH, PTX_MODE_CAS, PTX_MODE_POPC,
    // shfl, vote and match
    PTX_UP, PTX_DOWN, PTX_BFLY, PTX_IDX, PTX_ALL, PTX_ANY, PTX_UNI, PTX_BALLOT,
    // cvta: from a generic address to one in `space`
    PTX_TO,
    // testp
    PTX_FINITE, PTX_INFINITE, PTX_NUMBER, PTX_NOTANUMBER, PTX_NORMAL, PTX_SUBNORMAL,
} PtxMode;
// clang-format on

typedef enum { PTX_NO_ROUNDING, PTX_RN, PTX_RZ, PTX_RM, PTX_RP, PTX_RNI, PTX_RZI, PTX_RMI, PTX_RPI } PtxRounding;

typedef enum {
    PTX_FTZ = 1 << 0,
    PTX_SAT = 1 << 1,
    PTX_APPROX = 1 << 2,
    PTX_VOLATILE = 1 << 3,
    PTX_ORDERED = 1 << 4, // ld or st with .relaxed, .acquire or .release
    PTX_LEFT = 1 << 5,    // shf.l
    PTX_CLAMP = 1 << 6,   // shf.clamp
    PTX_SHIFTAMT = 1 << 7,
    // The carry flag is made a predicate register. It is a further, last source of addc, subc and madc, where add.cc
    // has 0 and sub.cc 1, and with this flag it is their second result.
    PTX_CARRY_OUT = 1 << 8,
} PtxFlag;

// clang-format off
typedef enum {
    PTX_TID_X, PTX_TID_Y, PTX_TID_Z, PTX_NTID_X, PTX_NTID_Y, PTX_NTID_Z,
    PTX_CTAID_X, PTX_CTAID_Y, PTX_CTAID_Z, PTX_NCTAID_X, PTX_NCTAID_Y, PTX_NCTAID_Z,
    PTX_LANEID, PTX_WARPID, PTX_NWARPID, PTX_SMID, PTX_NSMID,
    PTX_LANEMASK_EQ, PTX_LANEMASK_LT, PTX_LANEMASK_LE, PTX_LANEMASK_GT, PTX_LANEMASK_GE,
    PTX_DYNAMIC_SMEM_SIZE,
    PTX_CLOCK, // also clock64 and globaltimer
    PTX_SPECIAL_COUNT
} PtxSpecial;
// clang-format on

typedef enum {
    PTX_REGISTER,  // `index` is in the function's registers
    PTX_IMMEDIATE, // `value` holds the bits, in the type that the instruction reads them as
    PTX_SYMBOL,    // `index` is in the module's symbols
    PTX_FUNCTION,  // `index` is in the module's functions
    PTX_LABEL,     // `index` is an instruction of the function, or their count
    PTX_SPECIAL,   // `index` is a PtxSpecial
    PTX_SINK,      // `_`
} PtxOperandKind;

typedef struct {
    PtxOperandKind kind;
    int index;
    int64_t value; // for a register or a symbol, the offset in [%rd1+8] or name+8
    bool negated;  // !%p
} PtxOperand;

typedef struct {
    PtxOpcode opcode;
    PtxType type;        // the first type suffix
    PtxType source_type; // the second one (cvt, dp4a, set, slct), otherwise the same as `type`
    PtxSpace space;
    PtxMode mode;
    PtxMode combine; // how setp and set join their third source: PTX_MODE_AND, _OR or _XOR
    PtxRounding rounding;
    unsigned flags; // PtxFlag
    int guard;      // the register in @%p, or -1
    bool guard_negated;
    int result_count, source_count; // vectors and p|q are flattened
    PtxOperand *results, *sources;
    int vector_length, vector_index; // of a scalar ld or st that is an element of a vector; otherwise 0
    Location at;                     // the latest .loc in a submission's file; line 0 if the function has had none
    bool foreign;                    // the latest .loc of all is in another file, such as a header of ours
    const char *spelling;            // "ld.global.f32"
} PtxInstruction;

// What the debug information says about a variable of the source.
typedef struct {
    const char *name;      // NULL if nothing is known
    const char *type_name; // of the innermost element or pointee, such as "float"; may be NULL
    uint32_t element_size; // likewise; 0 if unknown
    uint32_t extents[4];   // of an array, outermost first
    int rank;
    bool is_pointer;
    Location at;
} PtxVariable;

typedef struct {
    PtxType type;
    const char *variable; // the source variable that it holds, or NULL
} PtxRegister;

// An address in a symbol's initial value.
typedef struct {
    uint64_t offset;   // of its 8 bytes
    PtxOperand target; // a symbol or a function
} PtxRelocation;

typedef struct {
    const char *name;
    PtxSpace space;
    uint64_t size;
    uint32_t alignment;
    bool is_extern;         // in shared space, the launch's dynamic shared memory
    int function;           // whose scope declares it, or -1
    const uint8_t *initial; // `size` bytes, or NULL for zeros
    const PtxRelocation *relocations;
    int relocation_count;
    PtxVariable variable; // also for a function's parameters
} PtxSymbol;

// A source variable inside a .local or .param symbol. A function's are in order of symbol and offset, lie inside their
// symbols, and do not overlap. Temporaries have none.
typedef struct {
    int symbol;
    uint32_t offset, size;
    PtxVariable variable;
} PtxFrameVariable;

typedef struct {
    const char *name;        // mangled
    const char *source_name; // as the student wrote it, without parameters
    bool is_kernel, is_defined;
    Location at;     // line 0 if it is not the submission's own
    int *parameters; // symbols
    int parameter_count;
    int result; // a symbol, or -1
    PtxRegister *registers;
    int register_count;
    PtxInstruction *instructions;
    int instruction_count;
    PtxFrameVariable *frame_variables;
    int frame_variable_count;
    uint32_t max_threads; // from __launch_bounds__, or 0
} PtxFunction;

typedef struct {
    PtxFunction *functions;
    int function_count;
    PtxSymbol *symbols;
    int symbol_count;
    void *storage; // owns all of the above
} PtxModule;

// Returns the index in Submission.sources of the file that a .file directive names, or -1 for any other file.
typedef int (*PtxFileLookup)(const char *path, void *data);

// With a NULL `lookup`, .file 1 is source 0.
PtxModule *ptx_parse(const char *text, size_t length, PtxFileLookup lookup, void *data, GError **error);
void ptx_module_free(PtxModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxModule, ptx_module_free)

// Sets vector_length and vector_index, in the PTX of nvcc -G.
void ptx_find_split_vectors(PtxModule *module);

// Each returns an index, or -1.
int ptx_find_function(const PtxModule *module, const char *name);
int ptx_find_symbol(const PtxModule *module, const char *name);

// A predicate counts as one byte.
int ptx_type_size(PtxType type);
bool ptx_type_is_signed(PtxType type);
bool ptx_type_is_float(PtxType type);

// The type in which an instruction reads a source or writes a result. An address is PTX_U64.
PtxType ptx_source_type(const PtxInstruction *instruction, int source);
PtxType ptx_result_type(const PtxInstruction *instruction, int result);

// Cuts `bits` to the type's width, then extends them: with the sign if it is signed, otherwise with zeros.
uint64_t ptx_extend(uint64_t bits, PtxType type);
