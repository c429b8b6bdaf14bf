// PTX text → module, in one pass: the top-level directives, functions and their bodies.
#include "ptx/parser.h"

enum { MAX_PARAMETERS = 4096 };

// parameters = ("(" (declaration ("," declaration)*)? ")")?
static void parse_parameters(Parser *parser, PtxFunction *function)
{
    if (!lexer_accept(parser, '(') || lexer_accept(parser, ')')) return;
    g_autoptr(GArray) parameters = g_array_new(false, false, sizeof(int));
    do {
        int symbol = symbol_parse(parser, false, true);
        g_array_append_val(parameters, symbol);
        if (parameters->len > MAX_PARAMETERS) parser_fail(parser, "more than %d parameters", MAX_PARAMETERS);
    } while (lexer_accept(parser, ','));
    lexer_expect(parser, ')');
    function->parameters = arena_copy(parser->storage, parameters->data, parameters->len * sizeof(int));
    function->parameter_count = (int)parameters->len;
}

// tuning = (".maxntid" numbers | ".pragma" strings ";" | directive numbers?)*
static void parse_tuning(Parser *parser, PtxFunction *function)
{
    while (parser->token.kind == TOKEN_DIRECTIVE) {
        if (lexer_accept_text(parser, ".pragma")) {
            lexer_skip_statement(parser);
            continue;
        }
        bool bounds_threads = lexer_accept_text(parser, ".maxntid") || lexer_accept_text(parser, ".reqntid");
        if (!bounds_threads) lexer_advance(parser);
        uint64_t product = 1;
        while (parser->token.kind == TOKEN_INTEGER) {
            product *= lexer_expect_integer(parser, G_MAXUINT32);
            product = MIN(product, G_MAXUINT32);
            lexer_accept(parser, ',');
        }
        if (bounds_threads) function->max_threads = product;
    }
}

// targets = name ("," name)* ";"
static void parse_branch_targets(Parser *parser, Name *name)
{
    scope_bind(parser, name, BOUND_TO_BRANCH_TARGETS, (int)parser->branch_targets->len);
    do g_ptr_array_add(parser->branch_targets, lexer_expect_word(parser));
    while (lexer_accept(parser, ','));
    g_ptr_array_add(parser->branch_targets, NULL);
    lexer_expect(parser, ';');
}

static void parse_label(Parser *parser, Name *name)
{
    if (lexer_accept_text(parser, ".callprototype") || lexer_accept_text(parser, ".calltargets"))
        lexer_skip_statement(parser);
    else if (lexer_accept_text(parser, ".branchtargets"))
        parse_branch_targets(parser, name);
    else
        scope_bind(parser, name, BOUND_TO_LABEL, (int)parser->instructions->len);
}

static void parse_body_directive(Parser *parser)
{
    if (lexer_accept_text(parser, ".loc")) {
        lines_parse_loc(parser);
    } else if (lexer_accept_text(parser, ".reg")) {
        symbol_parse_registers(parser);
    } else if (lexer_accept_text(parser, ".pragma")) {
        lexer_skip_statement(parser);
    } else if (lexer_accept_text(parser, ".file")) {
        lines_parse_file(parser);
    } else {
        symbol_parse(parser, lexer_accept_text(parser, ".extern"), false);
        lexer_expect(parser, ';');
    }
}

// block = "{" (block | directive | name ":" | instruction | ";")* "}", of which the "{" has been read
static void parse_block(Parser *parser)
{
    Scope scope = scope_open(parser);
    while (parser->token.kind != '}' && parser->token.kind != TOKEN_END) {
        if (parser->token.kind == TOKEN_DIRECTIVE) {
            parse_body_directive(parser);
        } else if (lexer_accept(parser, '{')) {
            parse_block(parser);
        } else if (lexer_accept(parser, '@')) {
            instruction_parse(parser, NULL);
        } else if (!lexer_accept(parser, ';')) {
            Name *word = lexer_expect_word(parser);
            if (lexer_accept(parser, ':'))
                parse_label(parser, word);
            else
                instruction_parse(parser, word);
        }
    }
    scope_close(parser, scope);
    lexer_expect(parser, '}');
}

