// The file to grade is the one that defines the lab's function, whatever it is called. Only ordinary files are ever
// written to the student's folder, and headers are looked for nowhere else, so nothing in it leads to a classmate.
#include "batch/collect.h"

#include "base/code.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

enum {
    ARCHIVE_DEPTH_LIMIT = 4,
    ARCHIVE_ENTRY_LIMIT = 20000,
    ARCHIVE_KEPT_LIMIT = 128 << 20,
    ARCHIVE_INFLATED_LIMIT = 512 << 20,
    FILE_COUNT_LIMIT = 2000,
    TOTAL_SIZE_LIMIT = 32 << 20,
    LISTED_NAMES = 4,
};

typedef struct {
    char *path;
    gint64 number;
    GBytes *bytes;
    FileKind kind;
    bool defines; // the lab's function
} OwnFile;

typedef struct {
    Student *student;
    const Lab *lab;
    const Submission *stub;
    const char *folder;
    UnpackBudget budget;
    GPtrArray *archives; // the uploads of each, which own the bytes
    GPtrArray *files;    // OwnFile *
    GPtrArray *others;   // char *: what was handed in and is not source
    size_t total_size;
    GError *problem; // the first file that could not be read, and may have been the work itself
} Collector;

static void own_file_free(void *data)
{
    OwnFile *file = data;
    g_free(file->path);
    g_bytes_unref(file->bytes);
    g_free(file);
}

static char *list_names(const GPtrArray *names)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, LISTED_NAMES); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > LISTED_NAMES) g_string_append_printf(list, " and %u more", names->len - LISTED_NAMES);
    return g_string_free(list, FALSE);
}

static char *list_files(const GPtrArray *files)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) g_ptr_array_add(names, ((OwnFile *)files->pdata[i])->path);
    return list_names(names);
}

// Gathering

static void gather(Collector *collector, const HandedIn *handed_in, int depth);

static bool gather_archive(Collector *collector, const HandedIn *archive, GBytes *bytes, int depth, GError **error)
{
    if (depth == ARCHIVE_DEPTH_LIMIT)
        return fail(error, "%s is nested deeper than the limit of %d archives", archive->path, ARCHIVE_DEPTH_LIMIT);
    GPtrArray *uploads = uploads_unpack(bytes, &collector->budget, error);
    if (!uploads) {
        g_prefix_error(error, "cannot open %s: ", archive->path);
        return false;
    }
    g_ptr_array_add(collector->archives, uploads);
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = uploads->pdata[i];
        g_autofree char *path =
            g_strdup_printf("%.*s/%s", (int)entry_stem_length(archive->path), archive->path, upload->path);
        g_autofree char *clean = entry_path_clean(path);
        if (!upload->is_folder) gather(collector, &(HandedIn){upload, clean, archive->number}, depth + 1);
    }
    return true;
}

static bool gather_file(Collector *collector, const HandedIn *handed_in, int depth, GError **error)
{
    const Upload *upload = handed_in->upload;
    FileKind kind = entry_kind(upload->path);
    if (upload->problem && (kind == FILE_SOURCE || kind == FILE_ARCHIVE))
        return fail(error, "%s %s", handed_in->path, upload->problem);
    if (upload->problem || kind == FILE_OTHER) {
        g_ptr_array_add(collector->others, upload->problem
                                               ? g_strdup_printf("%s (which %s)", handed_in->path, upload->problem)
                                               : g_strdup(handed_in->path));
        return true;
    }
    g_autoptr(GBytes) bytes = upload_bytes(upload, error);
    if (!bytes) {
        g_prefix_error(error, "cannot read %s: ", handed_in->path);
        return false;
    }
    if (kind == FILE_ARCHIVE) return gather_archive(collector, handed_in, bytes, depth, error);
    if (collector->files->len == ARCHIVE_ENTRY_LIMIT)
        return fail(error, "there are more files than the limit of %d", ARCHIVE_ENTRY_LIMIT);
    OwnFile file = {g_strdup(handed_in->path), handed_in->number, g_steal_pointer(&bytes), kind, false};
    g_ptr_array_add(collector->files, g_memdup2(&file, sizeof file));
    return true;
}

// It goes on past a problem, so that the instructor gets whatever else there is.
static void gather(Collector *collector, const HandedIn *handed_in, int depth)
{
    g_autoptr(GError) error = NULL;
    if (!gather_file(collector, handed_in, depth, &error) && !collector->problem)
        collector->problem = g_steal_pointer(&error);
}

