// One instruction: its guard and operands are read, then checked against what its opcode takes.
// A form that PTX has and we lack becomes PTX_UNSUPPORTED; one that no assembler would take is an error.
#include "ptx/parser.h"

enum { MAX_OPERANDS = 256 };

static const struct {
    int fewest, most;
} SOURCE_COUNTS[] = {
#define OPCODE(constant, mnemonic, fewest, most) [constant] = {fewest, most},
#include "ptx/opcodes.def"
#undef OPCODE
};

// The results, then the sources, as they are read.
typedef struct {
    Parser *parser;
    PtxInstruction *instruction;
    PtxOperand operands[MAX_OPERANDS];
    int number_kinds[MAX_OPERANDS]; // an immediate's TokenKind
    bool is_address[MAX_OPERANDS];
    int count;
    const char *unsupported; // the name of what we lack
} Operands;

static bool starts_name(const Parser *parser)
{
    return parser->token.kind == TOKEN_WORD && strcmp(parser->token.name->text, "WARP_SZ") != 0;
}

static PtxOperand named_operand(Operands *list, const Name *name)
{
    Binding binding = scope_find(name);
    switch (binding.kind) {
    case BOUND_TO_REGISTER: return (PtxOperand){.kind = PTX_REGISTER, .index = binding.index};
    case BOUND_TO_SYMBOL: return (PtxOperand){.kind = PTX_SYMBOL, .index = binding.index};
    case BOUND_TO_FUNCTION: return (PtxOperand){.kind = PTX_FUNCTION, .index = binding.index};
    case BOUND_TO_SPECIAL: return (PtxOperand){.kind = PTX_SPECIAL, .index = binding.index};
    default: break;
    }
    // PTX has many more special registers than we do, and vector registers have parts such as v.x.
    if (binding.kind != BOUND_TO_NOTHING || name->text[0] == '%' || strchr(name->text, '.'))
        list->unsupported = name->text;
    else if (strcmp(name->text, "_") != 0)
        parser_fail(list->parser, "`%s` is not declared", name->text);
    return (PtxOperand){.kind = PTX_SINK};
}

// value = "!"? name (("+" | "-") constant)? | constant
static void parse_value(Operands *list, bool is_address)
{
    Parser *parser = list->parser;
    if (list->count == MAX_OPERANDS) {
        parser_fail(parser, "more than %d operands", MAX_OPERANDS);
        return;
    }
    PtxOperand *operand = &list->operands[list->count];
    bool negated = lexer_accept(parser, '!');
    if (starts_name(parser)) {
        *operand = named_operand(list, lexer_expect_word(parser));
        if (parser->token.kind == '+' || parser->token.kind == '-')
            operand->value = (int64_t)lexer_constant(parser).bits;
    } else {
        Token constant = lexer_constant(parser);
        *operand = (PtxOperand){.kind = PTX_IMMEDIATE, .value = (int64_t)constant.bits};
        list->number_kinds[list->count] = constant.kind;
    }
    operand->negated = negated;
    list->is_address[list->count++] = is_address;
}

static void parse_values_until(Operands *list, char close)
{
    if (lexer_accept(list->parser, close)) return;
    do parse_value(list, false);
    while (lexer_accept(list->parser, ','));
    lexer_expect(list->parser, close);
}

// operand = "{" values "}" | "[" value "]" | value ("|" value)? | name "[" constant "]"
static void parse_operand(Operands *list)
{
    Parser *parser = list->parser;
    if (lexer_accept(parser, '{')) {
        parse_values_until(list, '}');
    } else if (lexer_accept(parser, '[')) {
        parse_value(list, true);
        lexer_expect(parser, ']');
    } else {
        parse_value(list, false);
        if (lexer_accept(parser, '|')) parse_value(list, false);
    }
    if (lexer_accept(parser, '[')) {
        lexer_constant(parser);
        lexer_expect(parser, ']');
        list->unsupported = list->instruction->spelling;
    }
}

// operands = (operand ("," operand)*)?
static void parse_operands(Operands *list, bool has_result)
{
    if (list->parser->token.kind == ';') return;
    parse_operand(list);
    if (has_result) list->instruction->result_count = list->count;
    while (lexer_accept(list->parser, ',')) parse_operand(list);
}

