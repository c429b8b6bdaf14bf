// Inputs come from the seed and the case's name alone, so adding or hiding a case changes no other.
//
// Exact inputs are odd multiples of a quarter, small enough that any sum of `terms` products of two fits in a float's
// 24 bits. Every order of summation then gives the same bits, while a dropped term, an `int` accumulator or half
// precision does not. Real inputs use all the bits; each output may then be off by one rounding for each term, of the
// size that the sum would have with no cancellation, which is what the reference gives for the inputs' magnitudes.
#include "lab/answers.h"

#include "base/error.h"
#include "lab/reference.h"

#include <float.h>
#include <math.h>

// More bits would only make the numbers in a message harder to read.
enum { EXACT_BITS_LIMIT = 7 };

typedef struct {
    CaseData data;
    uint64_t seed;
    int parameter_count;
    GMutex lock;
    bool ready;
} Entry;

struct Answers {
    GMutex entries_lock, reference_lock;
    GPtrArray *entries;
    Reference *reference; // NULL until it is needed
};

double element_get(ElementType type, const void *array, size_t index)
{
    switch (type) {
    case ELEMENT_INT: return ((const int32_t *)array)[index];
    case ELEMENT_FLOAT: return ((const float *)array)[index];
    default: return ((const double *)array)[index];
    }
}

void element_set(ElementType type, void *array, size_t index, double value)
{
    switch (type) {
    case ELEMENT_INT: ((int32_t *)array)[index] = (int32_t)value; break;
    case ELEMENT_FLOAT: ((float *)array)[index] = (float)value; break;
    default: ((double *)array)[index] = value;
    }
}

static void clear_data(CaseData *data, int count)
{
    for (int i = 0; data->arguments && i < count; i++) {
        g_free((void *)data->arguments[i].bytes);
        g_free(data->expected[i]);
        g_free(data->tolerances[i]);
    }
    g_clear_pointer(&data->arguments, g_free);
    g_clear_pointer(&data->expected, g_free);
    g_clear_pointer(&data->tolerances, g_free);
}

static void free_entry(void *data)
{
    Entry *entry = data;
    clear_data(&entry->data, entry->parameter_count);
    g_mutex_clear(&entry->lock);
    g_free(entry);
}

Answers *answers_new(void)
{
    Answers *answers = g_new0(Answers, 1);
    g_mutex_init(&answers->entries_lock);
    g_mutex_init(&answers->reference_lock);
    answers->entries = g_ptr_array_new_with_free_func(free_entry);
    return answers;
}

void answers_free(Answers *answers)
{
    g_clear_pointer(&answers->reference, reference_stop);
    g_ptr_array_unref(answers->entries);
    g_mutex_clear(&answers->entries_lock);
    g_mutex_clear(&answers->reference_lock);
    g_free(answers);
}

bool lab_run_reference(const Lab *lab, const LabCase *lab_case, const RunArgument *arguments, void *const *outputs,
                       GError **error)
{
    Answers *answers = lab->answers;
    g_mutex_lock(&answers->reference_lock);
    if (!answers->reference) answers->reference = reference_start(lab, error);
    bool answered = answers->reference && reference_call(answers->reference, lab_case, arguments, outputs, error);
    if (!answered) g_clear_pointer(&answers->reference, reference_stop);
    g_mutex_unlock(&answers->reference_lock);
    return answered;
}

// SplitMix64.
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static double term_count(const Lab *lab, const LabCase *lab_case)
{
    return fmax(1, expression_value(lab->terms, lab_case->scalars));
}

static void fill_input(const Lab *lab, const LabCase *lab_case, int parameter, uint64_t *state, void *array)
{
    ElementType type = lab->signature.parameters[parameter].type;
    int bits = (FLT_MANT_DIG - (int)ceil(log2(term_count(lab, lab_case)))) / 2;
    uint64_t mask = (UINT64_C(1) << CLAMP(bits, 1, EXACT_BITS_LIMIT)) - 1;
    for (size_t i = 0, count = lab_element_count(lab_case, parameter); i < count; i++) {
        uint64_t random = next_random(state);
        double magnitude = type == ELEMENT_INT                ? (double)(random % mask + 1)
                           : lab_case->values == VALUES_EXACT ? (double)((random & mask) | 1) / 4
                                                              : (double)(random << 1 >> 11) * 0x1p-53;
        element_set(type, array, i, random >> 63 ? -magnitude : magnitude);
    }
}

static void allocate_data(const Lab *lab, CaseData *data)
{
    int count = lab->signature.count;
    data->arguments = g_new0(RunArgument, count);
    data->expected = g_new0(void *, count);
    data->tolerances = g_new0(double *, count);
    for (int i = 0; i < count; i++) {
        const Parameter *parameter = &lab->signature.parameters[i];
        bool is_scalar = parameter->role == PARAMETER_SCALAR, is_output = parameter->role == PARAMETER_OUTPUT;
        size_t size = is_scalar ? (size_t)element_type_size(parameter->type) : lab_array_size(lab, data->lab_case, i);
        void *bytes = g_malloc(size);
        if (is_scalar) element_set(parameter->type, bytes, 0, data->lab_case->scalars[i]);
        if (is_output) data->expected[i] = bytes;
        data->arguments[i] = (RunArgument){.role = parameter->role, .bytes = is_output ? NULL : bytes, .size = size};
    }
}

