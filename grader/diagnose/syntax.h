// Finds statements, calls, launches and assignments among tokens. These are searches by shape, good enough to quote
// and to point at; what the code does is always taken from a run.
#pragma once

#include "diagnose/lexer.h"

// The name at a token with its members, subscripts and arguments, such as `a.data[i][j]`.
Span syntax_operand(const Code *code, int token);
// The smallest thing worth quoting at a place: the operand there, or the whole operation if it is an operator.
Span syntax_expression_at(const Code *code, Location at);

// The simple statement around a token, without its `;`. In the head of an `if`, `for` or `while`, it is the head.
Span syntax_statement(const Code *code, int token);
Span syntax_statement_at(const Code *code, Location at);
// The end of the whole statement that starts at a token: past its `;` or `}`, with its body and any `else`.
int syntax_statement_end(const Code *code, int first);

// The keyword of the innermost `if`, `for`, `while` or `do` whose body or `else` holds a token, or -1.
int syntax_enclosing_control(const Code *code, int token);
// The same for loops alone.
int syntax_enclosing_loop(const Code *code, int token);
// The condition of the `if`, `for` or `while` at `keyword`.
Span syntax_condition(const Code *code, int keyword);

// The comma-separated part numbered `index` inside the bracket at `open`.
Span syntax_argument(const Code *code, int open, int index);
int syntax_argument_count(const Code *code, int open);
// The `(` of a call to `name` in the statement at a place, or -1.
int syntax_call_at(const Code *code, Location at, const char *name);
// Without casts and outer parentheses.
Span syntax_strip_casts(const Code *code, Span span);

// Each is a token: the name, the `(` of the parameters and the `{` of the body.
typedef struct {
    int name, parameters, body;
} FunctionSyntax;

bool syntax_function_around(const Code *code, int token, FunctionSyntax *function);
bool syntax_function_named(const Code *code, const char *name, FunctionSyntax *function);
// The token that names a parameter, or -1.
int syntax_parameter_name(const Code *code, const FunctionSyntax *function, int index);

// `configuration` is the `<<<` and `arguments` the `(`; syntax_argument() gives the parts of both.
typedef struct {
    int kernel, configuration, arguments;
} LaunchSyntax;

enum { LAUNCH_PART_GRID, LAUNCH_PART_BLOCK, LAUNCH_PART_SHARED, LAUNCH_PART_STREAM };

bool syntax_launch_at(const Code *code, Location at, LaunchSyntax *launch);
// Whether the parts inside the `<<<` at `open` are written as if the block came first: by their names, or because the
// second is the size of the data divided by the first, and rounded up.
bool syntax_launch_looks_swapped(const Code *code, int open);

// `name = value`, `name.x += value`, `T name(value)`, `T name{value}` or `#define name value`.
typedef struct {
    int name;
    Span value;
} Assignment;

// The nearest one before the token `before`, in its function or else outside any function.
bool syntax_last_assignment(const Code *code, const char *name, int before, Assignment *assignment);
// The token at which `name` is declared, as seen from the token `before`, or -1.
int syntax_declaration(const Code *code, const char *name, int before);
