#include "diagnose/survey_text.h"

#include <math.h>

static const char *array_name(const AccessSite *site)
{
    return site->index.base.name ? site->index.base.name : site->object->variable.name;
}

const char *say_array(const Survey *survey, const AccessSite *site)
{
    return array_name(site) ? say(survey->subject, "`%s`", array_name(site))
                            : say_object(survey->subject, site->object);
}

static const char *built_in_name(AtomKind kind)
{
    switch (kind) {
    case ATOM_THREAD: return "threadIdx";
    case ATOM_BLOCK: return "blockIdx";
    case ATOM_BLOCK_SIZE: return "blockDim";
    case ATOM_GRID_SIZE: return "gridDim";
    default: return NULL;
    }
}

// The operand beside a `*` on the atom's line that starts with `name`, as in `row * m.width`.
static Span find_factor(const Code *code, Span line, const char *name)
{
    for (int i = line.first; name && i < line.end; i++) {
        Span operand = syntax_operand(code, i);
        if (token_is(code, i, name) && (token_is(code, operand.first - 1, "*") || token_is(code, operand.end, "*")))
            return operand;
    }
    return (Span){0};
}

static bool is_struct_member(const Survey *survey, const Atom *atom)
{
    const TraceNode *node = trace_node(survey->trace, atom->source);
    const LaunchRecord *launch = atom->kind == ATOM_PARAMETER ? subject_launch(survey->subject, node->launch) : NULL;
    return launch && atom->which < launch->kernel->parameter_count &&
           launch->module->symbols[launch->kernel->parameters[atom->which]].size > sizeof(uint64_t);
}

static const char *atom_text(const Survey *survey, const Atom *atom);

static const char *terms_text(const Survey *survey, const Coordinate *coordinate)
{
    const Subject *subject = survey->subject;
    const char *text = NULL;
    for (int i = coordinate->count - 1; i >= 0; i--) {
        const Part *part = &coordinate->parts[i];
        const char *term = atom_text(survey, &part->atom);
        if (part->atom.kind == ATOM_COUNTER && !part->atom.own_step) term = "round";
        if (part->step != 1 && part->step != part->atom.own_step)
            term = say(subject, "%s * %s", term,
                       part->scale.value == part->step ? atom_text(survey, &part->scale)
                                                       : say_number(subject, part->step));
        text = text ? say(subject, "%s + %s", text, term) : term;
    }
    if (!text) return say_number(subject, coordinate->offset);
    if (!coordinate->offset) return text;
    return say(subject, "%s %c %s", text, coordinate->offset < 0 ? '-' : '+',
               say_number(subject, ABS(coordinate->offset)));
}

static const char *variable_name(const Survey *survey, const Coordinate *coordinate)
{
    return trace_node(survey->trace, coordinate->variable)->name;
}

static const char *atom_text(const Survey *survey, const Atom *atom)
{
    const Subject *subject = survey->subject;
    if (built_in_name(atom->kind)) return say(subject, "%s.%c", built_in_name(atom->kind), "xyz"[atom->which]);
    if (is_struct_member(survey, atom)) {
        Excerpt member = excerpt_atom(survey, atom);
        if (token_is(member.code, member.span.first + 1, ".") && member.span.end == member.span.first + 3)
            return say_excerpt(subject, member);
    } else if (atom->name) {
        return atom->name;
    }
    if (atom->kind == ATOM_QUOTIENT || atom->kind == ATOM_REMAINDER) {
        Coordinate dividend;
        coordinate_of_dividend(survey, atom, &dividend);
        const char *name = variable_name(survey, &dividend);
        return say(subject, "%s %c %lld", name ? name : say(subject, "(%s)", terms_text(survey, &dividend)),
                   atom->kind == ATOM_QUOTIENT ? '/' : '%', llround(atom->divisor));
    }
    return atom->kind < ATOM_THREAD ? say(subject, "%" G_GINT64_FORMAT, atom->value) : "...";
}

const char *say_atom(const Survey *survey, const Atom *atom)
{
    const char *text = atom_text(survey, atom);
    if (atom->name && built_in_name(atom->kind)) return say(survey->subject, "`%s` (`%s`)", atom->name, text);
    return say(survey->subject, "`%s`", text);
}

const char *say_factor(const Survey *survey, const Atom *atom)
{
    const char *text = atom_text(survey, atom), *number = say_number(survey->subject, atom->value);
    return g_ascii_isdigit(*text) ? number : say(survey->subject, "`%s` (%s)", text, number);
}

const char *say_coordinate(const Survey *survey, const Coordinate *coordinate)
{
    const TraceNode *variable = trace_node(survey->trace, coordinate->variable);
    bool is_whole = variable->name && (!coordinate->offset || coordinate_part(coordinate, ATOM_COUNTER) ||
                                       trace_integer(variable) == coordinate->value);
    return say(survey->subject, "`%s`", is_whole ? variable->name : terms_text(survey, coordinate));
}

