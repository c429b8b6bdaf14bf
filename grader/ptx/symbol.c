// Declarations of registers, variables and parameters, with their initial values.
#include "ptx/parser.h"

enum { MAX_MODULE_REGISTERS = 1 << 23, MAX_INITIAL_SIZE = 256 << 20 };

// What stands between the state space and the name.
typedef struct {
    PtxType type; // PTX_NO_TYPE for one that we lack, such as .texref
    int vector_length;
    uint32_t alignment;
} Attributes;

// Packed and exotic floats can be stored and moved as bits, though their arithmetic is unsupported.
static PtxType storage_type(const char *suffix)
{
    if (strcmp(suffix, ".bf16") == 0) return PTX_B16;
    if (strcmp(suffix, ".f16x2") == 0 || strcmp(suffix, ".bf16x2") == 0) return PTX_B32;
    return mnemonic_type(suffix);
}

// attributes = (".align" number | ".attribute" "(" ... ")" | ".ptr" space? (".align" number)? | ".v2" | ".v4" | type)*
static Attributes parse_attributes(Parser *parser)
{
    Attributes attributes = {.vector_length = 1};
    bool describes_pointee = false;
    while (parser->token.kind == TOKEN_DIRECTIVE) {
        const char *word = parser->token.name->text;
        lexer_advance(parser);
        if (strcmp(word, ".align") == 0) {
            uint32_t alignment = lexer_expect_integer(parser, PTX_MAX_ALIGNMENT);
            if (alignment & (alignment - 1)) parser_fail(parser, "an alignment must be a power of two");
            if (!describes_pointee) attributes.alignment = alignment;
        } else if (strcmp(word, ".attribute") == 0) {
            lexer_expect(parser, '(');
            lexer_accept_text(parser, ".managed");
            lexer_expect(parser, ')');
        } else if (strcmp(word, ".ptr") == 0) {
            describes_pointee = true;
        } else if (strcmp(word, ".v2") == 0 || strcmp(word, ".v4") == 0) {
            attributes.vector_length = word[2] - '0';
        } else if (!describes_pointee) {
            attributes.type = storage_type(word);
        }
    }
    return attributes;
}

static void add_registers(Parser *parser, PtxType type, int count)
{
    parser->total_registers += count;
    if (parser->registers->len + count > PTX_MAX_REGISTERS || parser->total_registers > MAX_MODULE_REGISTERS)
        parser_fail(parser, "too many registers");
    PtxRegister added = {.type = type};
    for (int i = 0; i < count; i++) g_array_append_val(parser->registers, added);
}

int symbol_add_predicate(Parser *parser)
{
    add_registers(parser, PTX_PRED, 1);
    return (int)parser->registers->len - 1;
}

// registers = attributes name ("<" count ">")? ("," ...)* ";"
void symbol_parse_registers(Parser *parser)
{
    Attributes attributes = parse_attributes(parser);
    bool is_supported = attributes.type != PTX_NO_TYPE && attributes.vector_length == 1;
    do {
        Name *name = lexer_expect_word(parser);
        int first = (int)parser->registers->len, count = 1;
        if (lexer_accept(parser, '<')) {
            count = (int)lexer_expect_integer(parser, PTX_MAX_REGISTERS);
            lexer_expect(parser, '>');
            if (is_supported) scope_bind_range(parser, name, first, count);
        } else {
            scope_bind(parser, name, is_supported ? BOUND_TO_REGISTER : BOUND_TO_UNSUPPORTED, first);
        }
        if (is_supported) add_registers(parser, attributes.type, count);
    } while (lexer_accept(parser, ','));
    lexer_expect(parser, ';');
}

// address = (name | "generic" "(" name ")") (("+" | "-") constant)?
static PtxOperand parse_address(Parser *parser)
{
    bool is_generic = lexer_accept_text(parser, "generic");
    if (is_generic) lexer_expect(parser, '(');
    const Name *name = lexer_expect_word(parser);
    if (is_generic) lexer_expect(parser, ')');

    Binding binding = scope_find(name);
    PtxOperand target = {.kind = binding.kind == BOUND_TO_SYMBOL ? PTX_SYMBOL : PTX_FUNCTION, .index = binding.index};
    PtxSpace space = binding.kind == BOUND_TO_SYMBOL ? parser_symbol(parser, binding.index)->space : PTX_GENERIC;
    if (binding.kind != BOUND_TO_FUNCTION && (space == PTX_GENERIC || space == PTX_LOCAL || space == PTX_PARAM))
        parser_fail(parser, "`%s` has no fixed address", name->text);
    if (parser->token.kind == '+' || parser->token.kind == '-') target.value = (int64_t)lexer_constant(parser).bits;
    return target;
}