// A copy of the course's repository holds examples, and perhaps the model solution, that define the function too.
static void drop_course_files(GPtrArray *files)
{
    static const char *const course_folders[] = {"labs/",  "reference/", "lessons/", "grader/",
                                                 "tests/", "bench/",     "build/",   "docs/"};
    g_autofree char *root = NULL;
    for (guint i = 0; i < files->len && !root; i++) {
        const char *path = ((OwnFile *)files->pdata[i])->path, *stubs = strstr(path, "student_template/");
        if (stubs && (stubs == path || stubs[-1] == '/')) root = g_strndup(path, stubs - path);
    }
    for (guint i = files->len; i-- > 0;) {
        const char *path = ((OwnFile *)files->pdata[i])->path;
        bool of_course = strstr(path, "reference/solutions/");
        for (size_t j = 0; root && g_str_has_prefix(path, root) && j < G_N_ELEMENTS(course_folders); j++)
            of_course = of_course || g_str_has_prefix(path + strlen(root), course_folders[j]);
        if (of_course) g_ptr_array_remove_index(files, i);
    }
}

// Writing

static bool write_file(const char *folder, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (g_mkdir_with_parents(parent, 0777) == 0 &&
        g_file_set_contents_full(path, data ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
        return true;
    return fail(error, "cannot make a copy of %s: %s", name, g_strerror(errno));
}

static int compare_newest_first(const void *a, const void *b)
{
    const OwnFile *first = *(OwnFile *const *)a, *second = *(OwnFile *const *)b;
    return first->number != second->number ? (first->number < second->number ? 1 : -1)
                                           : strcmp(first->path, second->path);
}

static bool write_all(Collector *collector, GError **error)
{
    GPtrArray *files = collector->files;
    if (files->len > FILE_COUNT_LIMIT)
        return fail(error, "there are more source files than the limit of %d", FILE_COUNT_LIMIT);
    g_ptr_array_sort(files, compare_newest_first);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        OwnFile *file = files->pdata[i];
        const OwnFile *newer = g_hash_table_lookup(written, file->path);
        if (newer && newer->number == file->number && !g_bytes_equal(newer->bytes, file->bytes))
            return fail(error, "two different files are called %s", file->path);
        if (newer) {
            g_ptr_array_remove_index(files, i--);
            continue;
        }
        collector->total_size += g_bytes_get_size(file->bytes);
        if (collector->total_size > TOTAL_SIZE_LIMIT)
            return fail(error, "the sources are larger than the limit of 32 MiB");
        if (!write_file(collector->folder, file->path, file->bytes, error)) return false;
        g_hash_table_insert(written, g_strdup(file->path), file);
    }
    // An #include still has the name from before Canvas renamed the header.
    for (guint i = 0; collector->student->lms == LMS_CANVAS && i < files->len; i++) {
        OwnFile *file = files->pdata[i];
        g_autofree char *original = entry_before_renaming(file->path);
        if (g_hash_table_contains(written, original)) continue;
        if (!write_file(collector->folder, original, file->bytes, error)) return false;
        g_hash_table_insert(written, g_steal_pointer(&original), file);
    }
    return true;
}

// Choosing

static bool defines_function(GBytes *bytes, const char *function)
{
    g_autofree char *text = text_decode(bytes), *mask = code_mask(text);
    for (const char *at = mask; (at = code_find_word(mask, at, function)); at++) {
        const char *open = code_skip_space(at + strlen(function));
        const char *close = *open == '(' ? code_closing_bracket(open) : NULL;
        if (*open == '(' && !close) return true; // a slip in the parameters
        if (close && *code_skip_space(close + 1) == '{') return true;
        if (close) at = close;
    }
    return false;
}

Submission *collect_load(const char *folder, const char *file, GError **error)
{
    if (chdir(folder) != 0) {
        fail(error, "cannot open %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    // From a subfolder, an #include may lead up, as far as the student's own folder.
    return submission_load((const char *[]){file, NULL}, (const char *[]){strchr(file, '/') ? "." : NULL, NULL}, error);
}

char *collect_header_path(const Submission *submission, int file)
{
    g_autofree char *path = g_canonicalize_filename(submission_source(submission, file)->name, NULL);
    g_autofree char *folder = g_build_filename(submission->folder, "/", NULL);
    return g_str_has_prefix(path, folder) ? g_strdup(path + strlen(folder)) : NULL;
}

// Of a file and its headers as text, so that two copies agree however they were named and saved.
static char *text_digest(const Submission *submission)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; submission && i < submission->sources->len; i++) {
        const char *text = submission_source(submission, (int)i)->text;
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static bool has_stub_name(const OwnFile *file, const Lab *lab)
{
    g_autofree char *original = entry_before_renaming(file->path);
    g_autofree char *name = g_path_get_basename(file->number ? original : file->path);
    g_autofree char *stub_name = g_path_get_basename(lab->stub);
    return g_ascii_strcasecmp(name, stub_name) == 0;
}

// How likely a file is to be the student's answer.
typedef enum { LIKELY_NOT, LIKELY_ANY_SOURCE, LIKELY_STUB, LIKELY_RENAMED, LIKELY_ANSWER } Likelihood;

static Likelihood likelihood(const Collector *collector, const OwnFile *file)
{
    if (!file->defines) return file->kind == FILE_SOURCE ? LIKELY_ANY_SOURCE : LIKELY_NOT;
    g_autoptr(Submission) submission = collect_load(collector->folder, file->path, NULL);
    g_autofree char *digest = text_digest(submission), *stub_digest = text_digest(collector->stub);
    if (g_str_equal(digest, stub_digest)) return LIKELY_STUB;
    return file->kind == FILE_SOURCE ? LIKELY_ANSWER : LIKELY_RENAMED;
}

// The files of the likeliest kind.
static GPtrArray *find_candidates(const Collector *collector)
{
    GPtrArray *candidates = g_ptr_array_new();
    Likelihood best = LIKELY_ANY_SOURCE;
    for (guint i = 0; i < collector->files->len; i++) {
        OwnFile *file = collector->files->pdata[i];
        file->defines = file->kind != FILE_HEADER && defines_function(file->bytes, collector->lab->signature.name);
        Likelihood likely = likelihood(collector, file);
        if (likely > best) g_ptr_array_set_size(candidates, 0);
        if (likely >= best) g_ptr_array_add(candidates, file);
        best = MAX(best, likely);
    }
    return candidates;
}

// Of two names that differ only in Canvas's suffix, the later upload has the greater one.
static bool replaces(const OwnFile *newer, const OwnFile *older)
{
    size_t newer_length = strlen(newer->path), older_length = strlen(older->path);
    return newer->number > older->number &&
           (newer_length != older_length ? newer_length > older_length : strcmp(newer->path, older->path) > 0);
}

// Drops copies, and what a later upload to Canvas replaced. One candidate always stays.
static void drop_spares(const Collector *collector, GPtrArray *candidates)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) uploads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < candidates->len && candidates->len > 1; i++) {
        OwnFile *file = candidates->pdata[i];
        char *original = entry_before_renaming(file->path);
        const OwnFile *newer = g_hash_table_lookup(uploads, original);
        bool replaced = newer && replaces(newer, file);
        g_hash_table_insert(uploads, original, newer ? (void *)newer : file);
        g_autoptr(Submission) submission = collect_load(collector->folder, file->path, NULL);
        if (!g_hash_table_add(texts, text_digest(submission)) || replaced) g_ptr_array_remove_index(candidates, i--);
    }
}

