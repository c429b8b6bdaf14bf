// Streams and events, as vector clocks: a clock says how much of each timeline's work is sure to be over.
// The default stream waits for the blocking streams, and they for it.
#include "device/device.h"

// Handles 0 and 1 are the default stream, and 2 is the per-thread one, which all threads share here.
enum { DEFAULT_TIMELINE, PER_THREAD_TIMELINE, FIRST_TIMELINE };
enum { FIRST_HANDLE = 0x1000, HANDLE_STEP = 0x10, EVENT_NANOSECONDS = 1000 };

typedef struct {
    uint32_t ticks[TIMELINE_COUNT];
} Clock;

typedef struct {
    bool is_destroyed;
    unsigned flags;
    int priority;
    // For an event.
    Clock *recorded; // NULL until it is
    uint64_t nanoseconds;
} Handle;

struct Streams {
    Clock timelines[TIMELINE_COUNT]; // at each one's last work
    Clock blocking;                  // all work so far in blocking streams
    Clock host;
    GArray *streams, *events; // Handle
    bool in_use;
};

static void clear_handle(void *handle)
{
    g_free(((Handle *)handle)->recorded);
}

struct Streams *streams_new(void)
{
    struct Streams *streams = g_new0(struct Streams, 1);
    streams->streams = g_array_new(FALSE, FALSE, sizeof(Handle));
    streams->events = g_array_new(FALSE, FALSE, sizeof(Handle));
    g_array_set_clear_func(streams->events, clear_handle);
    return streams;
}

void streams_free(struct Streams *streams)
{
    g_array_unref(streams->streams);
    g_array_unref(streams->events);
    g_free(streams);
}

bool streams_are_in_use(const Device *device)
{
    return device->streams->in_use;
}

static void join(Clock *into, const Clock *other)
{
    for (int i = 0; i < TIMELINE_COUNT; i++) into->ticks[i] = MAX(into->ticks[i], other->ticks[i]);
}

static Handle *find_handle(const GArray *handles, uint64_t value)
{
    uint64_t index = (value - FIRST_HANDLE) / HANDLE_STEP;
    if (index >= handles->len || value % HANDLE_STEP) return NULL;
    Handle *handle = &g_array_index(handles, Handle, index);
    return handle->is_destroyed ? NULL : handle;
}

static cudaError_t create_handle(Device *device, GArray *handles)
{
    Handle handle = {.flags = device->request.as.values[0], .priority = (int)device->request.as.values[1]};
    device->answer[0] = FIRST_HANDLE + (uint64_t)handles->len * HANDLE_STEP;
    g_array_append_val(handles, handle);
    return cudaSuccess;
}

static cudaError_t refuse_handle(Device *device)
{
    return device_invalid(device, cudaErrorInvalidResourceHandle);
}

static cudaError_t destroy_handle(Device *device, GArray *handles)
{
    Handle *handle = find_handle(handles, device->request.as.values[0]);
    if (!handle) return refuse_handle(device);
    handle->is_destroyed = true;
    g_clear_pointer(&handle->recorded, g_free);
    return cudaSuccess;
}

// `after`, if not NULL, is something else that the work waits for.
static bool enqueue(Device *device, uint64_t stream, const Clock *after, Work *work)
{
    struct Streams *all = device->streams;
    const Handle *handle = find_handle(all->streams, stream);
    if (handle)
        work->timeline = FIRST_TIMELINE + (handle - (Handle *)all->streams->data) % (TIMELINE_COUNT - FIRST_TIMELINE);
    else if (stream <= (uintptr_t)cudaStreamPerThread)
        work->timeline = stream == (uintptr_t)cudaStreamPerThread ? PER_THREAD_TIMELINE : DEFAULT_TIMELINE;
    else
        return false;

    Clock *clock = &all->timelines[work->timeline];
    bool is_blocking = !handle || !(handle->flags & cudaStreamNonBlocking);
    join(clock, &all->host);
    if (after) join(clock, after);
    if (is_blocking)
        join(clock, work->timeline == DEFAULT_TIMELINE ? &all->blocking : &all->timelines[DEFAULT_TIMELINE]);
    work->tick = ++clock->ticks[work->timeline];
    if (is_blocking) join(&all->blocking, clock);
    return true;
}

