// PTX text → tokens. A word keeps its dots ("ld.global.f32", "%tid.x"); a directive ends at the next one (".reg.b32").
#include "base/error.h"
#include "ptx/parser.h"

enum { MAX_WORD_LENGTH = 1 << 16, MAX_NAMES = 1 << 22, MAX_EXPRESSION_DEPTH = 32, MAX_NUMBER_DIGITS = 7 };

void parser_fail(Parser *parser, const char *format, ...)
{
    if (parser->error) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = g_strescape(reason, NULL);

    int line = 1;
    for (const char *c = parser->text; c < parser->token.start; c++) line += *c == '\n';
    fail(&parser->error, "line %d of the PTX: %.200s", line, printable);
    parser->next = parser->end;
    parser->token.kind = TOKEN_END;
}

static void grow_names(Parser *parser)
{
    uint32_t capacity = MAX(2 * parser->name_capacity, 2048);
    Name **names = g_new0(Name *, capacity);
    for (uint32_t i = 0; i < parser->name_capacity; i++) {
        if (!parser->names[i]) continue;
        uint32_t slot = parser->names[i]->hash;
        while (names[slot & (capacity - 1)]) slot++;
        names[slot & (capacity - 1)] = parser->names[i];
    }
    g_free(parser->names);
    parser->names = names;
    parser->name_capacity = capacity;
}

static void find_stem(Parser *parser, Name *name)
{
    size_t length = name->length;
    while (length > 0 && g_ascii_isdigit(name->text[length - 1])) length--;
    if (length == 0 || length == name->length || name->length - length > MAX_NUMBER_DIGITS) return;
    name->stem = lexer_intern(parser, name->text, length);
    name->number = (int)g_ascii_strtoll(name->text + length, NULL, 10);
}

// FNV-1a, started from an address so that the text cannot choose its collisions.
static uint32_t hash_text(const Parser *parser, const char *text, size_t length)
{
    uint64_t hash = (uintptr_t)parser;
    for (size_t i = 0; i < length; i++) hash = (hash ^ (uint8_t)text[i]) * 0x100000001b3;
    return (uint32_t)(hash ^ hash >> 32);
}

Name *lexer_intern(Parser *parser, const char *text, size_t length)
{
    if (2 * parser->name_count >= parser->name_capacity) grow_names(parser);
    uint32_t hash = hash_text(parser, text, length), mask = parser->name_capacity - 1, slot = hash & mask;
    for (Name *name; (name = parser->names[slot]); slot = (slot + 1) & mask)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0) return name;

    Name *name = arena_allocate(parser->scratch, sizeof *name);
    *name = (Name){.text = arena_string(parser->storage, text, length), .length = length, .hash = hash};
    parser->names[slot] = name;
    if (++parser->name_count > MAX_NAMES) parser_fail(parser, "more than %d names", MAX_NAMES);
    find_stem(parser, name);
    return name;
}

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static const char *skip_blanks(const char *c, const char *end)
{
    while (c < end) {
        if (g_ascii_isspace(*c)) {
            c++;
        } else if (*c == '/' && end - c > 1 && c[1] == '/') {
            const char *newline = memchr(c, '\n', end - c);
            c = newline ? newline : end;
        } else if (*c == '/' && end - c > 1 && c[1] == '*') {
            const char *close = memmem(c + 2, end - c - 2, "*/", 2);
            c = close ? close + 2 : end;
        } else {
            break;
        }
    }
    return c;
}

static const char *end_of_word(const char *c, const char *end, bool keeps_dots)
{
    for (c++; c < end; c++) {
        if (*c == ':' && end - c > 1 && c[1] == ':')
            c++;
        else if (!is_word_character(*c) && !(keeps_dots && *c == '.'))
            break;
    }
    return c;
}

