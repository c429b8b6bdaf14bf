// All that is known about one submission. Every output format is a rendering of this.
#pragma once

#include "base/finding.h"
#include "base/source.h"

typedef enum { STATUS_PASSED, STATUS_FAILED, STATUS_UNSUPPORTED } Status;

// How much a student is told. Each level includes the ones before it.
typedef enum { FEEDBACK_SCORE, FEEDBACK_FINDINGS, FEEDBACK_HINTS, FEEDBACK_FIXES } FeedbackLevel;

typedef struct {
    char *name;
    char *sizes;   // "m=3 n=5 k=2"
    char *outcome; // why it failed, in a few words; NULL if it passed
    bool passed, hidden;
    double points, max_points;
} CaseResult;

// Points lost. Together they account for max_score - score.
typedef struct {
    char *reason;
    double points;
} Deduction;

typedef enum { CELL_RIGHT, CELL_WRONG, CELL_NEVER_WRITTEN, CELL_WRITTEN_TWICE } CellOutcome;

// An element of one of a picture's inputs.
typedef struct {
    int input; // indexes Picture.inputs
    int index;
} InputCell;

typedef struct {
    CellOutcome outcome;
    double value, expected;
    bool undefined; // the value comes from memory that was never set, so its digits mean nothing
    bool has_writer;
    Dim3 block, thread;
    GArray *read, *needed; // InputCell; NULL where not known
} Cell;

typedef struct {
    char *name;
    int rows, cols;
} MatrixShape;

// One output matrix, on the smallest failing case (or on a small one, if none fails).
typedef struct {
    char *case_name, *sizes;
    MatrixShape output;
    Cell *cells;    // row-major
    GArray *inputs; // MatrixShape
} Picture;

typedef struct {
    char *name, *sizes;
    bool passed;
    char *outcome;                                // why it failed; NULL if it passed
    double milliseconds, rate;                    // 0 if the case is not timed
    const char *rate_unit;                        // "GFLOP/s" or "GB/s"
    double model_milliseconds, blas_milliseconds; // 0 where there is nothing to compare with
} GpuCase;

typedef struct {
    char *device;
    GArray *cases;    // GpuCase
    GPtrArray *notes; // char *: why the GPU and the simulator differ
    char *output;     // what a checked program printed there, if that is not what the simulator gave; may be NULL
} GpuResult;

typedef struct {
    Submission *submission;
    GPtrArray *findings; // Finding *, the most important first
    const char *compiler, *confinement;
    GpuResult *gpu;  // NULL without --gpu
    char *reproduce; // the command that gives this result again; may be NULL

    // Set by result_limit_feedback().
    FeedbackLevel feedback;
    bool errors_withheld;

    // A graded lab. `lab` is NULL for a checked program, and an unsupported submission has no score.
    char *lab, *lab_title;
    uint64_t seed;
    int score, max_score;
    GArray *cases;      // CaseResult
    GArray *deductions; // Deduction
    Picture *picture;   // may be NULL

    // A checked program. For a lab, `output` is what the smallest failing case printed.
    bool ran;
    int exit_code; // negative if it was stopped
    char *output;  // may be NULL
    bool output_cut;
} Result;

// Takes ownership of `submission`.
Result *result_new(Submission *submission);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

// Moves findings into the result, in their order of importance, and leaves `*findings` empty.
void result_take_findings(Result *result, GPtrArray **findings);

// Failed exactly when there is an error finding. An `unsupported` finding is a warning and, with no error beside it,
// makes the result unsupported; in a lab it stands alone.
Status result_status(const Result *result);
bool result_has_score(const Result *result);
const char *status_name(Status status);
int status_exit_code(Status status);

// Removes what a student may not see at `level`, and at any level the sizes and outcomes of hidden cases, which
// become NULL. The status stays as it was.
void result_limit_feedback(Result *result, FeedbackLevel level);

Picture *picture_new(const char *output_name, int rows, int cols);
void picture_free(Picture *picture);
GpuResult *gpu_result_new(const char *device);
void gpu_result_free(GpuResult *gpu);
