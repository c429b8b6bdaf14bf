// The simulated device during one run: what the files of this folder share.
//
// Work is done at once, when it is given, and the program's copy of managed and pinned memory is brought up to date at
// once too. That a GPU would still be busy is kept as a record beside it: each stream has a vector clock, and each
// allocation lists the work on it that the host has not yet waited for.
#pragma once

#include "device/host_debug.h"
#include "device/link.h"
#include "device/run.h"
#include "guest/include/cudart/types.h"

// Streams beyond this many share timelines, which can hide a conflict but never invent one.
enum { TIMELINE_COUNT = 64 };
// Bytes cross the socket in pieces of at most this size.
enum { CHUNK_SIZE = 1 << 16 };

typedef struct {
    uint64_t start, end;
} Range;

// One piece of work in a stream.
typedef struct {
    int timeline;
    uint32_t tick;
} Work;

typedef struct {
    Range range;
    int access; // PROT_ flags
} Guard;

// What the runtime knows about a MemoryObject, whose `owner` this is.
typedef struct {
    MemoryObject *object;
    MemoryKind kind;
    int record; // in Run.allocations; -1 for a __device__ or __constant__ variable
    uint64_t work_counted;
    GArray *uses;                // see pending.c; NULL for none
    GHashTable *pools, *regions; // offset -> size: see annotations.c; NULL for none

    // For memory that the program has a copy of: see mirror.c.
    uint64_t host_address;
    bool is_exposed; // kernels may know its address
    bool is_current; // the program cannot have changed its copy since it was fetched
    bool is_watched; // all of it is read-only, under `guard`
    Guard guard;
    bool guard_has_holes;
    Range undefined; // what kernels left undefined in it

    // For RunOptions.account_bytes: see accounting.c.
    uint8_t *fates;
    int uploaded_by, computed_by; // a call and a launch
} Allocation;

typedef struct {
    uint64_t device_bytes, host_bytes, copied_bytes;
    uint64_t calls, allocations;
    uint64_t steps; // of all launches
    LaunchBudget launch;
    int cpu_seconds;
} Limits;

// Where a program that is out of time keeps being found.
typedef struct {
    int samples;
    Location stack[FRAME_LIMIT]; // of the first sample, outermost first
    int depth;                   // the frame of that stack in which the samples part
    Location first, last;        // the span of their lines in that frame
} Whereabouts;

typedef struct {
    const Program *program;
    Engine *engine;
    HostDebug *debug;
    const RunOptions *options;
    Limits limits;
    Run *run;
    Memory *memory;
    Link link;
    bool has_started, has_ended;
    Whereabouts whereabouts;

    // What is being served.
    Request request;
    uint8_t *payload; // followed by a 0
    uint64_t answer[4];
    int call; // in Run.calls, or -1

    struct CallLog *call_log;
    cudaError_t kernel_error; // of a launch that the host has not yet waited for
    cudaError_t sticky_error; // every later call gives it
    bool has_lost_work;       // since such an error, memory is not as the program meant it to be

    GPtrArray *allocations; // Allocation *, freed ones too
    GPtrArray *live, *mirrored;
    uint64_t allocated_bytes, copied_bytes;
    bool has_unexposed;
    int host_steps; // see mirror.c
    struct Streams *streams;
    uint64_t nanoseconds; // a GPU might have taken so far
    GArray *kernels;      // see launches.c
    GString *unprinted;   // by kernels, since the host last waited
    int printing_launch;
    uint8_t chunk[CHUNK_SIZE];
} Device;

// Each serve_ function answers Device.request.
typedef cudaError_t Server(Device *device);

// serve.c
void device_serve(Device *device);
void device_stop(Device *device);
// Stops the run at a message that the stand-in would never send.
cudaError_t device_refuse(Device *device);
// Returns whether `used` is within `limit`. If not, it stops the run.
bool device_within(Device *device, uint64_t used, uint64_t limit, const char *what);
// Counts bytes against the limit on copying.
bool device_spend(Device *device, uint64_t bytes);
// Adds evidence about the request being served, filling in its call, its line and its launch if it has one.
void device_report(Device *device, Evidence evidence);
// Adds evidence as it is.
void device_report_apart(Device *device, const Evidence *evidence);
// Reports EVIDENCE_INVALID_CALL, and returns `error`.
cudaError_t device_invalid(Device *device, cudaError_t error);
const char *error_name(cudaError_t error);

// call_log.c
struct CallLog *call_log_new(void);
void call_log_free(struct CallLog *log);
// Makes the record of the request, and sets Device.call.
void call_begin(Device *device, CallKind kind, bool can_fail);
// Completes the record, and returns the error to give, which may be an injected one.
cudaError_t call_end(Device *device, cudaError_t error);
// Keeps later calls from replacing the current record.
void call_keep(Device *device);
// The index for the current call's LaunchRecord, which it makes room for.
int call_launch_slot(Device *device);
Location call_line(const Device *device, int call);
// Fills `stack` with up to `depth` of the request's frames in the submission, innermost first. Returns how many.
int request_stack(const Device *device, Location *stack, int depth);
// The innermost frame of the request in the submission.
Location request_line(const Device *device);
void report_ignored_errors(Device *device);
Server serve_error_fetched, serve_error_named, serve_local_call;

static inline RuntimeCall *call_at(const Device *device, int call)
{
    return &g_array_index(device->run->calls, RuntimeCall, call);
}

