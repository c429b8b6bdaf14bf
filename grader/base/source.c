// Loads a submission: the named files, then every header that they include from their own folders. The compiler sees
// copies of these and nothing else, so the rule on which files belong to a submission is here alone.
#include "base/source.h"

#include "base/code.h"
#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Submission *submission;
    GPtrArray *real_paths; // of each source
    GPtrArray *roots;      // real folders that headers may come from; NULL for anywhere
    const char *const *include_folders;
} Loader;

static void clear_include(void *include)
{
    g_free(((SourceInclude *)include)->spelling);
}

static void source_free(void *data)
{
    Source *source = data;
    g_free(source->name);
    g_free(source->text);
    g_bytes_unref(source->saved);
    g_free(source->unreadable);
    g_array_unref(source->includes);
    g_free(source);
}

static const char *why_unreadable(GBytes *saved)
{
    static const struct {
        const char *start, *reason;
    } formats[] = {
        {"PK\x03\x04", "it is a Word document (.docx) or a zip archive"},
        {"\xD0\xCF\x11\xE0", "it is a Word document (.doc)"},
        {"{\\rtf", "it is rich text (.rtf), as TextEdit and WordPad save by default"},
        {"%PDF-", "it is a PDF document"},
        {"\x7F\x45LF", "it is a compiled program"},
        {"<!DOCTYPE", "it is a web page"},
        {"{\n \"cells\"", "it is a Jupyter notebook"},
        {"{\n  \"nbformat\"", "it is a Jupyter notebook"},
    };
    gsize size;
    const char *bytes = g_bytes_get_data(saved, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (size >= strlen(formats[i].start) && memcmp(bytes, formats[i].start, strlen(formats[i].start)) == 0)
            return formats[i].reason;
    if (size > SOURCE_SIZE_LIMIT) return "it is larger than the limit of 1 MiB for a source file";
    if (size && !g_str_has_prefix(text_encoding(saved), "UTF-16") && memchr(bytes, '\0', size))
        return "it holds binary data, or UTF-16 with no byte-order mark";
    return NULL;
}

static char *with_final_newline(const char *text)
{
    return g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);
}

// Takes ownership of `saved`.
static Source *add_source(Submission *submission, const char *name, GBytes *saved)
{
    Source *source = g_new0(Source, 1);
    source->name = g_strdup(name);
    source->saved = saved;
    source->unreadable = g_strdup(why_unreadable(saved));
    g_autofree char *text = source->unreadable ? NULL : text_decode(saved);
    source->text = text ? with_final_newline(text) : g_strdup("");
    source->includes = g_array_new(FALSE, FALSE, sizeof(SourceInclude));
    g_array_set_clear_func(source->includes, clear_include);
    g_ptr_array_add(submission->sources, source);
    return source;
}

static Submission *submission_new(void)
{
    Submission *submission = g_new0(Submission, 1);
    submission->sources = g_ptr_array_new_with_free_func(source_free);
    submission->defines = g_ptr_array_new_with_free_func(g_free);
    return submission;
}

// Reads one byte more than the limit at most.
static GBytes *read_capped(const char *path, GError **error)
{
    g_autofree char *bytes = g_malloc(SOURCE_SIZE_LIMIT + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    ssize_t count = -1;
    while (file >= 0 && (count = read(file, bytes + size, SOURCE_SIZE_LIMIT + 1 - size)) > 0) size += (size_t)count;
    if (count < 0) fail(error, "cannot read %s: %s", path, g_strerror(errno));
    if (file >= 0) close(file);
    return count < 0 ? NULL : g_bytes_new(bytes, size);
}

static bool is_allowed(const Loader *loader, const char *real_path)
{
    for (guint i = 0; loader->roots && i < loader->roots->len; i++)
        if (g_str_has_prefix(real_path, loader->roots->pdata[i])) return true;
    return !loader->roots;
}

static void allow_folder(Loader *loader, const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    if (real && loader->roots) g_ptr_array_add(loader->roots, g_build_filename(real, "/", NULL));
}

// The header's index, or -1 if `folder` has no such file that the submission may use.
static int load_header(Loader *loader, const char *folder, const char *spelling)
{
    g_autofree char *relative = g_strdelimit(g_strdup(spelling), "\\", '/');
    g_autofree char *path = g_path_is_absolute(relative) || strcmp(folder, ".") == 0
                                ? g_strdup(relative)
                                : g_build_filename(folder, relative, NULL);
    g_autofree char *real = realpath(path, NULL);
    if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR) || !is_allowed(loader, real)) return -1;
    guint index;
    if (g_ptr_array_find_with_equal_func(loader->real_paths, real, g_str_equal, &index)) return (int)index;

    GBytes *saved = read_capped(real, NULL);
    if (!saved) return -1;
    add_source(loader->submission, path, saved)->is_header = true;
    g_ptr_array_add(loader->real_paths, g_steal_pointer(&real));
    return (int)loader->real_paths->len - 1;
}

