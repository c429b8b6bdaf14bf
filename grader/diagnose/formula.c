// A loop counter is a variable that a loop adds to: it reads as its first value plus a count times its step. Compilers
// divide by constants with shifts and multiplications even unoptimised; those read as the divisions that they stand
// for, taking indices to be non-negative.
#include "diagnose/formula.h"

#include <math.h>

enum { MAX_DEPTH = 96, MAX_VISITS = 4000, MAX_JOINS = 4 };

struct FormulaReader {
    const Subject *subject;
    const Trace *trace;
    GHashTable *counters;  // the identity of a counter's first assignment -> a TraceId that steps it
    GHashTable *in_loop;   // the identity of an assignment -> whether a loop repeats it
    GHashTable *variables; // signature -> TraceId
    int depth, visits;
};

static void read_node(FormulaReader *reader, TraceId id, Formula *formula);

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t bits = (a * UINT64_C(0x9E3779B97F4A7C15)) ^ (b + UINT64_C(0xC2B2AE3D27D4EB4F));
    bits = (bits ^ bits >> 31) * UINT64_C(0xBF58476D1CE4E5B9);
    return bits ^ bits >> 29;
}

int64_t trace_integer(const TraceNode *node)
{
    return node->value >> 32 ? (int64_t)node->value : (int32_t)node->value;
}

int64_t term_coefficient(const Term *term)
{
    uint64_t product = term->negative ? -UINT64_C(1) : 1;
    for (int i = 0; i < term->scale_count; i++) product *= (uint64_t)term->scales[i].value;
    return (int64_t)product;
}

uint64_t formula_signature(const Formula *formula)
{
    uint64_t signature = 0;
    for (int i = 0; i < formula->count; i++)
        signature += formula->terms[i].index.identity * (uint64_t)term_coefficient(&formula->terms[i]);
    return signature;
}

static unsigned formula_depends(const Formula *formula)
{
    unsigned depends = 0;
    for (int i = 0; i < formula->count; i++) depends |= formula->terms[i].index.depends;
    return depends;
}

static bool varies(const Formula *formula)
{
    for (int i = 0; i < formula->count; i++)
        if (formula->terms[i].index.kind) return true;
    return false;
}

static const TraceNode *node_at(const FormulaReader *reader, TraceId id)
{
    return trace_node(reader->trace, id);
}

// Loop counters

static bool only_moves_bits(const TraceNode *node)
{
    const PtxInstruction *instruction = node->instruction;
    if (node->kind != TRACE_OPERATION) return false;
    if (!instruction) return true;
    if (instruction->opcode == PTX_CVT)
        return !ptx_type_is_float(instruction->type) && !ptx_type_is_float(instruction->source_type);
    return instruction->opcode == PTX_MOV || instruction->opcode == PTX_CVTA || instruction->opcode == PTX_LD;
}

// The node that a value was moved from, or 0. A struct's members are joined into wider words and split again.
static TraceId moved_from(const FormulaReader *reader, const TraceNode *node, int64_t value, int depth)
{
    if (!only_moves_bits(node) || depth > MAX_JOINS) return 0;
    if (node->instruction && node->instruction->opcode == PTX_CVTA) return node->inputs[0];
    for (int i = 1; i >= 0; i--)
        if (node->inputs[i] && trace_integer(node_at(reader, node->inputs[i])) == value) return node->inputs[i];
    TraceId found = 0;
    for (int i = 1; i >= 0 && !found; i--) {
        const TraceNode *word = node_at(reader, node->inputs[i]);
        while (word->kind == TRACE_ASSIGN) word = node_at(reader, word->inputs[0]);
        found = moved_from(reader, word, value, depth + 1);
    }
    return found;
}

static TraceId skip_moves(const FormulaReader *reader, TraceId id)
{
    for (TraceId from; (from = moved_from(reader, node_at(reader, id), trace_integer(node_at(reader, id)), 0));)
        id = from;
    return id;
}

