// Makes one mistake in a model solution, and expects one error that names it on its line, with no repair search.
#include "pipeline/grade.h"
#include "support/cli.h"
#include "support/suite.h"

typedef struct {
    const char *lab, *right, *wrong;
    FindingId id;
    const char *message; // a part of it
    const char *line;    // text on the line that it must point at; NULL for the line of the mistake
} Mistake;

// clang-format off
static const Mistake mistakes[] = {
    {"1", "blockIdx.y * blockDim.y", "threadIdx.y * blockDim.y", FINDING_INDEX_FORMULA, "`row` uses `threadIdx.y` twice", NULL},
    {"1", "blockIdx.y * blockDim.y", "blockIdx.y * blockDim.x", FINDING_INDEX_FORMULA, "`row` moves by `blockDim.x`", NULL},
    {"1", "blockIdx.x * blockDim.x", "blockIdx.x + blockDim.x", FINDING_INDEX_FORMULA, "`col` is already", NULL},
    {"1", "row * cols + col", "col * cols + row", FINDING_INDEX_FORMULA, "row and column are swapped", NULL},
    {"1", "row * cols + col", "row + col", FINDING_INDEX_FORMULA, "so they overlap", NULL},
    {"1", "row < rows && col < cols", "row < rows", FINDING_BOUNDS_GUARD, "lets `col` reach", NULL},
    {"1", "row < rows && col < cols", "row > rows && col > cols", FINDING_BOUNDS_GUARD, "guard", NULL},
    {"1", "col_of[index] = col", "col_of[index] = row", FINDING_WRONG_RESULT, "is given the wrong value", NULL},
    {"1", "cudaMemcpy(col_of,", "cudaMemcpy(row_of,", FINDING_MISSING_COPY, "`row_of` is copied twice, and `col_of` never", "row_of, d_col_of, bytes"},
    {"1", "d_col_of, rows, cols)", "d_col_of, cols, rows)", FINDING_INDEX_FORMULA, "for the length of a row", NULL},
    {"3", "b[i * n + col]", "b[col * k + i]", FINDING_INDEX_FORMULA, "as if it were stored column by column", NULL},
    {"3", "a[row * k + i]", "a[col * k + i]", FINDING_INDEX_FORMULA, "`col` picks the row of `a`", NULL},
    {"3", "a[row * k + i]", "a[row * k]", FINDING_INDEX_FORMULA, "`a`", NULL},
    {"3", "i < k;", "i <= k;", FINDING_OUT_OF_BOUNDS, "the loop over `i` runs up to", NULL},
    {"3", "int i = 0", "int i = 1", FINDING_WRONG_RESULT, "the loop over `i` starts at 1", NULL},
    {"3", "sum += a", "sum = a", FINDING_WRONG_RESULT, "a later one replaces them", NULL},
    {"3", "float sum = 0.0f", "int sum = 0", FINDING_WRONG_RESULT, "an integer, which drops the fraction", NULL},
    {"3", "float sum = 0.0f", "float sum = 1.0f", FINDING_WRONG_RESULT, "from the right elements", NULL},
    {"3", "row < m && col < n", "row < n && col < m", FINDING_BOUNDS_GUARD, "this guard", NULL},
    {"3", "sizeof(float) * k * n", "sizeof(float) * k * k", FINDING_COPY_SIZE, "`b`", NULL},
    {"3", "(d_a, d_b, d_c, m, n, k)", "(d_a, d_b, d_c, m, k, n)", FINDING_INDEX_FORMULA, "for the length of a row", NULL},
    {"3", "(d_a, d_b, d_c, m, n, k)", "(d_b, d_a, d_c, m, n, k)", FINDING_INDEX_FORMULA, "`d_b`", NULL},
    {"3", "cudaMemcpy(c, d_c,", "cudaMemcpy(c, d_a,", FINDING_MISSING_COPY, "`d_a`", NULL},
    {"4", "a[row * k + start + tx]", "a[row * k + tx]", FINDING_INDEX_FORMULA, "never depends on `start`", NULL},
    {"4", "int ty = threadIdx.y", "int ty = threadIdx.x", FINDING_INDEX_FORMULA, "both follow", NULL},
    {"4", "b_tile[i][tx]", "b_tile[tx][i]", FINDING_INDEX_FORMULA, "this index into `b_tile`", NULL},
    {"4", "a_tile[ty][tx] =", "a_tile[tx][ty] =", FINDING_INDEX_FORMULA, "this index into `a_tile`", NULL},
    {"4", "start < k; start += TILE", "start < k / TILE * TILE; start += TILE", FINDING_WRONG_RESULT, "this loop never runs", NULL},
    {"4", "start += TILE", "start++", FINDING_INDEX_FORMULA, "so they overlap", NULL},
    {"4", "i < TILE;", "i < TILE - 1;", FINDING_WRONG_RESULT, "does not visit every term", NULL},
    {"4", "i < TILE;", "i < k;", FINDING_OUT_OF_BOUNDS, "the loop over `i` runs up to", NULL},
    {"4", "        for (int i = 0;", "        sum = 0;\n        for (int i = 0;", FINDING_WRONG_RESULT, "`sum` starts again", "sum = 0;"},
    {"4", "row < m && start + tx < k", "row < m", FINDING_BOUNDS_GUARD, "but `a` has", NULL},
    {"4", "start + ty < k && col < n", "start + tx < k && col < n", FINDING_BOUNDS_GUARD, "but `b` has", NULL},
    {"4", "start + tx] : 0.0f", "start + tx] : a_tile[ty][tx]", FINDING_UNINITIALIZED_READ, "no thread has written it", NULL},
    {"5", "xs + i * cols", "xs + i", FINDING_INDEX_FORMULA, "moves by 1 element from one copy to the next", NULL},
    {"5", "xs + i * cols", "xs", FINDING_INDEX_FORMULA, "stays the same", NULL},
    {"5", "ys + i * rows", "ys + i * cols", FINDING_INDEX_FORMULA, "the rows of `ys` are", NULL},
    {"5", "i < count", "i < count - 1", FINDING_WRONG_RESULT, "this loop has", NULL},
    {"5", "i < count", "i <= count", FINDING_OUT_OF_BOUNDS, "this loop has", NULL},
    {"5", "d_y, y_bytes", "d_y, x_bytes", FINDING_COPY_SIZE, "`cudaMemcpy`", NULL},
    {"5", "(rows + threads - 1)", "(cols + threads - 1)", FINDING_GRID_TOO_SMALL, "has threads for only", NULL},
};
// clang-format on

