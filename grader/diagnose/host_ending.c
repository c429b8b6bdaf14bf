// Runs that did not reach their end: crashes, timeouts, limits and what the simulator lacks.
#include "diagnose/host.h"
#include "diagnose/too_large.h"

#include <signal.h>

static void explain_crash(const Subject *subject, const Evidence *evidence)
{
    Excerpt where = excerpt_statement(subject, evidence->site.at);
    bool is_access = evidence->amount == SIGSEGV || evidence->amount == SIGBUS;
    const char *how = say(subject, "with %s", evidence->text);
    if (is_access) how = evidence->address < 4096 ? "by using a null pointer" : "by using memory that is not its own";
    if (evidence->amount == SIGFPE) how = "by dividing an integer by zero";
    if (evidence->amount == SIGABRT)
        how = "by aborting, as a failed `assert`, an uncaught exception or a damaged heap does";
    Finding *finding = add_error(subject, FINDING_CRASH, where, "the host code crashes %s", how);
    add_label(finding, where, "it stops here");
    if (is_access && span_find(where.code, where.span, "argv") >= 0)
        finding_help(finding, "give the program its arguments after `--`, and let it check `argc` before it uses them");
    else if (is_access)
        finding_help(finding, "check that each pointer here was set, and that each index is inside its array");
}

static void explain_array_overrun(const Subject *subject, const Evidence *evidence)
{
    const Parameter *parameter = &subject->diagnosis->attempt->lab->signature.parameters[evidence->amount];
    int size = element_type_size(parameter->type);
    bool writes = evidence->site.access != ACCESS_READ;
    Excerpt where = excerpt_access(subject, evidence->site.at, parameter->name, writes);
    Finding *finding =
        add_error(subject, FINDING_OUT_OF_BOUNDS, where, "the host code %s `%s[%" G_GINT64_FORMAT "]`, but `%s` has %s",
                  writes ? "writes" : "reads", parameter->name, evidence->offset / size, parameter->name,
                  say_count(subject, evidence->limit / size, "element"));
    add_label(finding, where, "outside the array");
    finding_help(finding, "compare the index and the loop's bound with this array's own rows and columns");
}

// The C library blocks signals while it starts a program, so the run cannot say where that was.
static Excerpt excerpt_likely_forbidden(const Subject *subject)
{
    const Code *code = subject_code(subject, (Location){0});
    for (int i = 0; i < code->count; i++)
        if (token_is_any(code, i, "system popen posix_spawn") && token_is(code, i + 1, "("))
            return excerpt_of(code, syntax_operand(code, i));
    return (Excerpt){.code = code};
}

static void explain_stop(const Subject *subject, const Evidence *evidence)
{
    Excerpt where = excerpt_statement(subject, evidence->site.at);
    Finding *finding;
    switch (evidence->kind) {
    case EVIDENCE_HOST_STACK_OVERFLOW:
        finding = add_error(subject, FINDING_CRASH, where, "the host code overflows its stack of %s bytes",
                            say_number(subject, evidence->limit));
        finding_help(finding,
                     "put large arrays on the heap, with `malloc` or `std::vector`, and check that any recursion ends");
        break;
    case EVIDENCE_HOST_TIMEOUT:
        where = excerpt_loop_around(subject, evidence->site.at, evidence->other.at);
        finding = add_error(
            subject, FINDING_TIMEOUT, where, "the host code %s",
            evidence->limit ? say(subject, "is still running after %s", say_count(subject, evidence->limit, "second"))
                            : "waits for something that never comes");
        finding_help(finding,
                     "check that each loop moves towards its end; if the work is just large, use smaller sizes");
        break;
    case EVIDENCE_FORBIDDEN_CALL:
        if (!where.at.line) where = excerpt_likely_forbidden(subject);
        finding =
            add_error(subject, FINDING_FORBIDDEN_CALL, where, "the program makes %s, which the sandbox does not allow",
                      evidence->text ? say(subject, "the system call `%s`", evidence->text)
                                     : "a system call to start a program or reach outside");
        finding_help(finding,
                     "remove it: a submission may compute and print, but not start programs or use the network");
        break;
    case EVIDENCE_BROKEN_PROTOCOL:
        finding =
            add_error(subject, FINDING_FORBIDDEN_CALL, where, "the program writes to the grader's own connection");
        finding_help(finding, "use no file descriptor that the program did not open");
        break;
    default:
        finding = add_error(subject, FINDING_RESOURCE_LIMIT, where, "the program goes over the limit of %s %s",
                            say_number(subject, evidence->limit), evidence->text);
        if (evidence->amount)
            finding_note(finding, "one allocation asks for %" G_GUINT64_FORMAT " bytes", evidence->amount);
        finding_help(finding,
                     "look for a size that is far too large or a loop that never ends; otherwise use smaller sizes");
    }
    add_label(finding, where, "it was here at the time");
}

static void explain_unsupported(const Subject *subject, const Evidence *evidence)
{
    Excerpt where = excerpt_statement(subject, evidence->site.at);
    const char *feature = strchr(evidence->text, ' ') ? evidence->text : say(subject, "`%s`", evidence->text);
    Finding *finding = add_finding(
        subject, finding_new(FINDING_UNSUPPORTED, SEVERITY_WARNING, where.at, "cugrade cannot simulate %s", feature));
    add_label(finding, where, "used here");
    finding_note(finding, "this is a limit of cugrade, not a mistake in the program");
}

void explain_ending(const Subject *subject)
{
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        switch (evidence->kind) {
        case EVIDENCE_UNSUPPORTED: explain_unsupported(subject, evidence); break;
        case EVIDENCE_PARTIAL_LAUNCH:
            if (!subject->tried) explain_partial_launch(subject, evidence);
            break;
        case EVIDENCE_ARRAY_OVERRUN:
            if (subject->tried && !FIND_ERROR(subject, FINDING_OUT_OF_BOUNDS, FINDING_COPY_SIZE))
                explain_array_overrun(subject, evidence);
            break;
        case EVIDENCE_CRASH:
            if (evidence->amount != SIGABRT &&
                !FIND_ERROR(subject, FINDING_CRASH, FINDING_HOST_POINTER, FINDING_COPY_SIZE, FINDING_COPY_DIRECTION,
                            FINDING_RESOURCE_LIMIT))
                explain_crash(subject, evidence);
            break;
        case EVIDENCE_HOST_TIMEOUT:
        case EVIDENCE_RESOURCE_LIMIT:
            if (is_handled_refusal(subject, evidence) || explain_long_work(subject, evidence)) break;
            __attribute__((fallthrough));
        case EVIDENCE_HOST_STACK_OVERFLOW:
        case EVIDENCE_FORBIDDEN_CALL:
        case EVIDENCE_BROKEN_PROTOCOL:
            if (!FIND_ERROR(subject, FINDING_TIMEOUT, FINDING_RESOURCE_LIMIT)) explain_stop(subject, evidence);
            break;
        default: break;
        }
    }
}

void explain_abort(const Subject *subject)
{
    const Evidence *crash = evidence_find(subject->run->evidence, EVIDENCE_CRASH);
    if (crash) explain_crash(subject, crash);
}