static void parse_body(Parser *parser)
{
    g_array_set_size(parser->registers, 0);
    g_array_set_size(parser->instructions, 0);
    parser->carry = -1;
    parse_block(parser);

    PtxFunction *function = parser_function(parser, parser->function);
    function->is_defined = true;
    function->register_count = (int)parser->registers->len;
    function->registers =
        arena_copy(parser->storage, parser->registers->data, parser->registers->len * sizeof(PtxRegister));
    function->instruction_count = (int)parser->instructions->len;
    function->instructions =
        arena_copy(parser->storage, parser->instructions->data, parser->instructions->len * sizeof(PtxInstruction));
}

static bool same_size(const Parser *parser, int a, int b)
{
    return a < 0 || b < 0 ? a == b : parser_symbol(parser, a)->size == parser_symbol(parser, b)->size;
}

// Calls that were checked against the earlier declaration must suit the later one.
static bool same_signature(const Parser *parser, const PtxFunction *a, const PtxFunction *b)
{
    if (a->is_kernel != b->is_kernel || a->parameter_count != b->parameter_count) return false;
    for (int i = 0; i < a->parameter_count; i++)
        if (!same_size(parser, a->parameters[i], b->parameters[i])) return false;
    return same_size(parser, a->result, b->result);
}

// Adds the function, or replaces its earlier declaration.
static void declare_function(Parser *parser, const PtxFunction *function, bool has_body)
{
    if (parser->error) return;
    if (parser->function == (int)parser->functions->len) {
        if (parser->function == PTX_MAX_SYMBOLS) parser_fail(parser, "more than %d functions", PTX_MAX_SYMBOLS);
        g_array_append_val(parser->functions, *function);
        return;
    }
    PtxFunction *earlier = parser_function(parser, parser->function);
    if (!same_signature(parser, earlier, function) || (earlier->is_defined && has_body))
        parser_fail(parser, "`%s` is declared in two ways", function->name);
    if (has_body) *earlier = *function;
}

// A function's name is read inside its scope, since the result comes first, but belongs to the module.
static void name_function(Parser *parser, Name *name)
{
    if (name->binding.kind == BOUND_TO_NOTHING)
        name->binding = (Binding){.kind = BOUND_TO_FUNCTION, .index = parser->function};
    if (name->binding.kind == BOUND_TO_FUNCTION)
        parser->function = name->binding.index;
    else
        parser_fail(parser, "`%s` is declared twice", name->text);
}

// function = ("(" declaration ")")? name parameters tuning (block | ";")
static void parse_function(Parser *parser, bool is_kernel)
{
    PtxFunction function = {.is_kernel = is_kernel, .result = -1};
    Scope scope = scope_open(parser);
    parser->function = (int)parser->functions->len;
    if (!is_kernel && lexer_accept(parser, '(') && !lexer_accept(parser, ')')) {
        function.result = symbol_parse(parser, false, true);
        lexer_expect(parser, ')');
    }
    Name *name = lexer_expect_word(parser);
    name_function(parser, name);
    if (function.result >= 0) parser_symbol(parser, function.result)->function = parser->function;
    function.name = name->text;
    function.source_name = variables_unmangle(parser, name->text);
    parse_parameters(parser, &function);
    parse_tuning(parser, &function);

    declare_function(parser, &function, parser->token.kind == '{');
    if (lexer_accept(parser, '{'))
        parse_body(parser);
    else
        lexer_expect(parser, ';');
    scope_close(parser, scope);
    parser->function = -1;
}

// alias = name "," name ";"
static void parse_alias(Parser *parser)
{
    Name *alias = lexer_expect_word(parser);
    lexer_expect(parser, ',');
    Binding from = alias->binding, to = lexer_expect_word(parser)->binding;
    if (from.kind != BOUND_TO_FUNCTION || to.kind != BOUND_TO_FUNCTION ||
        parser_function(parser, from.index)->is_defined ||
        !same_signature(parser, parser_function(parser, from.index), parser_function(parser, to.index)))
        parser_fail(parser, "`%s` is not an alias of a function like it", alias->text);
    else
        alias->binding = to;
    lexer_expect(parser, ';');
}