// allocations.c
void allocation_free(void *pointer);
// The allocation, live or freed, whose window or whose copy in the program holds an address; or NULL.
Allocation *allocation_at(Device *device, uint64_t address);
// Where that address is in it, which may be outside it.
int64_t allocation_offset(const Allocation *allocation, uint64_t address);
Pointer pointer_to(Device *device, uint64_t address);
// Evidence of a kind about an allocation; if it is freed, `other` says where.
Evidence allocation_evidence(const Device *device, EvidenceKind kind, const Allocation *allocation, int64_t offset);
// The address of a lab's array.
uint64_t argument_address(const RunOptions *options, int argument);
void report_leaks(Device *device);
Server serve_allocate, serve_free, serve_describe_pointer, serve_memory_info, serve_find_symbol, serve_reset;

// streams.c
struct Streams *streams_new(void);
void streams_free(struct Streams *streams);
// Puts work at the end of a stream. Returns false if there is no such stream.
bool stream_enqueue(Device *device, uint64_t stream, Work *work);
// Whether `earlier` is sure to end before `later`, the last work of its stream, begins.
bool work_precedes(const Device *device, Work earlier, Work later);
// Whether the host has waited for it.
bool work_is_awaited(const Device *device, Work work);
// The host waits for the last work of a stream, or for everything. They return the error that this brings to light.
cudaError_t await_work(Device *device, Work work);
cudaError_t await_device(Device *device);
bool streams_are_in_use(const Device *device);
Server serve_create_stream, serve_describe_stream, serve_destroy_stream, serve_await_stream, serve_stream_wait_event;
Server serve_create_event, serve_destroy_event, serve_record_event, serve_await_event, serve_elapsed_time;

// pending.c
// Notes that the current call's work uses a range, and reports a conflict with work in another stream.
void pending_add(Device *device, Allocation *allocation, Work work, Range range, AccessKind access);
// What the host must keep away from.
Guard pending_guard(Device *device, Allocation *allocation);
// Whether such an access by the host, anywhere in a range, would conflict with work that may be unfinished.
bool pending_conflicts(const Device *device, const Allocation *allocation, Range range, AccessKind access);
// Reports the host's access, and returns true, if it conflicts with work that may be unfinished.
bool pending_check_host(Device *device, Allocation *allocation, uint64_t offset, AccessKind access);

// mirror.c
// Gives an allocation a copy in the program: at `host_address`, or if that is 0 in new pages at its own address.
bool mirror_attach(Device *device, Allocation *allocation, uint64_t host_address);
void mirror_detach(Device *device, Allocation *allocation);
// From the program's copy, and to it. They do nothing to an allocation that has none.
void mirror_fetch(Device *device, Allocation *allocation, Range range);
void mirror_update(Device *device, Allocation *allocation, Range range);
void mirror_fetch_exposed(Device *device);
// Exposes the allocations that these bytes point to.
void mirror_expose(Device *device, const uint8_t *bytes, size_t size);
// Protects the program's pages as the pending work requires.
void mirror_guard_all(Device *device);
// Deals with a fault of the host. Returns whether a guard caused it, so that the program may go on.
bool mirror_explain_fault(Device *device, Allocation *allocation, uint64_t offset, AccessKind access);

// values.c
// The bytes of an allocation that have something in common.
typedef struct {
    uint64_t count;
    Range hull;
    uint8_t state; // of the first
} Tally;

void tally_add(Tally *tally, Range range);
// Evidence of a kind about those bytes.
Evidence tally_evidence(const Device *device, EvidenceKind kind, const Allocation *allocation, Tally tally);
// Where the run of equal bytes that begins at range.start ends.
uint64_t run_end(const uint8_t *bytes, Range range);
// Stores bytes from the host. Its words that equal `*unset`, if that is given, become never-written and are tallied.
void values_store(Device *device, Allocation *to, uint64_t offset, const uint8_t *bytes, size_t size,
                  const uint32_t *unset, Tally *unset_bytes);
// Notes that the host has overwritten a range.
void values_overwritten(Device *device, Allocation *allocation, Range range);
// Tallies what is never-written in a range, and what kernels left undefined.
void values_inspect(const Device *device, const Allocation *allocation, Range range, Tally *unwritten,
                    Tally *undefined);
void values_report_undefined(Device *device, const Allocation *allocation, Tally undefined);
// Counts bytes, and the work in them, as having reached the host.
void values_count_download(Device *device, Allocation *allocation, uint64_t size);

// accounting.c
typedef enum { FATE_SETTLED, FATE_UPLOADED, FATE_COMPUTED } Fate;

void accounting_set(Device *device, Allocation *allocation, Range range, Fate fate);
// Takes in a range on which the current launch left equal marks.
void accounting_mark(Device *device, Allocation *allocation, Range range, uint8_t marks);
// Reports the bytes of an allocation that led nowhere.
void accounting_close(Device *device, Allocation *allocation);

// annotations.c
Server serve_annotate;

// copies.c
Server serve_copy, serve_set;

// launches.c
GArray *kernels_new(void);
// The module of the request's symbol, which `find` looks up; or NULL.
const PtxModule *find_named(const Device *device, int (*find)(const PtxModule *, const char *), int *index);
Server serve_find_kernel, serve_describe_kernel, serve_kernel_limits, serve_allow_shared, serve_launch;

// ending.c
Server serve_signal, serve_heap_full, serve_bad_host_free, serve_overslept, serve_returned, serve_exited;
// Completes the record of a run whose process has gone.
void device_conclude(Device *device, ProcessEnd end);

static inline Range range_join(Range a, Range b)
{
    if (a.start == a.end) return b;
    return b.start == b.end ? a : (Range){MIN(a.start, b.start), MAX(a.end, b.end)};
}
