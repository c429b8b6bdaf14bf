// One pass cuts the text into tokens, and a second pairs the brackets. A preprocessor line pairs its own brackets, so
// that a lopsided macro spoils nothing after it.
#include "diagnose/lexer.h"

#include <string.h>

typedef struct {
    const char *text, *at, *line_start;
    int line;
    int directive;
    bool in_launch;
    GArray *tokens;
    GStringChunk *spellings;
} Scanner;

static bool word_in_list(const char *word, const char *list)
{
    size_t length = strlen(word);
    if (length == 0) return false;
    for (const char *at = list; (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
    return false;
}

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static void advance_to(Scanner *scanner, const char *end)
{
    for (; scanner->at < end; scanner->at++)
        if (*scanner->at == '\n') {
            scanner->line++;
            scanner->line_start = scanner->at + 1;
        }
}

static const char *after(const char *from, const char *closing)
{
    const char *found = strstr(from, closing);
    return found ? found + strlen(closing) : from + strlen(from);
}

static void skip_space(Scanner *scanner)
{
    for (;;) {
        const char *at = scanner->at;
        if (*at == '\n') scanner->directive = -1;
        if (g_ascii_isspace(*at))
            advance_to(scanner, at + 1);
        else if (at[0] == '\\' && at[1] == '\n')
            advance_to(scanner, at + 2);
        else if (at[0] == '/' && at[1] == '/')
            advance_to(scanner, at + strcspn(at, "\n"));
        else if (at[0] == '/' && at[1] == '*')
            advance_to(scanner, after(at + 2, "*/"));
        else
            return;
    }
}

static const char *quoted_end(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at == quote ? at + 1 : at;
}

// R"tag( ... )tag"
static const char *raw_string_end(const char *at)
{
    int tag_length = (int)strcspn(at + 2, "(\n");
    g_autofree char *closing = g_strdup_printf(")%.*s\"", tag_length, at + 2);
    return after(at + 2, closing);
}

static const char *number_end(const char *at)
{
    for (at++;; at++) {
        bool is_exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool is_separator = *at == '\'' && g_ascii_isalnum(at[1]);
        if (!is_name_byte(*at) && *at != '.' && !is_exponent_sign && !is_separator) return at;
    }
}

// The end of three of `bracket` with any space between, or NULL.
static const char *triple_end(const char *at, char bracket)
{
    for (int i = 0; i < 3; i++) {
        at += i ? strspn(at, " \t") : 0;
        if (*at++ != bracket) return NULL;
    }
    return at;
}

static const char *punctuator_end(const char *at)
{
    static const char *const long_ones[] = {"<<=", ">>=", "...", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==",
                                            "!=",  "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"};
    for (size_t i = 0; i < G_N_ELEMENTS(long_ones); i++)
        if (strncmp(at, long_ones[i], strlen(long_ones[i])) == 0) return at + strlen(long_ones[i]);
    return at + 1;
}

static void scan_token(Scanner *scanner)
{
    const char *at = scanner->at, *end = triple_end(at, scanner->in_launch ? '>' : '<');
    Token token = {.kind = TOKEN_PUNCTUATOR, .partner = -1, .parent = -1};
    if (end) {
        token.text = scanner->in_launch ? ">>>" : "<<<";
        scanner->in_launch = !scanner->in_launch;
    } else if (*at == '"' || *at == '\'' || (at[0] == 'R' && at[1] == '"')) {
        token.kind = TOKEN_STRING;
        end = *at == 'R' ? raw_string_end(at) : quoted_end(at);
    } else if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
        token.kind = TOKEN_NUMBER;
        end = number_end(at);
    } else if (is_name_byte(*at)) {
        token.kind = TOKEN_NAME;
        for (end = at; is_name_byte(*end);) end++;
    } else {
        end = punctuator_end(at);
    }
    if (*at == ';') scanner->in_launch = false;
    if (*at == '#' && scanner->directive < 0) scanner->directive = (int)scanner->tokens->len;

    if (!token.text) token.text = g_string_chunk_insert_len(scanner->spellings, at, end - at);
    token.offset = (int)(at - scanner->text);
    token.length = (int)(end - at);
    token.line = scanner->line;
    token.column = (int)(at - scanner->line_start) + 1;
    token.directive = scanner->directive;
    g_array_append_val(scanner->tokens, token);
    advance_to(scanner, end);
}

static void pair_brackets(Code *code)
{
    int open_in_code = -1, open_in_directive = -1;
    for (int i = 0; i < code->count; i++) {
        Token *token = &code->tokens[i];
        if (token->directive == i) open_in_directive = -1;
        int *open = token->directive < 0 ? &open_in_code : &open_in_directive;
        if (token->kind == TOKEN_PUNCTUATOR && *open >= 0 && word_in_list(token->text, ") ] } >>>")) {
            token->partner = *open;
            code->tokens[*open].partner = i;
            *open = code->tokens[*open].parent;
        }
        token->parent = *open;
        if (token->kind == TOKEN_PUNCTUATOR && (strchr("([{", token->text[0]) || g_str_equal(token->text, "<<<")))
            *open = i;
    }
}

Code *code_new(const Submission *submission, int file)
{
    const Source *source = submission->sources->pdata[file];
    Scanner scanner = {.text = source->text,
                       .at = source->text,
                       .line_start = source->text,
                       .line = 1,
                       .directive = -1,
                       .tokens = g_array_new(FALSE, FALSE, sizeof(Token)),
                       .spellings = g_string_chunk_new(4096)};
    for (skip_space(&scanner); *scanner.at; skip_space(&scanner)) scan_token(&scanner);

    Code *code = g_new(Code, 1);
    *code =
        (Code){.text = source->text, .file = file, .count = (int)scanner.tokens->len, .spellings = scanner.spellings};
    code->tokens = (Token *)(void *)g_array_free(scanner.tokens, FALSE);
    pair_brackets(code);
    return code;
}

void code_free(Code *code)
{
    g_free(code->tokens);
    g_string_chunk_free(code->spellings);
    g_free(code);
}

const Token *code_token(const Code *code, int index)
{
    static const Token none = {.text = "", .partner = -1, .parent = -1, .directive = -1};
    return index >= 0 && index < code->count ? &code->tokens[index] : &none;
}

bool token_is(const Code *code, int index, const char *text)
{
    return g_str_equal(code_token(code, index)->text, text);
}

bool token_is_any(const Code *code, int index, const char *texts)
{
    return word_in_list(code_token(code, index)->text, texts);
}

bool token_is_identifier(const Code *code, int index)
{
    return code_token(code, index)->kind == TOKEN_NAME &&
           !token_is_any(code, index,
                         "if else for while do switch case default break continue return goto sizeof new delete "
                         "void bool char short int long float double signed unsigned size_t auto const constexpr "
                         "volatile static extern inline register struct class template typename typedef using "
                         "true false nullptr NULL static_cast reinterpret_cast const_cast __restrict__ __global__ "
                         "__device__ __host__ __shared__ __constant__");
}

bool token_opens(const Code *code, int index)
{
    return index >= 0 && code_token(code, index)->partner > index;
}

bool token_closes(const Code *code, int index)
{
    int partner = code_token(code, index)->partner;
    return partner >= 0 && partner < index;
}

int token_skip(const Code *code, int index)
{
    return (token_opens(code, index) ? code->tokens[index].partner : index) + 1;
}

Location token_location(const Code *code, int index)
{
    const Token *token = code_token(code, index);
    return (Location){code->file, token->line, token->column};
}

static int first_token_from_line(const Code *code, int line)
{
    int low = 0, high = code->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (code->tokens[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Span code_line(const Code *code, int line)
{
    return (Span){first_token_from_line(code, line), first_token_from_line(code, line + 1)};
}

int code_token_at(const Code *code, Location at)
{
    Span line = code_line(code, at.line);
    for (int i = line.first; i < line.end; i++)
        if (code->tokens[i].column + code->tokens[i].length > at.column) return i;
    // After a macro, nvcc gives columns of the expanded text, which can lie past the end of the line.
    return span_is_empty(line) ? -1 : line.end - 1;
}

char *span_text(const Code *code, Span span)
{
    GString *text = g_string_new(NULL);
    for (int i = span.first; i < span.end; i++) {
        const Token *token = code_token(code, i), *previous = code_token(code, i - 1);
        if (i > span.first && token->offset > previous->offset + previous->length) g_string_append_c(text, ' ');
        g_string_append(text, token->text);
    }
    return g_string_free(text, FALSE);
}

int span_length(const Code *code, Span span)
{
    if (span_is_empty(span)) return 0;
    const Token *last = code_token(code, span.end - 1);
    return last->offset + last->length - code_token(code, span.first)->offset;
}

int span_find(const Code *code, Span span, const char *text)
{
    for (int i = span.first; i < span.end; i++)
        if (token_is(code, i, text)) return i;
    return -1;
}

bool span_equal(const Code *code, Span a, Span b)
{
    if (a.end - a.first != b.end - b.first) return false;
    for (int i = 0; i < a.end - a.first; i++)
        if (!token_is(code, a.first + i, code_token(code, b.first + i)->text)) return false;
    return true;
}