static uint64_t bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void read_number(Parser *parser, Token *token)
{
    const char *c = end_of_word(token->start, parser->end, true);
    bool has_prefix = c - token->start > 2 && token->start[0] == '0' && strchr("xXfFdDbB", token->start[1]);
    if (!has_prefix && g_ascii_tolower(c[-1]) == 'e' && c < parser->end && (*c == '-' || *c == '+'))
        c = end_of_word(c, parser->end, false);
    parser->next = c;

    char text[80] = "", *rest;
    memcpy(text, token->start, MIN((size_t)(c - token->start), sizeof text - 1));
    char prefix = has_prefix ? g_ascii_tolower(text[1]) : 0;
    token->kind = prefix == 'f' ? TOKEN_FLOAT : prefix == 'd' ? TOKEN_DOUBLE : TOKEN_INTEGER;
    if (has_prefix) {
        token->bits = g_ascii_strtoull(text + 2, &rest, prefix == 'b' ? 2 : 16);
    } else if (strpbrk(text, ".eE")) {
        token->kind = TOKEN_DOUBLE;
        token->bits = bits_of_double(g_ascii_strtod(text, &rest));
    } else {
        token->bits = g_ascii_strtoull(text, &rest, 0);
    }
    if (*rest && strcmp(rest, "U") != 0) parser_fail(parser, "`%s` is not a number", text);
}

static void read_string(Parser *parser, Token *token)
{
    const char *c = token->start + 1;
    while (c < parser->end && *c != '"') c += *c == '\\' && parser->end - c > 1 ? 2 : 1;
    token->kind = TOKEN_STRING;
    token->length = c - token->start - 1;
    if (c < parser->end)
        parser->next = c + 1;
    else
        parser_fail(parser, "a string has no end");
}

static void read_word(Parser *parser, Token *token)
{
    token->kind = *token->start == '.' ? TOKEN_DIRECTIVE : TOKEN_WORD;
    parser->next = end_of_word(token->start, parser->end, token->kind == TOKEN_WORD);
    token->length = parser->next - token->start;
    if (token->length > MAX_WORD_LENGTH)
        parser_fail(parser, "a name is longer than %d bytes", MAX_WORD_LENGTH);
    else
        token->name = lexer_intern(parser, token->start, token->length);
}

void lexer_advance(Parser *parser)
{
    Token *token = &parser->token;
    const char *c = token->start = skip_blanks(parser->next, parser->end);
    if (c == parser->end || parser->error) {
        token->kind = TOKEN_END;
    } else if (g_ascii_isdigit(*c)) {
        read_number(parser, token);
    } else if (is_word_character(*c) || *c == '%' || *c == '.') {
        read_word(parser, token);
    } else if (*c == '"') {
        read_string(parser, token);
    } else if (g_ascii_ispunct(*c)) {
        token->kind = (uint8_t)*c;
        parser->next = c + 1;
    } else {
        parser_fail(parser, "byte %d is not text", *c);
    }
}

bool lexer_accept(Parser *parser, int kind)
{
    if (parser->token.kind != kind) return false;
    lexer_advance(parser);
    return true;
}

bool lexer_accept_text(Parser *parser, const char *text)
{
    int kind = text[0] == '.' ? TOKEN_DIRECTIVE : TOKEN_WORD;
    return parser->token.kind == kind && strcmp(parser->token.name->text, text) == 0 && lexer_accept(parser, kind);
}

void lexer_expect(Parser *parser, char mark)
{
    if (!lexer_accept(parser, mark)) parser_fail(parser, "expected `%c`", mark);
}

Name *lexer_expect_word(Parser *parser)
{
    Name *name = parser->token.name;
    if (lexer_accept(parser, TOKEN_WORD)) return name;
    parser_fail(parser, "expected a name");
    return lexer_intern(parser, "", 0);
}

uint64_t lexer_expect_integer(Parser *parser, uint64_t largest)
{
    uint64_t value = parser->token.bits;
    if (parser->token.kind != TOKEN_INTEGER) parser_fail(parser, "expected a whole number");
    if (value > largest)
        parser_fail(parser, "%" G_GUINT64_FORMAT " is over the limit of %" G_GUINT64_FORMAT, value, largest);
    lexer_advance(parser);
    return parser->error ? 0 : value;
}

