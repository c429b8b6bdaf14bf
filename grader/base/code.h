// Finding things in C++ text without parsing it. What the text means is for the compiler to say.
#pragma once

#include "base/location.h"

#include <glib.h>

// A copy with spaces for comments and for the insides of literals, so that offsets and lines stay the same.
// The caller frees it.
char *code_mask(const char *text);
// The same with the literals kept.
char *code_without_comments(const char *text);

static inline bool code_is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

// The next whole identifier `word` at or after `from` in `text`, or NULL.
const char *code_find_word(const char *text, const char *from, const char *word);
// The bracket that closes the one at `open` in masked text, or NULL.
const char *code_closing_bracket(const char *open);
const char *code_skip_space(const char *at);
// The end of the token before `at`, or the start of `text`.
const char *code_skip_space_back(const char *text, const char *at);

Location code_location(const char *text, const char *at, int file);
// The start of a line, counted from 1, or NULL.
const char *code_line_start(const char *text, int line);

// A preprocessor line. The offsets serve both the text and its mask.
typedef struct {
    size_t start, end; // from the `#` to the newline that ends it, past any continuation lines
    size_t argument;   // of what follows the name
    char name[16];     // "include"; empty for a line marker
} Directive;

// Steps to the next directive in masked text. Start with a zeroed `directive`.
bool code_next_directive(const char *mask, Directive *directive);
// The file that an #include names, or NULL for any other directive. The caller frees it.
char *code_included_name(const char *text, const Directive *directive);
