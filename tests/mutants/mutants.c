// `make mutants`: grades single-mistake variants of every correct solution, and prints how often the diagnosis is
// right, kind by kind. Each variant is written to a file, so that one can be graded again by hand.
#include "base/error.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "cli/command.h"
#include "cli/options.h"
#include "mutate/mutate.h"
#include "mutate/probe.h"

#include <glib/gstdio.h>
#include <stdio.h>

typedef enum { CAUGHT, NAMED, LOCATED, SINGLE, FIXED, MEASURE_COUNT } Measure;
static const char *const measure_names[] = {"caught", "named", "located", "single", "fixed"};

typedef struct {
    const Lab *lab;
    char *path;
    Submission *submission;
    GPtrArray *mutants;
    bool is_clean; // it scores 100
} Solution;

typedef struct {
    const Solution *solution;
    const Mutant *mutant;
    char *path;
    VariantFate fate;
    bool held[MEASURE_COUNT];
} Trial;

typedef struct {
    char *lab, *kind, *style;
    int each, sample;
    gboolean skip_fixes, only_list;
    GradeOptions grade;
    GPtrArray *solutions; // Solution *
    GArray *trials;       // Trial
} Survey;

// A failure of the grader spoils the figures, so it ends the run.
static void stop_on(const GError *error)
{
    if (!error) return;
    fprintf(stderr, "mutants: %s\n", error->message);
    exit(EXIT_USAGE);
}

static Submission *load(const char *path)
{
    GError *error = NULL;
    Submission *submission = submission_load((const char *[]){path, NULL}, NULL, &error);
    stop_on(error);
    return submission;
}

static Result *grade_file(const Lab *lab, const char *path, GradeOptions options)
{
    GError *error = NULL;
    options.jobs = 1;
    Result *result = grade_submission(lab, load(path), &options, &error);
    stop_on(error);
    return result;
}

static bool has_full_marks(const Survey *survey, const Lab *lab, const char *path)
{
    GradeOptions options = survey->grade;
    options.skip_repair = true;
    g_autoptr(Result) result = grade_file(lab, path, options);
    return result_status(result) == STATUS_PASSED && result->score == result->max_score;
}

static void free_solution(void *data)
{
    Solution *solution = data;
    g_free(solution->path);
    submission_free(solution->submission);
    g_ptr_array_unref(solution->mutants);
    g_free(solution);
}

static void add_solution(Survey *survey, const Lab *lab, const char *path, const char *style)
{
    if (survey->style && !strstr(style, survey->style)) return;
    Solution *solution = g_new(Solution, 1);
    *solution = (Solution){.lab = lab, .path = g_strdup(path), .submission = load(path)};
    solution->mutants = mutants_new(lab, solution->submission);
    if (survey->each)
        mutants_thin(solution->mutants, survey->each, g_str_hash(style) + lab->number + survey->grade.seed);
    g_ptr_array_add(survey->solutions, solution);

    for (guint i = 0; i < solution->mutants->len; i++) {
        const Mutant *mutant = solution->mutants->pdata[i];
        if (survey->kind && !strstr(mutant->kind, survey->kind)) continue;
        Trial trial = {.solution = solution, .mutant = mutant};
        trial.path = g_strdup_printf(BUILD_ROOT "/variants/lab%d/%s.%s.%04x.cu", lab->number, style, mutant->kind,
                                     g_str_hash(mutant->text) & 0xffff);
        g_array_append_val(survey->trials, trial);
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_lab(Survey *survey, const Lab *lab)
{
    add_solution(survey, lab, lab->solution, "model");
    g_autofree char *folder = g_strdup_printf(SOURCE_ROOT "/tests/solutions/lab%d", lab->number);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) styles = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_suffix(name, ".cu")) g_ptr_array_add(styles, g_strndup(name, strlen(name) - strlen(".cu")));
    g_ptr_array_sort(styles, compare_names);
    for (guint i = 0; i < styles->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.cu", folder, (char *)styles->pdata[i]);
        add_solution(survey, lab, path, styles->pdata[i]);
    }
}

static void write_file(const char *path, const char *text)
{
    GError *error = NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error);
    stop_on(error);
}

static bool apply_patch(const char *path, const char *patch)
{
    g_autofree char *patch_path = g_strconcat(path, ".patch", NULL);
    write_file(patch_path, patch);
    const char *argv[] = {"patch", "--binary", "-sf", "-F0", "-r-", path, patch_path, NULL};
    int status = 1;
    g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                 &status, NULL);
    g_unlink(patch_path);
    return status == 0;
}

