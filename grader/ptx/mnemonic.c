// An instruction's spelling, such as "cvt.rzi.s32.f32" → its opcode and modifiers. Each spelling is decoded once.
// A suffix that is not in the table could change the meaning, so it makes the instruction unsupported.
#include "ptx/parser.h"

typedef enum { TYPE, SPACE, MODE, ROUNDING, FLAG, VECTOR, HINT } SuffixKind;

typedef struct {
    const char *text;
    SuffixKind kind;
    int value;
} Suffix;

// clang-format off
static const Suffix SUFFIXES[] = {
    {"pred", TYPE, PTX_PRED}, {"f16", TYPE, PTX_F16}, {"f32", TYPE, PTX_F32}, {"f64", TYPE, PTX_F64},
    {"b8", TYPE, PTX_B8}, {"b16", TYPE, PTX_B16}, {"b32", TYPE, PTX_B32}, {"b64", TYPE, PTX_B64},
    {"u8", TYPE, PTX_U8}, {"u16", TYPE, PTX_U16}, {"u32", TYPE, PTX_U32}, {"u64", TYPE, PTX_U64},
    {"s8", TYPE, PTX_S8}, {"s16", TYPE, PTX_S16}, {"s32", TYPE, PTX_S32}, {"s64", TYPE, PTX_S64},

    {"global", SPACE, PTX_GLOBAL}, {"shared", SPACE, PTX_SHARED}, {"shared::cta", SPACE, PTX_SHARED},
    {"const", SPACE, PTX_CONST}, {"local", SPACE, PTX_LOCAL}, {"param", SPACE, PTX_PARAM},
    {"param::entry", SPACE, PTX_PARAM}, {"param::func", SPACE, PTX_PARAM},

    {"eq", MODE, PTX_EQ}, {"ne", MODE, PTX_NE}, {"lt", MODE, PTX_LT}, {"le", MODE, PTX_LE},
    {"gt", MODE, PTX_GT}, {"ge", MODE, PTX_GE}, {"ls", MODE, PTX_LE}, {"hs", MODE, PTX_GE},
    {"equ", MODE, PTX_EQU}, {"neu", MODE, PTX_NEU}, {"ltu", MODE, PTX_LTU}, {"leu", MODE, PTX_LEU},
    {"gtu", MODE, PTX_GTU}, {"geu", MODE, PTX_GEU}, {"num", MODE, PTX_NUM}, {"nan", MODE, PTX_NAN},
    {"lo", MODE, PTX_LO}, {"hi", MODE, PTX_HI}, {"wide", MODE, PTX_WIDE},
    {"add", MODE, PTX_MODE_ADD}, {"min", MODE, PTX_MODE_MIN}, {"max", MODE, PTX_MODE_MAX},
    {"and", MODE, PTX_MODE_AND}, {"or", MODE, PTX_MODE_OR}, {"xor", MODE, PTX_MODE_XOR},
    {"inc", MODE, PTX_MODE_INC}, {"dec", MODE, PTX_MODE_DEC}, {"exch", MODE, PTX_MODE_EXCH},
    {"cas", MODE, PTX_MODE_CAS}, {"popc", MODE, PTX_MODE_POPC},
    {"up", MODE, PTX_UP}, {"down", MODE, PTX_DOWN}, {"bfly", MODE, PTX_BFLY}, {"idx", MODE, PTX_IDX},
    {"all", MODE, PTX_ALL}, {"any", MODE, PTX_ANY}, {"uni", MODE, PTX_UNI}, {"ballot", MODE, PTX_BALLOT},
    {"to", MODE, PTX_TO},
    {"finite", MODE, PTX_FINITE}, {"infinite", MODE, PTX_INFINITE}, {"number", MODE, PTX_NUMBER},
    {"notanumber", MODE, PTX_NOTANUMBER}, {"normal", MODE, PTX_NORMAL}, {"subnormal", MODE, PTX_SUBNORMAL},

    {"rn", ROUNDING, PTX_RN}, {"rz", ROUNDING, PTX_RZ}, {"rm", ROUNDING, PTX_RM}, {"rp", ROUNDING, PTX_RP},
    {"rni", ROUNDING, PTX_RNI}, {"rzi", ROUNDING, PTX_RZI}, {"rmi", ROUNDING, PTX_RMI}, {"rpi", ROUNDING, PTX_RPI},

    {"ftz", FLAG, PTX_FTZ}, {"sat", FLAG, PTX_SAT}, {"approx", FLAG, PTX_APPROX}, {"full", FLAG, 0},
    {"volatile", FLAG, PTX_VOLATILE}, {"relaxed", FLAG, PTX_ORDERED}, {"acquire", FLAG, PTX_ORDERED},
    {"release", FLAG, PTX_ORDERED}, {"acq_rel", FLAG, PTX_ORDERED},
    {"l", FLAG, PTX_LEFT}, {"r", FLAG, 0}, {"clamp", FLAG, PTX_CLAMP}, {"wrap", FLAG, 0},
    {"shiftamt", FLAG, PTX_SHIFTAMT}, {"cc", FLAG, PTX_CARRY_OUT},

    {"v2", VECTOR, 2}, {"v4", VECTOR, 4},

    // Scopes, cache policies, and words that only restate the default.
    {"cta", HINT, 0}, {"gpu", HINT, 0}, {"gl", HINT, 0}, {"sys", HINT, 0}, {"sc", HINT, 0}, {"weak", HINT, 0},
    {"nc", HINT, 0}, {"ca", HINT, 0}, {"cg", HINT, 0}, {"cs", HINT, 0}, {"lu", HINT, 0}, {"cv", HINT, 0},
    {"wb", HINT, 0}, {"wt", HINT, 0}, {"L1::evict_normal", HINT, 0}, {"L1::evict_unchanged", HINT, 0},
    {"L1::evict_first", HINT, 0}, {"L1::evict_last", HINT, 0}, {"L1::no_allocate", HINT, 0},
    {"L2::64B", HINT, 0}, {"L2::128B", HINT, 0}, {"L2::256B", HINT, 0},
    {"sync", HINT, 0}, {"aligned", HINT, 0}, {"red", HINT, 0}, {"noftz", HINT, 0},
};
// clang-format on

