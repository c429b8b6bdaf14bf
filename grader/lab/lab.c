// Finds labs and loads their files. schema.c gives lab.yaml its meaning.
#include "lab/lab.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "lab/answers.h"
#include "lab/schema.h"

#include <glib/gstdio.h>

enum { FILE_SIZE_LIMIT = 256 * 1024 };

static bool is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

// `role` says what the file is to the lab.
static char *read_text(const char *path, const char *role, GError **error)
{
    GStatBuf status;
    char *bytes;
    size_t size;
    if (!is_file(path) || g_stat(path, &status) != 0)
        fail(error, "%s, the lab's %s, is missing", path, role);
    else if (status.st_size > FILE_SIZE_LIMIT)
        fail(error, "%s is larger than the limit of %d KB", path, FILE_SIZE_LIMIT / 1024);
    else if (g_file_get_contents(path, &bytes, &size, error)) {
        g_autoptr(GBytes) saved = g_bytes_new_take(bytes, size);
        return text_decode(saved);
    }
    return NULL;
}

// "3-naive-matmul" is number 3, with the name "naive-matmul". Any other id is all name.
static const char *split_id(const char *id, int *number)
{
    size_t digits = strspn(id, "0123456789");
    bool is_numbered = digits > 0 && digits < 7 && id[digits] == '-';
    *number = is_numbered ? (int)g_ascii_strtoll(id, NULL, 10) : 0;
    return is_numbered ? id + digits + 1 : id;
}

static char *hash_texts(const char *const *texts)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (; *texts; texts++) g_checksum_update(checksum, (const guchar *)*texts, (gssize)strlen(*texts) + 1);
    return g_strdup(g_checksum_get_string(checksum));
}

Lab *lab_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "lab.yaml", NULL);
    g_autofree char *text = read_text(path, "description", error);
    g_autoptr(Lab) lab = text ? schema_read(folder, path, text, error) : NULL;
    if (!lab) return NULL;
    if (!(lab->stub_text = read_text(lab->stub, "stub", error))) return NULL;
    if (!(lab->reference_text = read_text(lab->reference, "reference", error))) return NULL;
    // A handout has no solution.
    if (!is_file(lab->solution)) g_clear_pointer(&lab->solution, g_free);
    if (!is_file(lab->walkthrough)) g_clear_pointer(&lab->walkthrough, g_free);

    lab->id = g_path_get_basename(lab->folder);
    lab->name = g_strdup(split_id(lab->id, &lab->number));
    lab->hash = hash_texts((const char *[]){text, lab->stub_text, lab->reference_text, NULL});
    lab->answers = answers_new();
    return g_steal_pointer(&lab);
}

static bool is_lab_folder(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "lab.yaml", NULL);
    return is_file(path);
}

static int compare_ids(const void *left, const void *right)
{
    int a, b;
    const char *left_name = split_id(*(char *const *)left, &a), *right_name = split_id(*(char *const *)right, &b);
    if (!a != !b) return a ? -1 : 1;
    return a != b ? a - b : strcmp(left_name, right_name);
}

// The names of the lab folders in `root`: those with numbers, then the rest.
static GPtrArray *list_ids(const char *root)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) directory = g_dir_open(root, 0, NULL);
    for (const char *id; directory && (id = g_dir_read_name(directory));) {
        g_autofree char *folder = g_build_filename(root, id, NULL);
        if (is_lab_folder(folder)) g_ptr_array_add(ids, g_strdup(id));
    }
    g_ptr_array_sort(ids, compare_ids);
    return ids;
}

static Lab *load_installed(const char *root, const char *id, GError **error)
{
    g_autofree char *folder = g_build_filename(root, id, NULL);
    return lab_load(folder, error);
}

