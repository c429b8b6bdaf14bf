// The record of a run's calls: their sites, the failure injected at one, and which errors the program looked at.
//
// A long run would fill memory with records, so after RECORD_LIMIT each site keeps overwriting one record of its own,
// until evidence or an allocation refers to it. An index therefore always names a call at the right line.
#include "device/device.h"

enum { RECORD_LIMIT = 8192, SITE_LIMIT = 4096, SHALLOW_DEPTH = 3, UNSEEN_LIMIT = 16 };

typedef struct {
    uint64_t codes[FRAME_LIMIT];
    char name[NAME_LIMIT];
} SiteKey;

typedef struct {
    SiteKey key;
    RuntimeCall first;            // its name, number and stack
    int spare_call, spare_launch; // the records that it may overwrite, or -1
} CallSite;

struct CallLog {
    GHashTable *sites; // CallSite *
    CallSite *current;
    int site_count;
    int unseen[UNSEEN_LIMIT]; // calls that failed since the program last looked at an error
    int unseen_count;
    bool worked_on; // it has copied or launched since the last of those
};

static guint hash_key(const void *pointer)
{
    const SiteKey *key = pointer;
    guint hash = 0;
    for (int i = 0; i < FRAME_LIMIT; i++) hash = hash * 31 + (guint)key->codes[i];
    return hash;
}

static gboolean keys_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(SiteKey)) == 0;
}

struct CallLog *call_log_new(void)
{
    struct CallLog *log = g_new0(struct CallLog, 1);
    log->sites = g_hash_table_new_full(hash_key, keys_equal, g_free, NULL);
    return log;
}

void call_log_free(struct CallLog *log)
{
    g_hash_table_unref(log->sites);
    g_free(log);
}

int request_stack(const Device *device, Location *stack, int depth)
{
    const Frame *frames = device->request.frames;
    int count = 0;
    for (int i = 0; i < FRAME_LIMIT && frames[i].code && count < depth; i++) {
        Location at = host_debug_line(device->debug, frames[i].code);
        if (at.line) stack[count++] = at;
    }
    return count;
}

Location request_line(const Device *device)
{
    Location at = {0};
    request_stack(device, &at, 1);
    return at;
}

Location call_line(const Device *device, int call)
{
    return call >= 0 ? call_at(device, call)->stack[0] : (Location){0};
}

static CallSite *find_site(Device *device, bool can_fail)
{
    struct CallLog *log = device->call_log;
    SiteKey key = {0};
    // Past the limit, as in deep recursion, sites are told apart by their innermost frames alone, and at last not at
    // all.
    guint count = g_hash_table_size(log->sites);
    int depth = count < SITE_LIMIT ? FRAME_LIMIT : SHALLOW_DEPTH;
    for (int i = 0; i < depth; i++) key.codes[i] = device->request.frames[i].code;
    g_strlcpy(key.name, device->request.name, sizeof key.name);
    CallSite *site = g_hash_table_lookup(log->sites, &key);
    if (site || count >= 2 * SITE_LIMIT) return site ? site : log->current;

    site = g_new(CallSite, 1);
    *site = (CallSite){.key = key, .spare_call = -1, .spare_launch = -1};
    site->first = (RuntimeCall){
        .name = g_string_chunk_insert_const(device->run->evidence->texts, key.name),
        .site = can_fail ? ++log->site_count : 0,
        .to.argument = -1,
        .from.argument = -1,
        .launch = -1,
    };
    request_stack(device, site->first.stack, CALL_STACK_DEPTH);
    g_hash_table_add(log->sites, site);
    return site;
}

// The index of a record to fill: `*spare` if there is one, otherwise a new one.
static int take_slot(GArray *records, int *spare)
{
    if (*spare >= 0) return *spare;
    int slot = (int)records->len;
    g_array_set_size(records, slot + 1);
    if (slot >= RECORD_LIMIT) *spare = slot;
    return slot;
}

