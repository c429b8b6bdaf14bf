// The rules of the score, each on a model solution with a small change.
#include "pipeline/grade.h"
#include "support/cli.h"
#include "support/edit.h"
#include "support/suite.h"

#define CHANGES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define LAUNCH_CHECK "CUDA_CHECK(cudaGetLastError());"
#define ADD_ON_HOST "for (int i = 0; i < rows * cols; i++) c[i] = a[i] + b[i];"
#define ADD_DOWNLOAD "CUDA_CHECK(cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost));"
#define STAGED_DOWNLOAD                                                                                 \
    "void *staged = malloc(bytes); CUDA_CHECK(cudaMemcpy(staged, d_c, bytes, cudaMemcpyDeviceToHost));" \
    "memcpy(c, staged, sizeof(float) * rows * cols);"
#define UPLOAD_A "CUDA_CHECK(cudaMemcpy(d_a, a, a_bytes, cudaMemcpyHostToDevice));"

typedef struct {
    const char *lab;
    const char *const *changes;
    int score;
    FindingId finding; // the first error, unless the score is 100
} Rule;

static const Rule rules[] = {
    // Error handling is shared by three kinds of call, however many sites each has.
    {"2", CHANGES(LAUNCH_CHECK, "CUDA_CHECK(cudaDeviceSynchronize());"), 96, FINDING_UNCHECKED_ERROR},
    {"2", CHANGES(ADD_DOWNLOAD, "cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);"), 96, FINDING_UNCHECKED_ERROR},
    {"2", CHANGES("return status;", ";"), 90, FINDING_UNCHECKED_ERROR},
    {"2", CHANGES("#include", "#include <stdio.h>\n#include", "return status;", "puts(cudaGetErrorString(status));"),
     95, FINDING_UNCHECKED_ERROR},
    {"2", CHANGES("return status;", "exit(0);"), 90, FINDING_UNCHECKED_ERROR},
    {"2", CHANGES("CUDA_CHECK(cudaMalloc(&d_a, bytes));", "cudaMalloc(&d_a, bytes);"), 98, FINDING_UNCHECKED_ERROR},
    {"2", CHANGES("return status;", "abort();"), 100, 0},
    {"2", CHANGES("CUDA_CHECK(cudaMalloc(&d_a, bytes));", "cudaMalloc(&d_a, bytes); " LAUNCH_CHECK), 100, 0},
    {"2", CHANGES("    return cudaSuccess;", ""), 90, FINDING_MISSING_RETURN},
    {"1", CHANGES("    return cudaSuccess;", ""), 99, FINDING_MISSING_RETURN},

    // Frees. Lab 1 scores neither these nor error handling.
    {"2", CHANGES("CUDA_CHECK(cudaFree(d_b));", ""), 95, FINDING_LEAK},
    {"2", CHANGES("CUDA_CHECK(cudaFree(d_b));", "cudaFree(d_b); cudaFree(d_b);"), 95, FINDING_INVALID_FREE},
    {"1", CHANGES("CUDA_CHECK(cudaFree(d_row_of));", "", LAUNCH_CHECK, ""), 100, 0},

    // A right output with a race keeps half of each case: here all but the one with a single thread.
    {"1", CHANGES("int index =", "__shared__ int last; last = row + col; int index ="), 59, FINDING_MISSING_SYNC},

    // Unset values matter when they reach the output, even times zero and by way of another buffer; not in padding.
    {"2",
     CHANGES("* rows * cols;", "* (rows + 1) * cols;", " a, bytes", " a, bytes - 4 * cols", " b, bytes",
             " b, bytes - 4 * cols", "(rows + block.y - 1)", "(rows + block.y)", "d_c, rows,", "d_c, rows + 1,",
             ADD_DOWNLOAD, STAGED_DOWNLOAD),
     100, 0},
    {"2", CHANGES("a[index] + b[index]", "a[index] + b[index] + 0 * c[index]", ADD_DOWNLOAD, STAGED_DOWNLOAD), 0,
     FINDING_UNINITIALIZED_READ},

    // Output that no kernel computed. A kernel may read back its own.
    {"1", CHANGES("col_of[index] = col;", "col_of[index] = index - row_of[index] * cols;"), 100, 0},
    {"1",
     CHANGES("return cudaSuccess;",
             "for (int i = 0; i < rows * cols; i++) row_of[i] = i / cols, col_of[i] = i % cols; return cudaSuccess;"),
     0, FINDING_REQUIREMENT_UNMET},
    {"2",
     CHANGES("a[index] + b[index]", "a[index] * (float)(rows > 0)", "CUDA_CHECK(cudaMemcpy(d_a, a,",
             ADD_ON_HOST "CUDA_CHECK(cudaMemcpy(d_a, c,"),
     0, FINDING_REQUIREMENT_UNMET},
    {"2", CHANGES(ADD_DOWNLOAD, ADD_ON_HOST), 0, FINDING_REQUIREMENT_UNMET},
    {"2",
     CHANGES("a[index] + b[index]", "a[index]", "CUDA_CHECK(cudaMemcpy(d_a, a,",
             ADD_ON_HOST "CUDA_CHECK(cudaMemcpy(d_a, c,"),
     0, FINDING_REQUIREMENT_UNMET},
    {"2", CHANGES(ADD_DOWNLOAD, ADD_DOWNLOAD "if (cols == 5) " ADD_ON_HOST), 94, FINDING_REQUIREMENT_UNMET},
    {"6",
     CHANGES("return cudaSuccess;",
             "for (int i = 0; i < rows * cols; i++) t[i] = a[i % rows * cols + i / rows]; return cudaSuccess;"),
     0, FINDING_REQUIREMENT_UNMET},

    // Missing the point of a lab. In the first two, every thread does all the work.
    {"2",
     CHANGES("if (row < rows && col < cols) {", "for (row = 0; row < rows; row++) for (col = 0; col < cols; col++) {",
             "<<<grid, block>>>", "<<<1, 32>>>"),
     30, FINDING_REQUIREMENT_UNMET},
    {"5", CHANGES("if (row < rows) {", "for (row = 0; row < rows; row++) {", "threads = 128", "threads = 1024"), 30,
     FINDING_REQUIREMENT_UNMET},
    {"2",
     CHANGES("if (row < rows && col < cols) {",
             "if (!row && !col) for (row = 0; row < rows; row++) for (col = 0; col < cols; col++) {"),
     30, FINDING_REQUIREMENT_UNMET},
    {"3",
     CHANGES("if (row < m && col < n) {", "for (row = 0; row < m; row++) for (col = 0; col < n; col++) {",
             "<<<grid, block>>>", "<<<1, 1>>>"),
     30, FINDING_REQUIREMENT_UNMET},
    {"4",
     CHANGES("sum += a_tile[ty][i] * b_tile[i][tx];",
             "if (row < m && start + i < k) sum += a[row * k + start + i] * b_tile[i][tx];"),
     30, FINDING_REQUIREMENT_UNMET},
    {"5", CHANGES(UPLOAD_A, "", "// An offset", UPLOAD_A " //"), 30, FINDING_REQUIREMENT_UNMET},
    {"6", CHANGES("[TILE + 1]", "[TILE]"), 70, FINDING_REQUIREMENT_UNMET},
    {"7", CHANGES("half = THREADS / 2", "half = 0", "if (tid == 0) {", "{", "sums[0]", "sums[tid]"), 30,
     FINDING_REQUIREMENT_UNMET},
    {"8", CHANGES("from_a[i] * from_b[j]", "a_tile[i * SIDE + ty][d] * b_tile[d][j * SIDE + tx]"), 30,
     FINDING_REQUIREMENT_UNMET},
    {"1", CHANGES("dim3 block(block_x", "block_x = block_y = 16; dim3 block(block_x"), 97, FINDING_REQUIREMENT_UNMET},

    // Nothing right, nothing earned.
    {"2", CHANGES("a[index] + b[index]", "a[index] * 1000"), 0, FINDING_WRONG_RESULT},
    {"2", CHANGES("c[index] =", "while (rows) c[index] ="), 0, FINDING_TIMEOUT},
    {"2", CHANGES("size_t bytes", "size_t bites"), 0, FINDING_COMPILE_ERROR},
};

