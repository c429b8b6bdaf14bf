// What the rules of kinds.def work with.
#pragma once

#include "diagnose/syntax.h"
#include "mutate/mutate.h"

typedef struct {
    const Lab *lab;
    const Code *code;
    FunctionSyntax function; // the one that holds the token
    const char *kind, *ids;  // of the rule at work
    GPtrArray *mutants;
} Editor;

#define KIND(name, side, rule, ids) void rule(Editor *editor, int token);
#include "mutate/kinds.def"
#undef KIND

static inline Span one_token(int token)
{
    return (Span){token, token + 1};
}

// Each adds a variant whose finding may point at the span's first line.
Mutant *edit_replace(Editor *editor, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
Mutant *edit_delete(Editor *editor, Span span);
// The finding may also point at the statements on either side. NULL if the statement is the body of an `if` or a loop.
Mutant *edit_delete_statement(Editor *editor, int token);
// Replaces a parameter's name by that of each other `int` parameter of the function. Returns how many it made.
int edit_swap_size(Editor *editor, int token);

// Lets the variant's finding point at these lines too.
void accept_span(const Editor *editor, Mutant *mutant, Span span);
// The same for each line of the function that has this token.
void accept_uses(const Editor *editor, Mutant *mutant, const char *text);

const char *spelling(const Editor *editor, int token);
// As written, with its line breaks. The text lasts as long as the Code.
const char *quote(const Editor *editor, Span span);
Span function_body(const Editor *editor);
// Whether a token names an `int` parameter of its function.
bool is_size(const Editor *editor, int token);

// The parts of `for (int variable = start; variable < bound; step)`.
typedef struct {
    int keyword, variable, start, comparison;
    Span bound, step, whole;
} CountingLoop;

bool counting_loop_at(const Editor *editor, int keyword, CountingLoop *loop);
// Starts it late, ends it early and ends it late.
void edit_loop_range(Editor *editor, const CountingLoop *loop);
