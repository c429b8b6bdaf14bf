#include "batch/overrides.h"

#include "base/error.h"
#include "batch/directory.h"
#include "batch/sheet.h"
#include "lab/lab.h"

typedef struct {
    Student *student;
    double score;
    char *reason;
    int line;
} Override;

static void clear_override(void *override)
{
    g_free(((Override *) override)->reason);
}

static bool is_header(const Sheet *sheet, int row, G_GNUC_UNUSED const void *data)
{
    return sheet_find(sheet, row, "student") >= 0 && sheet_find(sheet, row, "score") >= 0;
}

static Directory *list_students(const GPtrArray *students)
{
    Directory *people = directory_new();
    for (int i = 0; i < (int)students->len; i++) {
        const Student *student = students->pdata[i];
        directory_add(people, KEY_LABEL, student->label, i);
        directory_add(people, KEY_LOGIN, student->id, i);
        directory_add(people, KEY_LOGIN, student->login, i);
        directory_add(people, KEY_LOGIN, student->email, i);
        directory_add(people, KEY_NAME, student->name, i);
    }
    return people;
}

static int find_student(Directory *people, const char *who)
{
    int index = DIRECTORY_NOBODY;
    for (KeyKind kind = KEY_LABEL; kind <= KEY_NAME && index == DIRECTORY_NOBODY; kind++)
        index = directory_find(people, kind, who);
    return index;
}

// A reason typed with commas and no quotes runs on past the last heading.
static char *read_reason(const Sheet *sheet, int row)
{
    int header = sheet_header(sheet), first = sheet_find(sheet, header, "reason");
    GString *reason = g_string_new(sheet_cell(sheet, row, first));
    for (int column = sheet_columns(sheet, header); column < sheet_columns(sheet, row); column++)
        if (*sheet_cell(sheet, row, column))
            g_string_append_printf(reason, "%s%s", reason->len ? ", " : "", sheet_cell(sheet, row, column));
    return g_string_free(reason, FALSE);
}

static bool read_row(const Sheet *sheet, int row, Directory *people, const GPtrArray *students, GArray *overrides,
                     GError **error)
{
    int header = sheet_header(sheet), score_column = sheet_find(sheet, header, "score");
    const char *who = sheet_cell(sheet, row, sheet_find(sheet, header, "student"));
    const char *score = sheet_cell(sheet, row, score_column), *next = sheet_cell(sheet, row, score_column + 1);
    if ((!*who && !*score) || is_header(sheet, row, NULL)) return true;

    int index = find_student(people, who);
    if (index == DIRECTORY_NOBODY)
        return fail(error,
                    "nobody in this class is \"%s\"; use a name from grades.csv. One who did not submit is known only "
                    "with --gradebook",
                    who);
    if (index == DIRECTORY_SEVERAL) return fail(error, "several students are \"%s\"; use a name from grades.csv", who);
    Override override = {.student = students->pdata[index], .line = sheet_line(sheet, row)};
    if (!sheet_number(score, &override.score) || override.score > LAB_MAX_SCORE)
        return fail(error, "the score \"%s\" is not a number from 0 to %d", score, LAB_MAX_SCORE);
    if (*next && !next[strspn(next, G_CSET_DIGITS)] && sheet_columns(sheet, row) > sheet_columns(sheet, header))
        return fail(error, "the score may be %s or %s,%s; write a fraction as %s.%s", score, score, next, score, next);
    for (guint i = 0; i < overrides->len; i++)
        if (g_array_index(overrides, Override, i).student == override.student)
            return fail(error, "\"%s\" has a score on line %d too", who, g_array_index(overrides, Override, i).line);
    override.reason = read_reason(sheet, row);
    g_array_append_val(overrides, override);
    return true;
}

GArray *overrides_read(const char *path, const GPtrArray *students, GError **error)
{
    g_autoptr(Sheet) sheet = sheet_read(path, is_header, NULL, "the headings student, score and reason", error);
    if (!sheet) return NULL;
    g_autoptr(GArray) overrides = g_array_new(FALSE, FALSE, sizeof(Override));
    g_array_set_clear_func(overrides, clear_override);
    g_autoptr(Directory) people = sheet_rows(sheet) > 1 ? list_students(students) : NULL;
    for (int row = 0; row < sheet_rows(sheet); row++) {
        double score;
        int header = sheet_header(sheet);
        bool is_title =
            row < header && !sheet_number(sheet_cell(sheet, row, sheet_find(sheet, header, "score")), &score);
        if (is_title || read_row(sheet, row, people, students, overrides, error)) continue;
        g_prefix_error(error, "%s:%d: ", path, sheet_line(sheet, row));
        return NULL;
    }
    return g_steal_pointer(&overrides);
}

void overrides_apply(const GArray *overrides)
{
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = &g_array_index(overrides, Override, i);
        Student *student = override->student;
        if (student_has_score(student)) {
            student->overruled = g_strdup_printf("the grader gave %g", student->score);
            student_note(student, "%s", student->overruled);
        }
        student_note(student, "overridden%s%s", *override->reason ? ": " : "", override->reason);
        student->status = ROW_OVERRIDDEN;
        student->score = override->score;
    }
}
