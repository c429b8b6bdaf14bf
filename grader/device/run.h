// Runs a compiled program once, in the sandbox, with a simulated device serving its CUDA calls, and keeps the record.
#pragma once

#include "checks/checks.h"
#include "compile/compile.h"
#include "guest/host_memory.h"

// One argument of a lab's function. For an output, `bytes` is NULL, and the array holds HOST_UNTOUCHED_BYTE.
typedef struct {
    ParameterRole role;
    const void *bytes;
    size_t size;
} RunArgument;

// A compiled program made ready to run. Any number of threads may run one at once.
typedef struct Runner Runner;

// `program` must outlive it.
Runner *runner_new(const Program *program);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

typedef struct {
    int variant;
    const RunArgument *arguments; // for a lab's function
    int argument_count;
    const char *const *argv; // for a whole program, without its name; may be NULL
    GBytes *input;           // its standard input; NULL for none
    const char *folder;      // where it may read files; may be NULL

    LaunchBudget budget; // zeros give the defaults
    int cpu_seconds;     // of host code; 0 gives the default
    int call_limit;      // on runtime calls; 0 gives the default
    int failing_site;    // the RuntimeCall.site whose first call reports a failure; 0 for none
    bool mute_kernels;   // launches succeed and compute nothing, to show whether the output depends on them
    bool stop_at_fault;  // end the run at the first evidence of a fault
    int launch_limit;    // end the run after this many launches have run; 0 for no limit
    bool measure_costs, exact_costs;
    bool account_bytes; // gather evidence of bytes uploaded but never read, and the like
    Trace *trace;       // may be NULL
    void (*progress)(const char *kernel, uint64_t blocks_done, uint64_t blocks, void *data); // may be NULL
    void *progress_data;
    void (*before_launch)(const Launch *launch, const Memory *memory, void *data); // may be NULL
    void *before_launch_data;
} RunOptions;

typedef enum { CALL_ALLOCATE, CALL_FREE, CALL_COPY, CALL_SET, CALL_LAUNCH, CALL_SYNCHRONIZE, CALL_OTHER } CallKind;

// One end of a copy, or a pointer given to a call or a kernel.
typedef struct {
    uint64_t address;
    int object;        // the ObjectInfo.id whose window holds it, or 0
    int argument;      // the lab argument whose array holds it, or -1
    int64_t offset;    // into either, or into `region`
    RegionKind region; // for other host memory in a copy or a memset
} Pointer;

enum { CALL_STACK_DEPTH = 8 };

typedef struct {
    CallKind kind;
    const char *name; // "cudaMemcpy"
    int site;         // numbers the distinct call stacks from 1, in order of first use; 0 if it cannot fail
    Location stack[CALL_STACK_DEPTH]; // the submission's frames, innermost first; line 0 ends it
    int error;                        // the cudaError_t that it gave
    Pointer to, from;                 // an allocation, a free and a memset use `to`
    uint64_t size;                    // in bytes; for a 2D form, of one row
    uint64_t rows, to_pitch, from_pitch;
    int direction; // the cudaMemcpyKind as given
    int launch;    // for CALL_LAUNCH
} RuntimeCall;

typedef struct {
    ObjectInfo info;
    int allocated_by, freed_by; // calls; -1 if there was none
    bool is_managed, is_pinned;
    uint64_t pitch; // 0 unless it came from a pitched allocation
} AllocationRecord;

typedef struct {
    uint64_t value;  // the first 8 bytes
    Pointer pointer; // what that is, read as an address
} KernelArgument;

typedef struct {
    int call;
    const PtxModule *module;
    const PtxFunction *kernel;
    Dim3 grid, block;
    uint32_t dynamic_shared;
    bool is_cooperative;
    GArray *arguments; // KernelArgument
    bool ran;          // false if it was refused
    LaunchOutcome outcome;
} LaunchRecord;

typedef enum {
    RUN_RETURNED, // the lab's function returned `code`
    RUN_EXITED,   // with status `code`
    RUN_CRASHED,  // by signal `code`
    RUN_STOPPED,  // by the grader; the evidence says why
} RunEnd;

typedef struct {
    RunEnd end;
    int code;
    GPtrArray *outputs; // GBytes * for each argument, NULL for those that are not outputs; empty unless it returned
    GString *output;    // what it printed; if that was too much, its start and its end
    bool output_cut;
    EvidenceLog *evidence;
    EvidenceLog *later_evidence; // of a whole program's kernels that an earlier one's fault keeps a GPU from running
    GArray *calls;               // RuntimeCall; after some thousands, a site's later calls replace one another
    GArray *launches;            // LaunchRecord, likewise
    GArray *allocations;         // AllocationRecord
    GArray *line_costs;          // LineCost

    LaunchCounts counts; // summed over the launches
    uint64_t launch_count, uploaded_bytes, downloaded_bytes;
    uint64_t downloaded_work; // MemoryObject.work of what reached the host

    // With RunOptions.failing_site.
    int failed_call;             // the call that was made to fail, or -1
    bool launched_after_failure; // a kernel was launched after it
    bool printed_after_failure;  // the program asked for that error's name or text, or printed more than it would
} Run;

// Returns NULL only if the grader failed.
Run *runner_run(Runner *runner, const RunOptions *options, GError **error);
// Serves a recording of what a program sent, with no process. Any bytes at all are safe.
Run *runner_replay(Runner *runner, const RunOptions *options, const void *bytes, size_t size);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

// Whether evidence shows a mistake by itself, unlike a same-value race, an early return, a leak or a note on bytes.
bool evidence_is_fault(const Evidence *evidence);
// The allocation with this ObjectInfo.id, or NULL.
const AllocationRecord *run_allocation(const Run *run, int object);