static void load_includes(Loader *loader, Source *source)
{
    g_autofree char *mask = code_mask(source->text);
    g_autofree char *folder = g_path_get_dirname(source->name);
    for (Directive directive = {0}; code_next_directive(mask, &directive);) {
        g_autofree char *spelling = code_included_name(source->text, &directive);
        if (!spelling) continue;
        if (loader->real_paths->len > SOURCE_COUNT_LIMIT) return;
        int file = source->text[directive.argument] == '"' ? load_header(loader, folder, spelling) : -1;
        for (const char *const *other = loader->include_folders; file < 0 && other && *other; other++)
            file = load_header(loader, *other, spelling);
        if (file >= 0) g_array_append_val(source->includes, ((SourceInclude){g_steal_pointer(&spelling), file}));
    }
}

static Submission *load(const char *const *paths, const char *const *include_folders, GPtrArray *roots, GError **error)
{
    g_autoptr(Submission) submission = submission_new();
    g_autoptr(GPtrArray) real_paths = g_ptr_array_new_with_free_func(g_free);
    Loader loader = {submission, real_paths, roots, include_folders};
    for (const char *const *path = paths; *path; path++) {
        GBytes *saved = read_capped(*path, error);
        if (!saved) return NULL;
        // `check *` names the headers too.
        add_source(submission, *path, saved)->is_header =
            path != paths && g_regex_match_simple("\\.(h|hpp|cuh)$", *path, G_REGEX_RAW, 0);
        char *real = realpath(*path, NULL);
        g_ptr_array_add(real_paths, real ? real : g_strdup(*path));
        g_autofree char *folder = g_path_get_dirname(*path);
        allow_folder(&loader, folder);
        if (path == paths) submission->folder = g_canonicalize_filename(folder, NULL);
    }
    for (const char *const *folder = include_folders; folder && *folder; folder++) allow_folder(&loader, *folder);
    for (guint i = 0; i < submission->sources->len; i++) load_includes(&loader, submission->sources->pdata[i]);
    return g_steal_pointer(&submission);
}

Submission *submission_load(const char *const *paths, const char *const *include_folders, GError **error)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func(g_free);
    return load(paths, include_folders, roots, error);
}

Submission *submission_load_own(const char *const *paths, const char *const *include_folders, GError **error)
{
    return load(paths, include_folders, NULL, error);
}

Submission *submission_from_text(const char *name, const char *text)
{
    Submission *submission = submission_new();
    add_source(submission, name, g_bytes_new(text, strlen(text)));
    return submission;
}

Submission *submission_with_text(const Submission *submission, int file, const char *text)
{
    Submission *copy = submission_new();
    copy->folder = g_strdup(submission->folder);
    for (guint i = 0; i < submission->defines->len; i++)
        g_ptr_array_add(copy->defines, g_strdup(submission->defines->pdata[i]));
    for (guint i = 0; i < submission->sources->len; i++) {
        const Source *old = submission->sources->pdata[i];
        Source *source =
            add_source(copy, old->name, (int)i == file ? g_bytes_new(text, strlen(text)) : g_bytes_ref(old->saved));
        source->is_header = old->is_header;
        for (guint j = 0; j < old->includes->len; j++) {
            SourceInclude include = g_array_index(old->includes, SourceInclude, j);
            include.spelling = g_strdup(include.spelling);
            g_array_append_val(source->includes, include);
        }
    }
    return copy;
}

void submission_free(Submission *submission)
{
    if (!submission) return;
    g_ptr_array_unref(submission->sources);
    g_ptr_array_unref(submission->defines);
    g_free(submission->folder);
    g_free(submission);
}

char *submission_line(const Submission *submission, Location at)
{
    if (at.file < 0 || (guint)at.file >= submission->sources->len) return NULL;
    const char *start = code_line_start(submission_source(submission, at.file)->text, at.line);
    return start ? g_strndup(start, strcspn(start, "\n")) : NULL;
}
