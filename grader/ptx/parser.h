// The state that the parser's files share: lexer.c (tokens), scope.c (what names mean), parse.c (directives and
// bodies), symbol.c (variables), mnemonic.c and instruction.c (instructions), lines.c (.loc and .file),
// dwarf.c and variables.c (the debug sections).
//
// The first error is kept and turns every later token into the end of the text, so rules need not check each step.
#pragma once

#include "ptx/arena.h"
#include "ptx/module.h"

typedef enum {
    BOUND_TO_NOTHING,
    BOUND_TO_REGISTER,
    BOUND_TO_SYMBOL,
    BOUND_TO_FUNCTION,
    BOUND_TO_LABEL,
    BOUND_TO_BRANCH_TARGETS,
    BOUND_TO_SPECIAL,
    BOUND_TO_UNSUPPORTED, // such as a texture
} BindingKind;

typedef struct {
    BindingKind kind;
    int index;
    int count; // of the registers in %r<count>
    int depth; // of the scope that made it
} Binding;

// What an instruction's spelling says, before its operands are read.
typedef struct {
    PtxInstruction instruction;
    int vector_length;
    bool has_result, reads_carry;
} Mnemonic;

// Each distinct word exists once, and carries its own meanings, so that a look-up costs one hash.
typedef struct Name {
    const char *text;
    uint32_t length, hash;
    struct Name *stem; // "%r" for "%r12", or NULL
    int number;        // 12
    Binding binding;
    Binding range; // as the stem of numbered registers
    const Mnemonic *mnemonic;
    Binding latest;      // outlives its scope, for the debug sections
    int latest_function; // likewise
} Name;

typedef enum {
    TOKEN_END = 0, // a punctuation mark is its own character
    TOKEN_WORD = 256,
    TOKEN_DIRECTIVE,
    TOKEN_INTEGER,
    TOKEN_FLOAT,  // 0f3F800000
    TOKEN_DOUBLE, // 0d3FF0000000000000 or 1.0
    TOKEN_STRING,
} TokenKind;

typedef struct {
    int kind;
    const char *start;
    size_t length;
    Name *name;    // of a word or directive
    uint64_t bits; // of a number
} Token;

// A .loc directive, whose files are still numbers: compilers put .file at the end.
typedef struct {
    int function, instruction;
    Location at, inlined_at;
} LineMark;

typedef struct {
    GByteArray *info, *abbreviations, *locations;
    GPtrArray *names; // Name *: the labels and symbols that they mention
} DebugSections;

typedef struct {
    const char *text, *next, *end;
    Token token;
    GError *error;

    Arena *storage, *scratch; // the first becomes the module's
    Name **names;
    uint32_t name_count, name_capacity;

    int depth;
    GArray *shadowed, *pending_labels; // scope.c

    GArray *functions, *symbols;
    int function;                     // the one being read, or -1
    GArray *registers, *instructions; // of that function
    int carry;                        // its register for the carry flag, or -1 until one is needed
    GPtrArray *branch_targets;        // Name *: the labels of each .branchtargets, and NULL after them
    size_t total_registers, total_instructions, total_initial_size;

    DebugSections debug;
    GHashTable *ended_ranges; // scope.c
    GArray *line_marks;
    GHashTable *files; // a .file's number → its index in the submission, plus 1
    PtxFileLookup lookup;
    void *lookup_data;
} Parser;

static inline PtxFunction *parser_function(const Parser *parser, int index)
{
    return &g_array_index(parser->functions, PtxFunction, index);
}

static inline PtxSymbol *parser_symbol(const Parser *parser, int index)
{
    return &g_array_index(parser->symbols, PtxSymbol, index);
}

void parser_fail(Parser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

Name *lexer_intern(Parser *parser, const char *text, size_t length);
void lexer_advance(Parser *parser);
bool lexer_accept(Parser *parser, int kind);
bool lexer_accept_text(Parser *parser, const char *text);
void lexer_expect(Parser *parser, char mark);
// After an error, it returns the empty name.
Name *lexer_expect_word(Parser *parser);
uint64_t lexer_expect_integer(Parser *parser, uint64_t largest);
void lexer_skip_statement(Parser *parser);
// Reads a number or a constant expression.
Token lexer_constant(Parser *parser);
uint64_t lexer_constant_bits(Token constant, PtxType type);

typedef struct {
    guint shadowed, pending_labels;
} Scope;

void scope_start(Parser *parser);
Scope scope_open(Parser *parser);
void scope_close(Parser *parser, Scope scope);
void scope_bind(Parser *parser, Name *name, BindingKind kind, int index);
void scope_bind_range(Parser *parser, Name *stem, int first, int count);
Binding scope_find(const Name *name);
// A numbered register of a function that has been read, or -1.
int scope_find_ended_register(const Parser *parser, int function, const Name *name);
// Fills in `operand` when the scope that defines the label closes.
void scope_refer_to_label(Parser *parser, Name *name, PtxOperand *operand);

// Each takes a suffix with its dot.
PtxType mnemonic_type(const char *suffix);
PtxSpace mnemonic_space(const char *suffix);
const Mnemonic *mnemonic_decode(Parser *parser, Name *spelling);

void instruction_parse(Parser *parser, Name *first_word);

void symbol_parse_registers(Parser *parser);
// A predicate register that the text does not name.
int symbol_add_predicate(Parser *parser);
// Reads a declaration up to its semicolon or, for a parameter, its comma. Returns the last symbol's index, or -1.
int symbol_parse(Parser *parser, bool is_extern, bool is_parameter);

void lines_parse_loc(Parser *parser);
void lines_parse_file(Parser *parser);
// Turns a .file's number into an index in the submission; the line is 0 for any other file.
Location lines_translate(const Parser *parser, Location at);
void lines_apply(Parser *parser);

void dwarf_parse_section(Parser *parser);
void variables_apply(Parser *parser);
const char *variables_unmangle(Parser *parser, const char *name);
