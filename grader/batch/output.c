#include "batch/output.h"

#include "base/error.h"
#include "base/formatted.h"
#include "base/paths.h"
#include "batch/overrides.h"
#include "report/json.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The workers of a batch that was just killed hold its lock for a moment longer.
enum { LOCK_TRIES = 30, LOCK_PAUSE_MICROSECONDS = 100000 };

#define SCRATCH ".cugrade/scratch"

uint64_t secret_seed(void)
{
    // GLib seeds its generator from /dev/urandom. Fifty-two bits survive any JSON reader.
    return ((uint64_t)g_random_int() << 32 | g_random_int()) >> 12;
}

char *output_path(const Output *output, const char *format, ...)
{
    g_autofree char *name = FORMATTED(format);
    return g_build_filename(output->path, name, NULL);
}

static bool cannot_write(const char *path, GError **error)
{
    return fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool has_bytes(const char *path, const char *bytes, size_t size)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && size && g_mapped_file_get_length(file) == size &&
           memcmp(g_mapped_file_get_contents(file), bytes, size) == 0;
}

// g_file_set_contents() would leave its half-written file beside the finished ones.
bool output_write(const Output *output, const char *path, const char *bytes, gssize size, GError **error)
{
    size_t length = size < 0 ? strlen(bytes) : (size_t)size;
    if (has_bytes(path, bytes, length)) return true;
    g_autofree char *scratch = output_path(output, SCRATCH "/XXXXXX");
    int descriptor = g_mkstemp_full(scratch, O_WRONLY | O_CLOEXEC, 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = file && fwrite(bytes, 1, length, file) == length;
    if (file && fclose(file) != 0) written = false;
    return (written && rename(scratch, path) == 0) || cannot_write(path, error);
}

bool output_write_json(const Output *output, const char *path, json_t *object, GError **error)
{
    json_t *versioned = json_pack("{si}", "version", OUTPUT_FORMAT_VERSION);
    json_object_update_new(versioned, object);
    g_autofree char *text = json_render(versioned);
    return output_write(output, path, text, -1, error);
}

json_t *output_read_json(const char *path)
{
    json_auto_t *object = json_load_file(path, 0, NULL);
    return json_integer_value(json_object_get(object, "version")) == OUTPUT_FORMAT_VERSION ? json_incref(object) : NULL;
}

char *output_new_folder(const Output *output, GError **error)
{
    g_autofree char *path = output_path(output, SCRATCH "/XXXXXX");
    return g_mkdtemp_full(path, 0777) || cannot_write(path, error) ? g_steal_pointer(&path) : NULL;
}

bool output_place_folder(const char *made, const char *path, GError **error)
{
    g_autofree char *old = g_strconcat(made, ".old", NULL);
    rename(path, old);
    bool placed = rename(made, path) == 0 || cannot_write(path, error);
    paths_remove_tree(old);
    return placed;
}

void output_clear_scratch(const Output *output)
{
    g_autofree char *scratch = output_path(output, SCRATCH);
    paths_remove_tree(scratch);
    mkdir(scratch, 0700);
}

static Output *output_new(const char *path)
{
    Output *output = g_new0(Output, 1);
    char *real = realpath(path, NULL);
    output->path = real ? real : g_canonicalize_filename(path, NULL);
    output->lock = -1;
    return output;
}

void output_free(Output *output)
{
    if (output->lock >= 0) close(output->lock);
    g_free(output->path);
    g_free(output);
}

static bool has_entry(const Output *output, const char *name)
{
    g_autofree char *path = output_path(output, "%s", name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

// Takes the seed from batch.json. With a `lab`, the batch must have been of the same exercise.
static bool read_settings(Output *output, const Lab *lab, GError **error)
{
    g_autofree char *path = output_path(output, "batch.json");
    json_auto_t *settings = json_load_file(path, 0, NULL);
    if (json_integer_value(json_object_get(settings, "version")) > OUTPUT_FORMAT_VERSION)
        return fail(error, "%s was written by a newer cugrade; use that, or another --out", path);
    const char *seed, *id, *function;
    guint64 number;
    if (json_unpack(settings, "{ss ss ss}", "seed", &seed, "lab", &id, "function", &function) != 0 ||
        !g_ascii_string_to_unsigned(seed, 10, 0, G_MAXUINT64, &number, NULL))
        return fail(error, "%s is damaged; delete it to grade the class again", path);
    output->seed = number;
    if (!lab || g_str_equal(function, lab->signature.name)) return true;
    return fail(error, "%s holds the grades for lab %s; use another --out for lab %s", output->path, id, lab->id);
}

static bool is_free_to_use(const Output *output, GError **error)
{
    static const char *const names[] = {"grades.csv", "class.html", "feedback",
                                        "sources",    "batch.json", "gradebook.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !has_entry(output, ".cugrade"); i++)
        if (has_entry(output, names[i]))
            return fail(error, "%s has a %s that cugrade did not write; use another --out", output->path, names[i]);
    return true;
}

// Students' work and the seed are for the instructor's eyes, and for no sandboxed user's.
static bool make_folders(const Output *output, GError **error)
{
    static const char *const names[] = {SCRATCH, OUTPUT_RESULTS, "feedback", "sources"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = output_path(output, "%s", names[i]);
        if (g_mkdir_with_parents(path, 0700) != 0) return cannot_write(output->path, error);
    }
    return true;
}

static bool take_lock(Output *output, GError **error)
{
    g_autofree char *path = output_path(output, ".cugrade/lock");
    output->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (output->lock < 0) return cannot_write(path, error);
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        // Some clusters' file systems have no locks.
        if (flock(output->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
        g_usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return fail(error, "another cugrade batch is writing to %s", output->path);
}

static bool write_settings(const Output *output, const Lab *lab, bool unconfined, GError **error)
{
    g_autofree char *path = output_path(output, "batch.json"), *overrides = output_path(output, "overrides.csv");
    g_autofree char *seed = g_strdup_printf("%" PRIu64, output->seed);
    json_t *settings = json_pack("{ss so ss ss sb}", "cugrade", CUGRADE_VERSION, "lab", json_text(lab->id), "function",
                                 lab->signature.name, "seed", seed, "unconfined", unconfined);
    if (!output_write_json(output, path, settings, error)) return false;
    chmod(path, 0600);
    return has_entry(output, "overrides.csv") || output_write(output, overrides, OVERRIDES_HEADER, -1, error);
}

Output *output_open(const char *path, const Lab *lab, const uint64_t *seed, bool unconfined, GError **error)
{
    g_autoptr(Output) output = output_new(path);
    if (!is_free_to_use(output, error) || !make_folders(output, error) || !take_lock(output, error)) return NULL;
    output->seed = secret_seed();
    if (has_entry(output, "batch.json") && !read_settings(output, lab, error)) return NULL;
    if (seed) output->seed = *seed;
    return write_settings(output, lab, unconfined, error) ? g_steal_pointer(&output) : NULL;
}

Output *output_join(const char *path, GError **error)
{
    g_autoptr(Output) output = output_new(path);
    return read_settings(output, NULL, error) ? g_steal_pointer(&output) : NULL;
}