static GString *model_solution(const Lab *lab)
{
    g_autofree char *text = scratch_read(lab->solution);
    return g_string_new(text);
}

static int line_at(const GString *text, const char *place)
{
    int line = 1;
    for (const char *at = text->str; at < place; at++) line += *at == '\n';
    return line;
}

// Returns the line of the edit.
static int edit(GString *text, const char *right, const char *wrong)
{
    const char *place = strstr(text->str, right);
    ck_assert_msg(place, "the model solution has no `%s`", right);
    int line = line_at(text, place);
    g_string_replace(text, right, wrong, 1);
    return line;
}

static Result *grade(const Lab *lab, const GString *text)
{
    GradeOptions options = {.seed = DEFAULT_SEED, .skip_repair = true};
    Result *result = grade_submission(lab, submission_from_text("x.cu", text->str), &options, NULL);
    ck_assert_ptr_nonnull(result);
    return result;
}

static char *list_errors(const Result *result)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR)
            g_string_append_printf(list, "%s:%d ", finding_id_name(finding->id), finding->at.line);
    }
    return g_string_free(list, FALSE);
}

START_TEST(mistake_is_named_on_its_line)
{
    const Mistake *mistake = &mistakes[_i];
    g_autoptr(Lab) lab = lab_find(mistake->lab, NULL);
    g_autoptr(GString) text = model_solution(lab);
    int line = edit(text, mistake->right, mistake->wrong);
    if (mistake->line) line = line_at(text, strstr(text->str, mistake->line));
    g_autoptr(Result) result = grade(lab, text);
    g_autofree char *errors = list_errors(result),
                    *expected = g_strdup_printf("%s:%d ", finding_id_name(mistake->id), line);
    const char *message = result->findings->len ? ((Finding *)result->findings->pdata[0])->message : "";
    ck_assert_msg(g_str_equal(errors, expected) && strstr(message, mistake->message), "`%s` gave %s(%s), not %s",
                  mistake->wrong, errors, message, expected);
}
END_TEST

