// Compares a submission's outputs with the reference's, element by element.
#include "lab/answers.h"

#include <math.h>

#define REPEATED(byte) ((byte)*UINT32_C(0x01010101))

static bool is_filled_with(const Comparison *comparison, size_t index, uint32_t word)
{
    const uint32_t *words = comparison->actual;
    return comparison->type == ELEMENT_DOUBLE ? words[2 * index] == word && words[2 * index + 1] == word
                                              : words[index] == word;
}

static ElementOutcome judge_element(const Comparison *comparison, size_t index, double tolerance)
{
    // These come first, since the untouched bytes spell a float so small that a tolerance could take it for 0.
    if (is_filled_with(comparison, index, REPEATED(HOST_UNTOUCHED_BYTE))) return ELEMENT_UNTOUCHED;
    if (is_filled_with(comparison, index, REPEATED(POISON_BYTE)) || is_filled_with(comparison, index, HOST_POISON_WORD))
        return ELEMENT_POISON;
    double actual = element_get(comparison->type, comparison->actual, index);
    double expected = element_get(comparison->type, comparison->expected, index);
    return fabs(actual - expected) <= tolerance ? ELEMENT_RIGHT : ELEMENT_WRONG;
}

static Comparison compare_output(const Lab *lab, const CaseData *data, int parameter, const void *actual)
{
    size_t count = lab_element_count(data->lab_case, parameter), tally[ELEMENT_POISON + 1] = {0};
    Comparison comparison = {.parameter = parameter,
                             .type = lab->signature.parameters[parameter].type,
                             .shape = data->lab_case->shapes[parameter],
                             .actual = actual,
                             .expected = data->expected[parameter],
                             .outcomes = g_malloc(count)};
    const double *tolerances = data->tolerances[parameter];
    for (size_t i = count; i-- > 0;) {
        ElementOutcome outcome = judge_element(&comparison, i, tolerances ? tolerances[i] : 0);
        comparison.outcomes[i] = outcome;
        tally[outcome]++;
        if (outcome != ELEMENT_RIGHT) comparison.first_bad = i;
    }
    comparison.right = tally[ELEMENT_RIGHT];
    comparison.wrong = tally[ELEMENT_WRONG];
    comparison.untouched = tally[ELEMENT_UNTOUCHED];
    comparison.poison = tally[ELEMENT_POISON];
    return comparison;
}

static void clear_comparison(void *comparison)
{
    g_free(((Comparison *)comparison)->outcomes);
}

GArray *compare_outputs(const Lab *lab, const CaseData *data, const GPtrArray *outputs)
{
    GArray *comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    g_array_set_clear_func(comparisons, clear_comparison);
    for (guint i = 0; outputs && i < outputs->len; i++) {
        if (!data->expected[i]) continue;
        Comparison comparison = compare_output(lab, data, (int)i, g_bytes_get_data(outputs->pdata[i], NULL));
        g_array_append_val(comparisons, comparison);
    }
    return comparisons;
}

bool comparisons_right(const GArray *comparisons)
{
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = &g_array_index(comparisons, Comparison, i);
        if (comparison->wrong || comparison->untouched || comparison->poison) return false;
    }
    return comparisons->len > 0;
}
