// A recursive-descent parser that emits postfix steps, and a stack machine that runs them.
#include "lab/expression.h"

#include "base/error.h"

#include <math.h>

// It bounds the parser's recursion and the machine's stack.
enum { LENGTH_LIMIT = 200 };

typedef enum { PUSH_NUMBER, PUSH_SCALAR, ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM, CEILING } Operation;

typedef struct {
    Operation operation;
    double number;
    int parameter;
} Step;

typedef struct {
    const char *next;
    const Signature *signature;
    GArray *steps;
    GError **error;
} Parser;

static const struct {
    const char *name;
    Operation operation;
    int argument_count;
} functions[] = {{"min", MINIMUM, 2}, {"max", MAXIMUM, 2}, {"ceil", CEILING, 1}};

static bool parse_sum(Parser *parser);

static bool emit(Parser *parser, Step step)
{
    g_array_append_val(parser->steps, step);
    return true;
}

static char peek(Parser *parser)
{
    while (g_ascii_isspace(*parser->next)) parser->next++;
    return *parser->next;
}

static bool accept(Parser *parser, char wanted)
{
    if (peek(parser) != wanted) return false;
    parser->next++;
    return true;
}

static bool expected(Parser *parser, const char *what)
{
    if (!peek(parser)) return fail(parser->error, "it ends where %s should be", what);
    return fail(parser->error, "`%s` stands where %s should be", parser->next, what);
}

// call = name "(" sum ("," sum)* ")"
static bool parse_call(Parser *parser, const char *name)
{
    for (size_t f = 0; f < G_N_ELEMENTS(functions); f++) {
        if (!g_str_equal(name, functions[f].name)) continue;
        for (int i = 0; i < functions[f].argument_count; i++) {
            if (i && !accept(parser, ',')) return expected(parser, "a comma");
            if (!parse_sum(parser)) return false;
        }
        return accept(parser, ')') ? emit(parser, (Step){.operation = functions[f].operation})
                                   : expected(parser, "`)`");
    }
    return fail(parser->error, "there is no function `%s`; there are min, max and ceil", name);
}

static bool parse_name(Parser *parser)
{
    const char *start = parser->next;
    while (g_ascii_isalnum(*parser->next) || *parser->next == '_') parser->next++;
    g_autofree char *name = g_strndup(start, parser->next - start);
    if (accept(parser, '(')) return parse_call(parser, name);
    for (int i = 0; i < parser->signature->count; i++) {
        const Parameter *parameter = &parser->signature->parameters[i];
        if (parameter->role == PARAMETER_SCALAR && g_str_equal(parameter->name, name))
            return emit(parser, (Step){.operation = PUSH_SCALAR, .parameter = i});
    }
    return fail(parser->error, "`%s` is not a scalar parameter of %s()", name, parser->signature->name);
}

// factor = number | name | call | "(" sum ")"
static bool parse_factor(Parser *parser)
{
    if (accept(parser, '(')) return parse_sum(parser) && (accept(parser, ')') || expected(parser, "`)`"));
    if (g_ascii_isalpha(peek(parser)) || peek(parser) == '_') return parse_name(parser);
    if (!g_ascii_isdigit(peek(parser))) return expected(parser, "a number or a name");
    char *end;
    double number = g_ascii_strtod(parser->next, &end);
    parser->next = end;
    return emit(parser, (Step){.operation = PUSH_NUMBER, .number = number});
}

// product = factor (("*" | "/") factor)*
static bool parse_product(Parser *parser)
{
    if (!parse_factor(parser)) return false;
    while (peek(parser) == '*' || peek(parser) == '/') {
        Step step = {.operation = *parser->next++ == '*' ? MULTIPLY : DIVIDE};
        if (!parse_factor(parser)) return false;
        emit(parser, step);
    }
    return true;
}

// sum = product (("+" | "-") product)*
static bool parse_sum(Parser *parser)
{
    if (!parse_product(parser)) return false;
    while (peek(parser) == '+' || peek(parser) == '-') {
        Step step = {.operation = *parser->next++ == '+' ? ADD : SUBTRACT};
        if (!parse_product(parser)) return false;
        emit(parser, step);
    }
    return true;
}

Expression *expression_parse(const char *text, const Signature *signature, GError **error)
{
    if (strlen(text) > LENGTH_LIMIT) {
        fail(error, "an expression can be at most %d characters long", LENGTH_LIMIT);
        return NULL;
    }
    g_autoptr(Expression) expression = g_new(Expression, 1);
    *expression = (Expression){g_strdup(text), g_array_new(FALSE, FALSE, sizeof(Step))};
    Parser parser = {text, signature, expression->steps, error};
    if (!parse_sum(&parser) || (peek(&parser) && !expected(&parser, "one of + - * /"))) return NULL;
    return g_steal_pointer(&expression);
}

void expression_free(Expression *expression)
{
    if (!expression) return;
    g_free(expression->text);
    g_array_unref(expression->steps);
    g_free(expression);
}

static double combine(Operation operation, double left, double right)
{
    switch (operation) {
    case ADD: return left + right;
    case SUBTRACT: return left - right;
    case MULTIPLY: return left * right;
    case DIVIDE: return left / right;
    case MINIMUM: return fmin(left, right);
    default: return fmax(left, right);
    }
}

double expression_value(const Expression *expression, const double *scalars)
{
    double stack[LENGTH_LIMIT] = {0};
    int top = 0;
    for (guint i = 0; i < expression->steps->len; i++) {
        const Step *step = &g_array_index(expression->steps, Step, i);
        switch (step->operation) {
        case PUSH_NUMBER: stack[++top] = step->number; break;
        case PUSH_SCALAR: stack[++top] = scalars[step->parameter]; break;
        case CEILING: stack[top] = ceil(stack[top]); break;
        default: stack[top - 1] = combine(step->operation, stack[top - 1], stack[top]); top--;
        }
    }
    return stack[top];
}
