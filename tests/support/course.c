#include "support/course.h"

#include <check.h>

static const char description[] =
    "version: 1\n"
    "title: Small products\n"
    "signature: cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)\n"
    "files: {stub: lab3.cu}\n"
    "shapes: {a: [m, k], b: [k, n], c: [m, n]}\n"
    "work: m * n * k\n"
    "terms: k\n"
    "cases:\n"
    "  - {name: one, sizes: {m: 1, n: 1, k: 1}}\n"
    "  - {name: ragged, sizes: {m: 35, n: 37, k: 3}}\n"
    "  # Nobody expects " HIDDEN_SIZE ".\n"
    "  - {name: surprise, sizes: {m: 2, n: " HIDDEN_SIZE ", k: 2}, hidden: true}\n"
    "points: {cases: 85, requirements: 0, error_handling: 10, frees: 5}\n"
    "feedback: fixes\n";

static Classroom room;

static void copy_to_lab(const char *from, const char *to)
{
    g_autofree char *text = scratch_read(from);
    scratch_write(to, text);
}

Classroom *course_start(void)
{
    scratch_write("lab/lab.yaml", description);
    copy_to_lab(SOURCE_ROOT "/student_template/lab3.cu", "lab/lab3.cu");
    copy_to_lab(SOURCE_ROOT "/reference/solutions/lab3.cu", "lab/solution.cu");
    copy_to_lab(SOURCE_ROOT "/reference/matmul.c", "lab/reference.c");
    room = (Classroom){.folder = scratch_path("class"),
                       .out = scratch_path("out"),
                       .lab = scratch_path("lab"),
                       .solution = scratch_path("lab/solution.cu"),
                       .expected = g_ptr_array_new_with_free_func(g_free)};
    return &room;
}

bool course_confine_by(Confinement kind)
{
    g_setenv("CUGRADE_SANDBOX", confinement_name(kind), TRUE);
    return confinement_works(kind);
}

void course_assert_rows(void)
{
    g_autofree char *faults = classroom_check(&room);
    ck_assert_msg(faults == NULL, "%.3000s", faults ? faults : "");
}

void course_edit(const char *name, const char *old, const char *new)
{
    g_autofree char *before = scratch_read(name);
    g_autoptr(GString) text = g_string_new(before);
    ck_assert_msg(g_string_replace(text, old, new, 1) == 1, "%s has no \"%s\"", name, old);
    scratch_write(name, text->str);
}