static const struct {
    const char *text;
    PtxOpcode opcode;
} OPCODES[] = {
#define OPCODE(constant, mnemonic, fewest, most) {mnemonic, constant},
#include "ptx/opcodes.def"
#undef OPCODE
    {"ldu", PTX_LD},
    {"red", PTX_ATOM},
    {"barrier", PTX_BAR},
    {"fence", PTX_MEMBAR},
};

static const Suffix *find_suffix(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++)
        if (SUFFIXES[i].text[0] == text[0] && strcmp(SUFFIXES[i].text, text) == 0) return &SUFFIXES[i];
    return NULL;
}

PtxType mnemonic_type(const char *suffix)
{
    const Suffix *found = find_suffix(suffix + 1);
    return found && found->kind == TYPE ? (PtxType)found->value : PTX_NO_TYPE;
}

PtxSpace mnemonic_space(const char *suffix)
{
    const Suffix *found = find_suffix(suffix + 1);
    return found && found->kind == SPACE ? (PtxSpace)found->value : PTX_GENERIC;
}

// Takes the longest match, so that "bar.warp" wins over "bar".
static PtxOpcode find_opcode(const char *spelling, size_t *length)
{
    PtxOpcode opcode = PTX_UNSUPPORTED;
    *length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(OPCODES); i++) {
        if (OPCODES[i].text[0] != spelling[0] || !g_str_has_prefix(spelling, OPCODES[i].text)) continue;
        size_t matched = strlen(OPCODES[i].text);
        if (matched < *length || (spelling[matched] != '.' && spelling[matched] != '\0')) continue;
        opcode = OPCODES[i].opcode;
        *length = matched;
    }
    return opcode;
}

