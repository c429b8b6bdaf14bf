// The generator of single-mistake variants.
#include "mutate/mutate.h"
#include "support/suite.h"

static GPtrArray *mutate_file(const char *lab_name, const char *path, Submission **solution)
{
    g_autoptr(Lab) lab = lab_find(lab_name, NULL);
    *solution = submission_load((const char *[]){path ? path : lab->solution, NULL}, NULL, NULL);
    return mutants_new(lab, *solution);
}

static int line_of(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; text++) line += *text == '\n';
    return line;
}

// The lab, the kind, what the variant must hold, and the finding.
static const char *const expected[][4] = {
    {"1", "wrong-builtin", "col = threadIdx.x * blockDim.x", "index-formula"},
    {"1", "guard-off-by-one", "row <= rows", "bounds-guard"},
    {"2", "block-invalid", "block(32, 8, 0)", "launch-invalid"},
    {"2", "grid-rounded-down", "grid(cols / block.x", "grid-too-small"},
    {"3", "wrong-stride", "b[i * k + col]", "index-formula"},
    {"3", "transposed", "a[i * k + row]", "index-formula"},
    {"3", "host-pointer", ">>>(d_a, b, d_c", "host-pointer"},
    {"3", "copy-size", "cudaMemcpy(d_b, b, a_bytes", "copy-size"},
    {"4", "lost-offset", "a[row * k +  tx]", "index-formula"},
    {"4", "shared-swapped", "b_tile[tx][i]", "index-formula"},
    {"4", "barrier-skipped", "if (!(row < m && col < n)) return;", "barrier-divergence"},
    {"5", "host-offset", "xs + i * rows", "index-formula"},
    {"7", "not-atomic", "*(total) += sums[0]", "global-race"},
};

START_TEST(makes_the_classic_mistakes_with_their_labels)
{
    g_autoptr(Submission) solution = NULL;
    g_autoptr(GPtrArray) mutants = mutate_file(expected[_i][0], NULL, &solution);
    FindingId id;
    ck_assert(finding_id_parse(expected[_i][3], &id));
    for (guint i = 0; i < mutants->len; i++) {
        const Mutant *mutant = mutants->pdata[i];
        const char *at = strstr(mutant->text, expected[_i][2]);
        if (!at || !g_str_equal(mutant->kind, expected[_i][1])) continue;
        ck_assert(mutant_accepts_id(mutant, id) && !mutant_accepts_id(mutant, FINDING_CRASH));
        ck_assert(mutant_accepts_line(mutant, line_of(mutant->text, at)) && !mutant_accepts_line(mutant, 1));
        return;
    }
    ck_abort_msg("no %s variant has `%s`", expected[_i][1], expected[_i][2]);
}
END_TEST

START_TEST(every_kind_occurs_and_lines_keep_their_numbers)
{
    static const char *const solutions[][2] = {{"4", SOURCE_ROOT "/tests/solutions/lab4/dynamic-flat.cu"},
                                               {"5", SOURCE_ROOT "/tests/solutions/lab5/atomics-stream.cu"},
                                               {"4", NULL}};
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t s = 0; s < G_N_ELEMENTS(solutions); s++) {
        g_autoptr(Submission) solution = NULL;
        g_autoptr(GPtrArray) mutants = mutate_file(solutions[s][0], solutions[s][1], &solution);
        const char *original = submission_source(solution, 0)->text;
        for (guint i = 0; i < mutants->len; i++) {
            const Mutant *mutant = mutants->pdata[i];
            ck_assert_str_ne(mutant->text, original);
            ck_assert_int_eq(line_of(mutant->text, strchr(mutant->text, '\0')),
                             line_of(original, strchr(original, '\0')));
            g_hash_table_add(kinds, (char *)mutant->kind);
        }
    }
    for (int i = 0; mutant_kind_name(i); i++)
        ck_assert_msg(g_hash_table_contains(kinds, mutant_kind_name(i)), "no %s variant", mutant_kind_name(i));
}
END_TEST

START_TEST(thinning_keeps_one_of_each_kind)
{
    g_autoptr(Submission) solution = NULL;
    g_autoptr(GPtrArray) mutants = mutate_file("4", NULL, &solution);
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < mutants->len; i++) g_hash_table_add(kinds, (char *)((Mutant *)mutants->pdata[i])->kind);
    mutants_thin(mutants, 1, 5);
    for (guint i = 0; i < mutants->len; i++) ck_assert(g_hash_table_remove(kinds, ((Mutant *)mutants->pdata[i])->kind));
    ck_assert_int_eq(g_hash_table_size(kinds), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, makes_the_classic_mistakes_with_their_labels, 0, G_N_ELEMENTS(expected));
    tcase_add_test(tests, every_kind_occurs_and_lines_keep_their_numbers);
    tcase_add_test(tests, thinning_keeps_one_of_each_kind);
}
