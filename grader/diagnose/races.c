// Names a race by what would cure it: a barrier after the writes, a barrier after the reads, an atomic, or a second
// kernel. Two writes that collide are a symptom where an index or a guard is already known to be wrong.
#include "diagnose/calls.h"
#include "diagnose/kernel.h"

enum { WARP_SIZE = 32 };

Excerpt excerpt_side(const Subject *subject, const Evidence *evidence, const Site *site)
{
    return excerpt_access(subject, site->at, evidence->object.variable.name, site->access != ACCESS_READ);
}

const char *say_side(const Subject *subject, const Evidence *evidence, const Site *site)
{
    return say_thread(subject, evidence->launch, site->block, site->thread);
}

static bool writes(const Site *site)
{
    return site->access != ACCESS_READ;
}

// An atomic beside a plain write on another line is the side that wants that write's value.
static const Site *writer_of(const Evidence *race)
{
    return race->site.access == ACCESS_WRITE || race->other.access == ACCESS_READ ? &race->site : &race->other;
}

static bool is_collision(const Evidence *race)
{
    return race->site.access == ACCESS_WRITE && race->other.access == ACCESS_WRITE;
}

static bool is_in_one_block(const Evidence *race)
{
    Dim3 a = race->site.block, b = race->other.block;
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool is_in_one_warp(const Subject *subject, const Evidence *race)
{
    const LaunchRecord *launch = subject_launch(subject, race->launch);
    if (!launch || !is_in_one_block(race)) return false;
    Dim3 a = race->site.thread, b = race->other.thread, size = launch->block;
    return (a.x + size.x * (a.y + size.y * a.z)) / WARP_SIZE == (b.x + size.x * (b.y + size.y * b.z)) / WARP_SIZE;
}

static bool has_collision(const Subject *subject, const Evidence *race)
{
    FOR_EACH_EVIDENCE (other, subject->run)
        if ((other->kind == EVIDENCE_RACE || other->kind == EVIDENCE_SAME_VALUE_RACE) &&
            other->object.id == race->object.id && is_collision(other))
            return true;
    return false;
}

// A kernel that reads one parameter and writes another is not to blame if they are one buffer.
static void blame_same_arguments(const Subject *subject, const Evidence *race, Finding *finding)
{
    Excerpt same[2];
    if (!find_same_arguments(subject, subject_launch(subject, race->launch), race->object.id, same)) return;
    add_label(finding, same[1], "the same buffer as %s", say_quoted(subject, same[0], "an earlier argument"));
    finding_note(finding, "this launch gives the kernel the same buffer twice, so it works in place");
    if (!span_is_empty(same[1].span)) finding->at = same[1].at;
}

static Finding *add_race(const Subject *subject, const Evidence *race, Excerpt where, const char *message)
{
    Finding *finding = add_error(subject, race->object.space == PTX_SHARED ? FINDING_MISSING_SYNC : FINDING_GLOBAL_RACE,
                                 where, "%s", message);
    const char *element = say_element(subject, &race->object, race->offset, race->size);
    const Site *sides[] = {&race->other, &race->site};
    bool is_one_place =
        location_equal(excerpt_side(subject, race, sides[0]).at, excerpt_side(subject, race, sides[1]).at);
    const char *texts[2];
    for (int i = 0; i < 2; i++) {
        const Site *side = sides[i];
        texts[i] = say(subject, "%s %s %s", say_side(subject, race, side), writes(side) ? "writes" : "reads", element);
        finding->race[i] = (RaceSide){side->at, side->block, side->thread, writes(side), side->barriers_passed};
    }
    finding->has_race = true;
    const ObjectInfo *object = &race->object;
    if (object->space == PTX_SHARED && !object->is_dynamic && object->size == race->size &&
        has_collision(subject, race))
        finding_note(finding,
                     "%s is one variable for the whole block; a value of a thread's own belongs in a local variable",
                     element);
    if (is_one_place) texts[0] = say(subject, "%s, and %s", texts[0], texts[1]);
    for (int i = 0; i < 2; i++) add_label(finding, excerpt_side(subject, race, sides[i]), "%s here", texts[i]);
    for (int i = 0; i < 2; i++)
        if (!location_same_line(sides[i]->at, sides[i]->caller))
            add_label(finding, excerpt_statement(subject, sides[i]->caller), "called from here");
    blame_same_arguments(subject, race, finding);
    return finding;
}

// Whether threads write one place at this line, having read it there first, as `total += x` does.
static bool is_update(const Subject *subject, const Evidence *race)
{
    bool collides = false, is_read = false;
    FOR_EACH_EVIDENCE (other, subject->run) {
        if ((other->kind != EVIDENCE_RACE && other->kind != EVIDENCE_SAME_VALUE_RACE) ||
            other->object.id != race->object.id)
            continue;
        collides |=
            writes(&other->site) && writes(&other->other) && location_same_line(other->site.at, other->other.at);
        bool reads_first = writes(&other->site) || other->site.at.line < other->other.at.line ||
                           excerpt_statement(subject, other->site.at).span.first ==
                               excerpt_statement(subject, other->other.at).span.first;
        is_read |= writes(&other->site) != writes(&other->other) && reads_first &&
                   ABS(other->site.at.line - other->other.at.line) <= 3;
    }
    const Site *writer = writer_of(race);
    Excerpt target = excerpt_side(subject, race, writer);
    Span statement = excerpt_statement(subject, writer->at).span;
    bool is_compound = token_is_any(target.code, target.span.end, "+= -= *= ++ --");
    for (int i = statement.first; i < statement.end && span_find(target.code, statement, "[") < 0; i++)
        is_compound |= token_is_any(target.code, i, "+= -= *= ++ --");
    return collides && (is_read || is_compound);
}

// The atomic functions that could stand for a statement, with the `if` around it.
static const char *say_atomic_for(Excerpt target)
{
    const Code *code = target.code;
    Span statement = syntax_statement(code, target.span.first),
         test = syntax_condition(code, syntax_enclosing_control(code, statement.first));
    bool compares =
        token_is(code, target.span.end, "=") && span_find(code, test, code_token(code, target.span.first)->text) >= 0;
    for (int i = statement.first; i < statement.end; i++)
        compares |= token_is_any(code, i, "max min fmax fmin fmaxf fminf");
    return compares ? "`atomicMax`, `atomicMin` or `atomicCAS`" : "`atomicAdd`";
}

static Finding *explain_update(const Subject *subject, const Evidence *race)
{
    const Site *writer = writer_of(race);
    Finding *finding =
        add_race(subject, race, excerpt_side(subject, race, writer),
                 say(subject, "many threads update %s at once, so updates are lost: this needs an atomic operation",
                     say_element(subject, &race->object, race->offset, race->size)));
    finding_note(
        finding,
        "an update is a read and then a write; two threads can both read the old value, and no barrier prevents that");
    const char *atomic = say_atomic_for(excerpt_side(subject, race, writer));
    finding_help(finding,
                 "make the update one step, with an atomic function such as %s, or give each thread its own cell and "
                 "%s afterwards",
                 atomic, strstr(atomic, "Add") ? "add them up" : "combine them");
    return finding;
}

static Finding *explain_collision(const Subject *subject, const Evidence *race)
{
    Finding *finding = add_race(subject, race, excerpt_side(subject, race, &race->site),
                                say(subject, "two threads write different values to %s",
                                    say_element(subject, &race->object, race->offset, race->size)));
    finding_note(finding, "whichever thread comes last wins, and that can change from run to run");
    finding_help(finding, location_same_line(race->site.at, race->other.at)
                              ? "work out the index for both threads: each cell should have one writer"
                              : "give each cell one writer, or put a barrier between the two writes");
    return finding;
}

static Finding *explain_across_blocks(const Subject *subject, const Evidence *race)
{
    Finding *finding = add_race(subject, race, excerpt_side(subject, race, &race->site),
                                say(subject, "one block reads %s while another may be writing it",
                                    say_element(subject, &race->object, race->offset, race->size)));
    finding_note(finding, "blocks run in any order, and `__syncthreads()` holds only the threads of one block");
    finding_help(finding, "write to a separate array, or split the work into two kernels");
    return finding;
}

static Finding *explain_within_statement(const Subject *subject, const Evidence *race)
{
    bool is_warp = is_in_one_warp(subject, race);
    Finding *finding =
        add_race(subject, race, excerpt_side(subject, race, &race->site),
                 say(subject, "a thread reads %s while another writes it, with no %s between the steps",
                     say_object(subject, &race->object), is_warp ? "`__syncwarp()` or `__syncthreads()`" : "barrier"));
    finding_note(finding, is_warp ? "even the threads of one warp do not promise to move in step"
                                  : "threads run at their own pace, so one can be a whole step ahead of another");
    finding_help(
        finding,
        "each step must be over before the next begins: put a barrier between them, where every thread passes");
    return finding;
}

static Finding *explain_read_too_early(const Subject *subject, const Evidence *race, const Site *reader,
                                       const Site *writer)
{
    Finding *finding = add_race(
        subject, race, excerpt_side(subject, race, reader),
        say(subject, "a thread may read %s before another thread has written it", say_object(subject, &race->object)));
    finding_note(finding, "threads run at their own pace, and no barrier stands between line %d and line %d",
                 writer->at.line, reader->at.line);
    finding_help(
        finding,
        "make the whole block wait with `__syncthreads()` after the last of the writes, before any thread reads");
    return finding;
}

// The innermost loop that holds both sides.
static int loop_around(const Code *code, const Site *first, const Site *second)
{
    int loop = syntax_enclosing_loop(code, code_token_at(code, second->caller)),
        earlier = code_token_at(code, first->caller);
    while (loop > earlier) loop = syntax_enclosing_loop(code, loop);
    return loop;
}

static Finding *explain_overwritten(const Subject *subject, const Evidence *race, const Site *reader,
                                    const Site *writer)
{
    const Code *code = subject_code(subject, writer->caller);
    int loop = writer->caller.line < reader->caller.line ? loop_around(code, writer, reader) : -1;
    Excerpt where =
        loop < 0 ? excerpt_side(subject, race, writer) : excerpt_token(code, syntax_statement_end(code, loop) - 1);
    Finding *finding = add_race(subject, race, where,
                                say(subject, "a thread may overwrite %s%s while another thread is still reading it",
                                    say_object(subject, &race->object), loop < 0 ? "" : " in the next round"));
    if (loop >= 0) add_label(finding, where, "nothing holds a fast thread back before the next round");
    finding_note(finding,
                 "a barrier after the writes is not enough: the readers must also finish before the data is replaced");
    finding_help(finding,
                 "make the whole block wait with `__syncthreads()` after the last read, before the next writes");
    return finding;
}

// A helper with no barrier of its own is one step of the loop that calls it.
static bool is_in_one_call_in_a_loop(const Subject *subject, const Evidence *race)
{
    Excerpt call = excerpt_statement(subject, race->site.caller), inner = excerpt_statement(subject, race->site.at);
    FunctionSyntax helper;
    if (!syntax_function_around(inner.code, inner.span.first, &helper) ||
        span_find(inner.code, (Span){helper.body, token_skip(inner.code, helper.body)}, "__syncthreads") >= 0)
        return false;
    return location_same_line(race->site.caller, race->other.caller) &&
           syntax_enclosing_loop(call.code, call.span.first) >= 0;
}

// Whether both sides add into the array, as the steps of a tree sum do, in a loop or written out.
static bool is_between_steps(const Subject *subject, const Evidence *race)
{
    if (location_same_line(race->site.at, race->other.at) || is_in_one_call_in_a_loop(subject, race)) return true;
    const char *name = race->object.variable.name;
    Excerpt first = excerpt_access(subject, race->other.at, name, true),
            second = excerpt_access(subject, race->site.at, name, true);
    return token_is(first.code, first.span.end, "+=") && token_is(second.code, second.span.end, "+=") &&
           token_is(second.code, second.span.first, code_token(first.code, first.span.first)->text);
}

// One barrier cures every race of a kind between the same two stretches of code.
static bool is_already_reported(const Subject *subject, const Evidence *race)
{
    const GPtrArray *findings = subject->diagnosis->findings;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (!finding->has_race || (finding->id != FINDING_MISSING_SYNC && finding->id != FINDING_GLOBAL_RACE)) continue;
        const RaceSide *sides = finding->race;
        bool is_between_blocks = memcmp(&sides[0].block, &sides[1].block, sizeof(Dim3)) != 0;
        // No one mistake lets blocks race in global memory and threads in shared memory.
        if (is_between_blocks && race->object.space == PTX_SHARED) continue;
        if (is_between_blocks && location_same_line(sides[!sides[0].writes].at, writer_of(race)->at)) return true;
        bool is_same_kind = sides[0].writes == writes(&race->other) && sides[1].writes == writes(&race->site);
        if (is_same_kind || is_collision(race) || (sides[0].writes && sides[1].writes) ||
            location_same_line(sides[0].at, sides[1].at) || is_between_steps(subject, race))
            return true;
    }
    return false;
}

