// Decides which block runs next. Blocks run in order, on one thread, which makes every result repeatable. One that
// waits for others, at the grid's barrier or by polling a flag, is set aside with its shared memory until they have
// run.
#include "engine/machine.h"

// A launch that is heading for several times its budget gives up once it has used this share of it.
enum { EARLY_SHARE = 8, HOPELESS_FACTOR = 4, PROGRESS_STEPS = 1 << 20 };

// More than any GPU has, so that a grid which fits on one fits here.
enum { MOST_MULTIPROCESSORS = 192, MULTIPROCESSOR_THREADS = 2048, MULTIPROCESSOR_BLOCKS = 32 };

typedef struct {
    Frame *frame;
    BlockState state;
    Moment then;
    Trace *trace;
    GPtrArray *shared; // its own copies of the first of Machine.shared
} WaitingBlock;

typedef struct {
    Machine *machine;
    const Routine *kernel;
    GQueue polling, at_barrier; // WaitingBlock *
    uint64_t first_finished;    // the block, if any has
    uint64_t idle_steps;        // of polling blocks, since any block last stored something or finished
} Grid;

uint64_t engine_resident_blocks(Dim3 block)
{
    return MOST_MULTIPROCESSORS * MIN(MULTIPROCESSOR_BLOCKS, MULTIPROCESSOR_THREADS / dim3_volume(block));
}

static void set_aside(Grid *grid, Frame *frame)
{
    Machine *machine = grid->machine;
    WaitingBlock *waiting = g_new(WaitingBlock, 1);
    *waiting = (WaitingBlock){frame, machine->block, machine->now, machine->trace,
                              g_ptr_array_new_with_free_func((GDestroyNotify)memory_object_free)};
    for (guint i = 0; i < machine->shared->len; i++)
        g_ptr_array_add(waiting->shared, memory_object_copy(machine->shared->pdata[i]));
    frame_set_aside(machine, frame);
    g_queue_push_tail(machine->block.wait == WAIT_POLLING ? &grid->polling : &grid->at_barrier, waiting);
}

// Frees `waiting`, and returns its frame.
static Frame *take_up(Machine *machine, WaitingBlock *waiting)
{
    Frame *frame = waiting->frame;
    frame_take_up(machine, frame);
    for (guint i = 0; i < waiting->shared->len; i++) {
        const MemoryObject *copy = waiting->shared->pdata[i];
        if (copy->info.size) memory_copy(machine->shared->pdata[i], 0, copy, 0, copy->info.size);
    }
    g_ptr_array_unref(waiting->shared);
    g_free(waiting);
    return frame;
}

// The checks see each of a block's turns as a new block.
static void begin_turn(Machine *machine, uint64_t block, int barriers_passed, Location last_barrier)
{
    Moment *now = &machine->now;
    now->block = block;
    now->barriers_passed = barriers_passed;
    now->last_barrier = last_barrier;
    now->block_clock = now->barrier_clock = ++now->clock;
    for (guint i = 0; i < machine->shared->len; i++) {
        MemoryObject *shared = machine->shared->pdata[i];
        memory_forget(shared, 0, shared->info.size);
    }
    if (machine->trace) tracer_start_block(machine);
    ANNOUNCE(machine, block_started);
}

static void end_turn(Grid *grid, Frame *frame, uint64_t steps_before)
{
    Machine *machine = grid->machine;
    machine->counts.steps += machine->block.steps - steps_before;
    if (machine->block.wait) {
        set_aside(grid, frame);
        return;
    }
    frame_leave(machine, frame);
    if (!machine->counts.blocks++) grid->first_finished = machine->now.block;
    machine->counts.threads += machine->lanes;
    machine->counts.span = MAX(machine->counts.span, machine->block.span);
    grid->idle_steps = 0;
}

static void start_block(Grid *grid, uint64_t block)
{
    Machine *machine = grid->machine;
    const Launch *launch = machine->launch;
    const Routine *kernel = grid->kernel;
    machine->trace = NULL;
    Trace *trace = kernel->keep_names ? launch->trace : NULL;
    bool may_be_awaited = launch->is_cooperative || kernel->has_fence;
    if (trace && tracer_wants_block(trace, launch->index, block))
        machine->trace = trace;
    else if (trace && trace->skip_others && !may_be_awaited)
        return;

    machine->block = (BlockState){0};
    begin_turn(machine, block, 0, (Location){0});
    Frame *frame = frame_enter(machine, kernel, &(Place){.at = kernel->function->at, .caller = kernel->function->at});
    if (!frame) return;
    schedule_run(machine, frame, &machine->all);
    end_turn(grid, frame, 0);
}

