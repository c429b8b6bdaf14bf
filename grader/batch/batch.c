// The instructor's own files are all checked before anything is graded. Whatever a student made is then touched only
// in a worker: first to collect their sources, and again to grade them.
#include "batch/batch.h"

#include "base/error.h"
#include "base/text.h"
#include "batch/class.h"
#include "batch/class_report.h"
#include "batch/collect.h"
#include "batch/overrides.h"
#include "batch/slurm.h"
#include "batch/workers.h"

#define STANDINGS ".cugrade/standings.json"

typedef struct {
    const BatchOptions *options;
    Class *class;
    GPtrArray *submitters; // those of the class's students who handed something in
    Gradebook *gradebook;
    GArray *overrides;
    Output *output;
    Results results;
    int graded, unchanged, lost;
} Batch;

static void batch_clear(Batch *batch)
{
    g_clear_pointer(&batch->class, class_free);
    g_clear_pointer(&batch->submitters, g_ptr_array_unref);
    g_clear_pointer(&batch->gradebook, gradebook_free);
    g_clear_pointer(&batch->overrides, g_array_unref);
    g_clear_pointer(&batch->output, output_free);
    results_clear(&batch->results);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

// Reading

static bool is_inside(const char *path, const char *folder, const char *subfolder)
{
    g_autofree char *real = realpath(path, NULL), *real_folder = realpath(folder, NULL);
    if (!real || !real_folder) return false;
    g_autofree char *slashed = g_build_filename(real, "/", NULL),
                    *start = g_build_filename(real_folder, subfolder, "/", NULL);
    return g_str_has_prefix(slashed, start);
}

static bool check_places(const BatchOptions *options, GError **error)
{
    if (is_inside(options->download, options->out, "sources") ||
        (is_inside(options->download, options->out, "") && is_inside(options->out, options->download, "")))
        return fail(error, "the batch would write over %s; use another --out", options->download);
    if (options->gradebook.path && is_inside(options->gradebook.path, options->out, "gradebook.csv"))
        return fail(error, "the filled-in sheet would replace %s; give the download another name",
                    options->gradebook.path);
    return true;
}

static bool has_times(const GPtrArray *students)
{
    for (guint i = 0; i < students->len; i++)
        if (((Student *)students->pdata[i])->submitted) return true;
    return false;
}

static bool read_class(Batch *batch, GError **error)
{
    const BatchOptions *options = batch->options;
    const Lab *lab = options->marking.lab;
    g_autofree char *stub_name = g_path_get_basename(lab->stub);
    batch->class = class_read(options->download, &(ClassOptions){stub_name, options->out, options->due}, error);
    if (!batch->class) return false;
    batch->submitters = g_ptr_array_new();
    g_ptr_array_extend(batch->submitters, batch->class->students, NULL, NULL);
    if (options->due && !has_times(batch->submitters))
        return fail(error, "--due needs the times of the attempts, which %s does not have", options->download);
    if (!options->gradebook.path) return true;
    batch->gradebook = gradebook_read(&options->gradebook, lab, error);
    return batch->gradebook && gradebook_match(batch->gradebook, batch->class->students, error);
}

static bool open_output(Batch *batch, GError **error)
{
    const BatchOptions *options = batch->options;
    const Marking *marking = &options->marking;
    batch->output = output_open(options->out, marking->lab, options->has_seed ? &marking->grade.seed : NULL,
                                marking->unconfined, error);
    if (!batch->output || !slurm_wait_for_earlier(batch->output, error)) return false;
    output_clear_scratch(batch->output);
    batch->results = results_open(batch->output, marking);
    g_autofree char *overrides = g_build_filename(options->out, "overrides.csv", NULL);
    batch->overrides = overrides_read(overrides, batch->class->students, error);
    return batch->overrides != NULL;
}

// A folder that may not be listed can still let anyone open a file whose name they know, hence `sample`.
static bool prepare(const Results *results, const char *download, const char *sample, GError **error)
{
    g_autofree char *sources = output_path(results->output, "sources");
    g_autofree char *feedback = output_path(results->output, "feedback");
    return marking_prepare(&results->marking,
                           (const char *[]){download, results->output->path, sources, feedback, sample, NULL}, error);
}

static bool prepare_here(const Batch *batch, GError **error)
{
    const char *sample = NULL;
    for (guint i = 0; i < batch->class->uploads->len && !sample; i++)
        sample = ((Upload *)batch->class->uploads->pdata[i])->disk_path;
    return batch->options->slurm || prepare(&batch->results, batch->options->download, sample, error);
}

// Collecting

static json_t *collect_student(int index, void *data)
{
    const Batch *batch = data;
    Student *student = batch->submitters->pdata[index];
    student->note = NULL; // the parent has it
    g_autoptr(GError) error = NULL;
    g_autofree char *made = output_new_folder(batch->output, &error);
    g_autofree char *place = output_path(batch->output, "sources/%s", student->label);
    if (made) collect_sources(student, batch->options->marking.lab, made);
    if (!made || !output_place_folder(made, place, &error)) student_review(student, error->message);
    return student_outcome(student);
}

static void finish_collecting(int index, const json_t *answer, const char *failure, void *data)
{
    const Batch *batch = data;
    Student *student = batch->submitters->pdata[index];
    if (!student_take_outcome(student, answer)) student_review(student, failure ? failure : "the grader failed");
}

static bool collect_class(Batch *batch, GError **error)
{
    const Marking *marking = &batch->options->marking;
    if (!results_prune(&batch->results, batch->submitters, error)) return false;
    Workers workers = {(int)batch->submitters->len, marking->grade.jobs,
                       marking_seconds(marking),    collect_student,
                       finish_collecting,           batch};
    bool collected = workers_run(&workers, error);
    class_close_download(batch->class);
    return collected;
}

// Grading

static bool grade_changed(Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < batch->submitters->len; i++) {
        Student *student = batch->submitters->pdata[i];
        if (student->status != ROW_UNGRADED) continue;
        if (results_keep_if_current(&batch->results, student))
            batch->unchanged++;
        else
            g_ptr_array_add(changed, student);
    }
    batch->graded = (int)changed->len;
    if (changed->len == 0) return true;
    const BatchOptions *options = batch->options;
    if (!options->slurm) return results_grade(&batch->results, changed, error);
    SlurmOptions slurm = {options->slurm_tasks, options->sbatch_options, options->download};
    return slurm_grade(&batch->results, changed, &slurm, &batch->lost, error);
}

