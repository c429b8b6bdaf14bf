// Steps into the folders that merely wrap the class, sees which LMS named most of what is there, and sorts the files by
// owner. Archives that students made stay closed here: each is opened by its own student's worker.
#include "batch/class.h"

#include "base/error.h"
#include "base/text.h"
#include "batch/gradescope_export.h"

// More folders and sources than one student's project has at its top.
enum { PROJECT_ENTRY_COUNT = 16 };

typedef struct {
    Class *class;
    char *wrapper; // "" or "folder/"
    Lms lms;
    GHashTable *owners;   // a key made of the name and the id -> Student *
    GHashTable *attempts; // Student * -> GArray of Attempted
} Sorter;

typedef struct {
    const Upload *upload;
    EntryName entry;
} Attempted;

static void clear_attempted(void *attempted)
{
    entry_name_clear(&((Attempted *)attempted)->entry);
}

static void clear_handed_in(void *file)
{
    g_free(((HandedIn *)file)->path);
}

static GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char *unless_empty(const char *text)
{
    return *text ? g_strdup(text) : NULL;
}

static Lms lms_that_fits(const char *path)
{
    Lms lms = 0;
    while (lms < LMS_NONE && !entry_name_fits(path, lms)) lms++;
    return lms;
}

// The LMS's index, a roster, the instructor's notes, or a header that could be anyone's.
static bool is_stray(const char *path, bool is_folder)
{
    if (is_folder || strchr(path, '/') || lms_that_fits(path) != LMS_NONE) return false;
    return entry_kind(path) == FILE_HEADER ||
           g_regex_match_simple("^(\\.|(index\\.html|makefile|(readme|license|manifest)(\\.\\w+)?)$)"
                                "|\\.(csv|tsv|xlsx?|ya?ml|json|log|sh|py)$",
                                path, G_REGEX_CASELESS, 0);
}

// The names directly inside `wrapper`, without strays. A folder's ends with a slash.
static GHashTable *names_inside(const GPtrArray *uploads, const char *wrapper)
{
    GHashTable *names = text_set_new();
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = uploads->pdata[i];
        if (!g_str_has_prefix(upload->path, wrapper)) continue;
        const char *path = upload->path + strlen(wrapper);
        if (is_stray(path, upload->is_folder)) continue;
        bool is_folder = upload->is_folder || strchr(path, '/');
        g_hash_table_add(names, g_strdup_printf("%.*s%s", (int)strcspn(path, "/"), path, is_folder ? "/" : ""));
    }
    return names;
}

// Tells a folder that holds the class from the folder of a class's only student.
static bool holds_class(GHashTable *names, const char *stub_name)
{
    static const char *const project_folders[] = {"student_template/", "src/", "include/", "build/", NULL};
    int likely = 0, folders = 0;
    bool in_project = false;
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(names, NULL);
    for (const char **name = list; *name; name++) {
        if (lms_that_fits(*name) != LMS_NONE) return true;
        in_project = in_project || g_str_equal(*name, stub_name) || g_strv_contains(project_folders, *name);
        folders += g_str_has_suffix(*name, "/");
        likely += g_str_has_suffix(*name, "/") || entry_kind(*name) == FILE_SOURCE || entry_kind(*name) == FILE_ARCHIVE;
    }
    return in_project ? likely > PROJECT_ENTRY_COUNT : likely > 1 || folders == 1;
}

static Lms commonest_lms(GHashTable *names)
{
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(names, NULL);
    guint most = g_hash_table_size(names) / 2;
    Lms commonest = LMS_NONE;
    for (Lms lms = 0; lms < LMS_NONE; lms++) {
        guint count = 0;
        for (const char **name = list; *name; name++) count += entry_name_fits(*name, lms);
        if (count > most) commonest = lms;
        most = MAX(most, count);
    }
    return commonest;
}

// Goes down through lone folders. Where the bottom holds no class, the last of them is a student's.
static void find_class(Sorter *sorter, const char *stub_name)
{
    sorter->wrapper = g_strdup("");
    g_autoptr(GHashTable) names = names_inside(sorter->class->uploads, "");
    while (g_hash_table_size(names) == 1) {
        g_autofree const char **only = (const char **)g_hash_table_get_keys_as_array(names, NULL);
        if (!g_str_has_suffix(*only, "/") || lms_that_fits(*only) != LMS_NONE) break;
        g_autofree char *inner = g_strconcat(sorter->wrapper, *only, NULL);
        g_autoptr(GHashTable) inner_names = names_inside(sorter->class->uploads, inner);
        if (!holds_class(inner_names, stub_name)) break;
        g_free(sorter->wrapper);
        sorter->wrapper = g_steal_pointer(&inner);
        g_hash_table_unref(names);
        names = g_steal_pointer(&inner_names);
    }
    sorter->lms = commonest_lms(names);
}