START_TEST(independent_mistakes_each_get_an_error)
{
    g_autoptr(Lab) lab = lab_find("4", NULL);
    g_autoptr(GString) text = model_solution(lab);
    int stride = edit(text, "(start + ty) * n", "(start + ty) * k");
    int barrier = edit(text, "__syncthreads(); // nobody refills", "//");
    edit(text, "CUDA_CHECK(cudaGetLastError());", "");
    g_autoptr(Result) result = grade(lab, text);
    g_autofree char *errors = list_errors(result);
    g_autofree char *expected = g_strdup_printf("index-formula:%d missing-sync:%d unchecked-error:%d ", stride,
                                                barrier + 1, line_at(text, strstr(text->str, "<<<")));
    ck_assert_str_eq(errors, expected);
}
END_TEST

START_TEST(wrong_element_shows_what_it_read_and_needed)
{
    g_autoptr(Lab) lab = lab_find("3", NULL);
    g_autoptr(GString) text = model_solution(lab);
    edit(text, "b[i * n + col]", "b[i * k + col]");
    g_autoptr(Result) result = grade(lab, text);
    const Finding *finding = result->findings->pdata[0];
    assert_contains((char *)finding->notes->pdata[1], "`c[1][2]` used `b[0][4]` where it needed `b[1][2]`");

    ck_assert_str_eq(result->picture->sizes, "m=3 n=5 k=2");
    const Cell *cell = &result->picture->cells[1 * 5 + 2];
    ck_assert(cell->outcome == CELL_WRONG && cell->has_writer && cell->thread.x == 2 && cell->thread.y == 1);
    const InputCell needed[] = {{0, 2}, {0, 3}, {1, 2}, {1, 7}};
    ck_assert_uint_eq(cell->needed->len, G_N_ELEMENTS(needed));
    ck_assert(memcmp(cell->needed->data, needed, sizeof needed) == 0);
    ck_assert_uint_eq(cell->read->len, G_N_ELEMENTS(needed));
}
END_TEST

START_TEST(hidden_sizes_stay_hidden)
{
    g_autoptr(Lab) lab = lab_find("3", NULL);
    LabCase *secret = &lab->cases[lab->case_count - 1];
    secret->hidden = true;
    g_autoptr(GString) text = model_solution(lab);
    g_autofree char *leak = g_strdup_printf("if (m != %d) cudaFree(d_c)", secret->shapes[0].rows);
    edit(text, "CUDA_CHECK(cudaFree(d_c))", leak);
    g_autoptr(Result) result = grade(lab, text);
    const Finding *finding = findings_find(result->findings, FINDING_LEAK);
    ck_assert_ptr_nonnull(finding);
    ck_assert_str_eq(g_array_index(finding->labels, Label, 0).text, "N bytes allocated here and not freed");
}
END_TEST

START_TEST(model_solution_gets_no_finding)
{
    g_autofree char *number = g_strdup_printf("%d", _i);
    g_autoptr(Lab) lab = lab_find(number, NULL);
    g_autoptr(GString) text = model_solution(lab);
    g_autoptr(Result) result = grade(lab, text);
    ck_assert_msg(result->findings->len == 0, "lab %d: %s", _i, ((Finding *)result->findings->pdata[0])->message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, mistake_is_named_on_its_line, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, independent_mistakes_each_get_an_error);
    tcase_add_test(tests, wrong_element_shows_what_it_read_and_needed);
    tcase_add_test(tests, hidden_sizes_stay_hidden);
    tcase_add_loop_test(tests, model_solution_gets_no_finding, 1, 9);
}
