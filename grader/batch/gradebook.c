// Finds the lab's column and each student's row. Where either could be one of two, it says so and writes nothing.
#include "batch/gradebook.h"

#include "base/error.h"
#include "batch/directory.h"
#include "batch/sheet.h"

// Headings, as sheet_cell_is() compares them.
#define LOGIN_HEADINGS                                                                                             \
    "sisuserid|sisloginid|integrationid|username|login|userid|netid|orgdefinedid|studentid|studentnumber|idnumber" \
    "|sid|email|emailaddress|githubusername|rosteridentifier|studentrepositoryname"
#define NAME_HEADINGS "student|name|fullname|studentname"
#define FIRST_NAME_HEADINGS "firstname|givenname"
#define LAST_NAME_HEADINGS "lastname|surname|familyname"
#define PERSON_HEADINGS "id|identifier|" LOGIN_HEADINGS "|" NAME_HEADINGS "|" FIRST_NAME_HEADINGS "|" LAST_NAME_HEADINGS
#define MAXIMUM_HEADINGS "maximumgrade|maxscore|maxpoints|pointsavailable"
#define GRADE_HEADINGS "grade|score|points|mark|pointsawarded"

// What Canvas, Blackboard and Brightspace put after an assignment's title.
static const char title_ending[] = "\\s*(\\(\\d+\\)|\\[Total Pts:.*|Points Grade( <.*)?)$";
// A Blackboard column of percentages or letters is not out of its points.
static const char stated_maximum[] = "(?|Total Pts:\\s*([\\d.,]+)(?: Score)?\\]|MaxPoints:\\s*([\\d.,]+))";
static const char computed_total[] = "^(Weighted )?Total \\[|(Current|Final) (Score|Points|Grade)";