// A download that was zipped again, or a folder that holds only the download.
static GPtrArray *open_lone_archive(const GPtrArray *uploads, const char *stub_name)
{
    const Upload *lone = NULL;
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = uploads->pdata[i];
        if (is_stray(upload->path, upload->is_folder)) continue;
        if (lone || upload->is_folder || upload->problem || entry_kind(upload->path) != FILE_ARCHIVE) return NULL;
        lone = upload;
    }
    g_autoptr(GBytes) bytes = lone && lms_that_fits(lone->path) == LMS_NONE ? upload_bytes(lone, NULL) : NULL;
    UnpackBudget budget = unpack_budget_for_class(bytes ? (gint64)g_bytes_get_size(bytes) : 0);
    g_autoptr(GPtrArray) inside = bytes ? uploads_unpack(bytes, &budget, NULL) : NULL;
    g_autoptr(GHashTable) names = inside ? names_inside(inside, "") : NULL;
    // One folder inside may be that student's project, or a wrapper.
    if (!names || !holds_class(names, stub_name)) return NULL;
    Sorter trial = {.class = &(Class){.uploads = inside}};
    find_class(&trial, stub_name);
    g_autofree char *wrapper = trial.wrapper;
    return *wrapper || trial.lms != LMS_NONE || g_hash_table_size(names) > 1 ? g_steal_pointer(&inside) : NULL;
}

static Student *add_student(Class *class, Lms lms, const char *name)
{
    Student *student = g_new0(Student, 1);
    student->lms = lms;
    student->name = unless_empty(name);
    student->attempts = 1;
    student->files = g_array_new(FALSE, FALSE, sizeof(HandedIn));
    g_array_set_clear_func(student->files, clear_handed_in);
    g_ptr_array_add(class->students, student);
    return student;
}

// A stray goes to the student who has a file or a folder of the same name, as alice.h goes with alice.cu.
static void sort_upload(Sorter *sorter, const Upload *upload, const char *path, bool stray)
{
    Attempted attempted = {upload, entry_name_read(path, upload->is_folder, sorter->lms)};
    const EntryName *entry = &attempted.entry;
    g_autofree char *key = g_strdup_printf("%d/%s/%s", entry->lms, entry->id, entry->name);
    Student *student = g_hash_table_lookup(sorter->owners, key);
    if (!student && stray) {
        if (!g_str_equal(path, GRADESCOPE_METADATA) && !g_str_equal(path, "index.html"))
            g_ptr_array_add(sorter->class->ignored, g_strdup(path));
        clear_attempted(&attempted);
        return;
    }
    if (!student) {
        student = add_student(sorter->class, entry->lms, entry->name);
        student->id = unless_empty(entry->id);
        g_hash_table_insert(sorter->owners, g_steal_pointer(&key), student);
        GArray *all = g_array_new(FALSE, FALSE, sizeof(Attempted));
        g_array_set_clear_func(all, clear_attempted);
        g_hash_table_insert(sorter->attempts, student, all);
    }
    g_array_append_val(g_hash_table_lookup(sorter->attempts, student), attempted);
}

static void sort_uploads(Sorter *sorter, bool strays)
{
    for (guint i = 0; i < sorter->class->uploads->len; i++) {
        const Upload *upload = sorter->class->uploads->pdata[i];
        if (g_str_has_prefix(upload->path, sorter->wrapper)) {
            const char *path = upload->path + strlen(sorter->wrapper);
            if (is_stray(path, upload->is_folder) == strays) sort_upload(sorter, upload, path, strays);
        } else if (strays && !upload->is_folder) {
            g_ptr_array_add(sorter->class->ignored, g_strdup(upload->path));
        }
    }
}

