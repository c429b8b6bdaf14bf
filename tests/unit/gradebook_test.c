// Gradebooks, overrides and grades.csv, with made-up scores.
#include "batch/class.h"
#include "batch/gradebook.h"
#include "batch/overrides.h"
#include "batch/sheet.h"
#include "support/cli.h"
#include "support/suite.h"

#define FILES(...) ((const char *[]){__VA_ARGS__, NULL})
#define CANVAS_FILES FILES("leeann_1001_51_a.cu", "müllerbob_1002_52_a.cu", "poecy_1003_53_a.cu")
#define CANVAS_HEADER "Student,ID,SIS User ID,SIS Login ID,Section,"
#define PLAIN_FILES FILES("ann.cu", "bob.cu")

// By label, the first student scores 100, the second 35, and any others are for review.
static Class *class_of(const char *const *files)
{
    for (; *files; files++) {
        g_autofree char *name = g_build_filename("class", *files, NULL);
        scratch_write(name, "");
    }
    g_autofree char *folder = scratch_path("class");
    Class *class = class_read(folder, &(ClassOptions){.stub_name = "lab3.cu"}, NULL);
    for (guint i = 0; i < class->students->len; i++) {
        Student *student = class->students->pdata[i];
        student->status = i < 2 ? ROW_FAILED : ROW_REVIEW;
        student->score = i == 0 ? 100 : 35;
    }
    return class;
}

// The filled-in sheet and then a line for each remark and each late or absent student, or the error.
static GString *fill(const char *const *files, GradebookOptions options)
{
    g_autoptr(Class) class = class_of(files);
    g_autoptr(Lab) lab = lab_find("3", NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = scratch_path("sheet.csv");
    options.path = path;
    g_autoptr(Gradebook) book = gradebook_read(&options, lab, &error);
    if (!book || !gradebook_match(book, class->students, &error)) return g_string_new(error->message);

    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) bytes = gradebook_fill(book, class->students, remarks);
    GString *text = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    for (guint i = 0; i < remarks->len; i++) g_string_append_printf(text, "! %s\n", (char *)remarks->pdata[i]);
    for (guint i = 0; i < class->students->len; i++) {
        const Student *student = class->students->pdata[i];
        if (student->late == LATE_YES) g_string_append_printf(text, "late %s\n", student->label);
        if (student->status == ROW_MISSING) g_string_append_printf(text, "- %s\n", student->label);
    }
    return text;
}