struct Gradebook {
    char *path;
    Sheet *sheet;
    int header, column;
    double maximum;     // 0 where each row has its own
    int maximum_column; // -1 unless each row has its own
    int points_row;     // Canvas's "Points Possible", or -1
    GHashTable *rows;   // Student * -> its row, DIRECTORY_NOBODY or DIRECTORY_SEVERAL
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

// The first group of the first match, or NULL.
static char *captured(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_CASELESS, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static const char *heading(const Gradebook *book, int column)
{
    return sheet_cell(book->sheet, book->header, column);
}

static int find_column(const Gradebook *book, const char *headings)
{
    return sheet_find(book->sheet, book->header, headings);
}

static const char *cell_under(const Gradebook *book, int row, const char *headings)
{
    return sheet_cell(book->sheet, row, find_column(book, headings));
}

static char *title_of(const Gradebook *book, int column)
{
    g_auto(GStrv) parts = g_regex_split_simple(title_ending, heading(book, column), G_REGEX_CASELESS, 0);
    return g_strdup(parts[0] ? parts[0] : "");
}

// A title above the header may begin with "Name", but has fewer cells than the rows under it.
static bool is_header(const Sheet *sheet, int row, const void *wanted_column)
{
    int filled = 0;
    bool has_wanted = false;
    for (int column = 0; column < sheet_columns(sheet, row); column++) {
        filled += *sheet_cell(sheet, row, column) != '\0';
        has_wanted = has_wanted || g_strcmp0(sheet_cell(sheet, row, column), wanted_column) == 0;
    }
    return filled > 1 && (has_wanted || sheet_find(sheet, row, PERSON_HEADINGS) >= 0);
}

// The column

static bool names_lab(const char *title, const Lab *lab)
{
    g_autofree char *number = captured("(?<![a-z])lab\\w*?[ _#-]*(\\d+)(?![.\\d]*\\d)", title);
    if (number && lab->number) return g_ascii_strtoll(number, NULL, 10) == lab->number;
    g_autoptr(Directory) names = directory_new();
    directory_add(names, KEY_NAME, lab->name, 0);
    directory_add(names, KEY_NAME, lab->title, 0);
    return directory_find(names, KEY_NAME, title) == 0;
}

// How surely a column is the lab's.
typedef enum { FIT_NONE, FIT_OTHER_WORK, FIT_UNNAMED, FIT_TITLE, FIT_HEADING } Fit;

static Fit column_fit(const Gradebook *book, int column, const char *wanted, const Lab *lab)
{
    const char *text = heading(book, column);
    g_autofree char *title = title_of(book, column);
    if (wanted && g_ascii_strcasecmp(text, wanted) == 0) return FIT_HEADING;
    if (matches(computed_total, text) || sheet_cell_is(book->sheet, book->header, column, PERSON_HEADINGS))
        return FIT_NONE;
    if (wanted ? g_ascii_strcasecmp(title, wanted) == 0 : names_lab(title, lab)) return FIT_TITLE;
    bool is_grade = !g_str_equal(title, text) || sheet_cell_is(book->sheet, book->header, column, GRADE_HEADINGS);
    if (!is_grade) return FIT_NONE;
    return wanted || strpbrk(title, G_CSET_DIGITS) ? FIT_OTHER_WORK : FIT_UNNAMED;
}

static char *list_columns(const Gradebook *book, const Fit *fits, Fit least)
{
    GString *list = g_string_new(NULL);
    for (int column = 0; column < sheet_columns(book->sheet, book->header); column++)
        if (fits[column] >= least && *heading(book, column))
            g_string_append_printf(list, "%s\"%s\"", list->len ? ", " : "", heading(book, column));
    return g_string_free(list, FALSE);
}

static bool choose_column(Gradebook *book, const char *wanted, const Lab *lab, GError **error)
{
    int columns = sheet_columns(book->sheet, book->header), count[FIT_HEADING + 1] = {0};
    g_autofree Fit *fits = g_new0(Fit, columns);
    Fit best = FIT_NONE;
    for (int column = 0; column < columns; column++) {
        fits[column] = column_fit(book, column, wanted, lab);
        count[fits[column]]++;
        if (fits[column] > best) book->column = column;
        best = MAX(best, fits[column]);
    }
    bool only_one = best == FIT_UNNAMED && count[FIT_UNNAMED] + count[FIT_OTHER_WORK] == 1;
    if (only_one || (best >= FIT_TITLE && count[best] == 1)) return true;

    g_autofree char *list = list_columns(book, fits, best >= FIT_TITLE ? best : MIN(best, FIT_OTHER_WORK));
    if (wanted && best < FIT_TITLE) return fail(error, "%s has no column \"%s\"; it has %s", book->path, wanted, list);
    return fail(error, "%s: it is not clear which column is for lab %s; give --column with one of %s", book->path,
                lab->id, list);
}

static bool row_maximum(const Gradebook *book, int row, double *maximum)
{
    *maximum = book->maximum;
    return *maximum > 0 || (sheet_number(sheet_cell(book->sheet, row, book->maximum_column), maximum) && *maximum > 0);
}

static bool find_maximum(Gradebook *book, GError **error)
{
    book->points_row = book->maximum_column = -1;
    for (int row = book->header + 1; row < sheet_rows(book->sheet) && book->points_row < 0; row++)
        if (sheet_find(book->sheet, row, "pointspossible") >= 0) book->points_row = row;
    if (book->maximum > 0) return true;

    g_autofree char *stated = captured(stated_maximum, heading(book, book->column));
    const char *text = stated ? stated : sheet_cell(book->sheet, book->points_row, book->column);
    if (!*text) book->maximum_column = find_column(book, MAXIMUM_HEADINGS);
    if (book->maximum_column >= 0 || (sheet_number(text, &book->maximum) && book->maximum > 0)) return true;
    if (*text)
        return fail(error, "%s: cannot scale to \"%s\", the maximum of \"%s\"; give it with --out-of", book->path, text,
                    heading(book, book->column));
    return fail(error, "%s does not say what \"%s\" is out of; give it with --out-of", book->path,
                heading(book, book->column));
}

Gradebook *gradebook_read(const GradebookOptions *options, const Lab *lab, GError **error)
{
    static const char expected[] = "the headings of a gradebook, such as Student, Identifier or Username";
    Sheet *sheet = sheet_read(options->path, is_header, options->column, expected, error);
    if (!sheet) return NULL;
    g_autoptr(Gradebook) book = g_new0(Gradebook, 1);
    book->path = g_strdup(options->path);
    book->sheet = sheet;
    book->header = sheet_header(sheet);
    book->maximum = options->maximum;
    book->rows = g_hash_table_new(NULL, NULL);
    bool read = (sheet_rows(sheet) > 0 || fail(error, "%s is empty", book->path)) &&
                choose_column(book, options->column, lab, error) && find_maximum(book, error);
    return read ? g_steal_pointer(&book) : NULL;
}

void gradebook_free(Gradebook *book)
{
    g_free(book->path);
    sheet_free(book->sheet);
    g_hash_table_unref(book->rows);
    g_free(book);
}

const char *gradebook_heading(const Gradebook *book)
{
    return heading(book, book->column);
}

// The rows

// Where the sheet has the numbers that this LMS puts in its files' names, or -1.
static int lms_id_column(const Gradebook *book, Lms lms)
{
    bool from_canvas = find_column(book, "section") >= 0;
    if (lms == LMS_CANVAS || (lms == LMS_NONE && from_canvas)) return find_column(book, "id");
    if (lms != LMS_MOODLE) return -1;
    int column = find_column(book, "identifier");
    // In any language, the worksheet's first column is a word and a number.
    bool translated = matches("^\\D{4,}\\d+$", sheet_cell(book->sheet, book->header + 1, 0)) &&
                      !sheet_cell_is(book->sheet, book->header, 0, LOGIN_HEADINGS "|" NAME_HEADINGS);
    return column < 0 && translated ? 0 : column;
}

static char *row_name(const Gradebook *book, int row)
{
    const char *name = cell_under(book, row, NAME_HEADINGS);
    if (*name) return g_strdup(name);
    const char *first = cell_under(book, row, FIRST_NAME_HEADINGS), *last = cell_under(book, row, LAST_NAME_HEADINGS);
    return g_strstrip(g_strjoin(" ", first, last, NULL));
}

static char *row_id(const Gradebook *book, int row)
{
    const char *id = cell_under(book, row, "id|identifier|" LOGIN_HEADINGS);
    if (!*id && lms_id_column(book, LMS_MOODLE) == 0) id = sheet_cell(book->sheet, row, 0);
    return g_strdup(id + strspn(id, "#"));
}

static bool is_person(const Gradebook *book, int row)
{
    g_autofree char *name = row_name(book, row), *id = row_id(book, row);
    bool repeats_header = g_str_equal(sheet_cell(book->sheet, row, book->column), gradebook_heading(book));
    bool needs_id = find_column(book, "id|identifier") >= 0; // a line of totals or a footnote has none
    return row != book->points_row && !repeats_header && (*id || (*name && !needs_id)) &&
           !matches("^(Student, Test|Test Student)$", name);
}

static Directory *list_people(const Gradebook *book)
{
    Directory *people = directory_new();
    int canvas_ids = lms_id_column(book, LMS_NONE), moodle_ids = lms_id_column(book, LMS_MOODLE);
    int lms_ids = moodle_ids >= 0 ? moodle_ids : find_column(book, "id");
    for (int row = book->header + 1; row < sheet_rows(book->sheet); row++) {
        if (!is_person(book, row)) continue;
        const char *lms_id = sheet_cell(book->sheet, row, lms_ids);
        directory_add(people, KEY_LMS_ID, lms_id + (moodle_ids >= 0 ? strcspn(lms_id, G_CSET_DIGITS) : 0), row);
        g_autofree char *name = row_name(book, row);
        directory_add(people, KEY_NAME, name, row);
        directory_add(people, KEY_LABEL, name, row);
        for (int column = 0; column < sheet_columns(book->sheet, book->header); column++) {
            if (column == canvas_ids || !sheet_cell_is(book->sheet, book->header, column, "id|" LOGIN_HEADINGS))
                continue;
            const char *login = sheet_cell(book->sheet, row, column);
            g_autofree char *mailbox = g_strndup(login, strcspn(login, "@"));
            directory_add(people, KEY_LOGIN, login, row);
            directory_add(people, KEY_LOGIN, mailbox, row);
        }
    }
    return people;
}

// Where the sheet has the LMS's own numbers, they alone decide: a namesake may have left the course.
static int find_row(const Gradebook *book, Directory *people, const Student *student)
{
    bool has_lms_ids = lms_id_column(book, student->lms) >= 0, plain = student->lms == LMS_NONE;
    if (has_lms_ids && !plain) return directory_find(people, KEY_LMS_ID, student->id);

    bool id_is_login = student->lms == LMS_BLACKBOARD || student->lms == LMS_GRADESCOPE;
    // Brightspace may write "username First Last".
    const char *space = student->lms == LMS_BRIGHTSPACE ? strchr(student->name, ' ') : NULL;
    g_autofree char *first_word = space ? g_strndup(student->name, space - student->name) : NULL;
    int by_first_word = directory_find(people, KEY_LOGIN, first_word);
    if (by_first_word >= 0 && directory_find(people, KEY_NAME, student->name) == DIRECTORY_NOBODY) {
        int by_rest = directory_find(people, KEY_NAME, space);
        if (by_rest == by_first_word || by_rest == DIRECTORY_SEVERAL) return by_first_word;
    }
    const struct {
        KeyKind kind;
        const char *key;
    } keys[] = {
        {KEY_LOGIN, student->email},
        {KEY_LOGIN, id_is_login ? student->id : NULL},
        {KEY_LOGIN, student->name},
        {KEY_LOGIN, student->login},
        {KEY_LMS_ID, has_lms_ids ? student->login : NULL},
        {KEY_LMS_ID, has_lms_ids ? student->name : NULL},
        {KEY_LABEL, student->label},
        {KEY_NAME, student->name},
        {KEY_NAME, student->login},
    };
    int row = DIRECTORY_NOBODY;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && row == DIRECTORY_NOBODY; i++)
        row = directory_find(people, keys[i].kind, keys[i].key);
    return row;
}

static int row_of(const Gradebook *book, const Student *student)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(book->rows, student));
}

