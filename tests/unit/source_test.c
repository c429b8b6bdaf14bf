// Files as people save them, and which files belong to a submission.
#include "base/code.h"
#include "base/source.h"
#include "base/text.h"
#include "support/cli.h"
#include "support/suite.h"

#include <unistd.h>

#define BYTES(text) text, sizeof text - 1

static const char CLEAN[] = "// caf\xC3\xA9\nint x;\n";

static const struct {
    const char *bytes;
    size_t size;
} SAVED[] = {
    {BYTES("// caf\xC3\xA9\r\nint x;\r\n")},
    {BYTES("// caf\xC3\xA9\rint x;\r")},
    {BYTES("// caf\xC3\xA9\nint x;")},
    {BYTES("\xEF\xBB\xBF// caf\xC3\xA9\nint x;\n")},
    {BYTES("// caf\xE9\nint x;\n")},
    {BYTES("\xFF\xFE/\0/\0 \0c\0a\0f\0\xE9\0\r\0\n\0i\0n\0t\0 \0x\0;\0")},
    {BYTES("\xFE\xFF\0/\0/\0 \0c\0a\0f\0\xE9\0\n\0i\0n\0t\0 \0x\0;\0\n")},
};

static Submission *load(const char *name, Submission *(*loader)(const char *const *, const char *const *, GError **))
{
    g_autofree char *path = scratch_path(name);
    g_autofree char *extra = scratch_path("extra");
    Submission *submission = loader((const char *[]){path, NULL}, (const char *[]){extra, NULL}, NULL);
    ck_assert_ptr_nonnull(submission);
    return submission;
}

START_TEST(every_way_of_saving_gives_the_same_text)
{
    scratch_write_bytes("a b \xC3\xA9.cu", SAVED[_i].bytes, SAVED[_i].size);
    g_autoptr(Submission) submission = load("a b \xC3\xA9.cu", submission_load);
    ck_assert_str_eq(submission_source(submission, 0)->text, CLEAN);
    ck_assert_uint_eq(g_bytes_get_size(submission_source(submission, 0)->saved), SAVED[_i].size);
}
END_TEST

START_TEST(documents_and_huge_files_are_named)
{
    scratch_write_bytes("essay.cu", BYTES("PK\x03\x04\x14\0"));
    g_autoptr(Submission) essay = load("essay.cu", submission_load);
    assert_contains(submission_source(essay, 0)->unreadable, ".docx");

    g_autofree char *filler = g_strnfill(SOURCE_SIZE_LIMIT + 1, ' ');
    scratch_write("huge.cu", filler);
    g_autoptr(Submission) huge = load("huge.cu", submission_load);
    assert_contains(submission_source(huge, 0)->unreadable, "1 MiB");
}
END_TEST

START_TEST(a_missing_file_or_a_folder_is_an_error)
{
    g_autoptr(GError) missing = NULL;
    g_autoptr(GError) folder = NULL;
    ck_assert_ptr_null(submission_load((const char *[]){"/nonexistent/a.cu", NULL}, NULL, &missing));
    assert_contains(missing->message, "/nonexistent/a.cu");
    ck_assert_ptr_null(submission_load((const char *[]){scratch_folder(), NULL}, NULL, &folder));
    assert_contains(folder->message, "directory");
}
END_TEST

START_TEST(headers_come_only_from_the_submissions_folders)
{
    scratch_write("ann/a.cu", "#include \"sub\\one.h\"\n#include <two.h>\n// #include \"unused.h\"\n"
                              "#include \"../anna/b.cu\"\n#include \"link.h\"\n");
    scratch_write("ann/sub/one.h", "#include \"one.h\"\n");
    scratch_write("ann/unused.h", "");
    scratch_write("extra/two.h", "");
    scratch_write("anna/b.cu", "");
    g_autofree char *link = scratch_path("ann/link.h");
    ck_assert_int_eq(symlink("../anna/b.cu", link), 0);

    g_autoptr(Submission) confined = load("ann/a.cu", submission_load);
    ck_assert_uint_eq(confined->sources->len, 3);
    ck_assert(g_str_has_suffix(submission_source(confined, 1)->name, "ann/sub/one.h"));
    ck_assert(g_str_has_suffix(submission_source(confined, 2)->name, "extra/two.h"));
    g_autoptr(Submission) own = load("ann/a.cu", submission_load_own);
    ck_assert_uint_eq(own->sources->len, 4);
}
END_TEST

START_TEST(lines_are_found_by_number)
{
    g_autoptr(Submission) submission = submission_from_text("a.cu", "one\n\nthree");
    g_autofree char *third = submission_line(submission, (Location){.line = 3});
    ck_assert_str_eq(third, "three");
    ck_assert_ptr_null(submission_line(submission, (Location){.line = 0}));
    ck_assert_ptr_null(submission_line(submission, (Location){.line = 4}));
    ck_assert_ptr_null(submission_line(submission, (Location){.file = 1, .line = 1}));
}
END_TEST

static const char *const MASKED[][2] = {
    {"a /* b\n c */ d // e\nf", "a     \n      d     \nf"},
    {"s = \"a\\\"//b\"; c = '\"';", "s = \"      \"; c = ' ';"},
    {"n = 1'000; m = R\"x(a\")x\";", "n = 1'000; m = R\"      \";"},
    {"#error don't\nint x;", "#error don' \nint x;"},
    {"/* open", "       "},
};

START_TEST(a_mask_hides_comments_and_literals)
{
    g_autofree char *mask = code_mask(MASKED[_i][0]);
    ck_assert_str_eq(mask, MASKED[_i][1]);
}
END_TEST

START_TEST(printable_text_has_no_control_characters)
{
    g_autofree char *text = text_printable("a\x1B[2J\tb\r\n\xFF\a");
    ck_assert_str_eq(text, "a?[2J\tb\n\xEF\xBF\xBD?");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_way_of_saving_gives_the_same_text, 0, G_N_ELEMENTS(SAVED));
    tcase_add_test(tests, documents_and_huge_files_are_named);
    tcase_add_test(tests, a_missing_file_or_a_folder_is_an_error);
    tcase_add_test(tests, headers_come_only_from_the_submissions_folders);
    tcase_add_test(tests, lines_are_found_by_number);
    tcase_add_loop_test(tests, a_mask_hides_comments_and_literals, 0, G_N_ELEMENTS(MASKED));
    tcase_add_test(tests, printable_text_has_no_control_characters);
}
