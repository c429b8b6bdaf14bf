// Reading a class: whose each file is, and which one is graded. Nothing is compiled here.
#include "batch/class.h"
#include "batch/collect.h"
#include "support/archives.h"
#include "support/cli.h"
#include "support/suite.h"

#include <sys/stat.h>
#include <unistd.h>

#define WORK(mark) "cudaError_t matmul_naive(const float *a, int m)\n{ return " mark "; }\n"
#define FILE_OF(path, content) ((ArchiveEntry){.name = (path), .text = (content)})
#define INNER(path, archive) ((ArchiveEntry){.name = (path), .bytes = (archive)})

static const struct {
    const char *path;
    Lms lms;
    const char *read; // name|id|file|time|late
} names[] = {
    {"doejane_1001_50001_matmul.cu", LMS_CANVAS, "doejane|1001|matmul.cu||0"},
    {"doejane_LATE_1002_50002_matmul-1.cu", LMS_CANVAS, "doejane|1002|matmul-1.cu||1"},
    {"LATE_anon_aB3xZ_50003_matmul.cu", LMS_CANVAS, "|aB3xZ|matmul.cu||1"},
    {"müllerjörg_1003_text.html", LMS_CANVAS, "müllerjörg|1003|text.html||0"},
    {"team_4_1004_50004_2030_03_x.cu", LMS_CANVAS, "team_4|1004|2030_03_x.cu||0"},
    {"eve_1005_50005_doejane_1001_50009_matmul.cu", LMS_CANVAS, "eve|1005|doejane_1001_50009_matmul.cu||0"},
    {"Jane Doe_2001_assignsubmission_file/src/a.cu", LMS_MOODLE, "Jane Doe|2001|src/a.cu||0"},
    {"Jane Doe_2001_assignsubmission_file_/a.cu", LMS_MOODLE, "Jane Doe|2001|a.cu||0"},
    {"Jane Doe_2001_assignsubmission_file_a_1.cu", LMS_MOODLE, "Jane Doe|2001|a_1.cu||0"},
    {"Default group_assignsubmission_file/a.cu", LMS_MOODLE, "Default group||a.cu||0"},
    {"Lab 3_j_doe_attempt_2030-03-04-21-05-09_a.cu", LMS_BLACKBOARD, "Lab 3_j_doe||a.cu|2030-03-04 21:05:09|0"},
    {"Lab 3_jdoe_attempt_2030-03-04-21-05-09.txt", LMS_BLACKBOARD, "Lab 3_jdoe|||2030-03-04 21:05:09|0"},
    {"3001-8001 - Jane Doe - Mar 4, 2030 905 PM/a.cu", LMS_BRIGHTSPACE, "Jane Doe|3001|a.cu|2030-03-04 21:05:00|0"},
    {"3001-8001 - Jane Doe - Oct 14, 2030 1205 AM - a - b.cu", LMS_BRIGHTSPACE,
     "Jane Doe|3001|a - b.cu|2030-10-14 00:05:00|0"},
    {"3001-8001 - J Doe - 4 March 2030 21_05/a.cu", LMS_BRIGHTSPACE, "J Doe|3001|a.cu|2030-03-04 21:05:00|0"},
    {"3001-8001 - J Doe- Mar 4, 2030 905 PM - a.cu", LMS_BRIGHTSPACE, "J Doe|3001|a.cu|2030-03-04 21:05:00|0"},
    {"3001-8001 - N0123456 - J Doe- 4 March 2030 2105 - a 2030.cu", LMS_BRIGHTSPACE,
     "N0123456 - J Doe|3001|a 2030.cu|2030-03-04 21:05:00|0"},
    {"3001-8001 - J Doe - 4 août 2030 2105/a.cu", LMS_BRIGHTSPACE, "J Doe|3001|a.cu||0"},
    {"submission_77/a.cu", LMS_GRADESCOPE, "submission_77||a.cu||0"},
    {"jane.doe.cu", LMS_NONE, "jane.doe||jane.doe.cu||0"},
    {"jane.tar.gz", LMS_NONE, "jane||jane.tar.gz||0"},
    {"eve/doejane_1001_50001_matmul.cu", LMS_NONE, "eve||doejane_1001_50001_matmul.cu||0"},
};