// Nobody is said not to have submitted while a submission in their name is still to be placed.
static void add_absent(Gradebook *book, const int *claims, GPtrArray *students)
{
    g_autoptr(Directory) unplaced = directory_new();
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        if (row_of(book, student) != DIRECTORY_SEVERAL) continue;
        directory_add(unplaced, KEY_NAME, student->login ? student->login : student->name, 0);
    }
    for (int row = book->header + 1; row < sheet_rows(book->sheet); row++) {
        if (claims[row] || !is_person(book, row)) continue;
        g_autofree char *name = row_name(book, row), *id = row_id(book, row);
        if (directory_find(unplaced, KEY_NAME, name) != DIRECTORY_NOBODY) continue;
        Student *student = g_new0(Student, 1);
        *student = (Student){.lms = LMS_NONE, .status = ROW_MISSING};
        if (*name) student->name = g_steal_pointer(&name);
        if (*id) student->id = g_steal_pointer(&id);
        student_note(student, "did not submit");
        g_ptr_array_add(students, student);
        g_hash_table_insert(book->rows, student, GINT_TO_POINTER(row));
    }
    students_label(students);
}

// Moodle's download does not say who was late, but its worksheet does: "Submitted for grading - 2 hours late".
static void read_lateness(const Gradebook *book, int row, Student *student)
{
    const char *status = cell_under(book, row, "status");
    if (student->lms == LMS_MOODLE && matches("^Submitted", status))
        student->late = matches("\\blate\\b", status) ? LATE_YES : LATE_NO;
}

