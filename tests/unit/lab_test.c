// lab.yaml, the inputs, the reference and the comparison.
#include "lab/answers.h"
#include "lab/counters.h"
#include "support/cli.h"
#include "support/edit.h"
#include "support/suite.h"

#include <math.h>

static const char description[] = "version: 1\n"
                                  "title: Caf\u00e9 sums\n"
                                  "signature: cudaError_t twice(const float *a, float *out, int n)\n"
                                  "shapes:\n"
                                  "  a: [1, n]\n"
                                  "  out: [1, n]\n"
                                  "work: n\n"
                                  "terms: 1\n"
                                  "cases:\n"
                                  "  - {name: big, sizes: {n: 40}, weight: 3}\n"
                                  "  - {name: little, sizes: {n: 2}, hidden: true}\n"
                                  "requirements:\n"
                                  "  - name: few launches\n"
                                  "    counter: launches\n"
                                  "    at_most: n / 8\n"
                                  "    cases: [big]\n"
                                  "    explanation: Launch less.\n";

static const char reference[] = "void reference(const float *a, float *out, int n)\n"
                                "{ for (int i = 0; i < n; i++) out[i] = 2 * a[i]; }\n";

static Lab *load_bytes(const char *bytes, size_t size, const char *reference_text, GError **error)
{
    g_setenv("XDG_CACHE_HOME", scratch_folder(), TRUE);
    scratch_write_bytes("12-twice/lab.yaml", bytes, size);
    scratch_write("12-twice/stub.cu", "// to do\n");
    scratch_write("12-twice/reference.c", reference_text);
    g_autofree char *folder = scratch_path("12-twice");
    return lab_find(folder, error);
}

static Lab *load_changed(const char *old, const char *new, GError **error)
{
    g_autofree char *text = text_with_changes(description, (const char *[]){old, new, NULL});
    return load_bytes(text, strlen(text), reference, error);
}

static void assert_is_sample(const Lab *lab)
{
    ck_assert_ptr_nonnull(lab);
    ck_assert_int_eq(lab->number, 12);
    ck_assert_str_eq(lab->name, "twice");
    ck_assert_str_eq(lab->title, "Caf\u00e9 sums");
    ck_assert_int_eq(lab->signature.parameters[1].role, PARAMETER_OUTPUT);
    ck_assert_str_eq(lab->cases[0].sizes, "n=2");
    ck_assert(lab->cases[0].hidden && !lab->cases[1].hidden);
    ck_assert_int_eq(lab->cases[1].shapes[1].cols, 40);
    ck_assert_int_eq(g_array_index(lab->requirements[0].cases, int, 0), 1);
    ck_assert(lab->requirements[0].counter == counter_find("launches"));
    ck_assert_int_eq(lab->points.cases, 75);
    ck_assert_ptr_null(lab->solution);
}

static const struct {
    const char *encoding, *start, *line_end;
} saved_forms[] = {{"UTF-8", "", "\n"},
                   {"UTF-8", "\ufeff", "\r\n"},
                   {"UTF-16LE", "\ufeff", "\r\n"},
                   {"WINDOWS-1252", "", "\r\n"},
                   {"UTF-8", "---\n", "  \n\n"}};

START_TEST(reads_a_lab_however_it_was_saved)
{
    g_autoptr(GString) text = g_string_new(description);
    g_string_replace(text, "\n", saved_forms[_i].line_end, 0);
    g_string_prepend(text, saved_forms[_i].start);
    size_t size;
    g_autofree char *bytes = g_convert(text->str, -1, saved_forms[_i].encoding, "UTF-8", NULL, &size, NULL);
    g_autoptr(Lab) lab = load_bytes(bytes, size, reference, NULL);
    assert_is_sample(lab);
}
END_TEST

