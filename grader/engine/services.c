// What the runtime offers to device code: printf, assert, malloc and free.
#include "engine/machine.h"

// The heap's size is a GPU's default. Printing takes far longer than a loop's other work, so it counts as more.
enum { TEXT_LIMIT = 4096, FIELD_WIDTH_LIMIT = 256, HEAP_BYTES = 8 << 20, PRINT_STEPS = 4 };

// One lane's view of memory.
typedef struct {
    Machine *machine;
    const Op *op;
    int lane;
} Reader;

// Returns false for a byte outside every object.
static bool read_byte(const Reader *reader, uint64_t address, uint8_t *byte)
{
    Machine *machine = reader->machine;
    const MemoryObject *object = access_find_object(machine, address);
    uint64_t offset = object ? address - object->info.address : 0;
    if (!object || !object->bytes || offset >= object->info.size) return false;
    uint32_t position = access_position(machine, object, offset, reader->lane);
    *byte = object->bytes[position];
    Taint taint =
        object->undefined_bytes ? undefined_read(machine, reader->op, object, position, 1, offset, reader->lane) : 0;
    if (!taint) return true;
    LaneMask mask = mask_none(&machine->all);
    mask_add(&mask, reader->lane);
    ANNOUNCE(machine, undefined_use, &reader->op->place, USE_IN_PRINT, &mask,
             memory_origin(machine->memory, taint >> 8));
    return true;
}

static char *read_text(const Reader *reader, uint64_t address)
{
    GString *text = g_string_new(address ? "" : "(null)");
    for (uint8_t byte; text->len < TEXT_LIMIT && read_byte(reader, address++, &byte) && byte;)
        g_string_append_c(text, byte);
    return g_string_free(text, FALSE);
}

// Arguments lie one after another, each aligned to its size.
static uint64_t next_argument(const Reader *reader, uint64_t *address, int size)
{
    uint8_t bytes[8] = {0};
    *address = (*address + size - 1) / size * size;
    for (int i = 0; i < size; i++) read_byte(reader, (*address)++, &bytes[i]);
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static int read_field(const Reader *reader, const char **format, uint64_t *arguments)
{
    if (**format != '*') {
        uint64_t written = g_ascii_strtoull(*format, (char **)format, 10);
        return MIN(written, FIELD_WIDTH_LIMIT);
    }
    ++*format;
    int32_t given = next_argument(reader, arguments, 4);
    return CLAMP(given, -FIELD_WIDTH_LIMIT, FIELD_WIDTH_LIMIT);
}

// Prints the conversion that follows a '%', and returns the rest of the format.
static const char *print_conversion(const Reader *reader, GString *out, const char *format, uint64_t *arguments)
{
    const char *start = format;
    size_t flag_count = strspn(format, "-+ #0");
    format += flag_count;
    int width = g_ascii_isdigit(*format) || *format == '*' ? read_field(reader, &format, arguments) : 0, precision = -1;
    if (*format == '.' && (g_ascii_isdigit(*++format) || *format == '*'))
        precision = read_field(reader, &format, arguments);
    else if (format > start && format[-1] == '.')
        precision = 0;
    size_t length_count = strspn(format, "hlzjtL");
    bool is_long = length_count && *format != 'h';
    const char *length = is_long ? "ll" : length_count == 1 ? "h" : length_count ? "hh" : "";
    format += length_count;

    char kind = *format;
    bool is_integer = kind && strchr("diouxX", kind);
    char spec[32];
    g_snprintf(spec, sizeof spec, "%%%.*s*.*%s%c", (int)MIN(flag_count, 8), start, is_integer ? length : "", kind);
    if (is_integer && is_long) {
        g_string_append_printf(out, spec, width, precision, (long long)next_argument(reader, arguments, 8));
    } else if (is_integer || kind == 'c') {
        g_string_append_printf(out, spec, width, precision, (int)next_argument(reader, arguments, 4));
    } else if (kind && strchr("fFeEgGaA", kind)) {
        uint64_t bits = next_argument(reader, arguments, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        g_string_append_printf(out, spec, width, precision, value);
    } else if (kind == 's') {
        g_autofree char *text = read_text(reader, next_argument(reader, arguments, 8));
        g_string_append_printf(out, spec, width, precision, text);
    } else if (kind == 'p') {
        g_string_append_printf(out, "%#" G_GINT64_MODIFIER "x", next_argument(reader, arguments, 8));
    } else {
        g_string_append_c(out, '%');
        return kind == '%' ? format + 1 : start;
    }
    return format + 1;
}

static void print(const Reader *reader, uint64_t format_address, uint64_t arguments)
{
    const Launch *launch = reader->machine->launch;
    if (!launch->output || launch->output->len >= launch->output_limit) return;
    g_autofree char *format = read_text(reader, format_address);
    for (const char *next = format; *next;) {
        if (*next++ == '%')
            next = print_conversion(reader, launch->output, next, &arguments);
        else
            g_string_append_c(launch->output, next[-1]);
    }
    if (launch->output->len > launch->output_limit) g_string_truncate(launch->output, launch->output_limit);
}

static uint64_t allocate(Machine *machine, uint64_t size)
{
    Memory *memory = machine->memory;
    MemoryObject *object = size && size <= HEAP_BYTES - memory->heap_bytes ? memory_allocate(memory, size) : NULL;
    if (!object) return 0;
    object->on_heap = true;
    memory->heap_bytes += size;
    return object->info.address;
}

static void release(const Reader *reader, uint64_t address)
{
    Machine *machine = reader->machine;
    MemoryObject *object = memory_find(machine->memory, address);
    if (!address) return;
    if (object && object->on_heap && !object->freed && address == object->info.address) {
        machine->memory->heap_bytes -= object->info.size;
        memory_release(machine->memory, object);
    } else {
        machine_stop(machine, LAUNCH_ASSERTED, &reader->op->place, reader->lane,
                     "free() is given what malloc() returned, and only once");
    }
}

void services_execute(Machine *machine, Frame *frame, const Op *op)
{
    bool wide = frame->values[op->result].lanes.wide;
    FOR_EACH_LANE (lane, &frame->mask) {
        Reader reader = {machine, op, lane};
        uint64_t first = input_get(frame, op, 0, lane), result = 0;
        switch (op->kind) {
        case OP_PRINT: print(&reader, first, input_get(frame, op, 1, lane)); break;
        case OP_MALLOC: result = allocate(machine, first); break;
        case OP_FREE: release(&reader, first); break;
        default: {
            g_autofree char *condition = read_text(&reader, first);
            machine_stop(machine, LAUNCH_ASSERTED, &op->place, lane, condition);
            return;
        }
        }
        lanes_put(machine->result, wide, lane, result);
    }
    machine->block.steps += PRINT_STEPS * (frame->range.end - frame->range.first);
    execute_assign(machine, frame, op->result, false, NULL);
}
