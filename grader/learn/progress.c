// {"version": 1, "current": ID, "labs": {ID: {"passed": true, "fault": "...", "hints": 2}}}
// The file is held as it was parsed, so that members which a later release adds survive a save.
#include "learn/progress.h"

#include "base/error.h"
#include "report/json.h"

enum { PROGRESS_VERSION = 1 };

struct Progress {
    char *path;
    json_t *root;
};

static json_t *read_root(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return json_pack("{si s{}}", "version", PROGRESS_VERSION, "labs");

    json_error_t problem;
    json_t *root = json_load_file(path, 0, &problem);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version == PROGRESS_VERSION && json_is_object(json_object_get(root, "labs"))) return root;
    if (version > PROGRESS_VERSION)
        fail(error, "%s was written by a newer cugrade; use that one here", path);
    else
        fail(error, "%s cannot be read (%s); delete it, and `learn` will find your place again from your files", path,
             root ? "it is not a progress file" : problem.text);
    json_decref(root);
    return NULL;
}

Progress *progress_load(const char *path, GError **error)
{
    json_t *root = read_root(path, error);
    if (!root) return NULL;
    Progress *progress = g_new(Progress, 1);
    *progress = (Progress){g_strdup(path), root};
    return progress;
}

bool progress_save(const Progress *progress, GError **error)
{
    g_autofree char *text = json_render(json_incref(progress->root));
    return g_file_set_contents_full(progress->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

void progress_free(Progress *progress)
{
    json_decref(progress->root);
    g_free(progress->path);
    g_free(progress);
}

const char *progress_current(const Progress *progress)
{
    return json_string_value(json_object_get(progress->root, "current"));
}

void progress_set_current(Progress *progress, const char *lab)
{
    json_object_set_new(progress->root, "current", json_text(lab));
}

static json_t *lab_member(const Progress *progress, const char *lab, const char *key)
{
    return json_object_get(json_object_get(json_object_get(progress->root, "labs"), lab), key);
}

static void set_lab_member(Progress *progress, const char *lab, const char *key, json_t *value)
{
    json_t *labs = json_object_get(progress->root, "labs");
    if (!json_is_object(json_object_get(labs, lab))) json_object_set_new(labs, lab, json_object());
    json_object_set_new(json_object_get(labs, lab), key, value);
}

bool progress_passed(const Progress *progress, const char *lab)
{
    return json_is_true(lab_member(progress, lab, "passed"));
}

void progress_set_passed(Progress *progress, const char *lab)
{
    set_lab_member(progress, lab, "passed", json_true());
}

int progress_hints(const Progress *progress, const char *lab, const char *fault)
{
    if (g_strcmp0(json_string_value(lab_member(progress, lab, "fault")), fault) != 0) return 0;
    return (int)json_integer_value(lab_member(progress, lab, "hints"));
}

void progress_set_hints(Progress *progress, const char *lab, const char *fault, int hints)
{
    set_lab_member(progress, lab, "fault", json_text(fault));
    set_lab_member(progress, lab, "hints", json_integer(hints));
}
