#include "diagnose/too_large.h"

// More than this in one allocation is taken for a wrong size.
#define PLAUSIBLE_BYTES (UINT64_C(32) << 30)
enum { DEFINITION_DEPTH = 6, FEW_ROUNDS = 8 };

// Loops that are sure to end

static bool is_changed(const Code *code, int name)
{
    return token_is_any(code, name + 1, "= += -= *= /= %= <<= >>= &= |= ^= ++ --") ||
           token_is_any(code, name - 1, "++ --");
}

// A product of sizes of the launch and of numbers other than 0.
static bool is_positive(Excerpt amount, int depth)
{
    const Code *code = amount.code;
    for (int i = amount.span.first; i < amount.span.end; i++) {
        if (token_is_any(code, i, "blockDim gridDim")) {
            i += 2;
        } else if (code_token(code, i)->kind == TOKEN_NUMBER) {
            if (g_ascii_strtoull(code_token(code, i)->text, NULL, 0) == 0) return false;
        } else if (!token_is_any(code, i, "* ( ) warpSize")) {
            Excerpt value = excerpt_definition(excerpt_token(code, i));
            if (value.span.first == i || !depth || !is_positive(value, depth - 1)) return false;
        }
    }
    return !span_is_empty(amount.span);
}

static bool steps_up(const Code *code, Span step, const char *counter)
{
    if (step.end - step.first == 2) return span_find(code, step, counter) >= 0 && span_find(code, step, "++") >= 0;
    return token_is(code, step.first, counter) && token_is(code, step.first + 1, "+=") &&
           is_positive(excerpt_of(code, (Span){step.first + 2, step.end}), DEFINITION_DEPTH);
}

// `for (...; i < bound; i++)`, or the same as a `while` that ends with its step, in which nothing else changes either;
// or a `for` over a range.
static bool is_counted(const Code *code, int loop)
{
    Span condition = syntax_condition(code, loop),
         body = {token_skip(code, loop + 1), syntax_statement_end(code, loop)};
    bool is_for = token_is(code, loop, "for");
    if (is_for && span_find(code, (Span){loop, body.first}, ";") < 0) return true;
    if (!token_is_identifier(code, condition.first) || !token_is_any(code, condition.first + 1, "< <=") ||
        span_find(code, condition, "||") >= 0)
        return false;
    Span step = is_for ? (Span){condition.end + 1, body.first - 1} : syntax_statement(code, body.end - 3);
    if (!steps_up(code, step, code_token(code, condition.first)->text)) return false;
    if (!is_for && (syntax_enclosing_control(code, step.first) != loop || span_find(code, body, "continue") >= 0))
        return false;
    for (int i = body.first; i < body.end; i++)
        if (token_is_identifier(code, i) && is_changed(code, i) && !span_holds(step, i) &&
            span_find(code, condition, code_token(code, i)->text) >= 0)
            return false;
    return true;
}

// Whether all the loops that hold any of these lines are counted. Sets `*outermost` to the first, if there is one.
static bool are_loops_counted(const Subject *subject, Location first, int last_line, Excerpt *outermost)
{
    const Code *code = subject_code(subject, first);
    FunctionSyntax function;
    if (!first.line || !syntax_function_around(code, code_token_at(code, first), &function)) return false;
    bool is_first = true;
    for (int i = function.body; i < code->count && code_token(code, i)->line <= MAX(first.line, last_line); i++) {
        if (!token_is_any(code, i, "for while do") ||
            code_token(code, syntax_statement_end(code, i) - 1)->line < first.line)
            continue;
        if (!is_counted(code, i)) return false;
        if (is_first) *outermost = excerpt_of(code, syntax_statement(code, i));
        is_first = false;
    }
    return true;
}

// The same for all the loops that a piece of evidence is in, its callers' too.
static bool is_in_counted_loops(const Subject *subject, const Evidence *evidence, Excerpt *loop)
{
    const Site *site = &evidence->site;
    if (!are_loops_counted(subject, site->at, evidence->other.at.line, loop) ||
        !are_loops_counted(subject, site->caller, 0, loop))
        return false;
    const RuntimeCall *call = subject_call(subject, evidence->call);
    for (int frame = 1; call && frame < CALL_STACK_DEPTH && call->stack[frame].line; frame++)
        if (!are_loops_counted(subject, call->stack[frame], 0, loop)) return false;
    return true;
}

// What to shrink

// Follows the first variable of a size back to the one that is simply given a number.
static Excerpt excerpt_root_size(Excerpt size)
{
    const Code *code = size.code;
    Excerpt root = size;
    for (int depth = 0; depth < DEFINITION_DEPTH; depth++) {
        int name = size.span.first;
        while (name < size.span.end && (!token_is_identifier(code, name) || token_is_any(code, name + 1, "( ::")))
            name++;
        if (name >= size.span.end) break;
        root = excerpt_token(code, name);
        size = excerpt_definition(root);
        if (size.span.first == name) break;
    }
    return root;
}