void call_begin(Device *device, CallKind kind, bool can_fail)
{
    CallSite *site = device->call_log->current = find_site(device, can_fail);
    device->call = take_slot(device->run->calls, &site->spare_call);
    *call_at(device, device->call) = site->first;
    call_at(device, device->call)->kind = kind;
}

int call_launch_slot(Device *device)
{
    int slot = take_slot(device->run->launches, &device->call_log->current->spare_launch);
    return call_at(device, device->call)->launch = slot;
}

void call_keep(Device *device)
{
    if (device->call >= 0) device->call_log->current->spare_call = device->call_log->current->spare_launch = -1;
}

// A wait can only fail because a kernel did, and then every later call fails too, as on a GPU.
static cudaError_t inject_failure(Device *device, CallKind kind)
{
    device->run->failed_call = device->call;
    call_keep(device);
    if (kind == CALL_SYNCHRONIZE) return device->sticky_error = cudaErrorLaunchFailure;
    return kind == CALL_ALLOCATE ? cudaErrorMemoryAllocation : cudaErrorInvalidValue;
}

static void note_unseen(Device *device, const RuntimeCall *call)
{
    struct CallLog *log = device->call_log;
    for (int i = 0; i < log->unseen_count; i++) {
        const RuntimeCall *earlier = call_at(device, log->unseen[i]);
        if (earlier->site == call->site || earlier->error == (int)device->sticky_error) return;
    }
    if (log->unseen_count == UNSEEN_LIMIT) return;
    log->unseen[log->unseen_count++] = device->call;
    log->worked_on = false;
    call_keep(device);
}

cudaError_t call_end(Device *device, cudaError_t error)
{
    RuntimeCall *call = call_at(device, device->call);
    Run *run = device->run;
    if (call->kind == CALL_LAUNCH && run->failed_call >= 0) run->launched_after_failure = true;
    if (call->kind == CALL_LAUNCH || call->kind == CALL_COPY) device->call_log->worked_on = true;
    if (!error && call->site && call->site == device->options->failing_site && run->failed_call < 0)
        error = inject_failure(device, call->kind);
    call->error = error;
    if (error && call->site) note_unseen(device, call);
    return error;
}

cudaError_t serve_error_fetched(Device *device)
{
    call_begin(device, CALL_OTHER, false);
    cudaError_t error = (cudaError_t)device->request.as.values[0];
    if (error) device->call_log->unseen_count = 0;
    return error;
}

cudaError_t serve_error_named(Device *device)
{
    device->call_log->unseen_count = 0;
    if (device->run->failed_call >= 0) device->run->printed_after_failure = true;
    return cudaSuccess;
}

cudaError_t serve_local_call(Device *device)
{
    cudaError_t error = (cudaError_t)device->request.as.values[0];
    const char *name = device->request.name;
    if (error == cudaErrorInvalidDevice && (g_str_equal(name, "cudaSetDevice") || strstr(name, "Peer"))) {
        device_report(device, (Evidence){.kind = EVIDENCE_UNSUPPORTED, .text = "several GPUs"});
        return error;
    }
    return error ? device_invalid(device, error) : cudaSuccess;
}

// A program that fails right after a call did may well have tested its result. A launch has no result to test.
void report_ignored_errors(Device *device)
{
    const struct CallLog *log = device->call_log;
    bool gave_up = device->run->code != 0 && !log->worked_on;
    for (int i = 0; i < log->unseen_count; i++) {
        const RuntimeCall *call = call_at(device, log->unseen[i]);
        if (gave_up && i == log->unseen_count - 1 && call->kind != CALL_LAUNCH) continue;
        device_report_apart(device, &(Evidence){.kind = EVIDENCE_IGNORED_ERROR,
                                                .call = log->unseen[i],
                                                .launch = call->launch,
                                                .site.at = call->stack[0],
                                                .amount = call->error,
                                                .text = error_name(call->error)});
    }
}
