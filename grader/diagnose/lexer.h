// The C++ tokens of one source file, for quoting it and finding places in it. Nothing here decides what code means.
#pragma once

#include "base/source.h"

typedef enum { TOKEN_NONE, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATOR } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;   // a launch's brackets are "<<<" and ">>>", however they are spaced
    int offset, length; // bytes of Source.text
    int line, column;
    int partner;   // the matching one of ( ) [ ] { } <<< >>>, or -1
    int parent;    // the innermost bracket that is open around it, or -1
    int directive; // the `#` of the preprocessor line that it is on, or -1
} Token;

// The tokens from `first` up to, but not including, `end`. A search that finds nothing gives an empty one.
typedef struct {
    int first, end;
} Span;

typedef struct {
    const char *text; // the Source's own
    int file;
    Token *tokens;
    int count;
    GStringChunk *spellings;
} Code;

// `submission` must outlive it.
Code *code_new(const Submission *submission, int file);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

// Any index is allowed: outside the file there is an empty token of kind TOKEN_NONE.
const Token *code_token(const Code *code, int index);
bool token_is(const Code *code, int index, const char *text);
// `texts` is a list with spaces between, such as "= += -=".
bool token_is_any(const Code *code, int index, const char *texts);
// A name that is not a keyword or a built-in type.
bool token_is_identifier(const Code *code, int index);
bool token_opens(const Code *code, int index);
bool token_closes(const Code *code, int index);
// The next token at the same depth: it steps over a bracketed group.
int token_skip(const Code *code, int index);
Location token_location(const Code *code, int index);

// The token that holds a column, or else the next one on that line, or its last; -1 if it has none.
int code_token_at(const Code *code, Location at);
Span code_line(const Code *code, int line);

static inline bool span_is_empty(Span span)
{
    return span.end <= span.first;
}

static inline bool span_holds(Span span, int index)
{
    return index >= span.first && index < span.end;
}

// As written, but on one line and without comments. The caller frees it.
char *span_text(const Code *code, Span span);
// From the first byte of its first token to the last of its last.
int span_length(const Code *code, Span span);
// The first token with this text, at any depth, or -1.
int span_find(const Code *code, Span span, const char *text);
bool span_equal(const Code *code, Span a, Span b);