static Result *grade_changed(const char *lab_name, const char *const *changes, GradeOptions options)
{
    g_autoptr(Lab) lab = lab_find(lab_name, NULL);
    g_autofree char *model = scratch_read(lab->solution), *text = text_with_changes(model, changes);
    options.skip_repair = true;
    GError *error = NULL;
    Result *result = grade_submission(lab, submission_from_text("changed.cu", text), &options, &error);
    ck_assert_msg(result, "%s", error->message);
    return result;
}

START_TEST(scores_by_the_rules_and_itemises_every_loss)
{
    const Rule *rule = &rules[_i];
    g_autoptr(Result) result = grade_changed(rule->lab, rule->changes, (GradeOptions){.seed = DEFAULT_SEED, .jobs = 2});
    ck_assert_int_eq(result->score, rule->score);
    ck_assert_int_eq(result_status(result), rule->score == 100 ? STATUS_PASSED : STATUS_FAILED);
    if (rule->score < 100)
        ck_assert_str_eq(finding_id_name(((Finding *)result->findings->pdata[0])->id), finding_id_name(rule->finding));
    double lost = 0;
    for (guint i = 0; i < result->deductions->len; i++) lost += g_array_index(result->deductions, Deduction, i).points;
    ck_assert_double_eq_tol(lost, 100 - rule->score, 1e-6);
}
END_TEST