static bool id_matches(const char *id, const char *wanted)
{
    int number;
    guint64 wanted_number;
    if (!g_ascii_strcasecmp(split_id(id, &number), wanted) || !g_ascii_strcasecmp(id, wanted)) return true;
    if (!g_ascii_strncasecmp(wanted, "lab", strlen("lab"))) wanted += strlen("lab");
    return g_ascii_string_to_unsigned(wanted, 10, 1, G_MAXINT, &wanted_number, NULL) && (int)wanted_number == number;
}

Lab *lab_find(const char *name, GError **error)
{
    if (*name && is_lab_folder(name)) return lab_load(name, error);
    g_autofree char *file_name = g_path_get_basename(name), *parent = g_path_get_dirname(name);
    if (g_str_equal(file_name, "lab.yaml")) return lab_load(parent, error);

    g_autofree char *root = paths_share("labs");
    g_autoptr(GPtrArray) ids = list_ids(root);
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++) {
        if (id_matches(ids->pdata[i], name)) return load_installed(root, ids->pdata[i], error);
        g_string_append_printf(known, "\n  %s", (char *)ids->pdata[i]);
    }
    fail(error, "there is no lab `%s`. Give a folder that holds a lab.yaml, or the number or name of one of these:%s",
         name, known->str);
    return NULL;
}

GPtrArray *lab_list(GError **error)
{
    g_autofree char *root = paths_share("labs");
    g_autoptr(GPtrArray) ids = list_ids(root);
    g_autoptr(GPtrArray) labs = g_ptr_array_new_with_free_func((GDestroyNotify)lab_free);
    for (guint i = 0; i < ids->len; i++) {
        Lab *lab = load_installed(root, ids->pdata[i], error);
        if (!lab) return NULL;
        g_ptr_array_add(labs, lab);
    }
    return g_steal_pointer(&labs);
}

char *lab_student_file(const Lab *lab, GError **error)
{
    g_autofree char *name = g_path_get_basename(lab->stub);
    if (is_file(name)) return g_steal_pointer(&name);
    g_autofree char *in_template = g_build_filename("student_template", name, NULL);
    if (is_file(in_template)) return g_steal_pointer(&in_template);
    g_autofree char *in_lab = g_build_filename(lab->folder, name, NULL);
    if (g_str_equal(in_lab, lab->stub)) return g_steal_pointer(&in_lab);
    fail(error,
         "there is no %s here or in student_template/. Name the file to grade, or make a workspace with "
         "`cugrade init DIR`",
         name);
    return NULL;
}

static void free_cases(LabCase *cases, int count)
{
    for (int i = 0; i < count; i++) lab_case_clear(&cases[i]);
    g_free(cases);
}

static void clear_requirement(Requirement *requirement)
{
    g_free(requirement->name);
    g_free(requirement->explanation);
    expression_free(requirement->bound);
    g_array_unref(requirement->cases);
}

void lab_free(Lab *lab)
{
    if (lab->answers) answers_free(lab->answers);
    for (int i = 0; i < lab->signature.count; i++) {
        g_free(lab->signature.parameters[i].name);
        if (!lab->shapes) continue;
        expression_free(lab->shapes[i].rows);
        expression_free(lab->shapes[i].cols);
    }
    expression_free(lab->work);
    expression_free(lab->terms);
    free_cases(lab->cases, lab->case_count);
    free_cases(lab->gpu_cases, lab->gpu_case_count);
    for (int i = 0; i < lab->requirement_count; i++) clear_requirement(&lab->requirements[i]);
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) g_free(lab->hints[id]);
    void *owned[] = {lab->name,
                     lab->id,
                     lab->title,
                     lab->folder,
                     lab->stub,
                     lab->solution,
                     lab->reference,
                     lab->walkthrough,
                     lab->hash,
                     lab->stub_text,
                     lab->reference_text,
                     lab->signature.name,
                     lab->signature.parameters,
                     lab->shapes,
                     lab->blas,
                     lab->requirements};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) g_free(owned[i]);
    g_free(lab);
}