static const char *const mistakes[][3] = {
    {"version: 1", "version: 2\nnovel: 1", "lab.yaml:1: `version`: format 2 needs a newer cugrade"},
    {"version: 1\n", "", "lab.yaml:1: `version`: this is missing"},
    {"work: n", "wrok: n", "lab.yaml:7: `wrok`: there is no such key"},
    {"terms: 1", "terms: 1\nwork: 2", "lab.yaml:9: `work`: this is given twice"},
    {"work: n", "work: n * m", "lab.yaml:7: `work`: `m` is not a scalar parameter of twice()"},
    {"work: n", "work: (n", "lab.yaml:7: `work`: it ends where `)` should be"},
    {"work: n", "work: 2n", "lab.yaml:7: `work`: `n` stands where one of + - * / should be"},
    {"work: n", "work: n / 0", "lab.yaml:10: `cases.sizes`: `work` comes to inf"},
    {"int n)", "size_t n)", "lab.yaml:3: `signature`: `size_t n` is not a parameter"},
    {"float *out", "const float *out", "lab.yaml:3: `signature`: it needs an output"},
    {"  out: [1, n]\n", "", "lab.yaml:4: `shapes.out`: this is missing"},
    {"a: [1, n]", "a: [n]", "lab.yaml:5: `shapes.a`: a shape is [rows, columns]"},
    {"  a: [1, n]", "\ta: [1, n]", "indent with spaces, not tabs"},
    {"work: n", "work: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[n", "lab.yaml:7: this is nested more than 32 deep"},
    {"title: ", "title:\u00a0", "non-breaking space"},
    {"version", "```yaml\nversion", "lab.yaml:1: this is not valid YAML"},
    {"{n: 40}", "{n: 0}", "lab.yaml:10: `cases.sizes`: `a` would be 1 x 0"},
    {"{n: 40}", "{n: 4.5}", "lab.yaml:10: `cases.sizes.n`: `4.5` is not a whole number"},
    {"{n: 40}", "{n: 1,100}", "lab.yaml:10: `cases.sizes.100`: there is no such key"},
    {"{n: 40}", "{n: 5000000}", "the limit is 4194304"},
    {"name: little", "name: big", "lab.yaml:11: `cases.name`: another case is called `big`"},
    {"hidden: true", "hidden: maybe", "lab.yaml:11: `cases.hidden`: `maybe` is not one of"},
    {"weight: 3", "hidden: yes", "lab.yaml:9: `cases`: a lab needs at least one case that is not hidden"},
    {"counter: launches", "counter: lunches", "lab.yaml:14: `requirements.counter`: `lunches` is not one of"},
    {"cases: [big]", "cases: [little]", "lab.yaml:16: `requirements.cases`: `little` is hidden"},
    {"at_most: n / 8", "at_most: 1\n    at_least: 1", "lab.yaml:13: `requirements`: give either"},
    {"terms: 1", "terms: 1\npoints: {cases: 80, requirements: 10}", "lab.yaml:9: `points`: they add up to 90, not 100"},
    {"terms: 1", "terms: 1\nhints: {typo: x}", "lab.yaml:9: `hints.typo`: there is no such key"},
    {"terms: 1", "terms: 1\n---", "lab.yaml:9: `---` starts a second document"},
    {"terms: 1", "terms: 1\nfiles: {stub: gone.cu}", "gone.cu, the lab's stub, is missing"},
};

START_TEST(names_the_file_line_and_key_of_a_mistake)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(load_changed(mistakes[_i][0], mistakes[_i][1], &error));
    assert_contains(error->message, mistakes[_i][2]);
}
END_TEST

START_TEST(evaluates_expressions)
{
    g_autoptr(Lab) lab = load_changed("work: n", "work: 2 + n * 3 - ceil(n / 16) / min(2, max(n, 1)) - (1 - 2)", NULL);
    ck_assert_double_eq(lab->cases[1].work, 121.5);
}
END_TEST

START_TEST(hash_follows_the_description_and_the_reference)
{
    g_autoptr(Lab) first = load_changed("n: 40", "n: 40", NULL);
    g_autoptr(Lab) same = load_changed("n: 40", "n: 40", NULL);
    g_autoptr(Lab) resized = load_changed("n: 40", "n: 41", NULL);
    g_autoptr(Lab) other_reference = load_bytes(description, strlen(description), "// other\n", NULL);
    ck_assert_str_eq(first->hash, same->hash);
    ck_assert_str_ne(first->hash, resized->hash);
    ck_assert_str_ne(first->hash, other_reference->hash);
}
END_TEST

START_TEST(finds_installed_labs)
{
    static const char *const names[] = {"3", "03", "lab3", "naive-matmul", "3-Naive-Matmul"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Lab) lab = lab_find(names[i], NULL);
        ck_assert_str_eq(lab->signature.name, "matmul_naive");
    }
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(lab_find("33", &error));
    assert_contains(error->message, "4-tiled-matmul");

    g_autoptr(GPtrArray) labs = lab_list(NULL);
    ck_assert_int_ge(labs->len, 8);
    for (int i = 0; i < 8; i++) ck_assert_int_eq(((Lab *)labs->pdata[i])->number, i + 1);
}
END_TEST

