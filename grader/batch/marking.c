#include "batch/marking.h"

#include "base/code.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/shell.h"
#include "batch/collect.h"
#include "gpu/gpu.h"
#include "sandbox/sandbox.h"

#include <inttypes.h>

// Far beyond the limits on a submission: these end a grader that hangs. On a GPU, workers wait their turn.
enum { WORKER_SECONDS = 15 * 60, GPU_WORKER_SECONDS = 4 * 60 * 60 };

static bool is_hidden_from_submissions(const char *path, GError **error)
{
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS) || !sandbox_exposes(path)) return true;
    g_autofree char *real = realpath(path, NULL), *quoted = g_shell_quote(real);
    if (sandbox_confinement() == CONFINEMENT_USER)
        return fail(error, "submissions run as another user here, and any user can read %s; run `chmod go= %s`", real,
                    quoted);
    return fail(error, "a submission could read %s, which is among the system's files; move it elsewhere", real);
}

static bool check_confinement(const Lab *lab, const char *const *secrets, GError **error)
{
    if (sandbox_confinement() == CONFINEMENT_NONE)
        return fail(error, "no sandbox works here, so a submission could read and change your files; `cugrade doctor` "
                           "says how to get one, and --unconfined grades without");
    bool has_hidden_case = false;
    for (int i = 0; i < lab->case_count; i++) has_hidden_case = has_hidden_case || lab->cases[i].hidden;
    g_autofree char *description = has_hidden_case ? g_build_filename(lab->folder, "lab.yaml", NULL) : NULL;
    for (const char *const *secret = secrets; *secret; secret++)
        if (!is_hidden_from_submissions(*secret, error)) return false;
    return is_hidden_from_submissions(lab->solution, error) && is_hidden_from_submissions(description, error);
}

// Without a compiler, every row would be for review.
static bool check_compiler(const Marking *marking, GError **error)
{
    g_autoptr(Submission) stub = submission_load((const char *[]){marking->lab->stub, NULL}, NULL, error);
    CompileOptions options = {
        .compiler = marking->grade.compiler, .entry = &marking->lab->signature, .jobs = marking->grade.jobs};
    g_autoptr(Program) program = stub ? compile_submission(stub, &options, error) : NULL;
    return program != NULL;
}

bool marking_prepare(const Marking *marking, const char *const *secrets, GError **error)
{
    sandbox_confinement();
    return (marking->unconfined || check_confinement(marking->lab, secrets, error)) && check_compiler(marking, error) &&
           (!marking->grade.gpu || gpu_prepare(marking->lab, marking->grade.seed, error)) &&
           lab_prepare(marking->lab, marking->grade.seed, error);
}

unsigned marking_seconds(const Marking *marking)
{
    return marking->grade.gpu ? GPU_WORKER_SECONDS : WORKER_SECONDS;
}

char *marking_options(const Marking *marking)
{
    static const char *const compilers[] = {
        [COMPILER_AUTO] = "", [COMPILER_CLANG] = " --compiler clang", [COMPILER_NVCC] = " --compiler nvcc"};
    return g_strconcat(compilers[marking->grade.compiler], marking->grade.gpu ? " --gpu" : "",
                       marking->show_fix ? " --show-fix" : "", NULL);
}

static char *reproducing_command(const Marking *marking, const char *file)
{
    const Lab *lab = marking->lab;
    g_autofree char *labs = paths_share("labs"), *installed = g_build_filename(labs, lab->id, NULL);
    g_autofree char *lab_word = shell_word(paths_same_file(lab->folder, installed) ? lab->id : lab->folder);
    g_autofree char *file_word = shell_word(file), *options = marking_options(marking);
    return g_strdup_printf("cugrade grade %s %s%s --seed %" PRIu64 "%s", lab_word, *file == '-' ? "./" : "", file_word,
                           marking->grade.seed, options);
}

static char *error_ids(const Result *result)
{
    GString *ids = g_string_new(NULL);
    bool listed[FINDING_ID_COUNT] = {0};
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity != SEVERITY_ERROR || listed[finding->id]) continue;
        listed[finding->id] = true;
        g_string_append_printf(ids, "%s%s", ids->len ? " " : "", finding_id_name(finding->id));
    }
    return g_string_free(ids, FALSE);
}

// The name of a header of the student's own that stopped the compiler by its absence, or NULL. One that is looked for
// outside their folder is not theirs.
static char *forgotten_header(const Result *result)
{
    const Finding *finding = findings_find(result->findings, FINDING_COMPILE_ERROR);
    if (!finding) return NULL;
    g_autofree char *line = submission_line(result->submission, finding->at);
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*#\\s*include\\s*\"([^\"]+)\"", line ? line : "", 0, 0);
    if (g_strv_length(parts) < 2 || entry_kind(parts[1]) != FILE_HEADER) return NULL;
    const GArray *found = submission_source(result->submission, finding->at.file)->includes;
    for (guint i = 0; i < found->len; i++)
        if (g_str_equal(g_array_index(found, SourceInclude, i).spelling, parts[1])) return NULL;
    return *parts[1] == '/' || strstr(parts[1], "..") ? NULL : g_strdup(parts[1]);
}

// Whether the compiler stopped for want of a function that is named nowhere, as in another lab's file.
static bool lacks_function(const Result *result, const char *function)
{
    for (guint i = 0; i < result->submission->sources->len; i++) {
        const char *text = submission_source(result->submission, (int)i)->text;
        if (code_find_word(text, text, function)) return false;
    }
    const Finding *finding = findings_find(result->findings, FINDING_COMPILE_ERROR);
    return finding && code_find_word(finding->message, finding->message, function);
}

static void fill_row(Student *student, const Lab *lab, const Result *result)
{
    Status status = result_status(result);
    student->status = status == STATUS_PASSED ? ROW_PASSED : ROW_FAILED;
    student->score = result->score;
    student->findings = error_ids(result);
    const Finding *unsupported = findings_find(result->findings, FINDING_UNSUPPORTED);
    g_autofree char *header = forgotten_header(result), *reason = NULL;
    if (unsupported && status == STATUS_UNSUPPORTED)
        reason = g_strconcat("unsupported: ", unsupported->message, NULL);
    else if (header)
        reason = g_strdup_printf("it includes %s, which was not handed in with it", header);
    else if (lacks_function(result, lab->signature.name))
        reason = g_strdup_printf("%s has no %s(), and may be for another lab", student->file, lab->signature.name);
    if (reason) student_review(student, reason);
}

Result *marking_grade(const Marking *marking, Student *student, const char *folder, GError **error)
{
    Submission *submission = collect_load(folder, student->file, error);
    Result *result = submission ? grade_submission(marking->lab, submission, &marking->grade, error) : NULL;
    if (!result) {
        g_prefix_error(error, "the grader failed: ");
        return NULL;
    }
    fill_row(student, marking->lab, result);
    result->reproduce = reproducing_command(marking, student->file);
    result_limit_feedback(result, marking->lab->feedback);
    return result;
}