static void resume_block(Grid *grid, WaitingBlock *waiting)
{
    Machine *machine = grid->machine;
    BlockState state = machine->block = waiting->state;
    machine->trace = waiting->trace;
    begin_turn(machine, waiting->then.block, waiting->then.barriers_passed, waiting->then.last_barrier);
    // What it did in earlier turns must not look like another block's doing.
    if (state.wait == WAIT_POLLING) ANNOUNCE(machine, acquire, &machine->all);
    Frame *frame = take_up(machine, waiting);
    uint64_t stored = machine_stored_bytes(machine);
    schedule_resume(machine, frame);

    bool is_idle = machine->block.wait == WAIT_POLLING && machine_stored_bytes(machine) == stored;
    grid->idle_steps = is_idle ? grid->idle_steps + machine->block.steps - state.steps : 0;
    if (grid->idle_steps > machine->launch->budget.block_steps)
        machine_stop_endless(machine, machine->block.waits_at, machine->block.waiting_lane);
    end_turn(grid, frame, state.steps);
    if (machine->counts.steps > machine->launch->budget.launch_steps &&
        (grid->polling.length || grid->at_barrier.length))
        machine_stop(machine, LAUNCH_PARTIAL, NULL, 0, NULL);
}

// Every block that has not finished waits at it. A GPU would hang if any had; here the others go on.
static void pass_grid_barrier(Grid *grid)
{
    Machine *machine = grid->machine;
    const WaitingBlock *first = g_queue_peek_head(&grid->at_barrier);
    if (machine->counts.blocks) {
        machine->now.block = first->then.block;
        ANNOUNCE(machine, block_absence, first->state.waits_at, grid->first_finished, grid->at_barrier.length);
    }
    machine->now.grid_clock = ++machine->now.clock;
    for (guint count = grid->at_barrier.length; count && machine->end == LAUNCH_FINISHED; count--)
        resume_block(grid, g_queue_pop_head(&grid->at_barrier));
}

static bool is_over_budget(const Machine *machine, uint64_t blocks_done, uint64_t blocks)
{
    uint64_t steps = machine->counts.steps, budget = machine->launch->budget.launch_steps;
    return steps > budget ||
           (steps > budget / EARLY_SHARE && (double)steps / blocks_done * blocks > (double)budget * HOPELESS_FACTOR);
}

// The first, middle and last block along each side, from block `first` on.
static void run_edge_blocks(Grid *grid, uint64_t first)
{
    Machine *machine = grid->machine;
    Dim3 size = machine->launch->grid;
    for (int i = 0; i < 27 && machine->end == LAUNCH_FINISHED; i++) {
        Dim3 half = dim3_position((Dim3){3, 3, 3}, i);
        uint64_t x = half.x * (size.x - UINT64_C(1)) / 2, y = half.y * (size.y - 1) / 2, z = half.z * (size.z - 1) / 2;
        uint64_t block = x + size.x * (y + size.y * z);
        if (block < first) continue;
        start_block(grid, block);
        first = block + 1;
    }
    if (machine->counts.blocks < dim3_volume(size)) machine_stop(machine, LAUNCH_PARTIAL, NULL, 0, NULL);
}

static void run_blocks(Grid *grid)
{
    Machine *machine = grid->machine;
    const Launch *launch = machine->launch;
    uint64_t blocks = dim3_volume(launch->grid), started = 0, next_progress = PROGRESS_STEPS;
    while (machine->end == LAUNCH_FINISHED) {
        if (grid->polling.length &&
            (started == blocks || grid->polling.length >= engine_resident_blocks(launch->block))) {
            resume_block(grid, g_queue_pop_head(&grid->polling));
        } else if (started == blocks) {
            if (!grid->at_barrier.length) return;
            pass_grid_barrier(grid);
        } else if (started && is_over_budget(machine, started, blocks)) {
            run_edge_blocks(grid, started);
            return;
        } else {
            start_block(grid, started++);
        }
        if (!launch->progress || machine->counts.steps < next_progress) continue;
        launch->progress(started, blocks, launch->progress_data);
        next_progress = machine->counts.steps + PROGRESS_STEPS;
    }
}

void grid_run(Machine *machine, const Routine *kernel)
{
    Grid grid = {.machine = machine, .kernel = kernel};
    run_blocks(&grid);
    for (WaitingBlock *left; (left = g_queue_pop_head(&grid.polling) ?: g_queue_pop_head(&grid.at_barrier));)
        frame_leave(machine, take_up(machine, left));
}