static void set_tolerances(const Lab *lab, CaseData *data, int parameter, const void *magnitudes)
{
    ElementType type = lab->signature.parameters[parameter].type;
    double rounding = (term_count(lab, data->lab_case) + 1) * (type == ELEMENT_FLOAT ? FLT_EPSILON : DBL_EPSILON);
    size_t count = lab_element_count(data->lab_case, parameter);
    data->tolerances[parameter] = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        double size =
            fmax(fabs(element_get(type, magnitudes, i)), fabs(element_get(type, data->expected[parameter], i)));
        data->tolerances[parameter][i] = rounding * size + lab->tolerance;
    }
}

static bool derive_tolerances(const Lab *lab, CaseData *data, GError **error)
{
    CaseData magnitudes = {.lab_case = data->lab_case};
    allocate_data(lab, &magnitudes);
    for (int p = 0; p < lab->signature.count; p++) {
        const Parameter *parameter = &lab->signature.parameters[p];
        void *array = (void *)magnitudes.arguments[p].bytes;
        if (parameter->role == PARAMETER_SCALAR)
            element_set(parameter->type, array, 0, fabs(data->lab_case->scalars[p]));
        for (size_t i = 0; array && i < lab_element_count(data->lab_case, p); i++)
            element_set(parameter->type, array, i, fabs(element_get(parameter->type, data->arguments[p].bytes, i)));
    }
    bool answered = lab_run_reference(lab, data->lab_case, magnitudes.arguments, magnitudes.expected, error);
    for (int p = 0; answered && p < lab->signature.count; p++)
        if (data->expected[p] && lab->signature.parameters[p].type != ELEMENT_INT)
            set_tolerances(lab, data, p, magnitudes.expected[p]);
    clear_data(&magnitudes, lab->signature.count);
    return answered;
}

// No submission could match a NaN.
static bool check_finite(const Lab *lab, const CaseData *data, GError **error)
{
    for (int p = 0; p < lab->signature.count; p++) {
        const Parameter *parameter = &lab->signature.parameters[p];
        for (size_t i = 0; data->expected[p] && i < lab_element_count(data->lab_case, p); i++)
            if (!isfinite(element_get(parameter->type, data->expected[p], i)))
                return fail(error, "%s gives %s[%zu] no finite value on case `%s`", lab->reference, parameter->name, i,
                            data->lab_case->name);
    }
    return true;
}

static bool compute(const Lab *lab, CaseData *data, uint64_t seed, GError **error)
{
    const LabCase *lab_case = data->lab_case;
    uint64_t state = seed;
    for (const char *letter = lab_case->name; *letter; letter++) state = next_random(&state) + (uint8_t)*letter;
    allocate_data(lab, data);
    for (int i = 0; i < lab->signature.count; i++)
        if (data->arguments[i].role == PARAMETER_INPUT)
            fill_input(lab, lab_case, i, &state, (void *)data->arguments[i].bytes);
    bool computed = lab_run_reference(lab, lab_case, data->arguments, data->expected, error) &&
                    check_finite(lab, data, error) &&
                    (lab_case->values == VALUES_EXACT || derive_tolerances(lab, data, error));
    if (!computed) clear_data(data, lab->signature.count);
    return computed;
}

static Entry *find_entry(const Lab *lab, const LabCase *lab_case, uint64_t seed)
{
    GPtrArray *entries = lab->answers->entries;
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        if (entry->data.lab_case == lab_case && entry->seed == seed) return entry;
    }
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.data.lab_case = lab_case, .seed = seed, .parameter_count = lab->signature.count};
    g_mutex_init(&entry->lock);
    g_ptr_array_add(entries, entry);
    return entry;
}

const CaseData *lab_case_data(const Lab *lab, const LabCase *lab_case, uint64_t seed, GError **error)
{
    g_mutex_lock(&lab->answers->entries_lock);
    Entry *entry = find_entry(lab, lab_case, seed);
    g_mutex_unlock(&lab->answers->entries_lock);

    g_mutex_lock(&entry->lock);
    bool ready = entry->ready = entry->ready || compute(lab, &entry->data, seed, error);
    g_mutex_unlock(&entry->lock);
    return ready ? &entry->data : NULL;
}

bool lab_prepare(const Lab *lab, uint64_t seed, GError **error)
{
    for (int i = 0; i < lab->case_count; i++)
        if (!lab_case_data(lab, &lab->cases[i], seed, error)) return false;
    g_mutex_lock(&lab->answers->reference_lock);
    g_clear_pointer(&lab->answers->reference, reference_stop);
    g_mutex_unlock(&lab->answers->reference_lock);
    return true;
}
