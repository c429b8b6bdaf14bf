// A case's inputs, the CPU reference's outputs for them, and the comparison of a submission's outputs with those.
#pragma once

#include "device/run.h"
#include "lab/lab.h"

// Each array has an entry for every parameter.
typedef struct {
    const LabCase *lab_case;
    RunArgument *arguments; // ready for RunOptions
    void **expected;        // NULL but for outputs
    double **tolerances;    // of each element; NULL where they must be equal
} CaseData;

// Lab.answers: the running reference, and what it has computed.
typedef struct Answers Answers;
Answers *answers_new(void);
void answers_free(Answers *answers);

// Computed on first use, and kept until the lab is freed. It serves the GPU-only sizes too. Thread-safe.
const CaseData *lab_case_data(const Lab *lab, const LabCase *lab_case, uint64_t seed, GError **error);

// Computes the data of every simulated case ahead of its use. It leaves no process running, so the caller may fork.
bool lab_prepare(const Lab *lab, uint64_t seed, GError **error);

// Runs the CPU reference on any inputs of the case's sizes, in some tens of microseconds for a small case. `arguments`
// is like CaseData.arguments; `outputs` has a buffer of lab_array_size() bytes for each output. Thread-safe.
bool lab_run_reference(const Lab *lab, const LabCase *lab_case, const RunArgument *arguments, void *const *outputs,
                       GError **error);

double element_get(ElementType type, const void *array, size_t index);
void element_set(ElementType type, void *array, size_t index, double value);

typedef enum {
    ELEMENT_RIGHT,
    ELEMENT_WRONG,
    ELEMENT_UNTOUCHED, // the host array still holds HOST_UNTOUCHED_BYTE
    ELEMENT_POISON,    // it was copied from memory that nothing wrote
} ElementOutcome;

// One output array beside the reference's.
typedef struct {
    int parameter;
    ElementType type;
    MatrixShape shape;
    const void *actual, *expected;
    uint8_t *outcomes;                      // an ElementOutcome for each element
    size_t right, wrong, untouched, poison; // how many of each
    size_t first_bad;                       // if any is not right
} Comparison;

// A Comparison for each output. `outputs` is like Run.outputs, and must outlive them; if it is empty, so are they.
GArray *compare_outputs(const Lab *lab, const CaseData *data, const GPtrArray *outputs);
// False also when there is nothing to compare.
bool comparisons_right(const GArray *comparisons);
