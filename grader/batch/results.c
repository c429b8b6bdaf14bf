// A result is stored after its feedback and deleted before it, so one that exists vouches for the rest.
#include "batch/results.h"

#include "base/error.h"
#include "base/paths.h"
#include "batch/meter.h"
#include "batch/workers.h"
#include "report/json.h"
#include "report/page.h"
#include "report/report.h"

#include <fts.h>
#include <inttypes.h>
#include <unistd.h>

enum { FEEDBACK_KINDS = 3 };

static const char *const feedback_extensions[FEEDBACK_KINDS] = {"txt", "json", "html"};

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

// The program, and all that it compiles into a submission.
static void add_grader(GChecksum *sum)
{
    g_autofree char *program = g_strdup(paths_program()), *guest = paths_share("guest");
    FTS *walk = fts_open((char *[]){program, guest, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        g_autoptr(GMappedFile) file = entry->fts_info == FTS_F ? g_mapped_file_new(entry->fts_path, FALSE, NULL) : NULL;
        if (file)
            g_checksum_update(sum, (guchar *)g_mapped_file_get_contents(file), (gssize)g_mapped_file_get_length(file));
    }
    if (walk) fts_close(walk);
}

Results results_open(const Output *output, const Marking *marking)
{
    Results results = {.output = output, .marking = *marking};
    results.marking.grade.seed = output->seed;
    g_autofree char *options = marking_options(marking);
    g_autofree char *all = g_strdup_printf("%s %s %" PRIu64 " %d%s", marking->lab->id, marking->lab->hash, output->seed,
                                           marking->unconfined, options);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1); // for speed: no student has a say in these bytes
    g_checksum_update(sum, (guchar *)all, -1);
    add_grader(sum);
    results.conditions = g_strdup(g_checksum_get_string(sum));
    return results;
}

void results_clear(Results *results)
{
    g_free(results->conditions);
}

static char *result_path(const Results *results, const char *label)
{
    return output_path(results->output, OUTPUT_RESULTS "/%s.json", label);
}

static char *feedback_path(const Results *results, const char *label, int kind)
{
    return output_path(results->output, "feedback/%s.%s", label, feedback_extensions[kind]);
}

static bool member_is(const json_t *object, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(object, key)), text) == 0;
}

static json_t *read_result(const Results *results, const Student *student)
{
    g_autofree char *path = result_path(results, student->label);
    json_auto_t *stored = output_read_json(path);
    bool current = member_is(stored, "conditions", results->conditions) && member_is(stored, "digest", student->digest);
    return current ? json_incref(stored) : NULL;
}

bool results_keep_if_current(const Results *results, const Student *student)
{
    json_auto_t *stored = read_result(results, student);
    bool current = json_is_true(json_object_get(stored, "final"));
    for (int kind = 0; kind < FEEDBACK_KINDS && current; kind++) {
        g_autofree char *feedback = feedback_path(results, student->label, kind);
        current = g_file_test(feedback, G_FILE_TEST_EXISTS);
    }
    g_autofree char *path = result_path(results, student->label);
    if (!current) unlink(path);
    return current;
}

bool results_exist(const Results *results, const Student *student)
{
    json_auto_t *stored = read_result(results, student);
    return stored != NULL;
}

bool results_load(const Results *results, Student *student)
{
    json_auto_t *stored = read_result(results, student);
    return student_take_outcome(student, stored);
}

// Frees the texts. A result that is not `final` is tried again by the next run.
static bool store(const Results *results, const Student *student, char *texts[FEEDBACK_KINDS], bool final,
                  GError **error)
{
    g_autofree char *path = result_path(results, student->label);
    unlink(path);
    bool written = true;
    for (int kind = 0; kind < FEEDBACK_KINDS; kind++) {
        g_autofree char *feedback = feedback_path(results, student->label, kind), *text = texts[kind];
        written = written && output_write(results->output, feedback, text, -1, error);
    }
    json_auto_t *stored = student_outcome(student);
    json_object_update_new(stored, json_pack("{ss sb}", "conditions", results->conditions, "final", final));
    return written && output_write_json(results->output, path, json_incref(stored), error);
}