// `pattern` has each cell that is to change as {before>after}, and anything after a ~ follows the sheet.
static char *side_of(const char *pattern, bool after)
{
    g_autoptr(GRegex) change = g_regex_new(after ? "{(.*?)>(.*?)}|~" : "{(.*?)>(.*?)}|~(?s).*", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(change, pattern, -1, 0, after ? "\\2" : "\\1", 0, NULL);
}

static const struct {
    const char *const *files;
    const char *pattern;
    GradebookOptions options;
} sheets[] = {
    {CANVAS_FILES,
     CANVAS_HEADER "Lab 2 (7000),Lab 3 (7001),Lab 30 (7002),Labs Current Score\n"
                   ",,,,,,Manual Posting,,\n    Points Possible,,,,,10.00,25.00,5,(read only)\n"
                   "\"Lee, Ann\",1001,007,ann,\"A\",9.00,{>25},,90\n\"Müller, Bob\",1002,,bob,A,,{3>8.75},,=1+1\n"
                   "\"Poe, Cy\",1003,,cy,A,,,,\n\"Roy, Di\",1004,,di,A,,,,\n\"Student, Test\",9,,x,A,,,,\n"
                   "~! müllerbob had 3, now replaced\n- Roy, Di\n",
     {0}},
    // As Excel saves it in Germany, with a title added and empty cells dropped.
    {CANVAS_FILES,
     "sep=;\r\nGrades, spring;;\r\n\r\nStudent;ID;Section;Lab 3 (7001)\r\nPoints Possible;;;25,00\r\n"
     "Lee, Ann;1001;A;EX\r\nM\xFCller, Bob; 1002 {>;;8,75}\r\n;;;\r\nPoe, Cy;1003;A;12,5"
     "~! leeann is excused, and keeps \"EX\"\n! poecy keeps the 12,5 that the sheet had\n",
     {0}},
    {FILES("Ann Lee_21_assignsubmission_file/a.cu", "Ann Lee_22_assignsubmission_file/a.cu"),
     "\xEF\xBB\xBFIdentifier,\"Full name\",Status,Grade,\"Maximum grade\",\"Feedback comments\"\n"
     "\"Participant 22\",\"Ann Lee\",Submitted,{>\"17,5\"},\"50,00\",\"one\nand \"\"two\"\"\"\n"
     "\"Participant 21\",\"Ann Lee\",Submitted,{\"\">50},\"50,00\",\n",
     {0}},
    {FILES("Ann Lee_21_assignsubmission_file/a.cu"),
     "ID,\"Vollständiger Name\",Bewertung,Bestwertung\nTeilnehmer/in21,\"Ann Lee\",{>20},20\n",
     {.column = "Bewertung", .maximum = 20}},
    {FILES("Lab 3_a_lee_attempt_2030-03-04-21-05-09_a.cu", "Lab 3_lee_attempt_2030-03-04-21-05-09_a.cu"),
     "\"Last Name\"\t\"Username\"\t\"Total [Total Pts: up to 30 Score] |1\"\t\"Lab 3 [Total Pts: 20 Score] |9001\"\n"
     "\"Lee\"\t\"lee\"\t\"\"\t{\"Needs Grading\">7}\n\"Lee\"\t\"a_lee\"\t\"\"\t{\"\">20}\n",
     {0}},
    {FILES("1-9 - Ann de Lée - Mar 4, 2030 905 PM/a.cu", "2-9 - bray2 Bob Ray - Mar 4, 2030 905 PM/a.cu",
           "3-9 - Cy Poe - Mar 4, 2030 905 PM/a.cu"),
     "OrgDefinedId,Username,Last Name,First Name,Lab3 Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
     "#2,#ann,De "
     "Lee,Ann,{>10},#\n#1,#bray1,Ray,Bob,,#\n#3,#bray2,Ray,Bob,{>3.5},#\n#4,#c1,Poe,Cy,,#\n#5,#c2,Poe,Cy,,#\n"
     "~! Cy Poe cannot be told from a namesake in the sheet; enter the grade by hand\n- Bob Ray\n",
     {0}},
    {FILES("lab3-jane/a.cu", "lab3-mary-jane/a.cu"),
     "github_username,points_awarded,points_available\njane,{>10},10\n~! lab3-mary-jane is not in the sheet\n",
     {0}},
    {PLAIN_FILES,
     "Email,Quiz,Matmul\nBob@example.org,1,{>1.4}\nann@example.org,2,{>4}\n",
     {.column = "matmul", .maximum = 4}},
};

START_TEST(only_the_labs_cells_change)
{
    g_autofree char *before = side_of(sheets[_i].pattern, false), *after = side_of(sheets[_i].pattern, true);
    scratch_write("sheet.csv", before);
    g_autoptr(GString) filled = fill(sheets[_i].files, sheets[_i].options);
    ck_assert_str_eq(filled->str, after);
}
END_TEST

static GBytes *utf16_side(bool after)
{
    g_autofree char *text = side_of("\xEF\xBB\xBFUsername\tName\tLab 3 [Total Pts: 20 Score] |1\r\nann\tÅsa\t{>20}\r\n"
                                    "bob\t李\t{>7}\r\n",
                                    after);
    gsize size;
    char *bytes = g_convert(text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    return g_bytes_new_take(bytes, size);
}

START_TEST(utf16_stays_utf16)
{
    g_autoptr(GBytes) before = utf16_side(false), after = utf16_side(true);
    scratch_write_bytes("sheet.csv", g_bytes_get_data(before, NULL), g_bytes_get_size(before));
    g_autoptr(GBytes) filled = g_string_free_to_bytes(fill(PLAIN_FILES, (GradebookOptions){0}));
    ck_assert(g_bytes_equal(filled, after));
}
END_TEST

static const char *const doubtful_sheets[][2] = {
    {"Student,ID,Section,Lab 3 (1),Lab 3 report (2)\n",
     "give --column with one of \"Lab 3 (1)\", \"Lab 3 report (2)\""},
    {"Student,ID,Section,Lab 2 (1)\nPoints Possible,,,5\n", "it is not clear which column"},
    {"Student,ID,Section,Quiz (1),Essay (2)\nPoints Possible,,,5,5\n", "it is not clear which column"},
    {"Student,ID,Section,Lab 3 (1)\nann,1,A,\n", "give it with --out-of"},
    {"Student,ID,Section,Lab 3 (1)\nPoints Possible,,,\"1,000\"\n", "cannot scale to \"1,000\""},
    {"Username,Lab 3 [Total Pts: 5 Percentage] |1\nann,\n", "give it with --out-of"},
    {"Username,Lab 3 [Total Pts: 5 Score] |1\nzed,\n", "has none of the students"},
    {"Username,Lab 3 [Total Pts: 5 Score] |1\nann,\n\"bob,\n", "sheet.csv:3: a quotation mark is never closed"},
    {"a,b\n1,2\n", "no row has the headings of a gradebook"},
    {"", "is empty"},
};

START_TEST(doubt_is_a_message)
{
    scratch_write("sheet.csv", doubtful_sheets[_i][0]);
    g_autoptr(GString) message = fill(PLAIN_FILES, (GradebookOptions){0});
    assert_contains(message->str, doubtful_sheets[_i][1]);
}
END_TEST

static const char *const override_files[][2] = {
    {"student,score,reason\nPoeCy,87.5,late, but ill\n", "87.5 overridden: late, but ill"},
    {"\xEF\xBB\xBFRegrades;;\r\nScore ;Student;Reason\r\n87,5;1003;\r\n;;\r\n", "87.5 overridden"},
    {"student,score\n1003.0,8.75E+01\n", "87.5 overridden"},
    {"", "35 "},
    {"student,score,reason\npoecy,87,5,ill\n", "overrides.csv:2: the score may be 87 or 87,5"},
    {"student,score,reason\n\nzed,80,\n", "overrides.csv:3: nobody in this class is \"zed\""},
    {"student,score,reason\npoecy,900,\n", "the score \"900\" is not a number from 0 to 100"},
    {"student,score,reason\npoecy,,\n", "the score \"\" is not a number"},
    {"student,score,reason\npoecy,1,\n1003,2,\n", "has a score on line 2 too"},
    {"poecy,80,no header\n", "no row has the headings student, score and reason"},
};

START_TEST(overrides_apply_or_say_why_not)
{
    g_autoptr(Class) class = class_of(CANVAS_FILES);
    scratch_write("overrides.csv", override_files[_i][0]);
    g_autofree char *path = scratch_path("overrides.csv");
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) overrides = overrides_read(path, class->students, &error);
    if (overrides) overrides_apply(overrides);
    const Student *last = class->students->pdata[2];
    g_autofree char *outcome = g_strdup_printf("%g %s", last->score, last->note ? last->note : "");
    assert_contains(error ? error->message : outcome, override_files[_i][1]);
}
END_TEST

START_TEST(moodles_worksheet_says_who_was_late)
{
    scratch_write("sheet.csv",
                  "Identifier,Status,Grade,Maximum grade\nParticipant 1,Submitted for grading - 2 hours late,,5\n"
                  "Participant 2,Submitted for grading,,5\n");
    g_autoptr(GString) filled =
        fill(FILES("A_1_assignsubmission_file/a.cu", "B_2_assignsubmission_file/a.cu"), (GradebookOptions){0});
    ck_assert(g_str_has_suffix(filled->str, ",1.75,5\nlate A\n"));
}
END_TEST

START_TEST(a_cell_is_never_a_formula)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    for (const char *const *text = FILES("=1+1", " @a", "-2", "a;+b", "say \"hi\", Zoë", "a-b"); *text; text++)
        csv_append(csv, *text, ',');
    ck_assert_str_eq(csv->str, "'=1+1, '@a,'-2,\"a;'+b\",\"say \"\"hi\"\", Zoë\",a-b,");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_labs_cells_change, 0, G_N_ELEMENTS(sheets));
    tcase_add_test(tests, utf16_stays_utf16);
    tcase_add_loop_test(tests, doubt_is_a_message, 0, G_N_ELEMENTS(doubtful_sheets));
    tcase_add_loop_test(tests, overrides_apply_or_say_why_not, 0, G_N_ELEMENTS(override_files));
    tcase_add_test(tests, moodles_worksheet_says_who_was_late);
    tcase_add_test(tests, a_cell_is_never_a_formula);
}