// call = ("(" values ")" ",")? value ("," "(" values ")")? ("," prototype)?
static void parse_call(Operands *list)
{
    Parser *parser = list->parser;
    if (lexer_accept(parser, '(')) {
        parse_values_until(list, ')');
        lexer_expect(parser, ',');
    }
    list->instruction->result_count = list->count;
    parse_value(list, false);
    while (lexer_accept(parser, ',')) {
        if (lexer_accept(parser, '('))
            parse_values_until(list, ')');
        else
            lexer_expect_word(parser);
    }
}

static PtxType register_type(const Parser *parser, const PtxOperand *operand)
{
    return g_array_index(parser->registers, PtxRegister, operand->index).type;
}

static bool register_fits(const Operands *list, const PtxOperand *operand, PtxType needed)
{
    PtxType type = register_type(list->parser, operand);
    PtxOpcode opcode = list->instruction->opcode;
    if (operand->value != 0 || (type == PTX_PRED) != (needed == PTX_PRED)) return false;
    if (opcode == PTX_LD || opcode == PTX_ST || opcode == PTX_CVT) return ptx_type_size(type) >= ptx_type_size(needed);
    return ptx_type_size(type) == ptx_type_size(needed);
}

static bool address_fits(const Operands *list, const PtxOperand *operand)
{
    if (operand->kind == PTX_REGISTER) return ptx_type_size(register_type(list->parser, operand)) >= 4;
    return operand->kind == PTX_SYMBOL || operand->kind == PTX_IMMEDIATE;
}

static bool result_fits(const Operands *list, int result)
{
    const PtxOperand *operand = &list->operands[result];
    if (operand->negated || list->is_address[result]) return false;
    if (operand->kind == PTX_SINK) return true;
    return operand->kind == PTX_REGISTER && register_fits(list, operand, ptx_result_type(list->instruction, result));
}

// Also gives an immediate the bits of the type that it is read as.
static bool fit_source(Operands *list, int source)
{
    int position = list->instruction->result_count + source;
    PtxOperand *operand = &list->operands[position];
    PtxOpcode opcode = list->instruction->opcode;
    PtxType type = ptx_source_type(list->instruction, source);
    bool needs_address = source == 0 && (opcode == PTX_LD || opcode == PTX_ST || opcode == PTX_ATOM);
    if (needs_address != list->is_address[position] || (operand->negated && type != PTX_PRED)) return false;
    if (needs_address || opcode == PTX_ISSPACEP) return address_fits(list, operand);

    switch (operand->kind) {
    case PTX_REGISTER: return register_fits(list, operand, type);
    case PTX_IMMEDIATE: {
        Token constant = {.kind = list->number_kinds[position], .bits = (uint64_t)operand->value};
        operand->value = (int64_t)(lexer_constant_bits(constant, type) ^ operand->negated);
        operand->negated = false;
        return true;
    }
    case PTX_SINK: return false;
    default: return type != PTX_PRED && (opcode == PTX_MOV || opcode == PTX_CVT || opcode == PTX_CVTA);
    }
}

static bool can_be_split(PtxType type, int pieces)
{
    return pieces == 1 || ((pieces == 2 || pieces == 4) && ptx_type_size(type) >= pieces);
}

static bool counts_fit(const PtxInstruction *instruction, const Mnemonic *mnemonic)
{
    int results = instruction->result_count, sources = instruction->source_count;
    if (sources < SOURCE_COUNTS[instruction->opcode].fewest || sources > SOURCE_COUNTS[instruction->opcode].most)
        return false;
    switch (instruction->opcode) {
    case PTX_LD: return results == mnemonic->vector_length;
    case PTX_ST: return sources == 1 + mnemonic->vector_length;
    case PTX_MOV: return MIN(results, sources) == 1 && can_be_split(instruction->type, results * sources);
    case PTX_SET: return results == 1 && sources == (instruction->combine ? 3 : 2);
    case PTX_SETP: return (results == 1 || results == 2) && sources == (instruction->combine ? 3 : 2);
    case PTX_ATOM: return results == mnemonic->has_result && sources == (instruction->mode == PTX_MODE_CAS ? 3 : 2);
    case PTX_BAR: return results == mnemonic->has_result && sources > results && sources <= results + 2;
    case PTX_SHFL:
    case PTX_MATCH: return results == 1 || results == 2;
    case PTX_CALL: return results <= 1;
    default: return results == mnemonic->has_result;
    }
}

