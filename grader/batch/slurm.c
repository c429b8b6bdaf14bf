// Students' names reach a task in a JSON file, and never in its script. The job is named after the output folder, which
// is how any later run finds it in the queue.
#include "batch/slurm.h"

#include "base/error.h"
#include "base/paths.h"
#include "batch/meter.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    STUDENTS_PER_TASK = 25,
    USUAL_TASK_COUNT = 100, // sites cap the jobs that one user may queue
    FIRST_PAUSE_MILLISECONDS = 250,
    LONGEST_PAUSE_MILLISECONDS = 10000,
    QUEUE_FAILURE_LIMIT = 20,
};

#define PLAN OUTPUT_SLURM "/plan.json"

static char *job_name(const Output *output)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, output->path, -1);
    return g_strdup_printf("cugrade-%.12s", hash);
}

// What the command printed.
static char *run_command(const char *const *command, GError **error)
{
    g_autofree char *out = NULL, *err = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status, NULL))
        fail(error, "cannot run %s; use --slurm on a cluster's login node", command[0]);
    else if (status != 0)
        fail(error, "%s failed: %s", command[0], g_strstrip(err));
    else
        return g_strstrip(g_steal_pointer(&out));
    return NULL;
}

// A busy controller often fails to answer, which says nothing about the job.
static bool wait_for_job(const Output *output, Meter *meter, GError **error)
{
    g_autofree char *name = job_name(output);
    const char *command[] = {"squeue", "--all", "--noheader", "--format=%F", "--name", name, NULL};
    int stored_before = meter ? results_count(output) : 0, failures = 0;
    for (gulong pause = FIRST_PAUSE_MILLISECONDS;; pause = MIN(pause + pause / 8, LONGEST_PAUSE_MILLISECONDS)) {
        g_autofree char *queued = run_command(command, failures == QUEUE_FAILURE_LIMIT ? error : NULL);
        failures = queued ? 0 : failures + 1;
        if (meter) meter_set(meter, results_count(output) - stored_before);
        if (queued ? !*queued : failures > QUEUE_FAILURE_LIMIT) return queued != NULL;
        g_usleep(pause * 1000);
    }
}

bool slurm_wait_for_earlier(const Output *output, GError **error)
{
    g_autofree char *plan = output_path(output, PLAN), *name = job_name(output);
    g_autofree char *squeue = g_find_program_in_path("squeue");
    if (!squeue || !g_file_test(plan, G_FILE_TEST_EXISTS)) return true;
    fprintf(stderr,
            "Waiting for the Slurm job of an earlier run, if it is still queued (`scancel --name %s` ends it).\n",
            name);
    g_autofree char *folder = output_path(output, OUTPUT_SLURM);
    if (!wait_for_job(output, NULL, error)) {
        g_prefix_error(error, "if that job has ended, delete %s; ", folder);
        return false;
    }
    paths_remove_tree(folder);
    return true;
}

static bool write_plan(const Results *results, const GPtrArray *students, int tasks, GError **error)
{
    json_t *list = json_array();
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        json_array_append_new(
            list, json_pack("{ss ss ss}", "label", student->label, "file", student->file, "digest", student->digest));
    }
    g_autofree char *path = output_path(results->output, PLAN);
    json_t *plan = json_pack("{ss si so}", "conditions", results->conditions, "tasks", tasks, "students", list);
    return output_write_json(results->output, path, plan, error);
}

GPtrArray *slurm_task_students(const Results *results, int task, GError **error)
{
    g_autofree char *path = output_path(results->output, PLAN);
    json_auto_t *plan = output_read_json(path);
    const char *conditions;
    int tasks;
    json_t *list;
    if (json_unpack(plan, "{ss si so}", "conditions", &conditions, "tasks", &tasks, "students", &list) != 0 ||
        tasks < 1) {
        fail(error, "cannot read %s; the compute nodes must share the output folder", path);
        return NULL;
    }
    if (!g_str_equal(conditions, results->conditions)) {
        fail(error, "cugrade, the lab or the seed has changed since the job was submitted");
        return NULL;
    }
    GPtrArray *students = g_ptr_array_new_with_free_func(student_free);
    for (size_t i = task; i < json_array_size(list); i += tasks) {
        const char *label, *file, *digest;
        if (json_unpack(json_array_get(list, i), "{ss ss ss}", "label", &label, "file", &file, "digest", &digest) != 0)
            continue;
        Student student = {.label = g_strdup(label), .file = g_strdup(file), .digest = g_strdup(digest)};
        g_ptr_array_add(students, g_memdup2(&student, sizeof student));
    }
    return students;
}

