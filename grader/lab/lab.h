// A lab, as its lab.yaml describes it. Once loaded it never changes, so any number of threads may use one.
#pragma once

#include "base/result.h"
#include "base/signature.h"
#include "lab/expression.h"

enum { LAB_FORMAT_VERSION = 1, LAB_MAX_SCORE = 100 };

// An array is rows x cols, row-major, in terms of the scalar parameters. Both are NULL for a scalar.
typedef struct {
    Expression *rows, *cols;
} LabShape;

// Exact inputs give the same sums in any order, so outputs must be equal. Real ones are held to a rounding bound.
typedef enum { VALUES_EXACT, VALUES_REAL } ValueKind;

typedef struct {
    char *name;
    char *sizes;         // "m=3 n=5 k=2"
    double *scalars;     // by parameter; 0 for an array
    MatrixShape *shapes; // by parameter; 0 x 0 for a scalar. The names are the signature's.
    ValueKind values;
    bool hidden;
    double weight;
    double work;         // Lab.work at these sizes
    double flops, bytes; // of a GPU-only size; 0 where the lab does not say
} LabCase;

// What can be counted in a run; see counters.c.
typedef struct Counter Counter;

// A bound on a counter.
typedef struct {
    char *name;        // what the lab asks for: "the kernels run in parallel"
    char *explanation; // why, and what to do about it
    const Counter *counter;
    bool is_minimum;
    Expression *bound;
    GArray *cases; // int, indexes of Lab.cases in rising order
    int cap;       // the most that a submission which misses it can score
} Requirement;

// They add up to LAB_MAX_SCORE.
typedef struct {
    int cases, requirements, error_handling, frees;
} LabPoints;

typedef struct {
    int number; // the digits that begin the folder's name, or 0
    char *name; // the rest of it: "naive-matmul"
    char *id;   // all of it: "3-naive-matmul"
    char *title;
    char *folder;
    char *stub, *solution, *reference, *walkthrough; // absolute paths; a solution or a walkthrough may be NULL
    char *hash;                                      // of all that affects a grade, in hexadecimal
    char *stub_text, *reference_text;

    Signature signature;
    LabShape *shapes;  // by parameter
    Expression *work;  // the inner-loop steps of a plain solution; it orders the cases and sets their budgets
    Expression *terms; // how many terms are added up for one output element
    double tolerance;  // allowed on real values, beyond the rounding of those terms

    LabCase *cases; // smallest first
    int case_count;
    LabCase *gpu_cases; // timed, and run only on a GPU
    int gpu_case_count;
    char *blas; // the cuBLAS routine that does the same, such as "sgemm", or NULL

    LabPoints points;
    Requirement *requirements;
    int requirement_count;
    char *hints[FINDING_ID_COUNT]; // the idea that this lab's learner is missing, by finding; NULL where it has none
    FeedbackLevel feedback;

    struct Answers *answers; // see answers.h
} Lab;

Lab *lab_load(const char *folder, GError **error);
// By number ("3"), name ("naive-matmul", "3-naive-matmul") or folder. The error lists the labs that there are.
Lab *lab_find(const char *name, GError **error);
// Every installed lab (Lab *, owned by the array), by number.
GPtrArray *lab_list(GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

// The file that a student edits: the one with the stub's name in the current folder or its student_template/, or else
// the stub itself if the lab's folder holds it. NULL, with an error, if there is none. The caller frees it.
char *lab_student_file(const Lab *lab, GError **error);

// Sets a case's scalars, and the sizes, shapes and work that follow. It fails if an array would be empty or too large.
bool lab_case_set_sizes(const Lab *lab, LabCase *lab_case, const double *scalars, int element_limit, GError **error);
void lab_case_clear(LabCase *lab_case);
// Smallest first; equals keep their order.
void lab_cases_sort(LabCase *cases, int count);

// The elements and bytes of an array parameter.
static inline size_t lab_element_count(const LabCase *lab_case, int parameter)
{
    return (size_t)lab_case->shapes[parameter].rows * lab_case->shapes[parameter].cols;
}

static inline size_t lab_array_size(const Lab *lab, const LabCase *lab_case, int parameter)
{
    return lab_element_count(lab_case, parameter) * element_type_size(lab->signature.parameters[parameter].type);
}