static bool holds_variable(const TraceNode *node, const char *name)
{
    return (node->kind == TRACE_ASSIGN || node->kind == TRACE_PARAMETER) && g_strcmp0(node->name, name) == 0;
}

static uint64_t assignment_identity(const TraceNode *node)
{
    return mix(g_str_hash(node->name ? node->name : ""), (uint64_t)node->at.file << 32 | (uint32_t)node->at.line);
}

// Past assignments that give a variable its own value, as nvcc's registers and a helper's parameters do.
static TraceId skip_copies(const FormulaReader *reader, TraceId id)
{
    for (const TraceNode *node; (node = node_at(reader, id))->kind == TRACE_ASSIGN;) {
        TraceId input = skip_moves(reader, node->inputs[0]);
        if (!holds_variable(node_at(reader, input), node->name)) break;
        id = input;
    }
    return id;
}

static bool is_in_loop(FormulaReader *reader, const TraceNode *node)
{
    void *key = GSIZE_TO_POINTER(assignment_identity(node)), *known;
    if (g_hash_table_lookup_extended(reader->in_loop, key, NULL, &known)) return known != NULL;
    const Code *code = subject_code(reader->subject, node->at);
    Span line = code_line(code, node->at.line);
    bool in_loop = span_find(code, line, "for") >= 0 || span_find(code, line, "while") >= 0 ||
                   (!span_is_empty(line) && syntax_enclosing_loop(code, line.first) >= 0);
    g_hash_table_insert(reader->in_loop, key, GINT_TO_POINTER(in_loop));
    return in_loop;
}

// If an assignment in a loop computes a variable from its last value: that value's node, with the other operand.
static TraceId stepped_from(FormulaReader *reader, TraceId id, TraceId *step)
{
    const TraceNode *node = node_at(reader, id);
    if (node->kind != TRACE_ASSIGN) return 0;
    const TraceNode *operation = node_at(reader, skip_moves(reader, node->inputs[0]));
    if (operation->kind != TRACE_OPERATION || !operation->instruction ||
        ptx_type_is_float(operation->instruction->type))
        return 0;
    for (int side = 0; side < 2; side++) {
        TraceId operand = skip_moves(reader, operation->inputs[side]);
        if (!holds_variable(node_at(reader, operand), node->name) || !is_in_loop(reader, operation)) continue;
        *step = operation->inputs[1 - side];
        return skip_copies(reader, operand);
    }
    return 0;
}

// A counter's first value looks like any other assignment, until something steps it.
static void find_counters(FormulaReader *reader)
{
    const TraceNode *previous = NULL;
    for (TraceId id = 1; id < reader->trace->nodes->len; id++) {
        const TraceNode *node = node_at(reader, id);
        if (node->kind != TRACE_ASSIGN) continue;
        if (previous && previous->name == node->name && location_equal(previous->at, node->at)) continue;
        previous = node;
        TraceId step, first = stepped_from(reader, id, &step);
        if (first && !stepped_from(reader, first, &step))
            g_hash_table_insert(reader->counters, GSIZE_TO_POINTER(assignment_identity(node_at(reader, first))),
                                GUINT_TO_POINTER(id));
    }
}

// Building formulas

static void set_atom(Formula *formula, Atom atom)
{
    formula->count = 1;
    if (atom.kind >= ATOM_THREAD)
        formula->terms[0] = (Term){.index = atom};
    else
        formula->terms[0] = (Term){.scales = {atom}, .scale_count = 1};
}

static Atom atom_of(const FormulaReader *reader, AtomKind kind, TraceId id)
{
    return (Atom){.kind = kind, .value = trace_integer(node_at(reader, id)), .source = id};
}

static void set_irregular(FormulaReader *reader, Formula *formula, AtomKind kind, TraceId id, unsigned depends)
{
    Atom atom = atom_of(reader, kind, id);
    atom.depends = depends;
    atom.identity = mix(kind, (uintptr_t)node_at(reader, id)->instruction);
    set_atom(formula, atom);
}