bool results_explain(const Results *results, const Student *student, GError **error)
{
    static const char verdict[] = "This submission has no score yet. Your instructor will review it.";
    const Lab *lab = results->marking.lab;
    GString *page = page_begin(lab->title, NULL, NULL);
    page_print(page, "<h1>%s</h1>\n<div class=\"card\"><p>%s</p><p>Reason: %s</p></div>\n", lab->title, verdict,
               student->note);
    char *texts[] = {
        g_strdup_printf("%s\n\n%s\nReason: %s\n", lab->title, verdict, student->note),
        json_render(json_pack("{si ss so so s[]}", "version", OUTPUT_FORMAT_VERSION, "status", "review", "lab",
                              json_text(lab->id), "reason", json_text(student->note), "findings")),
        page_end(page),
    };
    return store(results, student, texts, false, error);
}

typedef struct {
    const Results *results;
    Marking marking;
    const GPtrArray *students;
    Meter meter;
    GError *error;
} Grading;

// The collected row may have notes, which are not the result's.
static Student bare_row(const Student *student)
{
    return (Student){.label = student->label, .file = student->file, .digest = student->digest};
}

static json_t *grade_student(int index, void *data)
{
    const Grading *grading = data;
    Student row = bare_row(grading->students->pdata[index]);
    g_autofree char *folder = output_path(grading->results->output, "sources/%s", row.label);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = marking_grade(&grading->marking, &row, folder, &error);
    if (result) {
        ReportOptions options = {.show_fix = grading->marking.show_fix};
        char *texts[] = {report_text(result, &options), report_json(result, &options), report_html(result, &options)};
        store(grading->results, &row, texts, true, &error);
    }
    return json_pack("{so}", "failure", json_text(error ? error->message : NULL));
}

static void finish_student(int index, const json_t *answer, const char *failure, void *data)
{
    Grading *grading = data;
    meter_set(&grading->meter, grading->meter.done + 1);
    if (!failure) failure = json_string_value(json_object_get(answer, "failure"));
    if (!failure || grading->error) return;
    Student row = bare_row(grading->students->pdata[index]);
    student_review(&row, failure);
    results_explain(grading->results, &row, &grading->error);
    g_free(row.note);
}

bool results_grade(const Results *results, const GPtrArray *students, GError **error)
{
    int count = (int)students->len, jobs = results->marking.grade.jobs;
    Grading grading = {results, results->marking, students, meter_start(count), NULL};
    grading.marking.grade.jobs = MAX(jobs / MAX(count, 1), 1);
    Workers workers = {count, jobs, marking_seconds(&results->marking), grade_student, finish_student, &grading};
    bool ran = workers_run(&workers, error);
    meter_end();
    if (grading.error) g_propagate_error(ran ? error : NULL, grading.error);
    return ran && !grading.error;
}

static void forget(const Results *results, const char *label)
{
    g_autofree char *sources = output_path(results->output, "sources/%s", label), *path = result_path(results, label);
    paths_remove_tree(sources);
    for (int kind = 0; kind < FEEDBACK_KINDS; kind++) {
        g_autofree char *feedback = feedback_path(results, label, kind);
        unlink(feedback);
    }
    unlink(path);
}

static GPtrArray *stored_labels(const Output *output)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = output_path(output, OUTPUT_RESULTS);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (*name != '.' && g_str_has_suffix(name, ".json"))
            g_ptr_array_add(labels, g_strndup(name, strlen(name) - strlen(".json")));
    return labels;
}

bool results_prune(const Results *results, const GPtrArray *submitters, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < submitters->len; i++) g_hash_table_add(wanted, ((Student *)submitters->pdata[i])->label);
    g_autoptr(GPtrArray) labels = stored_labels(results->output), gone = g_ptr_array_new();
    for (guint i = 0; i < labels->len; i++)
        if (!g_hash_table_contains(wanted, labels->pdata[i])) g_ptr_array_add(gone, labels->pdata[i]);
    if (gone->len > MAX(labels->len / 2, 1))
        return fail(error,
                    "%u of the %u students in %s are not in this download, and would lose their grades. Use another "
                    "--out, or give the whole class with the new work added to it",
                    gone->len, labels->len, results->output->path);
    for (guint i = 0; i < gone->len; i++) forget(results, gone->pdata[i]);
    return true;
}

int results_count(const Output *output)
{
    g_autoptr(GPtrArray) labels = stored_labels(output);
    return (int)labels->len;
}