START_TEST(a_name_tells_whose_file_it_is)
{
    g_auto(EntryName) entry = entry_name_read(names[_i].path, false, LMS_NONE);
    g_autofree char *read = g_strdup_printf("%s|%s|%s|%s|%d", entry.name, entry.id, entry.file, entry.time, entry.late);
    ck_assert_str_eq(read, names[_i].read);
    ck_assert_int_eq(entry.lms, names[_i].lms);
}
END_TEST

static const char *const raw_paths[][2] = {
    {"/etc/passwd", "etc/passwd"},  {"a/../../b.cu", "a/__/__/b.cu"}, {"a\\b\\.\\c.cu", "a/b/c.cu"},
    {"a\033[2J\n.cu", "a?[2J?.cu"}, {"m\x81ller.cu", "müller.cu"},    {"mu\xCC\x88ller.cu", "müller.cu"},
};

START_TEST(a_path_is_cleaned)
{
    g_autofree char *clean = entry_path_clean(raw_paths[_i][0]);
    ck_assert_str_eq(clean, raw_paths[_i][1]);
}
END_TEST

// A line for each student: the label, then the chosen file and the value it returns, or the reason for a review.
static char *describe(const char *download, const char *due)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = scratch_path(download);
    g_autoptr(Class) class = class_read(path, &(ClassOptions){.stub_name = "lab3.cu", .due = due}, &error);
    if (!class) return g_strdup(error->message);
    g_autoptr(Lab) lab = lab_find("3", NULL);
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < class->students->len; i++) {
        Student *student = class->students->pdata[i];
        g_autofree char *folder = g_build_filename(scratch_folder(), "sources", student->label, NULL);
        collect_sources(student, lab, folder);
        g_string_append_printf(lines, "%s%s: ", student->label, student->late == LATE_YES ? " (late)" : "");
        if (student->status == ROW_REVIEW) {
            g_string_append_printf(lines, "REVIEW %s\n", student->note);
            continue;
        }
        g_autoptr(Submission) submission = collect_load(folder, student->file, NULL);
        for (guint j = 0; j < submission->sources->len; j++)
            g_string_append_printf(lines, "%s ", submission_source(submission, (int)j)->name);
        const char *value = strstr(submission_source(submission, 0)->text, "{ return ");
        g_string_append_printf(lines, "%c%s\n", value ? value[strlen("{ return ")] : '?',
                               student->rivals ? " RIVALS" : "");
    }
    return g_string_free(lines, FALSE);
}

static void write_archive(const char *name, GBytes *archive)
{
    scratch_write_bytes(name, g_bytes_get_data(archive, NULL), g_bytes_get_size(archive));
    g_bytes_unref(archive);
}

static void expect_class(const char *download, const char *expected)
{
    g_autofree char *found = describe(download, "2030-03-04 23:59:59");
    ck_assert_str_eq(found, expected);
}

#define EXPECT_ZIP(expected, ...)                                    \
    do {                                                             \
        write_archive("class.zip", ARCHIVE_OF(".zip", __VA_ARGS__)); \
        expect_class("class.zip", expected);                         \
    } while (0)

START_TEST(canvas)
{
    g_autoptr(GBytes) inner =
        ARCHIVE_OF(".zip", FILE_OF("project/mine.cu", WORK("4")), FILE_OF("__MACOSX/project/._mine.cu", "junk"));
    EXPECT_ZIP("ann: matmul-2.cu tile.h 2\n"
               "bob_2 (late): lab3.cu 3\n"
               "bob_3: mine.cu 4\n"
               "zoë: REVIEW there is no .cu file, only text.html\n",
               FILE_OF("ann_1_11_matmul.cu", WORK("1")),
               FILE_OF("ann_1_12_matmul-2.cu", "#include \"tile.h\"\n" WORK("2")), FILE_OF("ann_1_13_tile-1.h", ""),
               FILE_OF("bob_LATE_2_21_lab3.cu", WORK("3")), INNER("bob_3_31_all.zip", inner),
               FILE_OF("zoë_4_text.html", "<p>sorry</p>"));
}
END_TEST

START_TEST(moodle_inside_a_wrapping_folder)
{
    EXPECT_ZIP("Ann Lee: a.cu 1\nBob Ray: b.cpp 2\n",
               FILE_OF("CS1/Lab 3/Ann Lee_7_assignsubmission_file/a.cu", WORK("1")),
               FILE_OF("CS1/Lab 3/Ann Lee_7_assignsubmission_onlinetext/onlinetext.html", "hello"),
               FILE_OF("CS1/Lab 3/Bob Ray_8_assignsubmission_file_/b.cpp", WORK("2")), FILE_OF("CS1/.DS_Store", "x"));
}
END_TEST