// definition = linkage* (".entry" function | ".func" function | declaration ";")
static void parse_definition(Parser *parser)
{
    bool is_extern = lexer_accept_text(parser, ".extern");
    while (lexer_accept_text(parser, ".visible") || lexer_accept_text(parser, ".weak") ||
           lexer_accept_text(parser, ".common"))
        continue;
    if (lexer_accept_text(parser, ".entry")) {
        parse_function(parser, true);
    } else if (lexer_accept_text(parser, ".func")) {
        parse_function(parser, false);
    } else {
        symbol_parse(parser, is_extern, false);
        lexer_expect(parser, ';');
    }
}

static void parse_top_level(Parser *parser)
{
    if (lexer_accept_text(parser, ".version")) {
        lexer_constant(parser);
    } else if (lexer_accept_text(parser, ".target")) {
        do lexer_expect_word(parser);
        while (lexer_accept(parser, ','));
    } else if (lexer_accept_text(parser, ".address_size")) {
        if (lexer_expect_integer(parser, 64) != 64) parser_fail(parser, "addresses must have 64 bits");
    } else if (lexer_accept_text(parser, ".file")) {
        lines_parse_file(parser);
    } else if (lexer_accept_text(parser, ".section")) {
        dwarf_parse_section(parser);
    } else if (lexer_accept_text(parser, ".pragma")) {
        lexer_skip_statement(parser);
    } else if (lexer_accept_text(parser, ".alias")) {
        parse_alias(parser);
    } else if (!lexer_accept(parser, ';')) {
        parse_definition(parser);
    }
}

static PtxModule *build_module(Parser *parser)
{
    lines_apply(parser);
    variables_apply(parser);
    if (parser->error) return NULL;
    PtxModule *module = arena_allocate(parser->storage, sizeof *module);
    module->function_count = (int)parser->functions->len;
    module->functions =
        arena_copy(parser->storage, parser->functions->data, parser->functions->len * sizeof(PtxFunction));
    module->symbol_count = (int)parser->symbols->len;
    module->symbols = arena_copy(parser->storage, parser->symbols->data, parser->symbols->len * sizeof(PtxSymbol));
    module->storage = g_steal_pointer(&parser->storage);
    return module;
}

static void parser_clear(Parser *parser)
{
    GArray *arrays[] = {parser->shadowed,  parser->pending_labels, parser->functions, parser->symbols,
                        parser->registers, parser->instructions,   parser->line_marks};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_array_unref(arrays[i]);
    g_ptr_array_unref(parser->branch_targets);
    g_hash_table_unref(parser->files);
    g_hash_table_unref(parser->ended_ranges);
    g_byte_array_unref(parser->debug.info);
    g_byte_array_unref(parser->debug.abbreviations);
    g_byte_array_unref(parser->debug.locations);
    g_ptr_array_unref(parser->debug.names);
    g_free(parser->names);
    arena_free(parser->scratch);
    if (parser->storage) arena_free(parser->storage);
}

PtxModule *ptx_parse(const char *text, size_t length, PtxFileLookup lookup, void *data, GError **error)
{
    Parser parser = {
        .text = text,
        .next = text,
        .end = text + length,
        .storage = arena_new(),
        .scratch = arena_new(),
        .functions = g_array_new(false, false, sizeof(PtxFunction)),
        .symbols = g_array_new(false, false, sizeof(PtxSymbol)),
        .function = -1,
        .registers = g_array_new(false, false, sizeof(PtxRegister)),
        .instructions = g_array_new(false, false, sizeof(PtxInstruction)),
        .branch_targets = g_ptr_array_new(),
        .debug = {g_byte_array_new(), g_byte_array_new(), g_byte_array_new(), g_ptr_array_new()},
        .line_marks = g_array_new(false, false, sizeof(LineMark)),
        .files = g_hash_table_new(NULL, NULL),
        .lookup = lookup,
        .lookup_data = data,
    };
    scope_start(&parser);
    lexer_advance(&parser);
    while (parser.token.kind != TOKEN_END) parse_top_level(&parser);

    PtxModule *module = parser.error ? NULL : build_module(&parser);
    if (parser.error) g_propagate_error(error, parser.error);
    parser_clear(&parser);
    return module;
}
