// Holds the simulator to a real GPU. An exam is a CUDA source with the function
//     cudaError_t answer(const double *input, double *output, int run)
// whose arrays really hold 64-bit words. Both are given the same source and words, by the paths that submissions take.
#pragma once

#include "compile/compile.h"
#include "ptx/module.h"

// A stretch of one run's output, which is one line of the exam's file of recorded answers.
typedef struct {
    char *name;
    size_t first, count; // words of the exam's output, in which the runs follow one another
    PtxType type;        // of each word. Any NaN equals any other, since PTX leaves the pattern open.
    // An approximate result is within `ulps` units in the last place, or within `absolute`. Both are 0 for an exact
    // one.
    double ulps, absolute;
    size_t operands[4]; // where the first word's operands are in the input; they advance with it
    int operand_count;
} Probe;

typedef struct {
    const char *name;
    GString *source;
    GArray *input;     // uint64_t
    GArray *probes;    // Probe
    int run_count;     // each has a process of its own
    size_t run_size;   // words of output
    bool has_mistakes; // otherwise the simulator must find none
} Exam;

Exam *instruction_exam(void);
Exam *math_exam(void);
Exam *kernel_exam(void);
Exam *misuse_exam(void);

enum { EXAM_COUNT = 4 };
Exam *exam_at(int index);

Exam *exam_new(const char *name);
void exam_free(Exam *exam);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exam, exam_free)
// Adds `count` words to the output of an exam that has one run. The pointer lasts until the next probe is added.
Probe *exam_add_probe(Exam *exam, const char *name, size_t count);
// Ends the source with an answer() that copies the input to `in`, runs `launches`, and copies `out` back.
void exam_finish_source(Exam *exam, const char *launches);

// Fails, with the first message, unless `program` has an executable. It may be NULL after an earlier failure.
bool exam_check_built(const char *name, const Program *program, GError **error);

// Each returns the whole output, which the caller frees.
uint64_t *exam_simulate(const Exam *exam, Compiler compiler, GError **error);
uint64_t *exam_run_on_gpu(const Exam *exam, GError **error);

// Each appends a line to `differences` for every probe that differs, and returns how many do.
int exam_compare(const Exam *exam, const uint64_t *simulated, const uint64_t *real, GString *differences);
int exam_compare_with_record(const Exam *exam, const uint64_t *simulated, const char *record, GString *differences);

// A line for each probe: a digest of its words or, if they are few or approximate, some of the words themselves.
char *exam_record(const Exam *exam, const uint64_t *real, const char *device);

// Prints the counts beside Nsight Compute's, and adds to *differing those that are over 5% apart.
bool counts_compare(int *differing, GError **error);

// Operands. Each pool has OPERAND_COUNT words: every pair of edge values, and then seeded random ones.
enum { OPERAND_COUNT = 1024, OPERAND_POSITIONS = 4 };
// Pools of floats for the functions that are accurate only near zero.
typedef enum { RANGE_ANY, RANGE_SMALL, RANGE_COUNT } OperandRange;

void operands_add_pools(GArray *input);
size_t operands_pool(PtxType type, OperandRange range, int position);
