// Sets up the machine for one launch, and takes it down again.
#include "engine/machine.h"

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

// Whether much of the time went on volatile reads of memory that the host can write, and the kernel does not.
static bool polls_host(const Machine *machine, const Usage *usage)
{
    for (guint index = 0; index < usage->routine->blocks->len; index++) {
        if (usage->lanes[index] < machine->launch->budget.block_steps / 2) continue;
        FOR_EACH_OP (op, ROUTINE_BLOCK(usage->routine, index)) {
            const MemoryObject *object = op->kind == OP_LOAD ? usage->objects[op->access] : NULL;
            if (object && object->host_may_write && object->written_by != machine->launch->index && op->instruction &&
                op->instruction->flags & (PTX_VOLATILE | PTX_ORDERED))
                return true;
        }
    }
    return false;
}

// The host stands still while a kernel runs, which on a GPU it does not.
void machine_stop_endless(Machine *machine, const Place *place, int lane)
{
    for (guint i = 0; i < machine->usages->len; i++)
        if (polls_host(machine, machine->usages->pdata[i]))
            machine_stop(machine, LAUNCH_UNSUPPORTED, place, lane, "a kernel that waits for the host");
    machine_stop(machine, LAUNCH_ENDLESS, place, lane, NULL);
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

static bool has_read_unfinished(const Machine *machine)
{
    for (guint i = 0; machine->memory->has_unfinished && i < machine->usages->len; i++) {
        const Usage *usage = machine->usages->pdata[i];
        FOR_EACH_BLOCK (block, usage->routine)
            FOR_EACH_OP (op, block)
                if (op_is_access(op) && op->kind != OP_STORE && usage->objects[op->access] &&
                    usage->objects[op->access]->is_unfinished)
                    return true;
    }
    return false;
}

static void mark_unfinished(const Machine *machine)
{
    machine->memory->has_unfinished = true;
    for (guint i = 0; i < machine->memory->objects->len; i++) {
        MemoryObject *object = machine->memory->objects->pdata[i];
        object->is_unfinished |= object->info.space == PTX_GLOBAL &&
                                 (machine->writes_anywhere || object->may_change_in == machine->now.launch_clock);
    }
}

LaunchOutcome engine_launch(Engine *engine, Memory *memory, const Launch *launch, Observer *const *observers)
{
    int lanes = dim3_volume(launch->block);
    _Alignas(64) char result[MAX_LANES * 8];
    _Alignas(64) uint32_t offsets[MAX_LANES];
    _Alignas(VECTOR_BYTES) char room[STACK_ROOM];
    Taint taints[MAX_LANES];
    uint64_t start = memory->clock + 1;
    Machine machine = {.engine = engine,
                       .memory = memory,
                       .launch = launch,
                       .observers = observers,
                       .code = engine_lane_code(engine),
                       .now = {.launch = launch, .clock = start, .launch_clock = start, .grid_clock = start},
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
    grid_run(&machine, kernel);
    counts_finish(&machine);
    LaunchOutcome outcome = {machine.end, machine.counts, has_read_unfinished(&machine)};
    if (machine.end != LAUNCH_FINISHED) mark_unfinished(&machine);

    memory->clock = machine.now.clock;
    g_ptr_array_unref(machine.usages);
    g_ptr_array_unref(machine.shared);
    g_ptr_array_unref(machine.locals);
    g_slist_free_full(machine.allocated, g_aligned_free);
    return outcome;
}