static bool is_param_like(const Parser *parser, const PtxOperand *operand, int model)
{
    if (operand->kind != PTX_SYMBOL || operand->value != 0) return false;
    const PtxSymbol *symbol = parser_symbol(parser, operand->index);
    return symbol->space == PTX_PARAM && (model < 0 || symbol->size == parser_symbol(parser, model)->size);
}

static bool call_fits(const Operands *list)
{
    const Parser *parser = list->parser;
    int results = list->instruction->result_count, arguments = list->instruction->source_count - 1;
    const PtxOperand *target = &list->operands[results];
    const PtxFunction *callee = target->kind == PTX_FUNCTION ? parser_function(parser, target->index) : NULL;
    if (callee) {
        if (callee->is_kernel || callee->parameter_count != arguments || results != (callee->result >= 0)) return false;
    } else if (target->kind != PTX_REGISTER || !register_fits(list, target, PTX_U64)) {
        return false;
    }
    for (int i = 0; i < arguments; i++)
        if (!is_param_like(parser, &target[1 + i], callee ? callee->parameters[i] : -1)) return false;
    return results == 0 || is_param_like(parser, list->operands, callee ? callee->result : -1);
}

static void validate(Operands *list, const Mnemonic *mnemonic)
{
    const PtxInstruction *instruction = list->instruction;
    bool is_call = instruction->opcode == PTX_CALL;
    if (!counts_fit(instruction, mnemonic) || (is_call && !call_fits(list))) list->unsupported = instruction->spelling;
    if (list->unsupported || is_call) return;
    for (int i = 0; i < list->count; i++)
        if (!(i < instruction->result_count ? result_fits(list, i) : fit_source(list, i - instruction->result_count)))
            parser_fail(list->parser, "operand %d does not suit `%s`", i + 1, instruction->spelling);
}

static void add_carry_operands(Operands *list, bool reads_carry)
{
    Parser *parser = list->parser;
    PtxInstruction *instruction = list->instruction;
    if (parser->carry < 0) parser->carry = symbol_add_predicate(parser);
    PtxOperand carry = {.kind = PTX_REGISTER, .index = parser->carry};
    PtxOperand neutral = {.kind = PTX_IMMEDIATE, .value = instruction->opcode == PTX_SUBC};
    list->operands[list->count++] = reads_carry ? carry : neutral;
    instruction->source_count++;
    if (!(instruction->flags & PTX_CARRY_OUT)) return;
    memmove(&list->operands[2], &list->operands[1], instruction->source_count * sizeof carry);
    list->operands[instruction->result_count++] = carry;
    list->count++;
}

static void parse_general(Parser *parser, PtxInstruction *instruction, const Mnemonic *mnemonic)
{
    Operands list; // too large to clear for every instruction
    list.parser = parser;
    list.instruction = instruction;
    list.count = 0;
    list.unsupported = NULL;
    if (instruction->opcode == PTX_CALL)
        parse_call(&list);
    else
        parse_operands(&list, mnemonic->has_result);
    instruction->source_count = list.count - instruction->result_count;
    if (!parser->error && !list.unsupported) validate(&list, mnemonic);
    lexer_expect(parser, ';');

    if (list.unsupported) {
        *instruction = (PtxInstruction){.opcode = PTX_UNSUPPORTED, .spelling = list.unsupported};
        return;
    }
    if (!parser->error && (mnemonic->reads_carry || instruction->flags & PTX_CARRY_OUT))
        add_carry_operands(&list, mnemonic->reads_carry);
    instruction->results = arena_copy(parser->storage, list.operands, list.count * sizeof(PtxOperand));
    instruction->sources = instruction->results + instruction->result_count;
}

static void aim_branch(Parser *parser, PtxInstruction *branch, Name *label)
{
    branch->source_count = 1;
    branch->results = branch->sources = arena_allocate(parser->storage, sizeof(PtxOperand));
    scope_refer_to_label(parser, label, branch->sources);
}