static const CaseResult *case_named(const Result *result, const char *name)
{
    const CaseResult *found = &g_array_index(result->cases, CaseResult, 0);
    while (!g_str_equal(found->name, name)) found++;
    return found;
}

START_TEST(a_stride_that_squares_hide_earns_the_squares_with_any_seed_and_jobs)
{
    const char *const *changes = CHANGES("b[i * n + col]", "b[i * k + col]");
    g_autoptr(Result) result = grade_changed("3", changes, (GradeOptions){.seed = 1, .jobs = 1});
    g_autoptr(Result) again = grade_changed("3", changes, (GradeOptions){.seed = 987654321, .jobs = 5});
    ck_assert(case_named(result, "square-32")->passed && case_named(result, "square-128")->passed);
    ck_assert(!case_named(result, "small")->passed && !case_named(result, "large")->passed);
    ck_assert_int_eq(result->score, 40);
    ck_assert_int_eq(again->score, 40);
}
END_TEST

START_TEST(one_endless_case_costs_only_itself_and_two_end_the_grading)
{
    GradeOptions options = {.seed = 1, .jobs = 4};
    g_autoptr(Result) one =
        grade_changed("2", CHANGES("c[index] =", "while (cols == 5) c[index] = 0; c[index] ="), options);
    ck_assert_int_eq(one->score, 94);
    g_autoptr(Result) two =
        grade_changed("2", CHANGES("c[index] =", "while (cols == 1) c[index] = 0; c[index] ="), options);
    ck_assert(case_named(two, "one-row")->passed);
    assert_contains(case_named(two, "small")->outcome, "not run");
}
END_TEST

START_TEST(what_cannot_be_run_gets_no_score)
{
    g_autoptr(Result) result =
        grade_changed("2", CHANGES("c[index] =", "asm volatile(\"pmevent 1;\"); c[index + 1] ="), (GradeOptions){0});
    ck_assert_int_eq(result_status(result), STATUS_UNSUPPORTED);
    ck_assert(!result_has_score(result));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, scores_by_the_rules_and_itemises_every_loss, 0, G_N_ELEMENTS(rules));
    tcase_add_test(tests, a_stride_that_squares_hide_earns_the_squares_with_any_seed_and_jobs);
    tcase_add_test(tests, one_endless_case_costs_only_itself_and_two_end_the_grading);
    tcase_add_test(tests, what_cannot_be_run_gets_no_score);
}