// A Blackboard receipt begins "Name: Ada Byron (a_byron)", which shows where the title ends and the username begins.
static void read_receipt(Student *student, const Upload *receipt)
{
    g_autoptr(GBytes) bytes = receipt->is_folder || receipt->problem || !g_str_has_suffix(receipt->path, ".txt")
                                  ? NULL
                                  : upload_bytes(receipt, NULL);
    g_autofree char *text = bytes ? text_decode(bytes) : g_strdup("");
    g_auto(GStrv) parts = g_regex_split_simple("\\A[^:\\n]+: *(.+) \\(([^()\\n]+)\\) *\\n", text, 0, 0);
    if (g_strv_length(parts) < 3) return;
    g_autofree char *ending = g_strconcat("_", parts[2], NULL);
    if (student->id || !g_str_has_suffix(student->name, ending)) return;
    student->id = g_strdup(parts[2]);
    student->login = g_strdup(parts[2]);
    g_free(student->name);
    student->name = text_printable(parts[1]);
}

static void keep_latest_attempt(Student *student, const GArray *all)
{
    g_autoptr(GHashTable) attempts = g_hash_table_new(g_str_hash, g_str_equal);
    const EntryName *latest = &g_array_index(all, Attempted, 0).entry;
    bool all_dated = true;
    for (guint i = 0; i < all->len; i++) {
        const EntryName *entry = &g_array_index(all, Attempted, i).entry;
        g_hash_table_add(attempts, entry->attempt);
        all_dated = all_dated && *entry->time;
        if (strcmp(entry->time, latest->time) > 0) latest = entry;
    }
    student->attempts = (int)g_hash_table_size(attempts);
    bool keeps_all = student->attempts > 1 && !all_dated;
    if (keeps_all)
        student_review(student, "the dates of the attempts are not in English, so the latest is not known");
    else
        student->submitted = unless_empty(latest->time);

    for (guint i = 0; i < all->len; i++) {
        const Attempted *attempted = &g_array_index(all, Attempted, i);
        const EntryName *entry = &attempted->entry;
        if (!keeps_all && !g_str_equal(entry->attempt, latest->attempt)) continue;
        if (entry->lms == LMS_CANVAS) student->late = MAX(student->late, entry->late ? LATE_YES : LATE_NO);
        if (entry->lms == LMS_BLACKBOARD && !*entry->file) read_receipt(student, attempted->upload);
        if ((attempted->upload->is_folder || !*entry->file) && !attempted->upload->problem) continue;
        g_autofree char *path =
            g_strjoin("/", keeps_all ? entry->attempt : "", *entry->file ? entry->file : "the folder", NULL);
        HandedIn file = {attempted->upload, entry_path_clean(path), entry->upload};
        g_array_append_val(student->files, file);
    }
}

static bool is_separator(char character)
{
    return character == '_' || character == '-' || character == ' ';
}

// Repositories are named "lab3-alice", Blackboard's files "Lab 3_alice", and plain ones perhaps "alice_lab3".
static void find_logins(GPtrArray *students, Lms lms)
{
    const char *first = NULL;
    size_t start = 0, end = 0; // the lengths of what all names begin and end with
    int count = 0;
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        if (student->lms != lms || student->login || !student->name) continue;
        if (count++ == 0) start = end = strlen(first = student->name);
        size_t length = strlen(student->name), same = 0;
        while (same < start && first[same] == student->name[same]) same++;
        start = same;
        for (same = 0; same < MIN(end, length) && first[strlen(first) - same - 1] == student->name[length - same - 1];)
            same++;
        end = same;
    }
    if (count < (lms == LMS_BLACKBOARD ? 1 : 2)) return;
    while (start > 0 && !(lms == LMS_BLACKBOARD ? first[start - 1] == '_' : is_separator(first[start - 1]))) start--;
    while (end > 0 && (start > 0 || !is_separator(first[strlen(first) - end]))) end--;

    for (guint i = 0; i < students->len; i++) {
        Student *student = students->pdata[i];
        if (student->lms != lms || student->login || !student->name || strlen(student->name) <= start + end) continue;
        student->login = g_strndup(student->name + start, strlen(student->name) - start - end);
        if (lms != LMS_BLACKBOARD) continue;
        student->id = g_strdup(student->login);
        g_free(student->name);
        student->name = g_strdup(student->login);
    }
}

// Each member of a group gets a row, with the group's files.
static void name_submitters(Class *class, Student *student, const GradescopeSubmission *submission)
{
    for (guint i = 0; i < submission->submitters->len; i++) {
        const Submitter *submitter = &g_array_index(submission->submitters, Submitter, i);
        Student *member = i == 0 ? student : add_student(class, LMS_GRADESCOPE, "");
        if (i > 0) {
            g_array_unref(member->files);
            member->files = g_array_ref(student->files);
        }
        g_free(member->name);
        member->name = g_strdup(submitter->name ? submitter->name : submitter->email);
        member->id = g_strdup(submitter->id);
        member->email = g_strdup(submitter->email);
        member->submitted = g_strdup(submission->time);
    }
}