const char *side_name(const AccessSite *site, int side)
{
    return !site->index.is_split ? "element" : side == ROW ? "row" : "column";
}

void note_formula(const Survey *survey, Finding *finding, const AccessSite *site)
{
    const Index *index = &site->index;
    if (!index->at[ROW].is_regular || !index->at[COLUMN].is_regular) return;
    const char *verb = site->writes ? "written" : "read", *column = terms_text(survey, &index->at[COLUMN]);
    if (index->is_split)
        finding_note(finding, "%s is %s at row `%s`, column `%s`", say_array(survey, site), verb,
                     terms_text(survey, &index->at[ROW]), column);
    else
        finding_note(finding, "%s is %s at element `%s`", say_array(survey, site), verb, column);
}

Excerpt excerpt_site(const Survey *survey, const AccessSite *site)
{
    return excerpt_access(survey->subject, site->at, array_name(site), site->writes);
}

static Span find_atom(const Code *code, Span span, const Atom *atom)
{
    const char *built_in = built_in_name(atom->kind);
    Span found = find_factor(code, span, atom->name);
    for (int i = span.first; i < span.end && span_is_empty(found); i++)
        if ((atom->name && token_is(code, i, atom->name)) ||
            (built_in && token_is(code, i, built_in) && code_token(code, i + 2)->text[0] == "xyz"[atom->which]))
            found = syntax_operand(code, i);
    return found;
}

Excerpt excerpt_atom(const Survey *survey, const Atom *atom)
{
    Location at = trace_node(survey->trace, atom->use ? atom->use : atom->source)->at;
    const Code *code = subject_code(survey->subject, at);
    Span line = code_line(code, at.line), found = find_atom(code, line, atom);
    for (int i = line.first; i < line.end && span_is_empty(found) && is_struct_member(survey, atom); i++)
        if (token_is(code, i, "*") && token_is(code, i + 2, ".")) found = syntax_operand(code, i + 1);
    return span_is_empty(found) ? excerpt_statement(survey->subject, at) : excerpt_of(code, found);
}

Excerpt excerpt_stride(const Survey *survey, const AccessSite *site)
{
    Excerpt access = excerpt_site(survey, site), anywhere = excerpt_atom(survey, &site->index.stride);
    Span inside = find_factor(access.code, access.span, site->index.stride.name);
    return span_is_empty(inside) || !location_same_line(access.at, anywhere.at) ? anywhere
                                                                                : excerpt_of(access.code, inside);
}

Excerpt excerpt_index(const Survey *survey, const AccessSite *site)
{
    Location at = site->index.is_split ? excerpt_atom(survey, &site->index.stride).at : site->at;
    return location_same_line(at, site->at) ? excerpt_site(survey, site) : excerpt_statement(survey->subject, at);
}

// What the source gives a variable at an assignment; for a bare call of a helper, what that returns.
static Excerpt excerpt_assigned(const Survey *survey, TraceId id)
{
    const TraceNode *variable = trace_node(survey->trace, id);
    const Code *code = subject_code(survey->subject, variable->at);
    Span line = code_line(code, variable->at.line);
    Assignment assignment;
    if (!variable->name || !syntax_last_assignment(code, variable->name, line.end, &assignment) ||
        !span_holds(line, assignment.name))
        return (Excerpt){.code = code};
    for (Assignment earlier;
         syntax_last_assignment(code, variable->name, assignment.name, &earlier) && span_holds(line, earlier.name);)
        assignment = earlier;
    Span value = assignment.value;
    FunctionSyntax helper;
    if (value.end == value.first + 3 && token_is(code, value.first + 1, "(") &&
        syntax_function_named(code, code->tokens[value.first].text, &helper)) {
        int keyword = span_find(code, (Span){helper.body, code->tokens[helper.body].partner}, "return");
        if (keyword >= 0) value = (Span){keyword + 1, syntax_statement(code, keyword).end};
    }
    return excerpt_of(code, value);
}

Excerpt excerpt_alias(const Survey *survey, const Atom *atom)
{
    Excerpt value = excerpt_assigned(survey, atom->named_by);
    return span_is_empty(value.span) ? excerpt_atom(survey, atom) : value;
}

// A compiler computes `blockIdx.y * 16` once for two lines, so the coordinate's own line is searched first.
Excerpt excerpt_part(const Survey *survey, const Coordinate *coordinate, const Atom *atom)
{
    Excerpt value = excerpt_assigned(survey, coordinate->variable);
    Span found = find_atom(value.code, value.span, atom);
    return span_is_empty(found) ? excerpt_atom(survey, atom) : excerpt_of(value.code, found);
}