static bool complete_rows(Batch *batch, GError **error)
{
    for (guint i = 0; i < batch->submitters->len; i++) {
        Student *student = batch->submitters->pdata[i];
        student->has_feedback = true;
        if (student->status == ROW_UNGRADED && results_load(&batch->results, student)) {
            student_weigh_rivals(student);
            continue;
        }
        if (student->status == ROW_UNGRADED) student_review(student, "its result could not be read back");
        if (!results_explain(&batch->results, student, error)) return false;
    }
    overrides_apply(batch->overrides);
    return true;
}

// Publishing

// Frees `text`.
static bool publish(const Batch *batch, const char *name, char *text, GError **error)
{
    g_autofree char *path = output_path(batch->output, "%s", name), *owned = text;
    return output_write(batch->output, path, owned, -1, error);
}

static bool publish_gradebook(const Batch *batch, GString *summary, GError **error)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) sheet = gradebook_fill(batch->gradebook, batch->class->students, remarks);
    summary_add_list(summary, "Check in the gradebook", remarks);
    g_autofree char *path = output_path(batch->output, "gradebook.csv");
    return output_write(batch->output, path, g_bytes_get_data(sheet, NULL), (gssize)g_bytes_get_size(sheet), error);
}

static void add_closing_lines(const Batch *batch, GString *summary)
{
    const char *out = batch->options->out, *slash = g_str_has_suffix(out, "/") ? "" : "/";
    g_string_append_printf(summary, "\nGraded %d; %d unchanged since the last run.%s\n", batch->graded - batch->lost,
                           batch->unchanged, batch->options->marking.unconfined ? " This run was unconfined." : "");
    g_string_append_printf(summary, "In %s%s: grades.csv, class.html, feedback/, sources/\n", out, slash);
    g_autofree char *sheet = output_path(batch->output, "gradebook.csv");
    if (batch->gradebook)
        g_string_append_printf(summary, "Upload %s%sgradebook.csv, in which \"%s\" is filled in.\n", out, slash,
                               gradebook_heading(batch->gradebook));
    else if (g_file_test(sheet, G_FILE_TEST_EXISTS))
        g_string_append(summary, "gradebook.csv is from an earlier run; give --gradebook to bring it up to date.\n");
}

// The standings are stored last, so that a move is listed even if the batch is killed on the way.
static bool publish_class(const Batch *batch, GError **error)
{
    const GPtrArray *students = batch->class->students;
    ClassReport report = {batch->options->marking.lab, students, batch->options->marking.unconfined};
    if (!publish(batch, "grades.csv", class_report_csv(&report), error) ||
        !publish(batch, "class.html", class_report_html(&report), error))
        return false;

    g_autofree char *opening = class_report_summary(&report), *path = output_path(batch->output, STANDINGS);
    g_autoptr(GString) summary = g_string_new(opening);
    if (batch->gradebook && !publish_gradebook(batch, summary, error)) return false;
    summary_add_list(summary, "Passed over, as nobody's submission", batch->class->ignored);
    json_auto_t *before = output_read_json(path), *now = class_standings(students);
    g_autoptr(GPtrArray) moves = class_moves(json_object_get(before, "students"), now);
    summary_add_list(summary, "Grades that moved", moves);
    add_closing_lines(batch, summary);
    g_autofree char *printable = text_printable(summary->str);
    fputs(printable, stdout);
    fflush(stdout);
    return output_write_json(batch->output, path, json_pack("{sO}", "students", now), error);
}

bool batch_run(const BatchOptions *options, GError **error)
{
    g_auto(Batch) batch = {.options = options};
    bool done = check_places(options, error) && read_class(&batch, error) && open_output(&batch, error) &&
                prepare_here(&batch, error) && collect_class(&batch, error) && grade_changed(&batch, error) &&
                complete_rows(&batch, error) && publish_class(&batch, error);
    if (!done || !batch.lost) return done;
    return fail(error, "Slurm lost tasks with %d of the submissions; run the same command to grade those", batch.lost);
}

bool batch_run_task(const BatchOptions *options, int task, GError **error)
{
    g_autoptr(Output) output = output_join(options->out, error);
    if (!output) return false;
    g_auto(Results) results = results_open(output, &options->marking);
    g_autoptr(GPtrArray) students = slurm_task_students(&results, task, error);
    return students && prepare(&results, options->download, NULL, error) && results_grade(&results, students, error);
}
