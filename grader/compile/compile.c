// Compiles one submission: stage it, compile each source, link, and explain whatever went wrong.
#include "compile/compile.h"

#include "compile/explain.h"
#include "compile/refusals.h"
#include "compile/stage.h"

enum { RESPELLING_ROUNDS = 3 };

static GPtrArray *compile_units(Build *build, const Signature *entry, GError **error)
{
    g_autoptr(GPtrArray) units = units_new();
    for (int file = 0; file < (int)build->submission->sources->len; file++) {
        if (submission_source(build->submission, file)->is_header || refusals_unit_of(build, file) != file) continue;
        g_autoptr(GString) text = g_string_new(NULL);
        stage_append_unit(build, text, NO_VARIANT, file);
        if (entry && file == 0) stage_append_entry(text, NO_VARIANT, entry, "cugrade_call(int, ");
        if (!build_add_unit(build, units, source_language(build->submission, file), text->str, error)) return NULL;
    }
    return build_compile(build, units, error) ? g_steal_pointer(&units) : NULL;
}

static bool has_error_in_entry(const GPtrArray *messages)
{
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (message->is_error && message->in_entry) return true;
    }
    return false;
}

// Our call fails if the lab's function is wrong, but also after an unclosed brace. The file alone shows which.
static bool explain_failed_entry(Build *build, bool *certain, GError **error)
{
    g_autoptr(GPtrArray) units = compile_units(build, NULL, error);
    if (!units) return false;
    g_autoptr(GPtrArray) messages = messages_read(build, units);
    if (units_compiled(units)) explain_entry(build);
    *certain = units_compiled(units) || explain_errors(build, units, messages);
    return true;
}

// `certain` tells whether a failure is one that any compiler would have too.
static bool build_program(Build *build, bool *certain, GError **error)
{
    *certain = true;
    if (!check_readable(build)) return true;
    if (!stage_sources(build, NO_VARIANT, error)) return false;
    g_autoptr(GPtrArray) units = compile_units(build, build->options->entry, error);
    if (!units) return false;
    g_autoptr(GPtrArray) messages = messages_read(build, units);
    refusals_learn(build->refusals, build, messages);
    if (has_error_in_entry(messages)) return explain_failed_entry(build, certain, error);
    if (!units_compiled(units)) {
        *certain = explain_errors(build, units, messages);
        return true;
    }

    if (!check_void_returns(build, messages)) return true;

    g_auto(Log) link = {0};
    if (!build_finish(build, units, &link, error)) return false;
    if (!log_ok(&link) && !explain_link(build, &link, error)) return false;
    bool is_spread = build->program->executable && !check_one_file_each(build);
    if (is_spread) refusals_join_files(build->refusals);
    if (is_spread || (build->program->executable && !check_device_code(build)))
        g_clear_pointer(&build->program->executable, g_free);
    if (build->program->executable) {
        check_warnings(build, messages);
        check_old_habits(build);
    }
    return true;
}

static Program *compile_once(const Submission *submission, const CompileOptions *options, Refusals *refusals,
                             bool *certain, GError **error)
{
    Build build;
    if (!build_start(&build, submission, options, error)) return NULL;
    build.refusals = refusals;
    g_autoptr(Program) program = build.program;
    return build_program(&build, certain, error) ? g_steal_pointer(&program) : NULL;
}

// Errors in respelled code are not the student's, so such a build counts only if it succeeds.
static Program *compile_with(const Submission *submission, const CompileOptions *options, bool *certain, GError **error)
{
    g_autoptr(Refusals) refusals = refusals_new();
    g_autoptr(Program) program = compile_once(submission, options, refusals, certain, error);
    guint tried = 0;
    for (int round = 0; program && round < RESPELLING_ROUNDS && tried < g_hash_table_size(refusals); round++) {
        tried = g_hash_table_size(refusals);
        g_autoptr(Program) respelled = compile_once(submission, options, refusals, &(bool){0}, NULL);
        if (!respelled || !respelled->executable) continue;
        *certain = true;
        return g_steal_pointer(&respelled);
    }
    return g_steal_pointer(&program);
}

static bool is_only_clangs_doubt(const Program *program)
{
    const Finding *unsupported = findings_find(program->findings, FINDING_UNSUPPORTED);
    return unsupported && g_str_has_prefix(unsupported->message, "clang");
}

Program *compile_submission(const Submission *submission, const CompileOptions *options, GError **error)
{
    bool certain;
    g_autoptr(Program) program = compile_with(submission, options, &certain, error);
    bool may_switch = options->compiler == COMPILER_AUTO && compiler_path(COMPILER_NVCC);
    if (!program || certain || !may_switch || program->used == COMPILER_NVCC) return g_steal_pointer(&program);

    // What nvcc accepts is right, whatever clang and our headers make of it.
    CompileOptions with_nvcc = *options;
    with_nvcc.compiler = COMPILER_NVCC;
    g_autoptr(Program) second = compile_with(submission, &with_nvcc, &certain, NULL);
    // clang's wording is kept for a plain error, since it names more of the cause.
    bool is_better = second && (second->executable || findings_find(second->findings, FINDING_UNSUPPORTED) ||
                                is_only_clangs_doubt(program));
    return is_better ? g_steal_pointer(&second) : g_steal_pointer(&program);
}
