#include "base/error.h"
#include "cli/command.h"
#include "cli/options.h"

static const Usage usage = {
    .arguments = "LAB [FILE]",
    .summary = "Scores FILE as a solution to LAB, and explains what is wrong with it.\n"
               "LAB is a number, a name or a lab's folder. FILE is by default the lab's stub, such as lab3.cu,\n"
               "in this folder or in student_template/.",
    .examples = "  cugrade grade 3\n"
                "  cugrade grade naive-matmul mine.cu --show-fix\n"
                "  cugrade grade 4 --html report.html\n"
                "  cugrade grade ./my-lab mine.cu --format json\n",
    .shared = OPTIONS_ALL,
    .fewest = 1,
    .most = 2,
};

static Submission *load_submission(const Lab *lab, const char *file, GError **error)
{
    g_autofree char *path = file ? g_strdup(file) : lab_student_file(lab, error);
    return path ? submission_load((const char *[]){path, NULL}, NULL, error) : NULL;
}

static int run_grade(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    if (g_str_has_suffix(options.arguments[0], ".cu")) {
        fail(error, "the lab comes before the file, as in `cugrade grade 3 %s`", options.arguments[0]);
        return EXIT_USAGE;
    }
    g_autoptr(Lab) lab = lab_find(options.arguments[0], error);
    Submission *submission = lab ? load_submission(lab, options.arguments[1], error) : NULL;
    if (!submission) return EXIT_USAGE;
    g_autoptr(Result) result = grade_submission(lab, submission, &options.grade, error);
    return result ? options_report(&options, result, lab->feedback, error) : EXIT_USAGE;
}

const Command grade_command = {"grade", "Score a lab, and explain what is wrong", run_grade};