// element = constant | address | mask "(" address ")"
// A packed struct spells an address as eight masked bytes, of which 0xFF(...) is the first.
static void parse_element(Parser *parser, PtxType type, GByteArray *bytes, GArray *relocations)
{
    uint64_t bits = 0;
    PtxRelocation relocation = {.offset = bytes->len};
    if (parser->token.kind == TOKEN_WORD) {
        relocation.target = parse_address(parser);
        if (ptx_type_size(type) != 8) parser_fail(parser, "an address needs 64 bits");
        g_array_append_val(relocations, relocation);
    } else {
        bits = lexer_constant_bits(lexer_constant(parser), type);
    }
    if (lexer_accept(parser, '(')) {
        relocation.target = parse_address(parser);
        lexer_expect(parser, ')');
        if (bits == 0xFF) g_array_append_val(relocations, relocation);
        bits = 0;
    }
    g_byte_array_append(bytes, (const uint8_t *)&bits, ptx_type_size(type));
}

// initializer = element | "{" (initializer ("," initializer)*)? "}"
static void parse_elements(Parser *parser, PtxType type, GByteArray *bytes, GArray *relocations)
{
    size_t open_braces = 0;
    do {
        while (lexer_accept(parser, '{')) open_braces++;
        if (parser->token.kind != '}') parse_element(parser, type, bytes, relocations);
        while (open_braces > 0 && lexer_accept(parser, '}')) open_braces--;
    } while (open_braces > 0 && bytes->len <= MAX_INITIAL_SIZE && lexer_accept(parser, ','));
    if (open_braces > 0) parser_fail(parser, "expected `}`");
}

static void parse_initial_value(Parser *parser, int index, PtxType type)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) relocations = g_array_new(false, false, sizeof(PtxRelocation));
    parse_elements(parser, type, bytes, relocations);

    PtxSymbol *symbol = parser_symbol(parser, index);
    if (symbol->size == 0) symbol->size = bytes->len;
    parser->total_initial_size += symbol->size;
    uint64_t needed = bytes->len;
    if (relocations->len)
        needed = MAX(needed, g_array_index(relocations, PtxRelocation, relocations->len - 1).offset + 8);
    if (needed > symbol->size) parser_fail(parser, "`%s` has too many initial values", symbol->name);
    if (symbol->space != PTX_GLOBAL && symbol->space != PTX_CONST)
        parser_fail(parser, "`%s` cannot have an initial value", symbol->name);
    if (parser->total_initial_size > MAX_INITIAL_SIZE)
        parser_fail(parser, "variables with initial values take more than %d MiB", MAX_INITIAL_SIZE >> 20);
    if (parser->error || bytes->len == 0) return;

    symbol->initial = memcpy(arena_allocate(parser->storage, symbol->size), bytes->data, bytes->len);
    symbol->relocations = arena_copy(parser->storage, relocations->data, relocations->len * sizeof(PtxRelocation));
    symbol->relocation_count = (int)relocations->len;
}

// extents = ("[" number? "]")*
static uint64_t parse_size(Parser *parser, uint64_t size, uint64_t largest)
{
    while (lexer_accept(parser, '[')) {
        size *= parser->token.kind == ']' ? 0 : lexer_expect_integer(parser, largest / MAX(size, 1));
        lexer_expect(parser, ']');
    }
    return size;
}

// declarator = name extents ("=" initializer)?
static int parse_declarator(Parser *parser, PtxSymbol symbol, Attributes attributes)
{
    Name *name = lexer_expect_word(parser);
    uint32_t element_size = ptx_type_size(attributes.type) * attributes.vector_length;
    symbol.name = name->text;
    symbol.size =
        parse_size(parser, element_size, symbol.space == PTX_PARAM ? PTX_MAX_PARAM_SIZE : PTX_MAX_SYMBOL_SIZE);
    symbol.alignment = attributes.alignment ? attributes.alignment : element_size;
    if (attributes.type == PTX_NO_TYPE) {
        scope_bind(parser, name, BOUND_TO_UNSUPPORTED, 0);
        return -1;
    }

    int index = (int)parser->symbols->len;
    if (index == PTX_MAX_SYMBOLS) parser_fail(parser, "more than %d variables", PTX_MAX_SYMBOLS);
    g_array_append_val(parser->symbols, symbol);
    scope_bind(parser, name, BOUND_TO_SYMBOL, index);
    if (lexer_accept(parser, '=')) parse_initial_value(parser, index, attributes.type);
    return index;
}

// declaration = space attributes declarator ("," declarator)*
int symbol_parse(Parser *parser, bool is_extern, bool is_parameter)
{
    PtxSpace space = parser->token.kind == TOKEN_DIRECTIVE ? mnemonic_space(parser->token.name->text) : PTX_GENERIC;
    bool needs_function = space == PTX_LOCAL || space == PTX_PARAM;
    if (space == PTX_GENERIC || (is_parameter && space != PTX_PARAM) || (needs_function && parser->function < 0))
        parser_fail(parser, "expected %s", is_parameter ? "a .param" : "a declaration");
    lexer_advance(parser);

    Attributes attributes = parse_attributes(parser);
    PtxSymbol symbol = {.space = space, .is_extern = is_extern, .function = parser->function};
    int index;
    do index = parse_declarator(parser, symbol, attributes);
    while (!is_parameter && lexer_accept(parser, ','));
    if (is_parameter && index < 0) parser_fail(parser, "a parameter has an unknown type");
    return index;
}