START_TEST(compiles_a_reference_and_keeps_its_answers)
{
    g_autoptr(Lab) lab = load_bytes(description, strlen(description), reference, NULL);
    const CaseData *data = lab_case_data(lab, &lab->cases[1], 7, NULL);
    const float *a = data->arguments[0].bytes, *out = data->expected[1];
    for (int i = 0; i < 40; i++) ck_assert(a[i] != 0 && out[i] == 2 * a[i]);
    ck_assert_ptr_eq(lab_case_data(lab, &lab->cases[1], 7, NULL), data);
    ck_assert_mem_ne(lab_case_data(lab, &lab->cases[1], 8, NULL)->arguments[0].bytes, a, 40 * sizeof *a);

    float changed[40] = {[3] = 5}, result[40];
    RunArgument arguments[] = {{PARAMETER_INPUT, changed, sizeof changed}, data->arguments[1], data->arguments[2]};
    ck_assert(lab_run_reference(lab, &lab->cases[1], arguments, (void *[]){NULL, result, NULL}, NULL));
    ck_assert(result[3] == 10 && result[4] == 0);
}
END_TEST

static const char *const bad_references[][2] = {
    {"void reference(const float *a, float *out) {}\n", "reference.c does not compile"},
    {"#include <stdlib.h>\nvoid reference(const float *a, float *out, int n) { abort(); }\n",
     "failed on case `little`"},
    {"void reference(const float *a, float *out, int n) { out[1] = *a / 0.0f; }\n", "gives out[1] no finite value"},
};

START_TEST(survives_a_bad_reference)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Lab) lab = load_bytes(description, strlen(description), bad_references[_i][0], NULL);
    ck_assert(!lab_prepare(lab, 1, &error));
    assert_contains(error->message, bad_references[_i][1]);
}
END_TEST

typedef enum { FORWARDS, BACKWARDS, FUSED, DROPS_A_TERM, INT_SUM, HALF_INPUTS, NOT_A_NUMBER, METHOD_COUNT } Method;

static float keep_11_bits(float value)
{
    int exponent;
    float fraction = frexpf(value, &exponent);
    return ldexpf(roundf(fraction * 2048) / 2048, exponent);
}

static float dot(Method method, const float *row, const float *column, int stride, int length)
{
    float sum = method == NOT_A_NUMBER ? NAN : 0;
    for (int step = method == DROPS_A_TERM; step < length; step++) {
        int i = method == BACKWARDS ? length - 1 - step : step;
        float a = row[i], b = column[i * stride];
        if (method == HALF_INPUTS) a = keep_11_bits(a);
        sum = method == FUSED ? fmaf(a, b, sum) : sum + a * b;
        if (method == INT_SUM) sum = truncf(sum);
    }
    return sum;
}

static bool product_is_right(const Lab *lab, const LabCase *lab_case, Method method)
{
    const CaseData *data = lab_case_data(lab, lab_case, 3, NULL);
    int m = lab_case->shapes[2].rows, n = lab_case->shapes[2].cols, k = lab_case->shapes[0].cols;
    const float *a = data->arguments[0].bytes, *b = data->arguments[1].bytes;
    float *c = g_new(float, m *n);
    for (int i = 0; i < m * n; i++) c[i] = dot(method, a + i / n * k, b + i % n, n, k);
    g_autoptr(GBytes) bytes = g_bytes_new_take(c, sizeof *c * m * n);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_ptr_array_set_size(outputs, lab->signature.count);
    outputs->pdata[2] = bytes;
    g_autoptr(GArray) comparisons = compare_outputs(lab, data, outputs);
    return comparisons_right(comparisons);
}

START_TEST(comparison_passes_any_order_and_fails_lost_precision)
{
    Method method = _i;
    g_autoptr(Lab) lab = lab_find("3", NULL);
    for (int i = 0; i < lab->case_count && lab->cases[i].work < 1e6; i++) {
        bool should_pass = method <= FUSED || (method == HALF_INPUTS && lab->cases[i].values == VALUES_EXACT);
        ck_assert_msg(product_is_right(lab, &lab->cases[i], method) == should_pass, "case %s", lab->cases[i].name);
    }
}
END_TEST

START_TEST(manual_lists_every_counter)
{
    g_autofree char *manual = scratch_read(SOURCE_ROOT "/docs/writing-a-lab.md");
    for (const Counter *counter = counters; counter->name; counter++) assert_contains(manual, counter->name);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_a_lab_however_it_was_saved, 0, G_N_ELEMENTS(saved_forms));
    tcase_add_loop_test(tests, names_the_file_line_and_key_of_a_mistake, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, evaluates_expressions);
    tcase_add_test(tests, hash_follows_the_description_and_the_reference);
    tcase_add_test(tests, finds_installed_labs);
    tcase_add_test(tests, compiles_a_reference_and_keeps_its_answers);
    tcase_add_loop_test(tests, survives_a_bad_reference, 0, G_N_ELEMENTS(bad_references));
    tcase_add_loop_test(tests, comparison_passes_any_order_and_fails_lost_precision, 0, METHOD_COUNT);
    tcase_add_test(tests, manual_lists_every_counter);
}
