// A lab's files are chosen one by one, never by folder, so that a spare copy of the solution cannot slip in.
#include "batch/export/export.h"

#include "base/embed.h"
#include "base/error.h"
#include "base/paths.h"
#include "batch/collect.h"
#include "batch/export/bundle.h"
#include "batch/export/description.h"

EMBED_TEXT(handout_readme, "grader/batch/export/handout.md");
EMBED_TEXT(gradescope_setup, "grader/batch/export/setup.sh");
EMBED_TEXT(gradescope_run, "grader/batch/export/run_autograder.sh");

typedef struct {
    Bundle *bundle;
    const char *root; // of the source tree in the bundle
    bool with_hidden_cases;
} Export;

// A second copy of the stub would be filled in, and never graded.
static bool goes_with_walkthrough(const Lab *lab, const char *text, const char *path)
{
    g_autofree char *name = g_path_get_basename(path), *escaped = g_regex_escape_string(name, -1);
    g_autofree char *mention = g_strdup_printf("(?<![\\w.-])%s(?![\\w-])", escaped);
    return g_regex_match_simple(mention, text, G_REGEX_RAW, 0) && !paths_same_file(path, lab->solution) &&
           !paths_same_file(path, lab->stub);
}

// The files directly in `folder`; with a `lab`, only those that go with the text of its `walkthrough`.
static bool add_loose_files(const Export *export, const char *to, const char *folder, const Lab *lab,
                            const char *walkthrough, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool wanted =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) && (!lab || goes_with_walkthrough(lab, walkthrough, path));
        if (wanted && !bundle_add_file(export->bundle, to, path, error)) return false;
    }
    return true;
}

static bool add_grader(const Export *export, GError **error)
{
    g_autofree char *source = paths_share("source.tar.gz");
    return bundle_add_archive(export->bundle, export->root, source, error);
}

// Adds the stub and its headers to student_template/, and returns the stub's name there.
static char *add_stub(const Export *export, const Lab *lab, GError **error)
{
    g_autoptr(Submission) stub = submission_load((const char *[]){lab->stub, NULL}, NULL, error);
    if (!stub) return NULL;
    g_autofree char *to = g_build_filename(export->root, "student_template", NULL);
    g_autofree char *name = g_path_get_basename(lab->stub);
    g_autofree char *usual_path = g_build_filename(to, name, NULL);
    char *stub_name = g_tree_lookup(export->bundle, usual_path) ? g_strconcat(lab->id, ".cu", NULL) : g_strdup(name);
    for (guint i = 0; i < stub->sources->len; i++) {
        g_autofree char *path = i == 0 ? g_strdup(stub_name) : collect_header_path(stub, (int)i);
        if (path) bundle_add(export->bundle, to, path, g_bytes_ref(submission_source(stub, (int)i)->saved));
    }
    return stub_name;
}

static bool add_walkthrough(const Export *export, const Lab *lab, const char *to, GError **error)
{
    g_autofree char *text = NULL;
    return !lab->walkthrough || (g_file_get_contents(lab->walkthrough, &text, NULL, error) &&
                                 add_loose_files(export, to, lab->folder, lab, text, error) &&
                                 bundle_add_file(export->bundle, to, lab->walkthrough, error));
}

// Returns the stub's name. The description is added last, and so replaces one that the walkthrough mentioned.
static char *add_lab(const Export *export, const Lab *lab, GError **error)
{
    g_autofree char *to = g_build_filename(export->root, "labs", lab->id, NULL);
    g_autofree char *stub_name = add_stub(export, lab, error);
    if (!stub_name || !add_walkthrough(export, lab, to, error) ||
        !bundle_add_file(export->bundle, to, lab->reference, error))
        return NULL;
    g_autofree char *stub = g_strconcat("../../student_template/", stub_name, NULL);
    g_autofree char *description = description_rewrite(lab, stub, export->with_hidden_cases, error);
    if (!description) return NULL;
    bundle_add_text(export->bundle, to, "lab.yaml", description);
    return g_steal_pointer(&stub_name);
}

static char *short_name(const Lab *lab)
{
    return lab->number ? g_strdup_printf("%d", lab->number) : g_strdup(lab->id);
}

static void add_table_row(GString *table, const Lab *lab, const char *stub_name)
{
    g_autofree char *name = short_name(lab);
    g_string_append_printf(table, "| %s | %s | `student_template/%s` |", name, lab->title, stub_name);
    g_autofree char *walkthrough = lab->walkthrough ? g_path_get_basename(lab->walkthrough) : NULL;
    if (walkthrough) g_string_append_printf(table, " [walkthrough](<labs/%s/%s>)", lab->id, walkthrough);
    g_string_append(table, " |\n");
}

static bool has_distinct_labs(const GPtrArray *labs, GError **error)
{
    for (guint i = 0; i < labs->len; i++) {
        for (guint j = 0; j < i; j++) {
            const Lab *first = labs->pdata[j], *second = labs->pdata[i];
            if (g_str_equal(first->id, second->id) || (first->number && first->number == second->number))
                return fail(error, "students could not tell lab %s from lab %s", first->id, second->id);
        }
    }
    return labs->len > 0 || fail(error, "there is no lab to export");
}

bool export_handout(const GPtrArray *labs, const char *folder, GError **error)
{
    g_autoptr(Bundle) bundle = bundle_new();
    Export export = {bundle, "", false};
    g_autofree char *installed = paths_share("labs"); // what the walkthroughs' examples share is at its top
    if (!has_distinct_labs(labs, error) || !add_grader(&export, error) ||
        !add_loose_files(&export, "labs", installed, NULL, NULL, error))
        return false;

    g_autoptr(GString) table = g_string_new(NULL), readme = g_string_new(handout_readme);
    for (guint i = 0; i < labs->len; i++) {
        g_autofree char *stub_name = add_lab(&export, labs->pdata[i], error);
        if (!stub_name) return false;
        add_table_row(table, labs->pdata[i], stub_name);
    }
    g_autofree char *first = short_name(labs->pdata[0]);
    g_string_replace(readme, "@FIRST@", first, 0);
    g_string_replace(readme, "@LABS@\n", table->str, 1);
    bundle_add_text(bundle, "", "README.md", readme->str);
    return bundle_write_folder(bundle, folder, error);
}

static void add_script(Bundle *bundle, const char *name, const char *text, const Lab *lab)
{
    g_autoptr(GString) script = g_string_new(text);
    g_autofree char *quoted = g_shell_quote(lab->id);
    g_string_replace(script, "@LAB@", quoted, 1);
    bundle_add_text(bundle, "", name, script->str);
}

bool export_gradescope(const Lab *lab, const char *zip, GError **error)
{
    if (!g_str_has_suffix(zip, ".zip")) return fail(error, "the autograder's name must end with .zip, unlike %s", zip);
    g_autoptr(Bundle) bundle = bundle_new();
    Export export = {bundle, "cugrade", true};
    g_autofree char *stub_name = add_grader(&export, error) ? add_lab(&export, lab, error) : NULL;
    if (!stub_name) return false;
    add_script(bundle, "setup.sh", gradescope_setup, lab);
    add_script(bundle, "run_autograder", gradescope_run, lab);
    return bundle_write_zip(bundle, zip, error);
}
