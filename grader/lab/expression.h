// Arithmetic over a lab's scalar parameters, as in `2 * m * n * k / 4`: numbers, names, + - * /, brackets, and
// min(a, b), max(a, b) and ceil(a). Division does not round.
#pragma once

#include "base/signature.h"

#include <glib.h>

typedef struct {
    char *text;    // as written
    GArray *steps; // in postfix order
} Expression;

Expression *expression_parse(const char *text, const Signature *signature, GError **error);
void expression_free(Expression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_free)

// `scalars` has a value for each of the signature's parameters.
double expression_value(const Expression *expression, const double *scalars);