// Whether the errors' patches apply, with patch(1), and the patched file has full marks.
static bool patches_work(const Survey *survey, const Trial *trial, const Result *result)
{
    g_autofree char *copy = g_strconcat(trial->path, ".fixed.cu", NULL);
    write_file(copy, trial->mutant->text);
    g_autoptr(GHashTable) patches = g_hash_table_new(g_str_hash, g_str_equal);
    bool applied = true;
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity != SEVERITY_ERROR || !finding->fixes->len) continue;
        char *patch = g_array_index(finding->fixes, Fix, 0).patch;
        if (g_hash_table_add(patches, patch)) applied &= apply_patch(copy, patch);
    }
    bool works = applied && g_hash_table_size(patches) && has_full_marks(survey, trial->solution->lab, copy);
    g_unlink(copy);
    return works;
}

static int error_count(const Result *result)
{
    int count = 0;
    for (guint i = 0; i < result->findings->len; i++)
        count += ((const Finding *)result->findings->pdata[i])->severity == SEVERITY_ERROR;
    return count;
}

// One call prints it all, so that threads do not mix their lines.
static void print_trial(const Trial *trial, const char *verdict)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < trial->mutant->lines->len; i++)
        g_string_append_printf(lines, " %d", g_array_index(trial->mutant->lines, int, i));
    printf("%s\n    %s: %s at%s\n    %s\n",
           trial->path + strlen(SOURCE_ROOT "/") * g_str_has_prefix(trial->path, SOURCE_ROOT),
           trial->mutant->description, trial->mutant->ids, lines->str, verdict);
}

static void measure_diagnosis(const Survey *survey, Trial *trial, const Result *result)
{
    const Finding *first = result->findings->pdata[0];
    bool *held = trial->held;
    held[CAUGHT] = result_status(result) == STATUS_FAILED && result->score < result->max_score;
    held[NAMED] = held[CAUGHT] && mutant_accepts_id(trial->mutant, first->id);
    held[LOCATED] = held[NAMED] && first->at.file == 0 && mutant_accepts_line(trial->mutant, first->at.line);
    held[SINGLE] = held[CAUGHT] && error_count(result) == 1;
    held[FIXED] = survey->skip_fixes || patches_work(survey, trial, result);

    g_autoptr(GString) verdict = g_string_new(NULL);
    for (Measure m = 0; m < MEASURE_COUNT; m++)
        if (!held[m]) g_string_append_printf(verdict, "%s%s", verdict->len ? ", " : "not ", measure_names[m]);
    if (!verdict->len) return;
    g_string_append_printf(verdict, ": %s at %d: %s", finding_id_name(first->id), first->at.line, first->message);
    print_trial(trial, verdict->str);
}

static void probe_survivor(const Survey *survey, Trial *trial)
{
    GError *error = NULL;
    const char *sizes = NULL;
    g_autoptr(Probe) probe = probe_new(trial->solution->lab, trial->solution->submission, &survey->grade, &error);
    if (probe) probe_judge(probe, trial->mutant->text, &trial->fate, &sizes, &error);
    stop_on(error);
    g_autofree char *verdict = sizes ? g_strconcat("not caught: it scores 100, and fails for ", sizes, NULL)
                                     : g_strdup("left out: it is correct on every size tried");
    print_trial(trial, verdict);
}

static void run_trial(int index, void *data)
{
    const Survey *survey = data;
    Trial *trial = &g_array_index(survey->trials, Trial, index);
    write_file(trial->path, trial->mutant->text);
    if (survey->only_list) {
        print_trial(trial, "written");
        return;
    }
    g_autoptr(Result) result = grade_file(trial->solution->lab, trial->path, survey->grade);
    trial->fate = findings_find(result->findings, FINDING_COMPILE_ERROR) ? VARIANT_BROKEN : VARIANT_CAUGHT;
    if (result_status(result) == STATUS_PASSED)
        probe_survivor(survey, trial);
    else if (trial->fate == VARIANT_CAUGHT)
        measure_diagnosis(survey, trial, result);
}

static void grade_solution(int index, void *data)
{
    const Survey *survey = data;
    Solution *solution = survey->solutions->pdata[index];
    solution->is_clean = has_full_marks(survey, solution->lab, solution->path);
    if (!solution->is_clean) printf("%s\n    not clean\n", solution->path);
}