void lexer_skip_statement(Parser *parser)
{
    while (parser->token.kind != ';' && parser->token.kind != TOKEN_END) lexer_advance(parser);
    lexer_expect(parser, ';');
}

static Token parse_expression(Parser *parser, int weakest, int depth);

// operand = number | "WARP_SZ" | ("-" | "+" | "~") operand | "(" expression ")"
static Token parse_unary(Parser *parser, int depth)
{
    Token value = parser->token;
    if (depth > MAX_EXPRESSION_DEPTH) parser_fail(parser, "an expression is nested too deeply");
    if (lexer_accept(parser, TOKEN_INTEGER) || lexer_accept(parser, TOKEN_FLOAT) || lexer_accept(parser, TOKEN_DOUBLE))
        return value;
    if (lexer_accept_text(parser, "WARP_SZ")) return (Token){.kind = TOKEN_INTEGER, .bits = 32};
    if (lexer_accept(parser, '-')) {
        value = parse_unary(parser, depth + 1);
        if (value.kind == TOKEN_INTEGER)
            value.bits = -value.bits;
        else
            value.bits ^= UINT64_C(1) << (value.kind == TOKEN_FLOAT ? 31 : 63);
    } else if (lexer_accept(parser, '~')) {
        value = parse_unary(parser, depth + 1);
        value.bits = ~value.bits;
    } else if (lexer_accept(parser, '+')) {
        value = parse_unary(parser, depth + 1);
    } else if (lexer_accept(parser, '(')) {
        value = parse_expression(parser, 1, depth + 1);
        lexer_expect(parser, ')');
    } else {
        parser_fail(parser, "expected a number");
    }
    return value;
}

static int precedence(int mark)
{
    switch (mark) {
    case '|': return 1;
    case '&': return 2;
    case '<':
    case '>': return 3;
    case '+':
    case '-': return 4;
    case '*': return 5;
    default: return 0;
    }
}

static uint64_t apply_operator(int mark, uint64_t a, uint64_t b)
{
    switch (mark) {
    case '|': return a | b;
    case '&': return a & b;
    case '<': return a << (b & 63);
    case '>': return (uint64_t)((int64_t)a >> (b & 63));
    case '+': return a + b;
    case '-': return a - b;
    default: return a * b;
    }
}

// expression = operand (("|" | "&" | "<<" | ">>" | "+" | "-" | "*") operand)*, over integers
static Token parse_expression(Parser *parser, int weakest, int depth)
{
    Token left = parse_unary(parser, depth);
    while (precedence(parser->token.kind) >= weakest) {
        int mark = parser->token.kind;
        lexer_advance(parser);
        if (mark == '<' || mark == '>') lexer_expect(parser, (char)mark);
        Token right = parse_expression(parser, precedence(mark) + 1, depth + 1);
        if (left.kind != TOKEN_INTEGER || right.kind != TOKEN_INTEGER) parser_fail(parser, "expected whole numbers");
        left.bits = apply_operator(mark, left.bits, right.bits);
    }
    return left;
}

Token lexer_constant(Parser *parser)
{
    return parse_expression(parser, 1, 0);
}

uint64_t lexer_constant_bits(Token constant, PtxType type)
{
    union {
        uint64_t bits;
        double wide;
        uint32_t narrow_bits;
        float narrow;
    } value = {.bits = constant.bits};
    if (type == PTX_PRED) return constant.bits != 0;
    if (constant.kind == TOKEN_INTEGER && (type == PTX_F32 || type == PTX_F64)) {
        value.wide = (double)(int64_t)constant.bits;
        constant.kind = TOKEN_DOUBLE;
    }
    if (constant.kind == TOKEN_DOUBLE && ptx_type_size(type) == 4) value.narrow = (float)value.wide;
    if (constant.kind == TOKEN_FLOAT && type == PTX_F64) value.wide = value.narrow;
    return ptx_extend(value.bits, type);
}