static void parse_branch(Parser *parser, PtxInstruction *instruction)
{
    aim_branch(parser, instruction, lexer_expect_word(parser));
    lexer_expect(parser, ';');
}

static void append_instruction(Parser *parser, PtxInstruction instruction)
{
    if (++parser->total_instructions > PTX_MAX_INSTRUCTIONS)
        parser_fail(parser, "more than %d instructions", PTX_MAX_INSTRUCTIONS);
    g_array_append_val(parser->instructions, instruction);
}

static void append_branch_if_equal(Parser *parser, int predicate, int index, int value, Name *label)
{
    PtxOperand operands[] = {{.kind = PTX_REGISTER, .index = predicate},
                             {.kind = PTX_REGISTER, .index = index},
                             {.kind = PTX_IMMEDIATE, .value = value}};
    PtxInstruction test = {PTX_SETP,    PTX_U32,           PTX_U32,           .mode = PTX_EQ,
                           .guard = -1, .result_count = 1, .source_count = 2, .spelling = "setp.eq.u32"};
    test.results = arena_copy(parser->storage, operands, sizeof operands);
    test.sources = test.results + 1;
    append_instruction(parser, test);
    PtxInstruction branch = {PTX_BRA, .guard = predicate, .spelling = "bra"};
    aim_branch(parser, &branch, label);
    append_instruction(parser, branch);
}

// indexed_branch = register "," targets ";"
static void parse_indexed_branch(Parser *parser)
{
    Binding index = scope_find(lexer_expect_word(parser));
    lexer_expect(parser, ',');
    Binding targets = scope_find(lexer_expect_word(parser));
    lexer_expect(parser, ';');
    if (index.kind != BOUND_TO_REGISTER || targets.kind != BOUND_TO_BRANCH_TARGETS ||
        ptx_type_size(g_array_index(parser->registers, PtxRegister, index.index).type) != 4)
        parser_fail(parser, "`brx.idx` needs a 32-bit register and a list of targets");
    int predicate = symbol_add_predicate(parser);
    for (int i = 0; !parser->error && parser->branch_targets->pdata[targets.index + i]; i++)
        append_branch_if_equal(parser, predicate, index.index, i, parser->branch_targets->pdata[targets.index + i]);
}

// People write "ld.global .f32", and the assembler takes it.
static Name *join_suffixes(Parser *parser, Name *spelling)
{
    if (parser->token.kind != TOKEN_DIRECTIVE) return spelling;
    g_autoptr(GString) joined = g_string_new(spelling->text);
    for (; parser->token.kind == TOKEN_DIRECTIVE; lexer_advance(parser))
        g_string_append(joined, parser->token.name->text);
    return lexer_intern(parser, joined->str, joined->len);
}

static int parse_guard_register(Parser *parser)
{
    const Name *name = lexer_expect_word(parser);
    Binding binding = scope_find(name);
    if (binding.kind != BOUND_TO_REGISTER ||
        g_array_index(parser->registers, PtxRegister, binding.index).type != PTX_PRED)
        parser_fail(parser, "`%s` is not a predicate", name->text);
    return binding.index;
}

// instruction = ("@" "!"? name)? spelling operands ";"
// The caller has read either the "@", in which case `first_word` is NULL, or the spelling.
void instruction_parse(Parser *parser, Name *first_word)
{
    bool guard_negated = !first_word && lexer_accept(parser, '!');
    int guard = first_word ? -1 : parse_guard_register(parser);
    const Mnemonic *mnemonic =
        mnemonic_decode(parser, join_suffixes(parser, first_word ? first_word : lexer_expect_word(parser)));

    PtxInstruction instruction = mnemonic->instruction;
    if (guard < 0 && g_str_has_prefix(instruction.spelling, "brx.idx")) {
        parse_indexed_branch(parser);
        return;
    }
    if (instruction.opcode == PTX_UNSUPPORTED)
        lexer_skip_statement(parser);
    else if (instruction.opcode == PTX_BRA)
        parse_branch(parser, &instruction);
    else
        parse_general(parser, &instruction, mnemonic);
    instruction.guard = guard;
    instruction.guard_negated = guard_negated;
    append_instruction(parser, instruction);
}