START_TEST(blackboard_takes_the_latest_attempt)
{
    EXPECT_ZIP("a_lee (late): new.cu 2\nb_ray: REVIEW there is no .cu file, only report.pdf; the latest of 2 attempts\n"
               "Cy Poe: c.cu 4\n",
               FILE_OF("Lab_3_a_lee_attempt_2030-03-04-21-05-09_old.cu", WORK("1")),
               FILE_OF("Lab_3_a_lee_attempt_2030-03-05-00-00-01_new.cu", WORK("2")),
               FILE_OF("Lab_3_b_ray_attempt_2030-03-01-10-00-00_b.cu", WORK("3")),
               FILE_OF("Lab_3_b_ray_attempt_2030-03-02-10-00-00_report.pdf", "%PDF-"),
               FILE_OF("Lab_3_c_poe_attempt_2030-03-02-10-00-00_c.cu", WORK("4")),
               FILE_OF("Lab_3_c_poe_attempt_2030-03-02-10-00-00.txt", "Name: Cy Poe (c_poe)\r\nAssignment: Lab_3\r\n"));
}
END_TEST

START_TEST(brightspace_orders_attempts_by_time)
{
    EXPECT_ZIP(
        "Ann Lee: a.cu 2\nBob Ray: REVIEW the dates of the attempts are not in English, so the latest is not known\n",
        FILE_OF("1-9 - Ann Lee - Feb 28, 2030 1159 PM/a.cu", WORK("0")),
        FILE_OF("1-9 - Ann Lee - Mar 4, 2030 905 AM/a.cu", WORK("1")),
        FILE_OF("1-9 - Ann Lee - Mar 4, 2030 1205 PM - a.cu", WORK("2")),
        FILE_OF("2-9 - Bob Ray - 4 août 2030 905/a.cu", WORK("3")),
        FILE_OF("2-9 - Bob Ray - 5 août 2030 905/a.cu", WORK("4")), FILE_OF("index.html", "<html>"));
}
END_TEST

START_TEST(gradescope_gives_each_member_a_row)
{
    EXPECT_ZIP("Ann Lee (late): a.cu 1\nBob Ray (late): a.cu 1\nsubmission_6: b.cu 2\n",
               FILE_OF("export/submission_5/a.cu", WORK("1")), FILE_OF("export/submission_6/b.cu", WORK("2")),
               FILE_OF("export/submission_metadata.yml",
                       "---\nsubmission_5:\n  :results: {tests: [{name: x}], a: [1]}\n  :submitters:\n"
                       "  - :name: Ann Lee\n    :sid: '11'\n    :email: a@example.org\n  - :sid:\n    :name: Bob Ray\n"
                       "  :created_at: 2030-03-09 21:05:09.123456000 -08:00\n"
                       "  :history:\n  - :submitters:\n    - :name: Nobody\n"));
}
END_TEST

