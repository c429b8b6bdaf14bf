// Reads the backward slice of a traced integer as a sum of terms, each one thing that varies (a built-in index, a loop
// counter) times things that do not (constants, parameters, blockDim). Every atom remembers where the source used it.
#pragma once

#include "diagnose/diagnosis.h"
#include "engine/trace.h"

typedef enum {
    ATOM_NONE,
    // The same for every thread of a launch.
    ATOM_CONSTANT,
    ATOM_PARAMETER,
    ATOM_BLOCK_SIZE,
    ATOM_GRID_SIZE,
    ATOM_COMPUTED,
    // Those that vary, from the finest to the coarsest.
    ATOM_THREAD,
    ATOM_REMAINDER,
    ATOM_QUOTIENT,
    ATOM_COUNTER, // how many times a loop has gone round
    ATOM_BLOCK,
    ATOM_PRODUCT, // of two things that vary
    ATOM_OPAQUE,
} AtomKind;

// Bits for the built-in indices that a value depends on.
enum { DEPENDS_ON_THREAD = 1, DEPENDS_ON_BLOCK = 8, DEPENDS_ON_ANY_BLOCK = 8 | 16 | 32, DEPENDS_ON_LOOP = 64 };

typedef struct {
    AtomKind kind;
    int which;         // the axis of a built-in, or the index of a parameter
    unsigned depends;  // the bits above, shifted left by the axis
    int64_t value;     // for the traced thread
    uint64_t identity; // equal for equal things
    double divisor;    // of a quotient or a remainder
    TraceId source;    // its own node; for a quotient or a remainder, the dividend's
    TraceId use;       // the first arithmetic on it, or 0
    const char *name;  // the first variable that holds just this
    TraceId named_by;
    int64_t own_step; // of a counter, unless its first value varies
} Atom;

enum { TERM_MAX_SCALES = 5, FORMULA_MAX_TERMS = 12 };

typedef struct {
    Atom index;                   // ATOM_NONE in a term that does not vary
    Atom scales[TERM_MAX_SCALES]; // innermost first
    int scale_count;
    bool negative;
} Term;

typedef struct {
    Term terms[FORMULA_MAX_TERMS];
    int count;
} Formula;

typedef struct FormulaReader FormulaReader;

FormulaReader *formula_reader_new(const Subject *subject, const Trace *trace);
void formula_reader_free(FormulaReader *reader);

// What does not fit the form becomes an opaque atom.
void formula_read(FormulaReader *reader, TraceId node, Formula *formula);
// The left side of a comparison minus its right.
void formula_read_difference(FormulaReader *reader, TraceId comparison, Formula *formula);
// The assignment to the outermost variable, in the formula just read, whose value has this signature; or 0.
TraceId formula_variable(const FormulaReader *reader, uint64_t signature);

int64_t term_coefficient(const Term *term);
// Two sums have the same signature when their varying terms are equal, however they were written.
uint64_t formula_signature(const Formula *formula);
int64_t trace_integer(const TraceNode *node);