static void explain_race(const Subject *subject, const Evidence *race)
{
    bool updates = is_update(subject, race);
    Finding *cause = race->object.space == PTX_SHARED ? FIND_ERROR(subject, FINDING_BARRIER_DIVERGENCE) : NULL;
    if (!cause && (is_collision(race) || updates || race->object.space != PTX_SHARED))
        cause =
            FIND_ERROR(subject, FINDING_INDEX_FORMULA, FINDING_BOUNDS_GUARD, FINDING_OUT_OF_BOUNDS, FINDING_COPY_SIZE);
    if (cause && cause->has_race) return;

    const Site *writer = writer_of(race), *reader = writer == &race->site ? &race->other : &race->site;
    Finding *finding;
    if (updates && !cause)
        finding = explain_update(subject, race);
    else if (is_collision(race))
        finding = explain_collision(subject, race);
    else if (!is_in_one_block(race))
        finding = explain_across_blocks(subject, race);
    else if (is_between_steps(subject, race))
        finding = explain_within_statement(subject, race);
    else if (writer == &race->other)
        finding = explain_read_too_early(subject, race, reader, writer);
    else
        finding = explain_overwritten(subject, race, reader, writer);
    settle_symptom(subject, finding, cause);
    if (!cause || g_hash_table_lookup(subject->diagnosis->seen_on, cause) != subject->tried) return;
    cause->has_race = true;
    cause->race[0] = finding->race[0];
    cause->race[1] = finding->race[1];
}

// No barrier cures a race between blocks, so those come first. Collisions come last: a missing barrier causes them too.
static int rank_of(const Evidence *race)
{
    return is_collision(race) ? 2 : is_in_one_block(race) ? 1 : 0;
}

void explain_races(const Subject *subject)
{
    for (int rank = 0; rank <= 2; rank++)
        FOR_EACH_EVIDENCE (race, subject->run)
            if (race->kind == EVIDENCE_RACE && rank_of(race) == rank && !is_already_reported(subject, race))
                explain_race(subject, race);
}