static const OwnFile *choose_file(Collector *collector, GError **error)
{
    g_autoptr(GPtrArray) candidates = find_candidates(collector);
    if (candidates->len == 0) {
        for (guint i = 0; i < collector->files->len; i++)
            g_ptr_array_add(collector->others, g_strdup(((OwnFile *)collector->files->pdata[i])->path));
        g_autofree char *others = list_names(collector->others);
        fail(error, "%s%s", *others ? "there is no .cu file, only " : "no file was handed in", others);
        return NULL;
    }
    if (candidates->len > 1) drop_spares(collector, candidates);
    if (candidates->len == 1) return candidates->pdata[0];

    OwnFile *named = NULL;
    int named_count = 0;
    for (guint i = 0; i < candidates->len; i++) {
        if (!has_stub_name(candidates->pdata[i], collector->lab)) continue;
        named = candidates->pdata[i];
        named_count++;
    }
    bool defined = ((OwnFile *)candidates->pdata[0])->defines;
    if (named_count == 1) g_ptr_array_remove(candidates, named);
    g_autofree char *list = list_files(candidates);
    if (named_count != 1) {
        fail(error, "%s %s(): %s", defined ? "several files define" : "no file defines", collector->lab->signature.name,
             list);
        return NULL;
    }
    if (defined) collector->student->rivals = g_steal_pointer(&list);
    return named;
}

