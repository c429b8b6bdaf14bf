// Runs a launch's blocks in order, on one thread, which makes every result repeatable.
#include "engine/machine.h"

// A launch that is heading for several times its budget gives up once it has used this share of it.
enum { EARLY_SHARE = 8, HOPELESS_FACTOR = 4, PROGRESS_STEPS = 1 << 20 };

// A small launch takes all that it needs from the stack, since a program may make a million of them.
enum { STACK_ROOM = 32 << 10, VECTOR_BYTES = 64 };

void *machine_allocate(Machine *machine, size_t size, bool zeroed)
{
    size = (size + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
    void *start = machine->room;
    if (size <= machine->room_left) {
        machine->room += size;
        machine->room_left -= size;
    } else {
        start = g_aligned_alloc(1, size, VECTOR_BYTES);
        machine->allocated = g_slist_prepend(machine->allocated, start);
    }
    return zeroed ? memset(start, 0, size) : start;
}

void machine_stop(Machine *machine, LaunchEnd end, const Place *place, int lane, const char *text)
{
    if (machine->end != LAUNCH_FINISHED && machine->end != LAUNCH_PARTIAL) return;
    machine->end = end;
    ANNOUNCE(machine, stopped, &(Stop){end, place, lane, text, machine->counts.blocks});
}

static void run_block(Machine *machine, const Routine *kernel, uint64_t block)
{
    const Launch *launch = machine->launch;
    machine->trace = NULL;
    Trace *trace = kernel->keep_names ? launch->trace : NULL;
    if (trace && tracer_wants_block(trace, launch->index, block))
        machine->trace = trace;
    else if (trace && trace->skip_others)
        return;

    Moment *now = &machine->now;
    now->block = block;
    now->barriers_passed = 0;
    now->last_barrier = (Location){0};
    now->block_clock = now->barrier_clock = ++now->clock;
    machine->block_steps = machine->block_span = 0;
    machine->returned_at = NULL;
    machine->barrier_skipped = false;
    for (guint i = 0; i < machine->shared->len; i++) {
        MemoryObject *shared = machine->shared->pdata[i];
        memory_forget(shared, 0, shared->info.size);
    }
    if (machine->trace) tracer_start_block(machine);
    ANNOUNCE(machine, block_started);

    Frame *frame = frame_enter(machine, kernel, &(Place){.at = kernel->function->at, .caller = kernel->function->at});
    if (!frame) return;
    schedule_run(machine, frame, &machine->all);
    frame_leave(machine, frame);
    machine->counts.blocks++;
    machine->counts.threads += machine->lanes;
    machine->counts.steps += machine->block_steps;
    machine->counts.span = MAX(machine->counts.span, machine->block_span);
}

static bool is_over_budget(const Machine *machine, uint64_t blocks_done, uint64_t blocks)
{
    uint64_t steps = machine->counts.steps, budget = machine->launch->budget.launch_steps;
    return steps > budget ||
           (steps > budget / EARLY_SHARE && (double)steps / blocks_done * blocks > (double)budget * HOPELESS_FACTOR);
}

// The first, middle and last block along each side, from block `first` on.
static void run_edge_blocks(Machine *machine, const Routine *kernel, uint64_t first)
{
    Dim3 grid = machine->launch->grid;
    for (int i = 0; i < 27 && machine->end == LAUNCH_FINISHED; i++) {
        Dim3 half = dim3_position((Dim3){3, 3, 3}, i);
        uint64_t x = half.x * (grid.x - UINT64_C(1)) / 2, y = half.y * (grid.y - 1) / 2, z = half.z * (grid.z - 1) / 2;
        uint64_t block = x + grid.x * (y + grid.y * z);
        if (block < first) continue;
        run_block(machine, kernel, block);
        first = block + 1;
    }
    if (machine->counts.blocks < dim3_volume(grid)) machine_stop(machine, LAUNCH_PARTIAL, NULL, 0, NULL);
}

static void run_grid(Machine *machine, const Routine *kernel)
{
    const Launch *launch = machine->launch;
    uint64_t blocks = dim3_volume(launch->grid), next_progress = PROGRESS_STEPS;
    for (uint64_t block = 0; block < blocks && machine->end == LAUNCH_FINISHED; block++) {
        if (block && is_over_budget(machine, block, blocks)) {
            run_edge_blocks(machine, kernel, block);
            return;
        }
        run_block(machine, kernel, block);
        if (!launch->progress || machine->counts.steps < next_progress) continue;
        launch->progress(block + 1, blocks, launch->progress_data);
        next_progress = machine->counts.steps + PROGRESS_STEPS;
    }
}

// An allocation has no name of its own on the device, so it goes by the first parameter that points into it.
static void name_allocations(const Machine *machine)
{
    const Launch *launch = machine->launch;
    for (int i = 0; i < launch->kernel->parameter_count; i++) {
        const PtxSymbol *parameter = &launch->module->symbols[launch->kernel->parameters[i]];
        if (parameter->size != sizeof(uint64_t) || !parameter->variable.is_pointer) continue;
        uint64_t address;
        memcpy(&address, launch->arguments[i], sizeof address);
        MemoryObject *object = memory_find(machine->memory, address);
        if (object && object->info.is_allocation && object->named_in != machine->now.launch_clock) {
            object->info.variable = parameter->variable;
            object->named_in = machine->now.launch_clock;
        }
    }
}

static void mark_what_may_change(Machine *machine, const Routine *kernel)
{
    machine->writes_anywhere = kernel->writes_anywhere;
    for (guint i = 0; i < kernel->written_through->len; i++) {
        const Register *source = ROUTINE_REGISTER(kernel, g_array_index(kernel->written_through, Reg, i));
        MemoryObject *object = memory_find(machine->memory, frame_launch_value(machine, source));
        if (object) object->may_change_in = machine->now.launch_clock;
    }
}

LaunchOutcome engine_launch(Engine *engine, Memory *memory, const Launch *launch, Observer *const *observers)
{
    int lanes = dim3_volume(launch->block);
    _Alignas(64) char result[MAX_LANES * 8];
    _Alignas(64) uint32_t offsets[MAX_LANES];
    _Alignas(VECTOR_BYTES) char room[STACK_ROOM];
    Taint taints[MAX_LANES];
    Machine machine = {.engine = engine,
                       .memory = memory,
                       .launch = launch,
                       .observers = observers,
                       .code = engine_lane_code(engine),
                       .now = {.launch = launch, .clock = memory->clock + 1, .launch_clock = memory->clock + 1},
                       .lanes = lanes,
                       .padded = (lanes + CHUNK_LANES - 1) / CHUNK_LANES * CHUNK_LANES,
                       .all = mask_all(lanes),
                       .usages = g_ptr_array_new_with_free_func((GDestroyNotify)usage_clear),
                       .shared = g_ptr_array_new(),
                       .locals = g_ptr_array_new(),
                       .room = room,
                       .room_left = sizeof room,
                       .result = result,
                       .offsets = offsets,
                       .taints = taints};
    bool traced = launch->trace && tracer_wants_launch(launch->trace, launch->index);
    const Routine *kernel = engine_routine(engine, launch->module, launch->kernel, traced);
    name_allocations(&machine);
    mark_what_may_change(&machine, kernel);
    run_grid(&machine, kernel);
    counts_finish(&machine);

    memory->clock = machine.now.clock;
    g_ptr_array_unref(machine.usages);
    g_ptr_array_unref(machine.shared);
    g_ptr_array_unref(machine.locals);
    g_slist_free_full(machine.allocated, g_aligned_free);
    return (LaunchOutcome){machine.end, machine.counts};
}