static bool read_gradescope_names(const Sorter *sorter, GError **error)
{
    Class *class = sorter->class;
    g_autofree char *path = g_strconcat(sorter->wrapper, GRADESCOPE_METADATA, NULL);
    const Upload *metadata = NULL;
    for (guint i = 0; i < class->uploads->len; i++)
        if (g_str_equal(((Upload *)class->uploads->pdata[i])->path, path)) metadata = class->uploads->pdata[i];
    if (!metadata || metadata->is_folder) return true;
    if (metadata->problem) return fail(error, "%s %s", path, metadata->problem);

    g_autoptr(GBytes) bytes = upload_bytes(metadata, error);
    g_autoptr(GHashTable) submissions = bytes ? gradescope_export_read(bytes, error) : NULL;
    if (!submissions) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    for (guint i = 0, count = class->students->len; i < count; i++) {
        Student *student = class->students->pdata[i];
        const GradescopeSubmission *submission =
            student->lms == LMS_GRADESCOPE ? g_hash_table_lookup(submissions, student->name) : NULL;
        if (submission) name_submitters(class, student, submission);
    }
    return true;
}

static void flag_late(const GPtrArray *students, const char *due)
{
    for (guint i = 0; i < students->len; i++) {
        Student *student = students->pdata[i];
        if (student->submitted) student->late = strcmp(student->submitted, due) > 0 ? LATE_YES : LATE_NO;
    }
}

static Class *class_new(const char *path, const char *left_out, GError **error)
{
    GPtrArray *uploads = uploads_read(path, left_out, error);
    if (!uploads) return NULL;
    Class *class = g_new0(Class, 1);
    class->uploads = uploads;
    class->students = g_ptr_array_new_with_free_func(student_free);
    class->ignored = g_ptr_array_new_with_free_func(g_free);
    return class;
}

Class *class_read(const char *path, const ClassOptions *options, GError **error)
{
    g_autoptr(Class) class = class_new(path, options->left_out, error);
    if (!class) return NULL;
    GPtrArray *inside = open_lone_archive(class->uploads, options->stub_name);
    if (inside) {
        g_ptr_array_unref(class->uploads);
        class->uploads = inside;
    }
    g_autoptr(GHashTable) owners = text_set_new();
    g_autoptr(GHashTable) attempts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Sorter sorter = {.class = class, .owners = owners, .attempts = attempts};
    find_class(&sorter, options->stub_name);
    g_autofree char *wrapper = sorter.wrapper;
    sort_uploads(&sorter, false);
    sort_uploads(&sorter, true);
    if (class->students->len == 0) {
        fail(error, "there is no submission in %s", path);
        return NULL;
    }

    for (guint i = 0; i < class->students->len; i++)
        keep_latest_attempt(class->students->pdata[i], g_hash_table_lookup(attempts, class->students->pdata[i]));
    find_logins(class->students, LMS_BLACKBOARD);
    find_logins(class->students, LMS_NONE);
    if (!read_gradescope_names(&sorter, error)) return NULL;
    if (options->due) flag_late(class->students, options->due);
    students_label(class->students);
    return g_steal_pointer(&class);
}

Class *class_of_one(const char *path, GError **error)
{
    Class *class = class_new(path, NULL, error);
    if (!class) return NULL;
    Student *student = add_student(class, LMS_NONE, "submission");
    for (guint i = 0; i < class->uploads->len; i++) {
        const Upload *upload = class->uploads->pdata[i];
        if (!upload->is_folder) g_array_append_val(student->files, ((HandedIn){upload, g_strdup(upload->path), 0}));
    }
    students_label(class->students);
    return class;
}

void class_close_download(Class *class)
{
    for (guint i = 0; i < class->students->len; i++)
        g_clear_pointer(&((Student *)class->students->pdata[i])->files, g_array_unref);
    g_clear_pointer(&class->uploads, g_ptr_array_unref);
}

void class_free(Class *class)
{
    class_close_download(class);
    g_ptr_array_unref(class->students);
    g_ptr_array_unref(class->ignored);
    g_free(class);
}