bool stream_enqueue(Device *device, uint64_t stream, Work *work)
{
    return enqueue(device, stream, NULL, work);
}

bool work_precedes(const Device *device, Work earlier, Work later)
{
    return earlier.tick <= device->streams->timelines[later.timeline].ticks[earlier.timeline];
}

bool work_is_awaited(const Device *device, Work work)
{
    return work.tick <= device->streams->host.ticks[work.timeline];
}

// Any wait shows what kernels have printed, and brings a kernel's fault to light.
static cudaError_t await_clock(Device *device, const Clock *clock)
{
    join(&device->streams->host, clock);
    if (device->unprinted->len) {
        link_command(&device->link, COMMAND_PRINT, 0, device->unprinted->len, 0);
        link_send(&device->link, device->unprinted->str, device->unprinted->len);
        g_string_truncate(device->unprinted, 0);
    }
    if (!device->sticky_error) device->sticky_error = device->kernel_error;
    device->kernel_error = cudaSuccess;
    return device->sticky_error;
}

cudaError_t await_work(Device *device, Work work)
{
    return await_clock(device, &device->streams->timelines[work.timeline]);
}

cudaError_t await_device(Device *device)
{
    Clock all;
    for (int i = 0; i < TIMELINE_COUNT; i++) all.ticks[i] = device->streams->timelines[i].ticks[i];
    return await_clock(device, &all);
}

cudaError_t serve_create_stream(Device *device)
{
    if (device->request.as.values[0] > cudaStreamNonBlocking) return device_invalid(device, cudaErrorInvalidValue);
    device->streams->in_use = true;
    return create_handle(device, device->streams->streams);
}

cudaError_t serve_describe_stream(Device *device)
{
    uint64_t stream = device->request.as.values[0];
    const Handle *handle = find_handle(device->streams->streams, stream);
    if (!handle) return stream <= (uintptr_t)cudaStreamPerThread ? cudaSuccess : refuse_handle(device);
    device->answer[0] = handle->flags;
    device->answer[1] = handle->priority;
    return cudaSuccess;
}

cudaError_t serve_destroy_stream(Device *device)
{
    return destroy_handle(device, device->streams->streams);
}

cudaError_t serve_await_stream(Device *device)
{
    Work work;
    if (!stream_enqueue(device, device->request.as.values[0], &work)) return refuse_handle(device);
    return await_work(device, work);
}

cudaError_t serve_stream_wait_event(Device *device)
{
    const Handle *event = find_handle(device->streams->events, device->request.as.values[1]);
    Work work;
    bool is_valid = event && enqueue(device, device->request.as.values[0], event->recorded, &work);
    return is_valid ? cudaSuccess : refuse_handle(device);
}

cudaError_t serve_create_event(Device *device)
{
    return create_handle(device, device->streams->events);
}

cudaError_t serve_destroy_event(Device *device)
{
    return destroy_handle(device, device->streams->events);
}

cudaError_t serve_record_event(Device *device)
{
    Handle *event = find_handle(device->streams->events, device->request.as.values[0]);
    Work work;
    if (!event || !stream_enqueue(device, device->request.as.values[1], &work)) return refuse_handle(device);
    if (!event->recorded) event->recorded = g_new(Clock, 1);
    *event->recorded = device->streams->timelines[work.timeline];
    event->nanoseconds = device->nanoseconds += EVENT_NANOSECONDS;
    return cudaSuccess;
}

cudaError_t serve_await_event(Device *device)
{
    const Handle *event = find_handle(device->streams->events, device->request.as.values[0]);
    if (!event) return refuse_handle(device);
    return event->recorded ? await_clock(device, event->recorded) : cudaSuccess;
}

static bool is_timed(const Handle *event)
{
    return event && event->recorded && !(event->flags & cudaEventDisableTiming);
}

cudaError_t serve_elapsed_time(Device *device)
{
    const Handle *start = find_handle(device->streams->events, device->request.as.values[0]);
    const Handle *end = find_handle(device->streams->events, device->request.as.values[1]);
    if (!is_timed(start) || !is_timed(end)) return refuse_handle(device);
    device->answer[0] = end->nanoseconds - start->nanoseconds;
    return cudaSuccess;
}