static void mark_used(Formula *formula, TraceId operation)
{
    for (Term *term = formula->terms; term < formula->terms + formula->count; term++) {
        if (term->index.kind && !term->index.use) term->index.use = operation;
        for (int i = 0; i < term->scale_count; i++)
            if (!term->scales[i].use) term->scales[i].use = operation;
    }
}

static bool add(Formula *sum, const Formula *other, bool negated)
{
    if (sum->count + other->count > FORMULA_MAX_TERMS) return false;
    for (int i = 0; i < other->count; i++) {
        sum->terms[sum->count] = other->terms[i];
        sum->terms[sum->count++].negative ^= negated;
    }
    return true;
}

static bool scale(Formula *formula, const Term *factor)
{
    for (Term *term = formula->terms; term < formula->terms + formula->count; term++) {
        if (term->scale_count + factor->scale_count > TERM_MAX_SCALES) return false;
        for (int i = 0; i < factor->scale_count; i++) term->scales[term->scale_count++] = factor->scales[i];
        term->negative ^= factor->negative;
    }
    return true;
}

// A formula that does not vary, as a single term.
static Term as_factor(const Formula *formula, TraceId operation)
{
    if (formula->count == 1) return formula->terms[0];
    uint64_t sum = 0;
    for (int i = 0; i < formula->count; i++) sum += (uint64_t)term_coefficient(&formula->terms[i]);
    return (Term){.scales = {{.kind = ATOM_COMPUTED, .value = (int64_t)sum, .use = operation}}, .scale_count = 1};
}

static bool scale_by_constant(Formula *formula, int64_t value, TraceId operation)
{
    return scale(formula,
                 &(Term){.scales = {{.kind = ATOM_CONSTANT, .value = value, .use = operation}}, .scale_count = 1});
}

static bool multiply(FormulaReader *reader, TraceId id, Formula *left, Formula *right)
{
    if (varies(left) && varies(right)) {
        set_irregular(reader, left, ATOM_PRODUCT, id, formula_depends(left) | formula_depends(right));
        return true;
    }
    bool swapped = varies(right);
    Term factor = as_factor(swapped ? left : right, id);
    if (swapped) *left = *right;
    return scale(left, &factor);
}

static void set_division(FormulaReader *reader, Formula *formula, AtomKind kind, TraceId id, double divisor)
{
    Atom atom = {.kind = kind,
                 .depends = formula_depends(formula),
                 .divisor = divisor,
                 .use = id,
                 .source = node_at(reader, id)->inputs[0]};
    const Term *only = formula->count == 1 && formula->terms[0].scale_count == 0 ? formula->terms : NULL;
    if (kind == ATOM_QUOTIENT && only && only->index.kind == ATOM_QUOTIENT) {
        atom.divisor *= only->index.divisor;
        atom.source = only->index.source;
        read_node(reader, atom.source, formula);
    }
    int64_t dividend = trace_integer(node_at(reader, atom.source)), whole = MAX(llround(atom.divisor), 1);
    atom.value = kind == ATOM_QUOTIENT ? dividend / whole : dividend % whole;
    atom.identity = mix(mix(kind, formula_signature(formula)), (uint64_t)whole);
    set_atom(formula, atom);
}

// x - x / d * d
static bool subtract_multiple(FormulaReader *reader, TraceId id, Formula *left, const Formula *right)
{
    const Term *term = right->terms;
    if (right->count != 1 || term->index.kind != ATOM_QUOTIENT) return false;
    int64_t divisor = llround(term->index.divisor);
    if (term_coefficient(term) != divisor ||
        term->index.identity != mix(mix(ATOM_QUOTIENT, formula_signature(left)), (uint64_t)divisor))
        return false;
    set_division(reader, left, ATOM_REMAINDER, id, (double)divisor);
    return true;
}