static bool apply_mode(PtxInstruction *instruction, PtxMode mode)
{
    bool compares = instruction->opcode == PTX_SETP || instruction->opcode == PTX_SET;
    if (mode == PTX_UNI && instruction->opcode != PTX_VOTE) return true;
    if (compares && (mode == PTX_LO || mode == PTX_HI)) mode = mode == PTX_LO ? PTX_LT : PTX_GT;
    PtxMode *slot =
        compares && mode >= PTX_MODE_AND && mode <= PTX_MODE_XOR ? &instruction->combine : &instruction->mode;
    if (*slot != PTX_NO_MODE) return false;
    *slot = mode;
    return true;
}

static bool apply_suffix(Mnemonic *mnemonic, const Suffix *suffix)
{
    PtxInstruction *instruction = &mnemonic->instruction;
    switch (suffix->kind) {
    case TYPE:
        if (instruction->source_type) return false;
        *(instruction->type ? &instruction->source_type : &instruction->type) = suffix->value;
        break;
    case SPACE: instruction->space = suffix->value; break;
    case MODE: return apply_mode(instruction, suffix->value);
    case ROUNDING: instruction->rounding = suffix->value; break;
    case FLAG: instruction->flags |= suffix->value; break;
    case VECTOR: mnemonic->vector_length = suffix->value; break;
    case HINT: break;
    }
    return true;
}

static bool is_between(PtxMode mode, PtxMode first, PtxMode last)
{
    return mode >= first && mode <= last;
}

static bool mode_fits(const PtxInstruction *instruction)
{
    PtxMode mode = instruction->mode;
    switch (instruction->opcode) {
    case PTX_SET:
    case PTX_SETP: return is_between(mode, PTX_EQ, ptx_type_is_float(instruction->source_type) ? PTX_NAN : PTX_GE);
    case PTX_MUL:
    case PTX_MAD:
        if (ptx_type_is_float(instruction->type)) return mode == PTX_NO_MODE;
        return is_between(mode, PTX_LO, ptx_type_size(instruction->type) < 8 ? PTX_WIDE : PTX_HI);
    case PTX_MADC:
    case PTX_MUL24:
    case PTX_MAD24: return is_between(mode, PTX_LO, PTX_HI);
    case PTX_TESTP: return is_between(mode, PTX_FINITE, PTX_SUBNORMAL);
    case PTX_ATOM: return is_between(mode, PTX_MODE_ADD, PTX_MODE_CAS);
    case PTX_BAR:
        if (mode == PTX_MODE_AND || mode == PTX_MODE_OR) return instruction->type == PTX_PRED;
        return mode == PTX_NO_MODE || (mode == PTX_MODE_POPC && instruction->type == PTX_U32);
    case PTX_SHFL: return is_between(mode, PTX_UP, PTX_IDX);
    case PTX_VOTE: return instruction->type == PTX_PRED ? is_between(mode, PTX_ALL, PTX_UNI) : mode == PTX_BALLOT;
    case PTX_MATCH: return is_between(mode, PTX_ALL, PTX_ANY);
    case PTX_CVTA: return mode == PTX_NO_MODE || mode == PTX_TO;
    default: return mode == PTX_NO_MODE;
    }
}