bool gradebook_match(Gradebook *book, GPtrArray *students, GError **error)
{
    g_autoptr(Directory) people = list_people(book);
    g_autofree int *claims = g_new0(int, sheet_rows(book->sheet));
    bool any_known = false;
    for (guint i = 0; i < students->len; i++) {
        int row = find_row(book, people, students->pdata[i]);
        g_hash_table_insert(book->rows, students->pdata[i], GINT_TO_POINTER(row));
        any_known = any_known || row != DIRECTORY_NOBODY;
        if (row < 0) continue;
        claims[row]++;
        read_lateness(book, row, students->pdata[i]);
        double maximum;
        if (!row_maximum(book, row, &maximum))
            return fail(error, "%s:%d: cannot scale to the maximum \"%s\"; give it with --out-of", book->path,
                        sheet_line(book->sheet, row), sheet_cell(book->sheet, row, book->maximum_column));
    }
    if (!any_known)
        return fail(error, "%s has none of the students who submitted, such as \"%s\"; is it this assignment's sheet?",
                    book->path, ((Student *)students->pdata[0])->label);
    for (guint i = 0; i < students->len; i++) {
        int row = row_of(book, students->pdata[i]);
        if (row >= 0 && claims[row] > 1)
            g_hash_table_insert(book->rows, students->pdata[i], GINT_TO_POINTER(DIRECTORY_SEVERAL));
    }
    add_absent(book, claims, students);
    return true;
}

// Returns a remark, or NULL.
static char *fill_cell(Gradebook *book, const Student *student)
{
    int row = row_of(book, student);
    if (row == DIRECTORY_NOBODY) return g_strdup("is not in the sheet");
    if (row == DIRECTORY_SEVERAL)
        return g_strdup("cannot be told from a namesake in the sheet; enter the grade by hand");
    const char *old = sheet_cell(book->sheet, row, book->column);
    double old_grade, maximum;
    bool had_grade = sheet_number(old, &old_grade);
    if (!student_has_score(student) || !row_maximum(book, row, &maximum))
        return had_grade ? g_strdup_printf("keeps the %s that the sheet had", old) : NULL;
    if (matches("^(EX|Excused|Exempt)$", old)) return g_strdup_printf("is excused, and keeps \"%s\"", old);

    double grade = student->score * maximum / LAB_MAX_SCORE;
    sheet_set_number(book->sheet, row, book->column, grade);
    return had_grade && !G_APPROX_VALUE(old_grade, grade, 0.00501) ? g_strdup_printf("had %s, now replaced", old)
                                                                   : NULL;
}

GBytes *gradebook_fill(Gradebook *book, const GPtrArray *students, GPtrArray *remarks)
{
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        g_autofree char *remark = fill_cell(book, student);
        if (remark) g_ptr_array_add(remarks, g_strconcat(student->label, " ", remark, NULL));
    }
    return sheet_bytes(book->sheet);
}