static bool is_power_of_two(int64_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

// Operations on something that varies and something that does not.
static bool apply_constant(FormulaReader *reader, TraceId id, Formula *left, int64_t constant)
{
    const PtxInstruction *instruction = node_at(reader, id)->instruction;
    int bits = 8 * ptx_type_size(instruction->type);
    switch (instruction->opcode) {
    case PTX_SHL: return constant >= 0 && constant < 32 && scale_by_constant(left, INT64_C(1) << constant, id);
    case PTX_SHR:
        if (constant < 0 || constant >= bits) return false;
        if (constant == bits - 1)
            left->count = 0; // the sign
        else
            set_division(reader, left, ATOM_QUOTIENT, id, ldexp(1, (int)constant));
        return true;
    case PTX_MUL: {
        double magic = bits == 32 ? (double)(uint32_t)constant : (double)(uint64_t)constant;
        if (constant == 0 || (constant < 0 && ptx_type_is_signed(instruction->type))) return false;
        set_division(reader, left, ATOM_QUOTIENT, id, ldexp(1, bits) / magic);
        return true;
    }
    case PTX_DIV:
    case PTX_REM:
        if (constant <= 0) return false;
        set_division(reader, left, instruction->opcode == PTX_DIV ? ATOM_QUOTIENT : ATOM_REMAINDER, id,
                     (double)constant);
        return true;
    case PTX_AND:
        if (constant > INT32_MAX || constant < INT32_MIN) return false;
        if (is_power_of_two(constant + 1)) {
            set_division(reader, left, ATOM_REMAINDER, id, (double)(constant + 1));
            return true;
        }
        if (!is_power_of_two(-constant)) return false;
        set_division(reader, left, ATOM_QUOTIENT, id, (double)-constant);
        return scale_by_constant(left, -constant, id);
    default: return false;
    }
}

// Leaves the result in operands[0].
static bool apply(FormulaReader *reader, TraceId id, Formula *operands)
{
    const TraceNode *node = node_at(reader, id);
    const PtxInstruction *instruction = node->instruction;
    if (node->kind != TRACE_OPERATION || !instruction || ptx_type_is_float(instruction->type)) return false;
    switch (instruction->opcode) {
    case PTX_ADD: return add(operands, operands + 1, false);
    case PTX_SUB: return subtract_multiple(reader, id, operands, operands + 1) || add(operands, operands + 1, true);
    case PTX_MAD:
        return instruction->mode != PTX_HI && multiply(reader, id, operands, operands + 1) &&
               add(operands, operands + 2, false);
    case PTX_MUL:
        if (instruction->mode != PTX_HI) return multiply(reader, id, operands, operands + 1);
        break;
    default: break;
    }
    if (!node->inputs[1] || varies(operands + 1) || (!varies(operands) && instruction->opcode != PTX_SHL)) return false;
    return apply_constant(reader, id, operands, trace_integer(node_at(reader, node->inputs[1])));
}

static void read_operation(FormulaReader *reader, TraceId id, Formula *formula)
{
    g_autofree Formula *operands = g_new(Formula, 3);
    unsigned depends = 0;
    bool any_varies = false;
    for (int i = 0; i < 3; i++) {
        read_node(reader, node_at(reader, id)->inputs[i], &operands[i]);
        mark_used(&operands[i], id);
        depends |= formula_depends(&operands[i]);
        any_varies |= varies(&operands[i]);
    }
    if (apply(reader, id, operands))
        *formula = operands[0];
    else if (any_varies)
        set_irregular(reader, formula, ATOM_OPAQUE, id, depends);
    else if (node_at(reader, id)->value == 0)
        formula->count = 0;
    else
        set_atom(formula, atom_of(reader, ATOM_COMPUTED, id));
}

static void read_special(FormulaReader *reader, TraceId id, Formula *formula)
{
    static const AtomKind kinds[] = {ATOM_THREAD, ATOM_BLOCK_SIZE, ATOM_BLOCK, ATOM_GRID_SIZE};
    int special = node_at(reader, id)->detail;
    if (special > PTX_NCTAID_Z) {
        set_irregular(reader, formula, ATOM_OPAQUE, id, DEPENDS_ON_THREAD);
        return;
    }
    Atom atom = atom_of(reader, kinds[special / 3], id);
    atom.which = special % 3;
    if (atom.kind >= ATOM_THREAD) {
        atom.depends = (atom.kind == ATOM_THREAD ? DEPENDS_ON_THREAD : DEPENDS_ON_BLOCK) << atom.which;
        atom.identity = mix(atom.kind, (uint64_t)atom.which);
    }
    set_atom(formula, atom);
}

// Whether the source assigns to a variable at a node's line, which it does not to a helper's parameter.
static bool is_written_out(const FormulaReader *reader, const TraceNode *node)
{
    const Code *code = subject_code(reader->subject, node->at);
    Span line = code_line(code, node->at.line);
    for (int i = line.first; node->name && i < line.end; i++)
        if (token_is(code, i, node->name) && token_is_any(code, i + 1, "= += {")) return true;
    return false;
}

static void name_formula(FormulaReader *reader, TraceId id, Formula *formula)
{
    const TraceNode *node = node_at(reader, id);
    Term *term = formula->terms;
    Atom *atom = formula->count != 1 ? NULL : term->index.kind ? &term->index : term->scales;
    if (atom && term->scale_count == !term->index.kind && !atom->name) {
        atom->name = node->name;
        atom->named_by = id;
    }
    void *signature = GSIZE_TO_POINTER(formula_signature(formula));
    if (signature && (!g_hash_table_contains(reader->variables, signature) || is_written_out(reader, node)))
        g_hash_table_insert(reader->variables, signature, GUINT_TO_POINTER(id));
}

static void read_first_value(FormulaReader *reader, TraceId id, Formula *formula)
{
    const TraceNode *node = node_at(reader, id);
    if (node->kind == TRACE_ASSIGN) {
        read_node(reader, node->inputs[0], formula);
        return;
    }
    Atom atom = atom_of(reader, ATOM_PARAMETER, id);
    atom.which = node->detail;
    atom.name = node->name;
    set_atom(formula, atom);
}

// Adds `rounds` steps like the one at `example` to a counter's first value.
static bool add_steps(FormulaReader *reader, TraceId first, TraceId example, int64_t rounds, Formula *formula)
{
    TraceId step = 0, operation = skip_moves(reader, node_at(reader, example)->inputs[0]);
    stepped_from(reader, example, &step);
    PtxOpcode opcode = node_at(reader, operation)->instruction->opcode;
    g_autofree Formula *steps = g_new(Formula, 1);
    read_node(reader, step, steps);
    if ((opcode != PTX_ADD && opcode != PTX_SUB) || varies(steps)) return false;
    mark_used(steps, operation);
    Term factor = as_factor(steps, operation);
    set_atom(steps, (Atom){.kind = ATOM_COUNTER,
                           .depends = DEPENDS_ON_LOOP,
                           .value = rounds,
                           .source = operation,
                           .own_step = varies(formula) ? 0 : term_coefficient(&factor),
                           .identity = assignment_identity(node_at(reader, first)),
                           .name = node_at(reader, first)->name});
    return (term_coefficient(&factor) == 1 || scale(steps, &factor)) && add(formula, steps, opcode == PTX_SUB);
}

static void read_variable(FormulaReader *reader, TraceId id, Formula *formula)
{
    TraceId first = skip_copies(reader, id), latest = first, step;
    int64_t rounds = 0;
    for (TraceId earlier; (earlier = stepped_from(reader, first, &step)); rounds++) first = earlier;
    uint64_t identity = assignment_identity(node_at(reader, first));
    TraceId example =
        rounds ? latest : GPOINTER_TO_UINT(g_hash_table_lookup(reader->counters, GSIZE_TO_POINTER(identity)));

    read_first_value(reader, first, formula);
    if (example && !add_steps(reader, first, example, rounds, formula)) {
        set_irregular(reader, formula, ATOM_OPAQUE, id, formula_depends(formula) | DEPENDS_ON_LOOP);
        formula->terms[0].index.identity = identity;
    }
    name_formula(reader, first, formula);
}

static void read_load(FormulaReader *reader, TraceId id, Formula *formula)
{
    const TraceNode *load = node_at(reader, id), *store = node_at(reader, load->inputs[1]);
    const ObjectInfo *object = trace_object(reader->trace, load->object);
    PtxSpace space = object ? object->space : PTX_LOCAL;
    bool is_own = space == PTX_LOCAL || space == PTX_PARAM;
    if (is_own && load->inputs[1] && trace_integer(store) == trace_integer(load))
        read_node(reader, store->inputs[1], formula);
    else if (is_own || space == PTX_CONST)
        set_atom(formula, atom_of(reader, ATOM_COMPUTED, id));
    else
        set_irregular(reader, formula, ATOM_OPAQUE, id, ~0U);
}

static void read_node(FormulaReader *reader, TraceId id, Formula *formula)
{
    formula->count = 0;
    if (!id) return;
    id = skip_moves(reader, id);
    const TraceNode *node = node_at(reader, id);
    if (reader->depth >= MAX_DEPTH || ++reader->visits > MAX_VISITS) {
        set_irregular(reader, formula, ATOM_OPAQUE, id, ~0U);
        return;
    }
    reader->depth++;
    switch (node->kind) {
    case TRACE_CONSTANT:
    case TRACE_ADDRESS:
        if (node->value) set_atom(formula, atom_of(reader, ATOM_CONSTANT, id));
        break;
    case TRACE_SPECIAL: read_special(reader, id, formula); break;
    case TRACE_PARAMETER:
    case TRACE_ASSIGN: read_variable(reader, id, formula); break;
    case TRACE_OPERATION:
    case TRACE_CALL: read_operation(reader, id, formula); break;
    case TRACE_LOAD: read_load(reader, id, formula); break;
    default: set_irregular(reader, formula, ATOM_OPAQUE, id, ~0U);
    }
    reader->depth--;
}

void formula_read(FormulaReader *reader, TraceId node, Formula *formula)
{
    reader->visits = 0;
    g_hash_table_remove_all(reader->variables);
    read_node(reader, node, formula);
}

void formula_read_difference(FormulaReader *reader, TraceId comparison, Formula *formula)
{
    Formula right;
    formula_read(reader, node_at(reader, comparison)->inputs[0], formula);
    read_node(reader, node_at(reader, comparison)->inputs[1], &right);
    if (!add(formula, &right, true)) set_irregular(reader, formula, ATOM_OPAQUE, comparison, ~0U);
    mark_used(formula, comparison);
}

TraceId formula_variable(const FormulaReader *reader, uint64_t signature)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->variables, GSIZE_TO_POINTER(signature)));
}

FormulaReader *formula_reader_new(const Subject *subject, const Trace *trace)
{
    FormulaReader *reader = g_new(FormulaReader, 1);
    *reader = (FormulaReader){.subject = subject,
                              .trace = trace,
                              .counters = g_hash_table_new(NULL, NULL),
                              .in_loop = g_hash_table_new(NULL, NULL),
                              .variables = g_hash_table_new(NULL, NULL)};
    find_counters(reader);
    return reader;
}

void formula_reader_free(FormulaReader *reader)
{
    g_hash_table_unref(reader->counters);
    g_hash_table_unref(reader->in_loop);
    g_hash_table_unref(reader->variables);
    g_free(reader);
}