static bool type_fits(const PtxInstruction *instruction)
{
    int size = ptx_type_size(instruction->type);
    switch (instruction->opcode) {
    case PTX_BRA:
    case PTX_CALL:
    case PTX_RET:
    case PTX_EXIT:
    case PTX_TRAP:
    case PTX_BAR_WARP:
    case PTX_MEMBAR: return size == 0;
    // The engine's addresses do not tell constants and parameters from global memory.
    case PTX_ISSPACEP: return size == 0 && instruction->space != PTX_CONST && instruction->space != PTX_PARAM;
    case PTX_BAR: return (size == 0) == (instruction->mode == PTX_NO_MODE);
    case PTX_LD:
    case PTX_ST: return instruction->type > PTX_PRED;
    case PTX_CVT: return instruction->type > PTX_PRED && instruction->source_type > PTX_PRED;
    case PTX_SET:
    case PTX_SLCT: return size >= 2 && ptx_type_size(instruction->source_type) >= 2;
    case PTX_AND:
    case PTX_OR:
    case PTX_XOR:
    case PTX_NOT:
    case PTX_MOV: return size >= 2 || instruction->type == PTX_PRED;
    case PTX_VOTE: return size == 4 || instruction->type == PTX_PRED;
    case PTX_DP4A:
    case PTX_LOP3:
    case PTX_SHFL:
    case PTX_ACTIVEMASK:
    case PTX_NANOSLEEP: return size == 4;
    case PTX_CVTA:
    case PTX_MATCH: return size >= 4;
    default: return size >= 2;
    }
}

static bool has_result(const PtxInstruction *instruction)
{
    switch (instruction->opcode) {
    case PTX_ST:
    case PTX_BRA:
    case PTX_RET:
    case PTX_EXIT:
    case PTX_TRAP:
    case PTX_BAR_WARP:
    case PTX_MEMBAR:
    case PTX_NANOSLEEP: return false;
    case PTX_ATOM: return instruction->spelling[0] == 'a';
    case PTX_BAR: return instruction->mode != PTX_NO_MODE;
    default: return true;
    }
}

static bool is_carrying(PtxOpcode opcode)
{
    return opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC;
}

static bool decode_carry(Mnemonic *mnemonic)
{
    PtxInstruction *instruction = &mnemonic->instruction;
    mnemonic->reads_carry = is_carrying(instruction->opcode);
    if (!(instruction->flags & PTX_CARRY_OUT)) return true;
    if (instruction->opcode == PTX_ADD) instruction->opcode = PTX_ADDC;
    if (instruction->opcode == PTX_SUB) instruction->opcode = PTX_SUBC;
    if (instruction->opcode == PTX_MAD) instruction->opcode = PTX_MADC;
    return is_carrying(instruction->opcode);
}

static bool decode(Mnemonic *mnemonic)
{
    PtxInstruction *instruction = &mnemonic->instruction;
    size_t length;
    PtxOpcode opcode = instruction->opcode = find_opcode(instruction->spelling, &length);
    if (opcode == PTX_UNSUPPORTED) return false;

    g_auto(GStrv) suffixes = g_strsplit(instruction->spelling + length, ".", 0);
    for (int i = 1; suffixes[0] && suffixes[i]; i++) {
        const Suffix *suffix = find_suffix(suffixes[i]);
        if (!suffix || !apply_suffix(mnemonic, suffix)) return false;
    }
    bool takes_two_types = opcode == PTX_CVT || opcode == PTX_DP4A || opcode == PTX_SET || opcode == PTX_SLCT;
    if (takes_two_types != (instruction->source_type != PTX_NO_TYPE)) return false;
    if (!takes_two_types) instruction->source_type = instruction->type;
    if (mnemonic->vector_length > 1 && opcode != PTX_LD && opcode != PTX_ST) return false;
    mnemonic->has_result = has_result(instruction);
    return decode_carry(mnemonic) && mode_fits(instruction) && type_fits(instruction);
}

const Mnemonic *mnemonic_decode(Parser *parser, Name *spelling)
{
    if (spelling->mnemonic) return spelling->mnemonic;
    Mnemonic *mnemonic = arena_allocate(parser->scratch, sizeof *mnemonic);
    *mnemonic = (Mnemonic){.instruction.spelling = spelling->text, .vector_length = 1};
    if (!decode(mnemonic))
        mnemonic->instruction = (PtxInstruction){.opcode = PTX_UNSUPPORTED, .spelling = spelling->text};
    return spelling->mnemonic = mnemonic;
}