Excerpt excerpt_variable(const Survey *survey, const Coordinate *coordinate)
{
    Excerpt value = excerpt_assigned(survey, coordinate->variable);
    return coordinate_part(coordinate, ATOM_COUNTER) ? excerpt_definition(value) : value;
}

// A name for the bare position in a block is right in itself if it also indexes a tile, or goes into a longer sum.
static bool is_sound_alias(const Survey *survey, const Coordinate *coordinate)
{
    const Atom *alias = &coordinate->parts[0].atom;
    if (coordinate->count != 1 || !alias->name || alias->named_by != coordinate->variable) return false;
    FOR_EACH_SITE (site, survey)
        for (const Coordinate *at = site->index.at; at <= site->index.at + COLUMN; at++)
            for (int i = 0; i < at->count && (at->count > 1 || site->object->space == PTX_SHARED); i++)
                if (g_strcmp0(at->parts[i].atom.name, alias->name) == 0) return true;
    return false;
}

Excerpt excerpt_coordinate(const Survey *survey, const AccessSite *site, const Coordinate *coordinate)
{
    if (is_sound_alias(survey, coordinate)) return excerpt_site(survey, site);
    Excerpt value = excerpt_variable(survey, coordinate);
    if (!span_is_empty(value.span)) return value;
    Location use = coordinate->count ? trace_node(survey->trace, coordinate->parts[0].atom.use)->at : site->at;
    return !use.line || location_same_line(use, site->at) ? excerpt_site(survey, site)
                                                          : excerpt_statement(survey->subject, use);
}

static Span comparison_around(const Code *code, int operator)
{
    static const char *const ends = "&& || ? : ; , = return";
    int first = operator, end = operator, open = code->tokens[operator].parent;
    while (first - 1 > open && !token_is_any(code, first - 1, ends))
        first = token_closes(code, first - 1) ? code->tokens[first - 1].partner : first - 1;
    while (end < code->count && !token_closes(code, end) && !token_is_any(code, end, ends)) end = token_skip(code, end);
    return (Span){first, end};
}

Excerpt excerpt_guard(const Survey *survey, const Guard *guard)
{
    Location at = trace_node(survey->trace, guard->comparison)->at;
    const Code *code = subject_code(survey->subject, at);
    Span line = code_line(code, at.line), best = {0};
    const char *subject_name = variable_name(survey, &guard->subject);
    int best_score = -1;
    bool is_tied = false;
    for (int i = line.first; i < line.end; i++) {
        if (!token_is_any(code, i, "< <= > >=")) continue;
        Span comparison = comparison_around(code, i);
        int score = 2 * (subject_name && span_find(code, comparison, subject_name) >= 0) +
                    (guard->bound.name && span_find(code, comparison, guard->bound.name) >= 0);
        for (int part = 0; part < guard->subject.count; part++) {
            const char *name = guard->subject.parts[part].atom.name;
            score += name && span_find(code, comparison, name) >= 0;
        }
        is_tied = score == best_score || (is_tied && score < best_score);
        if (score > best_score) best = comparison;
        best_score = MAX(score, best_score);
    }
    if (!span_is_empty(best) && !is_tied) return excerpt_of(code, best);
    Span condition = syntax_condition(code, syntax_statement_at(code, at).first);
    return span_holds(line, condition.first) && !span_is_empty(condition) ? excerpt_of(code, condition)
                                                                          : (Excerpt){code, {0}, {at.file, at.line, 0}};
}

static bool is_sound(const Survey *survey, const AccessSite *site)
{
    if (!site->has_shape || (site->index.is_split && site->index.row_step != site->pitch)) return false;
    for (int side = site->index.is_split ? ROW : COLUMN; side <= COLUMN; side++) {
        int64_t bound = 0;
        if (!index_guard(survey, &site->index, &site->index.at[side], &bound) || bound != site->extent[side])
            return false;
    }
    return true;
}

Excerpt excerpt_or_caller(const Survey *survey, const AccessSite *site, Excerpt place)
{
    const Code *code = place.code;
    FunctionSyntax helper, kernel;
    if (!array_name(site) || !syntax_function_around(code, code_token_at(code, place.at), &helper) ||
        !syntax_function_named(code, site->launch->kernel->source_name, &kernel) || helper.name == kernel.name)
        return place;
    bool serves_others = false;
    FOR_EACH_SITE (other, survey)
        serves_others |=
            other->object != site->object && location_same_line(other->at, site->at) && is_sound(survey, other);
    for (int i = kernel.body; serves_others && i < code->tokens[kernel.body].partner; i++) {
        if (!token_is(code, i, code->tokens[helper.name].text)) continue;
        Span call = syntax_operand(code, i);
        if (span_find(code, call, array_name(site)) >= 0) return excerpt_of(code, call);
    }
    return place;
}