START_TEST(repositories_hold_more_than_the_students_work)
{
    g_autofree char *stub = scratch_read(SOURCE_ROOT "/student_template/lab3.cu");
    const char *const files[][2] = {
        {"lab3-ann/student_template/lab3.cu", WORK("1")},
        {"lab3-ann/student_template/lab4.cu", "int x;"},
        {"lab3-ann/labs/3-naive-matmul/example.cu", WORK("7")},
        {"lab3-ann/.git/lab3.cu", WORK("7")},
        {"lab3-bob/student_template/lab3.cu", stub},
        {"lab3-bob/reference/solutions/lab3.cu", WORK("7")},
        {"lab3-cy/student_template/lab3.cu", stub},
        {"lab3-cy/src/mine.cu", "#include \"../include/a.cuh\"\n" WORK("2")},
        {"lab3-cy/include/a.cuh", ""},
        {"lab3-cy/main.cu", "int f() { return matmul_naive(0, 1); } // matmul_naive() {"},
        {"lab3-di/lab3.cu", WORK("3")},
        {"lab3-di/old.cu", WORK("4")},
        {"lab3-ed/one.cu", WORK("5")},
        {"lab3-ed/two.cu", WORK("6")},
        {"lab3-fy/one.cu", WORK("8")},
        {"lab3-fy/one copy.cu", WORK("8")},
        {"lab3-ha/lab3.cu", stub},
        {"lab3-ha/mine.cpp", WORK("9")},
        {"scores.csv", "a,b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename("class", files[i][0], NULL);
        scratch_write(path, files[i][1]);
    }
    g_autofree char *empty = scratch_path("class/lab3-gu");
    mkdir(empty, 0755);
    expect_class("class", "lab3-ann: lab3.cu 1\nlab3-bob: lab3.cu ?\nlab3-cy: src/mine.cu src/../include/a.cuh 2\n"
                          "lab3-di: lab3.cu 3 RIVALS\n"
                          "lab3-ed: REVIEW several files define matmul_naive(): one.cu, two.cu\n"
                          "lab3-fy: one copy.cu 8\nlab3-gu: REVIEW no file was handed in\nlab3-ha: mine.cpp 9\n");
}
END_TEST

START_TEST(plain_files_stay_apart)
{
    EXPECT_ZIP("Ann_1: Ann.cu 1\nann_2: ann.cu ann.h 2\neve: eve.cu 3\nnil: REVIEW nil.cu is empty\n"
               "pat: REVIEW there is no .cu file, only pat.pdf\n"
               "word: REVIEW word.cu cannot be graded: it is a Word document (.docx) or a zip archive\n",
               FILE_OF("Ann.cu", WORK("1")), FILE_OF("ann.cu", "#include \"ann.h\"\n" WORK("2")), FILE_OF("ann.h", ""),
               FILE_OF("eve.cu", "#include \"ann.h\"\n#include \"../ann_2/ann.cu\"\n#include \"loose.h\"\n" WORK("3")),
               FILE_OF("loose.h", ""), FILE_OF("nil.cu", "\n"), FILE_OF("pat.pdf", "%PDF-"),
               FILE_OF("README.txt", "notes"), FILE_OF("word.cu", "PK\x03\x04"));
}
END_TEST

START_TEST(a_class_of_one_keeps_its_name)
{
    EXPECT_ZIP("ann: lab3.cu 1\n", FILE_OF("class/ann/lab3.cu", WORK("1")), FILE_OF("class/ann/lab2.cu", "int x;"));
}
END_TEST

START_TEST(a_download_may_be_zipped_again)
{
    g_autoptr(GBytes) download =
        ARCHIVE_OF(".zip", FILE_OF("ann_1_11_a.cu", WORK("1")), FILE_OF("bob_2_12_b.cu", WORK("2")));
    EXPECT_ZIP("ann: a.cu 1\nbob: b.cu 2\n", INNER("submissions.zip", download), FILE_OF("grades.csv", "a,b"));
    g_autoptr(GBytes) project = ARCHIVE_OF(".zip", FILE_OF("project/c.cu", WORK("3")));
    EXPECT_ZIP("cy: c.cu 3\n", INNER("cy.zip", project));
}
END_TEST

START_TEST(a_review_keeps_what_could_be_read)
{
    EXPECT_ZIP("ann: REVIEW cannot open a.zip: it is not a zip, tar or .tar.gz archive, or it was cut short\n",
               FILE_OF("ann_1_11_a.zip", "PK"), FILE_OF("ann_1_12_b.cu", WORK("1")));
    g_autofree char *kept = scratch_read("sources/ann/b.cu");
    ck_assert_str_eq(kept, WORK("1"));
}
END_TEST

START_TEST(links_are_not_followed)
{
    scratch_write("class/ann/a.cu", WORK("1"));
    scratch_write("class/fay/a.cu", "#include \"other/a.cu\"\n" WORK("2"));
    g_autoptr(CliRun) linked = COMMAND_RUN("sh", "-c",
                                           "cd class && ln -s ann/a.cu eve.cu && ln -s ann gus && "
                                           "ln -s ../ann fay/other && mkfifo hal.cu");
    assert_status(linked, 0);
    write_archive("class/ida.tgz", ARCHIVE_OF(".tgz", {.name = "a.cu", .link_to = "../ann/a.cu"}));
    expect_class("class", "ann: a.cu 1\neve: REVIEW eve.cu is a link, and links are not followed\nfay: a.cu 2\n"
                          "gus: REVIEW there is no .cu file, only gus (which is a link, and links are not followed)\n"
                          "hal: REVIEW hal.cu is not an ordinary file\n"
                          "ida: REVIEW ida/a.cu is a link, and links are not followed\n");
}
END_TEST

START_TEST(an_archive_writes_nothing_outside_its_folder)
{
    g_autofree char *absolute = scratch_path("absolute.cu");
    g_autoptr(GBytes) inner = ARCHIVE_OF(".tgz", FILE_OF("../../../up.cu", "int x;"), FILE_OF(absolute, "int x;"),
                                         {.name = "door", .link_to = scratch_folder()},
                                         FILE_OF("door/through.cu", "int x;"), FILE_OF("../../ann/a.cu", WORK("2")));
    EXPECT_ZIP("ann: a.cu 1\neve: a.cu 2\n", FILE_OF("ann/a.cu", WORK("1")), INNER("eve/all.tgz", inner));
    g_autoptr(CliRun) files = COMMAND_RUN("sh", "-c", "find . -type f | sort; cat sources/ann/a.cu");
    ck_assert_str_eq(files->out, "./class.zip\n./sources/ann/a.cu\n./sources/eve/a.cu\n" WORK("1"));
}
END_TEST

START_TEST(an_archive_unpacks_within_bounds)
{
    g_autoptr(GBytes) nested = ARCHIVE_OF(".zip", FILE_OF("a.cu", WORK("1")));
    for (int depth = 0; depth < 4; depth++) {
        g_autoptr(GBytes) inside = g_steal_pointer(&nested);
        nested = ARCHIVE_OF(".zip", INNER("z.zip", inside));
    }
    g_autoptr(GBytes) long_tar = ARCHIVE_OF(".tgz", {.name = "a.bin", .zeros = 100 << 20});
    g_autoptr(GBytes) many =
        ARCHIVE_OF(".zip", INNER("1.tgz", long_tar), INNER("2.tgz", long_tar), INNER("3.tgz", long_tar),
                   INNER("4.tgz", long_tar), INNER("5.tgz", long_tar), INNER("6.tgz", long_tar));
    EXPECT_ZIP("ann: ann.cu 1\n"
               "big: REVIEW big.cu cannot be graded: it is larger than the limit of 1 MiB for a source file\n"
               "cut: REVIEW cannot open cut.zip: it is not a zip, tar or .tar.gz archive, or it was cut short\n"
               "deep: REVIEW deep/z/z/z/z.zip is nested deeper than the limit of 4 archives\n"
               "huge: REVIEW huge.zip is larger than the limit of 64 MiB for an archive inside the class\n"
               "many: REVIEW cannot open many/6.tgz: it unpacks to more than the limit\n",
               FILE_OF("ann.cu", WORK("1")), {.name = "big.cu", .zeros = 8 << 20}, FILE_OF("cut.zip", "PK\x03\x04 and"),
               INNER("deep.zip", nested), {.name = "huge.zip", .zeros = 65 << 20}, INNER("many.zip", many));
}
END_TEST

START_TEST(a_download_cut_short_is_an_error)
{
    g_autoptr(GBytes) whole = ARCHIVE_OF(".zip", FILE_OF("ann.cu", WORK("1")), FILE_OF("bob.cu", WORK("2")));
    write_archive("class.zip", g_bytes_new_from_bytes(whole, 0, g_bytes_get_size(whole) / 2));
    g_autofree char *message = describe("class.zip", NULL);
    assert_contains(message, "cut short");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_name_tells_whose_file_it_is, 0, G_N_ELEMENTS(names));
    tcase_add_loop_test(tests, a_path_is_cleaned, 0, G_N_ELEMENTS(raw_paths));
    tcase_add_test(tests, canvas);
    tcase_add_test(tests, moodle_inside_a_wrapping_folder);
    tcase_add_test(tests, blackboard_takes_the_latest_attempt);
    tcase_add_test(tests, brightspace_orders_attempts_by_time);
    tcase_add_test(tests, gradescope_gives_each_member_a_row);
    tcase_add_test(tests, repositories_hold_more_than_the_students_work);
    tcase_add_test(tests, plain_files_stay_apart);
    tcase_add_test(tests, a_class_of_one_keeps_its_name);
    tcase_add_test(tests, a_download_may_be_zipped_again);
    tcase_add_test(tests, a_review_keeps_what_could_be_read);
    tcase_add_test(tests, links_are_not_followed);
    tcase_add_test(tests, an_archive_writes_nothing_outside_its_folder);
    tcase_add_test(tests, an_archive_unpacks_within_bounds);
    tcase_add_test(tests, a_download_cut_short_is_an_error);
}