static char *job_script(const Results *results, const char *download)
{
    const Marking *marking = &results->marking;
    g_autofree char *program = g_shell_quote(paths_program()), *lab = g_shell_quote(marking->lab->folder);
    g_autofree char *whole_download = g_canonicalize_filename(download, NULL), *class = g_shell_quote(whole_download);
    g_autofree char *out = g_shell_quote(results->output->path), *options = marking_options(marking);
    // What a #SBATCH line asks for, the instructor's own options can replace.
    return g_strdup_printf("#!/bin/sh\n%s"
                           "exec %s batch %s %s --out %s%s%s \\\n"
                           "    --jobs \"${SLURM_CPUS_PER_TASK:-1}\" --slurm-task \"$SLURM_ARRAY_TASK_ID\"\n",
                           marking->grade.gpu ? "#SBATCH --gres=gpu:1\n" : "", program, lab, class, out, options,
                           marking->unconfined ? " --unconfined" : "");
}

static char *submit(const Results *results, int tasks, const SlurmOptions *options, GError **error)
{
    g_autofree char *script = job_script(results, options->download), *name = job_name(results->output);
    g_autofree char *path = output_path(results->output, OUTPUT_SLURM "/job.sh");
    if (!output_write(results->output, path, script, -1, error)) return NULL;

    g_autoptr(GString) log = g_string_new(results->output->path);
    g_string_replace(log, "%", "%%", 0);
    g_string_append(log, "/" OUTPUT_SLURM "/task-%a.log");
    g_autofree char *array = g_strdup_printf("--array=0-%d", tasks - 1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "sbatch");
    if (options->options) g_strv_builder_addv(builder, (const char **)options->options);
    g_strv_builder_add_many(builder, "--parsable", "--job-name", name, array, "--output", log->str, path, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return run_command((const char *const *)command, error);
}

static int mark_lost(const Results *results, const GPtrArray *students, int tasks)
{
    int lost = 0;
    for (guint i = 0; i < students->len; i++) {
        Student *student = students->pdata[i];
        if (results_exist(results, student)) continue;
        int task = (int)i % tasks;
        g_autofree char *reason =
            g_strdup_printf("Slurm task %d ended before grading it (see " OUTPUT_SLURM "/task-%d.log)", task, task);
        student_review(student, reason);
        lost++;
    }
    return lost;
}

bool slurm_grade(const Results *results, const GPtrArray *students, const SlurmOptions *options, int *lost,
                 GError **error)
{
    int count = (int)students->len;
    int tasks =
        options->tasks ? MIN(options->tasks, count) : MIN((count - 1) / STUDENTS_PER_TASK + 1, USUAL_TASK_COUNT);
    g_autofree char *folder = output_path(results->output, OUTPUT_SLURM), *plan = output_path(results->output, PLAN);
    paths_remove_tree(folder);
    mkdir(folder, 0700);
    g_autofree char *job = write_plan(results, students, tasks, error) ? submit(results, tasks, options, error) : NULL;
    if (!job) {
        unlink(plan);
        return false;
    }
    fprintf(stderr, "Submitted Slurm job %s with %d task%s. If you stop waiting, the same command picks it up again.\n",
            job, tasks, tasks == 1 ? "" : "s");
    Meter meter = meter_start(count);
    bool ended = wait_for_job(results->output, &meter, error);
    meter_end();
    if (!ended) return false;
    *lost = mark_lost(results, students, tasks);
    if (*lost)
        unlink(plan);
    else
        paths_remove_tree(folder);
    return true;
}
