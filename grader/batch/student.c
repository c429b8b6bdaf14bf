#include "batch/student.h"

#include "base/formatted.h"
#include "base/text.h"

// In characters. With four bytes to each, a label and an extension still fit in a file name.
enum { LABEL_LENGTH_LIMIT = 48, LABEL_ID_LIMIT = 32 };

void student_free(void *data)
{
    Student *student = data;
    char *texts[] = {student->label,     student->name, student->id,       student->email,  student->login,
                     student->submitted, student->file, student->sha256,   student->digest, student->rivals,
                     student->findings,  student->note, student->overruled};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
    if (student->files) g_array_unref(student->files);
    g_free(student);
}

void student_note(Student *student, const char *format, ...)
{
    g_autofree char *added = FORMATTED(format);
    g_autofree char *before = student->note;
    g_autofree char *both = before ? g_strconcat(before, "; ", added, NULL) : g_strdup(added);
    student->note = g_strdelimit(text_printable(both), "\n\t", ' ');
}

void student_review(Student *student, const char *reason)
{
    student->status = ROW_REVIEW;
    student_note(student, "%s", reason);
}

void student_weigh_rivals(Student *student)
{
    if (!student->rivals || student->status != ROW_FAILED) return;
    student->status = ROW_REVIEW;
    student_note(student, "%s scores %g, but the function is also in %s", student->file, student->score,
                 student->rivals);
}

bool student_has_score(const Student *student)
{
    return student->status == ROW_PASSED || student->status == ROW_FAILED || student->status == ROW_OVERRIDDEN;
}

const char *row_status_name(RowStatus status)
{
    static const char *const names[] = {
        [ROW_UNGRADED] = "ungraded", [ROW_PASSED] = "passed",   [ROW_FAILED] = "failed",
        [ROW_REVIEW] = "review",     [ROW_MISSING] = "missing", [ROW_OVERRIDDEN] = "overridden",
    };
    return names[status];
}

static const struct {
    const char *key;
    glong offset;
} outcome_texts[] = {
    {"file", G_STRUCT_OFFSET(Student, file)},         {"sha256", G_STRUCT_OFFSET(Student, sha256)},
    {"digest", G_STRUCT_OFFSET(Student, digest)},     {"rivals", G_STRUCT_OFFSET(Student, rivals)},
    {"findings", G_STRUCT_OFFSET(Student, findings)},
};

json_t *student_outcome(const Student *student)
{
    json_t *outcome = json_pack("{ss sf ss*}", "status", row_status_name(student->status), "score", student->score,
                                "note", student->note);
    for (size_t i = 0; i < G_N_ELEMENTS(outcome_texts); i++) {
        const char *text = G_STRUCT_MEMBER(const char *, student, outcome_texts[i].offset);
        if (text) json_object_set_new(outcome, outcome_texts[i].key, json_string(text));
    }
    return outcome;
}

bool student_take_outcome(Student *student, const json_t *outcome)
{
    RowStatus status = ROW_UNGRADED;
    const char *name = json_string_value(json_object_get(outcome, "status"));
    while (status <= ROW_REVIEW && g_strcmp0(name, row_status_name(status)) != 0) status++;
    if (status > ROW_REVIEW) return false;

    student->status = status;
    student->score = json_number_value(json_object_get(outcome, "score"));
    const char *note = json_string_value(json_object_get(outcome, "note"));
    if (note) student_note(student, "%s", note);
    for (size_t i = 0; i < G_N_ELEMENTS(outcome_texts); i++) {
        char **field = G_STRUCT_MEMBER_P(student, outcome_texts[i].offset);
        if (!*field) *field = g_strdup(json_string_value(json_object_get(outcome, outcome_texts[i].key)));
    }
    return true;
}

// The name as a file's name that Windows accepts too, and that no shell pattern hides or mistakes for an option.
static char *plain_label(const Student *student)
{
    g_autofree char *printable = text_printable(student->name ? student->name : (student->id ? student->id : ""));
    g_strstrip(g_strdelimit(printable, "/\\:*?\"<>|\n\t", '_'));
    if (*printable == '.' || *printable == '-') *printable = '_';
    if (!*printable) return g_strdup("unnamed");
    return g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), LABEL_LENGTH_LIMIT));
}

// Counts without regard to case, as some file systems do.
static int count_use(GHashTable *uses, const char *label, int added)
{
    char *key = g_utf8_casefold(label, -1);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(uses, key)) + added;
    g_hash_table_replace(uses, key, GINT_TO_POINTER(count));
    return count;
}

static char *distinct_label(const Student *student, const char *plain, GHashTable *uses)
{
    g_autofree char *id = g_strndup(student->id, LABEL_ID_LIMIT);
    if (id) g_strcanon(id, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
    for (int number = id ? 0 : 1;; number++) {
        g_autofree char *label = number ? g_strdup_printf("%s_%d", plain, number) : g_strconcat(plain, "_", id, NULL);
        if (count_use(uses, label, 1) == 1) return g_steal_pointer(&label);
    }
}

static int compare_labels(const void *a, const void *b)
{
    return g_ascii_strcasecmp((*(Student *const *)a)->label, (*(Student *const *)b)->label);
}

void students_label(GPtrArray *students)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        g_autofree char *plain = plain_label(student);
        count_use(uses, student->label ? student->label : plain, 1);
    }
    for (guint i = 0; i < students->len; i++) {
        Student *student = students->pdata[i];
        if (student->label) continue;
        g_autofree char *plain = plain_label(student);
        student->label = count_use(uses, plain, 0) == 1 ? g_strdup(plain) : distinct_label(student, plain, uses);
    }
    g_ptr_array_sort(students, compare_labels);
}