// Prints the figures of one kind, or of all. Returns whether every variant that changes behaviour was caught.
static bool print_row(const Survey *survey, const char *kind)
{
    int total = 0, held[MEASURE_COUNT] = {0};
    for (guint i = 0; i < survey->trials->len; i++) {
        const Trial *trial = &g_array_index(survey->trials, Trial, i);
        if ((kind && !g_str_equal(kind, trial->mutant->kind)) || trial->fate == VARIANT_BROKEN ||
            trial->fate == VARIANT_HARMLESS)
            continue;
        total++;
        for (Measure m = 0; m < MEASURE_COUNT; m++) held[m] += trial->held[m];
    }
    if (!total) return true;
    printf("%-18s %8d", kind ? kind : "all", total);
    for (int m = 0; m < MEASURE_COUNT - survey->skip_fixes; m++) printf(" %7d%%", 100 * held[m] / total);
    putchar('\n');
    return held[CAUGHT] == total;
}

static bool print_figures(const Survey *survey)
{
    printf("\n%-18s %8s", "kind", "variants");
    for (int m = 0; m < MEASURE_COUNT - survey->skip_fixes; m++) printf(" %8s", measure_names[m]);
    putchar('\n');
    for (int i = 0; mutant_kind_name(i); i++) print_row(survey, mutant_kind_name(i));
    bool all_caught = print_row(survey, NULL);

    int fates[VARIANT_HARMLESS + 1] = {0};
    for (guint i = 0; i < survey->trials->len; i++) fates[g_array_index(survey->trials, Trial, i).fate]++;
    printf("\nLeft out: %d that are still correct, and %d that do not compile.\n", fates[VARIANT_HARMLESS],
           fates[VARIANT_BROKEN]);
    return all_caught;
}

static bool check_solutions(Survey *survey)
{
    parallel_for((int)survey->solutions->len, survey->grade.jobs, grade_solution, survey);
    guint clean = 0;
    for (guint i = 0; i < survey->solutions->len; i++) clean += ((Solution *)survey->solutions->pdata[i])->is_clean;
    printf("Clean: %u of %u correct solutions score 100.\n", clean, survey->solutions->len);
    return clean == survey->solutions->len;
}

static void clear_trial(void *trial)
{
    g_free(((Trial *)trial)->path);
}

static int run_survey(Survey *survey, const GPtrArray *labs)
{
    g_autoptr(GPtrArray) solutions = survey->solutions = g_ptr_array_new_with_free_func(free_solution);
    g_autoptr(GArray) trials = survey->trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_array_set_clear_func(trials, clear_trial);
    for (guint i = 0; i < labs->len; i++) {
        const Lab *lab = labs->pdata[i];
        if (lab->solution && (!survey->lab || strchr(survey->lab, '0' + lab->number))) add_lab(survey, lab);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(survey->grade.seed);
    while (survey->sample > 0 && (int)trials->len > survey->sample)
        g_array_remove_index(trials, g_rand_int_range(random, 0, (int)trials->len));

    parallel_for((int)trials->len, survey->grade.jobs, run_trial, survey);
    if (survey->only_list) return 0;
    bool all_caught = print_figures(survey);
    return (survey->sample || survey->kind || check_solutions(survey)) && all_caught ? 0 : 1;
}

int main(int argc, char **argv)
{
    static Survey survey = {.each = 1};
    const GOptionEntry entries[] = {
        {"lab", 0, 0, G_OPTION_ARG_STRING, &survey.lab, "Only the labs with these digits", "345"},
        {"kind", 0, 0, G_OPTION_ARG_STRING, &survey.kind, "Only the kinds whose name holds this", "TEXT"},
        {"style", 0, 0, G_OPTION_ARG_STRING, &survey.style, "Only the solutions whose name holds this", "TEXT"},
        {"each", 0, 0, G_OPTION_ARG_INT, &survey.each, "Variants of a kind for a solution (default 1; 0 for all)", "N"},
        {"sample", 0, 0, G_OPTION_ARG_INT, &survey.sample, "Only this many, chosen by --seed", "N"},
        {"no-fixes", 0, 0, G_OPTION_ARG_NONE, &survey.skip_fixes, "Search for no fix", NULL},
        {"list", 0, 0, G_OPTION_ARG_NONE, &survey.only_list, "Write the variants, and grade none", NULL},
        G_OPTION_ENTRY_NULL};
    const Usage usage = {.arguments = "",
                         .summary = "Measures the diagnosis on variants with one mistake each. --seed picks others.",
                         .shared = OPTIONS_RUN,
                         .entries = entries};
    g_set_prgname("mutants");
    paths_set_program(BUILD_ROOT "/cugrade");
    setvbuf(stdout, NULL, _IOLBF, 0);
    GError *error = NULL;
    g_auto(Options) options = {0};
    g_autoptr(GPtrArray) labs = options_parse(&options, &usage, argc, argv, &error) ? lab_list(&error) : NULL;
    stop_on(error);
    survey.grade = options.grade;
    survey.grade.skip_repair = survey.skip_fixes;
    return labs ? run_survey(&survey, labs) : EXIT_USAGE;
}