static Finding *add_excess(const Subject *subject, Excerpt where, const char *message)
{
    return add_finding(subject, finding_new(FINDING_UNSUPPORTED, SEVERITY_WARNING, where.at, "%s", message));
}

static void help_to_shrink(const Subject *subject, Finding *finding, Excerpt size)
{
    finding_help(finding, "shrink %s, and check again: most mistakes show on small sizes too",
                 say_quoted(subject, excerpt_root_size(size), "the sizes"));
}

void explain_partial_launch(const Subject *subject, const Evidence *evidence)
{
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    const RuntimeCall *call = launch ? subject_call(subject, launch->call) : NULL;
    Excerpt where = excerpt_call(subject, call, 0);
    Finding *finding = add_excess(
        subject, where,
        say(subject, "this launch is too large to simulate whole, so the check is partial: %s of its %s blocks ran",
            say_number(subject, evidence->amount), say_number(subject, evidence->limit)));
    add_label(finding, where, "the first, last and edge blocks were checked");
    finding_note(finding, "the other blocks computed nothing, so the program's own results mean nothing here");

    uint64_t steps = launch ? launch->outcome.counts.steps : 0;
    double whole = (double)steps / MAX(evidence->amount, 1) * evidence->limit;
    if (whole < subject->run->counts.steps - steps) {
        finding_note(finding, "the launches before it used up most of the work that cugrade allows a program");
        finding_help(finding, "repeat the launch less often, or shrink its sizes, and check again");
        return;
    }
    Excerpt grid = excerpt_launch_size(subject, launch, LAUNCH_PART_GRID, 0);
    add_label(finding, grid, "this sets the number of blocks");
    if (whole >= 2.0 * evidence->size)
        finding_note(finding, "the whole launch is about %s times the work that cugrade allows",
                     say_number(subject, (int64_t)(whole / evidence->size)));
    help_to_shrink(subject, finding, grid);
}

bool explain_long_work(const Subject *subject, const Evidence *evidence)
{
    if (subject->tried || (evidence->kind != EVIDENCE_ENDLESS_LOOP && (!evidence->limit || evidence->amount)))
        return false;
    Excerpt loop = {0};
    if (!is_in_counted_loops(subject, evidence, &loop) || !loop.code) return false;

    const char *limit = evidence->kind == EVIDENCE_ENDLESS_LOOP ? "more work than cugrade allows one block"
                        : evidence->kind == EVIDENCE_HOST_TIMEOUT
                            ? say(subject, "over %s", say_count(subject, evidence->limit, "second"))
                            : say(subject, "over %s %s", say_number(subject, evidence->limit), evidence->text);
    Finding *finding = add_excess(
        subject, loop,
        say(subject, "this loop is too long to simulate whole, so the check is partial: it takes %s", limit));
    add_label(finding, loop, "the program was stopped in here");
    Span condition = syntax_condition(loop.code, loop.span.first);
    help_to_shrink(subject, finding, excerpt_of(loop.code, (Span){condition.first + 2, condition.end}));
    return true;
}

static bool is_tripped_by_null(const Subject *subject)
{
    return evidence_find(subject->run->evidence, EVIDENCE_HOST_POINTER_ARGUMENT) ||
           evidence_find(subject->run->evidence, EVIDENCE_BAD_POINTER_CALL);
}

bool is_handled_refusal(const Subject *subject, const Evidence *evidence)
{
    return !subject->tried && evidence->kind == EVIDENCE_RESOURCE_LIMIT && evidence->amount &&
           subject->run->end == RUN_EXITED &&
           (subject->run->code == 0 ||
            (subject->run->counts.threads && !evidence_find(subject->run->evidence, EVIDENCE_IGNORED_ERROR))) &&
           !is_tripped_by_null(subject);
}

bool explain_large_memory(const Subject *subject)
{
    const Evidence *refusal = NULL;
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if (!refusal && evidence_is_fault(evidence)) refusal = evidence;
    if (!refusal || refusal->kind != EVIDENCE_RESOURCE_LIMIT || !refusal->amount || refusal->amount > PLAUSIBLE_BYTES ||
        is_handled_refusal(subject, refusal))
        return false;
    // In a loop, memory that is never freed is the likelier cause, unless a few rounds are enough to use it up.
    Excerpt loop = {0}, where = excerpt_statement(subject, refusal->site.at);
    if (!is_in_counted_loops(subject, refusal, &loop) || (loop.code && refusal->amount < refusal->limit / FEW_ROUNDS))
        return false;
    const RuntimeCall *call = subject_call(subject, refusal->call);
    Finding *finding =
        add_excess(subject, where,
                   say(subject, "the program needs more than the %s %s that cugrade has, so it was not checked",
                       say_number(subject, refusal->limit), refusal->text));
    add_label(finding, where, "this asks for %s more", say_count(subject, refusal->amount, "byte"));
    help_to_shrink(subject, finding,
                   call ? excerpt_argument(subject, call, ARGUMENT_SIZE) : (Excerpt){.code = where.code});
    return true;
}
