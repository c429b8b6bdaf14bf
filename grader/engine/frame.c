// A call's registers and local arrays. Frames are made once a launch and used again by every block.
#include "engine/addresses.h"
#include "engine/machine.h"

// A GPU gives a thread at most 512 KiB; the second limit is for all frames in use, registers included.
enum {
    THREAD_LOCAL_LIMIT = 512 << 10,
    BLOCK_FRAME_LIMIT = 512 << 20,
    UNIFORM_BYTES = CHUNK_LANES * 8,
    LOCAL_PADDING = 16
};

static uint32_t component(Dim3 size, int axis)
{
    return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

static bool special_varies(const Machine *machine, PtxSpecial special)
{
    if (special <= PTX_TID_Z) return component(machine->launch->block, special - PTX_TID_X) > 1;
    return special == PTX_LANEID || special == PTX_WARPID || (special >= PTX_LANEMASK_EQ && special <= PTX_LANEMASK_GE);
}

static uint32_t special_value(const Machine *machine, PtxSpecial special, int lane)
{
    const Launch *launch = machine->launch;
    uint32_t own_bit = 1u << lane % WARP_LANES;
    switch (special) {
    case PTX_TID_X ... PTX_TID_Z: return component(dim3_position(launch->block, lane), special - PTX_TID_X);
    case PTX_NTID_X ... PTX_NTID_Z: return component(launch->block, special - PTX_NTID_X);
    case PTX_CTAID_X ... PTX_CTAID_Z:
        return component(dim3_position(launch->grid, machine->now.block), special - PTX_CTAID_X);
    case PTX_NCTAID_X ... PTX_NCTAID_Z: return component(launch->grid, special - PTX_NCTAID_X);
    case PTX_LANEID: return lane % WARP_LANES;
    case PTX_WARPID: return lane / WARP_LANES;
    case PTX_NWARPID: return MAX_LANES / WARP_LANES;
    case PTX_NSMID: return 1;
    case PTX_LANEMASK_EQ: return own_bit;
    case PTX_LANEMASK_LT: return own_bit - 1;
    case PTX_LANEMASK_LE: return own_bit | (own_bit - 1);
    case PTX_LANEMASK_GT: return ~(own_bit | (own_bit - 1));
    case PTX_LANEMASK_GE: return ~(own_bit - 1);
    case PTX_DYNAMIC_SMEM_SIZE: return launch->dynamic_shared;
    default: return 0;
    }
}

static uint64_t symbol_address(Machine *machine, int index)
{
    const Launch *launch = machine->launch;
    const PtxSymbol *symbol = &launch->module->symbols[index];
    MemoryObject *object = symbol->space == PTX_SHARED ? memory_shared(machine->memory, symbol, launch->dynamic_shared)
                                                       : memory_symbol(machine->memory, launch->module, index);
    if (!object) {
        Location at = symbol->variable.at.line ? symbol->variable.at : launch->kernel->at;
        machine_stop(machine, LAUNCH_UNSUPPORTED, &(Place){.at = at, .caller = at}, 0,
                     "a device variable of this size");
        return 0;
    }
    if (symbol->space == PTX_SHARED && !g_ptr_array_find(machine->shared, object, NULL)) {
        g_ptr_array_add(machine->shared, object);
        memory_forget(object, 0, object->info.size);
    }
    return object->info.address;
}

uint64_t frame_launch_value(Machine *machine, const Register *fixed)
{
    uint64_t bits = 0;
    switch (fixed->kind) {
    case REG_CONSTANT: return fixed->value;
    case REG_SPECIAL: return special_value(machine, fixed->index, 0);
    case REG_PARAMETER:
        memcpy(&bits, (const char *)machine->launch->arguments[fixed->index] + fixed->value, fixed->size);
        break;
    case REG_SYMBOL: return symbol_address(machine, fixed->index);
    case REG_SHARED_OFFSET: return shared_offset_from_generic(symbol_address(machine, fixed->index));
    default: break;
    }
    return bits;
}

static bool can_vary(const Machine *machine, const Register *info)
{
    return info->kind == REG_PLAIN || (info->kind == REG_SPECIAL && special_varies(machine, info->index));
}

static size_t whole_lines(size_t bytes)
{
    return (bytes + 63) / 64 * 64;
}

// What a register needs beyond its uniform chunk.
static size_t lane_bytes(const Machine *machine, const Register *info)
{
    return can_vary(machine, info) ? (size_t)machine->padded * (info->wide ? 8 : 4) : 0;
}

static void fill_special(const Machine *machine, Value *value, PtxSpecial special)
{
    uint32_t *lanes = (uint32_t *)value->varying;
    Dim3 block = machine->launch->block, at = {0};
    for (int lane = 0; lane < machine->padded; lane++) {
        lanes[lane] = special <= PTX_TID_Z ? component(at, special - PTX_TID_X) : special_value(machine, special, lane);
        if (++at.x == block.x) at = ++at.y == block.y ? (Dim3){0, 0, at.z + 1} : (Dim3){0, at.y, at.z};
    }
    value_use_varying(value);
}

static size_t taint_bytes(const Machine *machine)
{
    return whole_lines(machine->padded * sizeof(Taint));
}

static size_t register_bytes(const Machine *machine, const Routine *routine)
{
    size_t total = 0;
    for (guint reg = 0; reg < routine->registers->len; reg++) {
        const Register *info = ROUTINE_REGISTER(routine, reg);
        total += UNIFORM_BYTES + lane_bytes(machine, info) + (info->kind == REG_PLAIN ? taint_bytes(machine) : 0) +
                 (routine->keep_names ? machine->padded * sizeof(TraceId) : 0);
    }
    return total;
}

#define ALLOCATE(machine, type, count) ((type *)machine_allocate(machine, (count) * sizeof(type), true))

static void *carve(char **next, size_t bytes)
{
    return (*next += bytes) - bytes;
}

// Lanes are laid out together and first, since they are what the cache should hold.
static void make_values(Machine *machine, Frame *frame)
{
    const Routine *routine = frame->routine;
    guint count = routine->registers->len;
    frame->values = ALLOCATE(machine, Value, count);
    char *next = machine_allocate(machine, frame->usage->register_bytes, false);
    for (guint reg = 0; reg < count; reg++) {
        frame->values[reg].varying = carve(&next, lane_bytes(machine, ROUTINE_REGISTER(routine, reg)));
        frame->values[reg].uniform = carve(&next, UNIFORM_BYTES);
    }
    for (guint reg = 0; reg < count; reg++) {
        const Register *info = ROUTINE_REGISTER(routine, reg);
        Value *value = &frame->values[reg];
        if (info->kind == REG_PLAIN) value->taints = carve(&next, taint_bytes(machine));
        if (routine->keep_names) value->nodes = carve(&next, machine->padded * sizeof(TraceId));
        value->lanes.wide = info->wide;
        value_use_uniform(value);
        if (info->kind != REG_PLAIN && can_vary(machine, info))
            fill_special(machine, value, info->index);
        else
            machine->code->fill(value->uniform, info->wide, frame_launch_value(machine, info));
    }
}

static uint64_t local_capacity(const Local *local)
{
    return local->promoted ? 0 : ((uint64_t)local->size + local->skew + LOCAL_PADDING) / 4 * 4;
}

static Usage *usage_of(Machine *machine, const Routine *routine)
{
    for (guint i = 0; i < machine->usages->len; i++)
        if (((Usage *)machine->usages->pdata[i])->routine == routine) return machine->usages->pdata[i];
    Usage *usage = ALLOCATE(machine, Usage, 1);
    *usage = (Usage){.routine = routine,
                     .lanes = ALLOCATE(machine, uint64_t, routine->blocks->len),
                     .objects = ALLOCATE(machine, MemoryObject *, routine->access_count),
                     .register_bytes = register_bytes(machine, routine)};
    for (guint i = 0; i < routine->locals->len; i++) usage->local_bytes += local_capacity(ROUTINE_LOCAL(routine, i));
    g_ptr_array_add(machine->usages, usage);
    return usage;
}

static Frame *frame_new(Machine *machine, Usage *usage)
{
    const Routine *routine = usage->routine;
    Frame *frame = ALLOCATE(machine, Frame, 1);
    *frame = (Frame){.routine = routine,
                     .usage = usage,
                     .locals = usage->local_bytes ? ALLOCATE(machine, MemoryObject, routine->locals->len) : NULL,
                     .shielded = ALLOCATE(machine, uint64_t, routine->live_words),
                     .groups = g_array_new(FALSE, FALSE, sizeof(Group)),
                     .after_barrier = ALLOCATE(machine, uint64_t, routine->blocks->len / 64 + 1),
                     .reach_of = -1};
    make_values(machine, frame);
    for (guint i = 0; frame->locals && i < routine->locals->len; i++) {
        const Local *local = ROUTINE_LOCAL(routine, i);
        if (local->promoted) continue;
        memory_object_init(machine->memory, &frame->locals[i], PTX_LOCAL, 0, local->size,
                           local_capacity(local) * machine->padded);
        frame->locals[i].info.variable = local->variable;
    }
    return frame;
}

void usage_clear(Usage *usage)
{
    for (Frame *frame = usage->spare_frames; frame; frame = frame->next_spare) {
        for (guint i = 0; frame->locals && i < usage->routine->locals->len; i++) memory_object_clear(&frame->locals[i]);
        g_array_unref(frame->groups);
    }
}

static void copy_parameter(const Machine *machine, MemoryObject *object, const uint8_t *argument)
{
    for (uint64_t offset = 0; offset < object->info.size; offset += 4) {
        int size = MIN(4, object->info.size - offset);
        for (int lane = 0; lane < machine->lanes; lane++) {
            uint32_t position = access_position(machine, object, offset, lane);
            memcpy(object->bytes + position, argument + offset, size);
            undefined_write(object, position, size, 0);
        }
    }
}

void frame_take_up(Machine *machine, Frame *frame)
{
    machine->depth++;
    machine->local_bytes += frame->usage->local_bytes;
    frame->first_window = machine->locals->len;
    for (guint i = 0; frame->locals && i < frame->routine->locals->len; i++) {
        const Local *local = ROUTINE_LOCAL(frame->routine, i);
        if (local->promoted) continue;
        frame->locals[i].info.address = private_address(LOCAL_START, machine->locals->len) + local->skew;
        g_ptr_array_add(machine->locals, &frame->locals[i]);
    }
}

void frame_set_aside(Machine *machine, const Frame *frame)
{
    machine->depth--;
    machine->local_bytes -= frame->usage->local_bytes;
    g_ptr_array_set_size(machine->locals, frame->first_window);
}

static void start_locals(Machine *machine, Frame *frame)
{
    for (guint i = 0; frame->locals && i < frame->routine->locals->len; i++) {
        const Local *local = ROUTINE_LOCAL(frame->routine, i);
        MemoryObject *object = &frame->locals[i];
        if (local->promoted) continue;
        memory_forget(object, 0, object->capacity);
        if (local->parameter >= 0) copy_parameter(machine, object, machine->launch->arguments[local->parameter]);
    }
}

static void start_value(Machine *machine, Frame *frame, const Register *info, Value *value)
{
    if (info->kind == REG_LOCAL && frame->locals) {
        machine->code->fill(value->uniform, true, frame->locals[info->index].info.address + info->value);
    } else if (info->kind == REG_ARGUMENT) {
        machine->code->fill(value->uniform, true, info->index < ARGUMENT_LIMIT ? machine->arguments[info->index] : 0);
    } else if (info->kind == REG_SPECIAL && info->index >= PTX_CTAID_X && info->index <= PTX_CTAID_Z) {
        machine->code->fill(value->uniform, false, special_value(machine, info->index, 0));
    } else if (info->variable >= 0 && value->taints) {
        value->tainted = bits_have(ROUTINE_BLOCK(frame->routine, 0)->live_in, info->variable);
        if (!value->tainted) return;
        memset(value->uniform, POISON_BYTE, UNIFORM_BYTES);
        value_use_uniform(value);
        memset(value->taints, 0xff, machine->padded * sizeof(Taint));
    }
}

static uint64_t frame_bytes(const Machine *machine, const Usage *usage)
{
    return usage->register_bytes + 2 * usage->local_bytes * machine->padded;
}

Frame *frame_enter(Machine *machine, const Routine *routine, const Place *call)
{
    Usage *usage = usage_of(machine, routine);
    if (machine->depth == CALL_DEPTH_LIMIT || machine->local_bytes + usage->local_bytes > THREAD_LOCAL_LIMIT) {
        machine_stop(machine, LAUNCH_STACK_OVERFLOW, call, 0, NULL);
        return NULL;
    }
    if (machine->frame_bytes + frame_bytes(machine, usage) > BLOCK_FRAME_LIMIT ||
        (usage->local_bytes && machine->locals->len + routine->locals->len > LOCAL_WINDOW_LIMIT)) {
        machine_stop(machine, LAUNCH_UNSUPPORTED, call, 0, "this much local memory at once");
        return NULL;
    }
    machine->frame_bytes += frame_bytes(machine, usage);

    Frame *frame = usage->spare_frames ?: frame_new(machine, usage);
    usage->spare_frames = frame->next_spare;
    frame_take_up(machine, frame);
    start_locals(machine, frame);
    for (guint reg = 1; reg < routine->registers->len; reg++)
        start_value(machine, frame, ROUTINE_REGISTER(routine, reg), &frame->values[reg]);
    if (machine->trace) tracer_enter(machine, frame);
    return frame;
}

void frame_leave(Machine *machine, Frame *frame)
{
    frame_set_aside(machine, frame);
    machine->frame_bytes -= frame_bytes(machine, frame->usage);
    frame->next_spare = frame->usage->spare_frames;
    frame->usage->spare_frames = frame;
}