// Keeping

// A header that came with the stub need not be handed back.
static bool supply_headers(const Collector *collector, const OwnFile *chosen, GError **error)
{
    g_autofree char *beside = g_path_get_dirname(chosen->path);
    for (guint i = 1; i < collector->stub->sources->len; i++) {
        g_autofree char *name = collect_header_path(collector->stub, (int)i);
        g_autofree char *path = g_build_filename(beside, name, NULL),
                        *whole = g_build_filename(collector->folder, path, NULL);
        if (name && !g_file_test(whole, G_FILE_TEST_EXISTS) &&
            !write_file(collector->folder, path, submission_source(collector->stub, (int)i)->saved, error))
            return false;
    }
    return true;
}

// The length of the folders that all the paths begin with.
static size_t shared_folders(const GPtrArray *paths)
{
    const char *first = paths->pdata[0];
    size_t length = strlen(first);
    for (guint i = 0; i < paths->len; i++)
        while (length > 0 && (first[length - 1] != '/' || strncmp(first, paths->pdata[i], length) != 0)) length--;
    return length;
}

// Leaves in the folder only what the submission uses, without the folders that all of it is in.
static char *keep_only(const Collector *collector, const Submission *submission, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < submission->sources->len; i++) {
        char *path = g_canonicalize_filename(submission_source(submission, (int)i)->name, collector->folder);
        g_ptr_array_add(paths, path);
        if (!g_str_has_prefix(path, collector->folder)) return g_strdup(submission_source(submission, 0)->name);
    }
    size_t shared = shared_folders(paths);
    paths_remove_tree(collector->folder);
    for (guint i = 0; i < paths->len; i++) {
        GBytes *saved = submission_source(submission, (int)i)->saved;
        if (!write_file(collector->folder, (char *)paths->pdata[i] + shared, saved, error)) return NULL;
    }
    return g_strdup((char *)paths->pdata[0] + shared);
}

static bool keep_chosen(const Collector *collector, const OwnFile *chosen, GError **error)
{
    Student *student = collector->student;
    g_autoptr(Submission) submission = collect_load(collector->folder, chosen->path, error);
    if (!submission) return false;
    const Source *source = submission_source(submission, 0);
    student->sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, source->saved);
    student->file = student->rivals ? g_strdup(chosen->path) : keep_only(collector, submission, error);
    if (!student->file) return false;
    if (source->unreadable) return fail(error, "%s cannot be graded: %s", chosen->path, source->unreadable);
    if (!*code_skip_space(source->text)) return fail(error, "%s is empty", chosen->path);

    g_autofree char *texts = text_digest(submission);
    g_autofree char *all = g_strjoin("/", texts, student->sha256, student->file, NULL);
    student->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    return true;
}

static bool collect(Collector *collector, GError **error)
{
    const GArray *handed_in = collector->student->files;
    for (guint i = 0; i < handed_in->len; i++) gather(collector, &g_array_index(handed_in, HandedIn, i), 0);
    drop_course_files(collector->files);
    if (!write_all(collector, collector->problem ? NULL : error) && !collector->problem) return false;
    if (collector->problem) {
        g_propagate_error(error, collector->problem);
        return false;
    }
    if (collector->student->status == ROW_REVIEW) return true;
    const OwnFile *chosen = choose_file(collector, error);
    return chosen && supply_headers(collector, chosen, error) && keep_chosen(collector, chosen, error);
}

void collect_sources(Student *student, const Lab *lab, const char *folder)
{
    g_autoptr(GPtrArray) archives = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(own_file_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    UnpackBudget budget = {ARCHIVE_ENTRY_LIMIT, ARCHIVE_KEPT_LIMIT, ARCHIVE_INFLATED_LIMIT};
    g_autoptr(GError) error = NULL;
    g_autoptr(Submission) stub = submission_load((const char *[]){lab->stub, NULL}, NULL, &error);
    Collector collector = {student, lab, stub, folder, budget, archives, files, others, 0, NULL};
    if (!stub || !collect(&collector, &error)) student_review(student, error->message);
    if (student->attempts > 1 && student->submitted)
        student_note(student, "the latest of %d attempts", student->attempts);
}
