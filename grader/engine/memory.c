#include "engine/addresses.h"
#include "engine/memory_private.h"

#include <sys/mman.h>

// The first 768 live allocations get 64 GiB each. Beyond those, small ones get 64 MiB.
enum { WIDE, NARROW };
static const struct {
    uint64_t start, end, largest;
    int bits;
} tiers[] = {
    [WIDE] = {MEMORY_GLOBAL_START, UINT64_C(0x400000000000), MEMORY_OBJECT_LIMIT, 36},
    [NARROW] = {UINT64_C(0x400000000000), MEMORY_GLOBAL_END, 16 << 20, 26},
};

enum { ORIGIN_LIMIT = 254, SHARED_OBJECT_LIMIT = 1 << 19, HUGE_PAGE = 2 << 20 };

void *memory_reserve(size_t size, bool zeroed)
{
    // A vector load of the last element may not stop at the end.
    char *start = zeroed ? g_try_malloc0(size + 16) : g_try_malloc(size + 16);
    // Taking fresh pages one by one would cost more than computing on them.
    if (start && size >= 2 * HUGE_PAGE) {
        size_t skipped = -(uintptr_t)start % HUGE_PAGE;
        madvise(start + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return start;
}

void memory_object_init(Memory *memory, MemoryObject *object, PtxSpace space, uint64_t address, uint64_t size,
                        uint64_t capacity)
{
    object->info = (ObjectInfo){.id = ++memory->next_id, .space = space, .address = address, .size = size};
    object->written_by = -1;
    object->capacity = capacity;
    object->bytes = memory_reserve(capacity, false);
    object->states = memory_reserve(capacity, false);
    if (object->bytes && object->states) memory_forget(object, 0, capacity);
}

void memory_object_clear(MemoryObject *object)
{
    g_clear_pointer(&object->bytes, g_free);
    g_clear_pointer(&object->states, g_free);
    g_clear_pointer(&object->marks, g_free);
    g_clear_pointer(&object->restrictions, g_free);
    if (object->history) object->free_history(g_steal_pointer(&object->history));
    object->undefined_bytes = 0;
}

MemoryObject *memory_object_copy(const MemoryObject *object)
{
    MemoryObject *copy = g_new(MemoryObject, 1);
    *copy = (MemoryObject){.info = object->info,
                           .bytes = g_memdup2(object->bytes, object->capacity),
                           .capacity = object->capacity,
                           .states = g_memdup2(object->states, object->capacity),
                           .undefined_bytes = object->undefined_bytes};
    return copy;
}

void memory_object_free(MemoryObject *object)
{
    memory_object_clear(object);
    g_free(object);
}

Memory *memory_new(void)
{
    Memory *memory = g_new0(Memory, 1);
    memory->objects = g_ptr_array_new_with_free_func((GDestroyNotify)memory_object_free);
    memory->windows[WIDE] = g_ptr_array_new();
    memory->windows[NARROW] = g_ptr_array_new();
    memory->shared = g_ptr_array_new();
    g_ptr_array_add(memory->shared, NULL);
    memory->symbols = g_hash_table_new(NULL, NULL);
    memory->origins = g_array_new(FALSE, FALSE, sizeof(UndefinedOrigin));
    return memory;
}

void memory_free(Memory *memory)
{
    g_ptr_array_unref(memory->objects);
    for (int tier = WIDE; tier <= NARROW; tier++) {
        g_ptr_array_unref(memory->windows[tier]);
        g_queue_clear(&memory->released[tier]);
    }
    g_ptr_array_unref(memory->shared);
    g_hash_table_unref(memory->symbols);
    g_array_unref(memory->origins);
    g_free(memory);
}

static int tier_of(uint64_t address)
{
    return address < tiers[NARROW].start ? WIDE : NARROW;
}

static uint64_t window_of(int tier, uint64_t address)
{
    return (address - tiers[tier].start) >> tiers[tier].bits;
}

// A fresh window if there is one, so that a stale pointer goes on naming what was freed. Returns -1 if all are live.
static int take_window(Memory *memory, int tier)
{
    GPtrArray *windows = memory->windows[tier];
    if (windows->len < window_of(tier, tiers[tier].end)) {
        g_ptr_array_add(windows, NULL);
        return windows->len - 1;
    }
    const MemoryObject *oldest = g_queue_pop_head(&memory->released[tier]);
    return oldest ? (int)window_of(tier, oldest->info.address) : -1;
}

static MemoryObject *add_object(Memory *memory, PtxSpace space, uint64_t address, uint64_t size)
{
    MemoryObject *object = g_new0(MemoryObject, 1);
    memory_object_init(memory, object, space, address, size, size);
    g_ptr_array_add(memory->objects, object);
    return object;
}

MemoryObject *memory_allocate(Memory *memory, uint64_t size)
{
    // Small objects leave the last wide windows to large ones.
    enum { WIDE_WINDOWS_KEPT = 128 };
    bool crowded = memory->windows[WIDE]->len - memory->released[WIDE].length + WIDE_WINDOWS_KEPT >=
                   window_of(WIDE, tiers[WIDE].end);
    int tier = crowded && size <= tiers[NARROW].largest ? NARROW : WIDE;
    int window = size <= tiers[tier].largest ? take_window(memory, tier) : -1;
    if (window < 0) return NULL;
    uint64_t address = tiers[tier].start + ((2 * (uint64_t)window + 1) << (tiers[tier].bits - 1));
    MemoryObject *object = memory->windows[tier]->pdata[window] = add_object(memory, PTX_GLOBAL, address, size);
    object->info.is_allocation = true;
    if (object->bytes && object->states) return object;
    memory_release(memory, object);
    return NULL;
}

void memory_release(Memory *memory, MemoryObject *object)
{
    memory_object_clear(object);
    object->freed = true;
    g_queue_push_tail(&memory->released[tier_of(object->info.address)], object);
}

Memory *memory_clone(const Memory *memory)
{
    Memory *clone = memory_new();
    g_array_append_vals(clone->origins, memory->origins->data, memory->origins->len);
    for (int tier = WIDE; tier <= NARROW; tier++) {
        g_ptr_array_set_size(clone->windows[tier], memory->windows[tier]->len);
        for (guint window = 0; window < memory->windows[tier]->len; window++) {
            const MemoryObject *original = memory->windows[tier]->pdata[window];
            if (!original || original->freed) continue;
            MemoryObject *copy = add_object(clone, PTX_GLOBAL, original->info.address, original->info.size);
            if (!copy->bytes || !copy->states) continue;
            copy->info = original->info;
            if (original->restrictions) copy->restrictions = g_memdup2(original->restrictions, original->info.size);
            memory_copy(copy, 0, original, 0, original->info.size);
            clone->windows[tier]->pdata[window] = copy;
        }
    }
    clone->has_restrictions = memory->has_restrictions;
    clone->next_id = MAX(clone->next_id, memory->next_id);
    return clone;
}

MemoryObject *memory_find(const Memory *memory, uint64_t address)
{
    int tier = tier_of(address);
    uint64_t window = window_of(tier, address);
    return window < memory->windows[tier]->len ? memory->windows[tier]->pdata[window] : NULL;
}

static PtxVariable variable_of(const PtxSymbol *symbol)
{
    PtxVariable variable = symbol->variable;
    if (!variable.name) variable.name = symbol->name;
    return variable;
}

static MemoryObject *allocate_symbol(Memory *memory, const PtxSymbol *symbol)
{
    MemoryObject *object = memory_allocate(memory, symbol->size);
    if (!object) return NULL;
    object->info.is_allocation = false;
    object->info.space = symbol->space == PTX_CONST ? PTX_CONST : PTX_GLOBAL;
    object->info.variable = variable_of(symbol);
    if (symbol->initial)
        memory_write(object, 0, symbol->initial, symbol->size);
    else
        memory_fill(object, 0, 0, symbol->size);
    g_hash_table_insert(memory->symbols, (void *)symbol, object);
    return object;
}

MemoryObject *memory_symbol(Memory *memory, const PtxModule *module, int symbol)
{
    const PtxSymbol *wanted = &module->symbols[symbol];
    MemoryObject *object = g_hash_table_lookup(memory->symbols, wanted);
    if (object || !(object = allocate_symbol(memory, wanted))) return object;

    GQueue unlinked = G_QUEUE_INIT;
    for (const PtxSymbol *next = wanted; next; next = g_queue_pop_head(&unlinked)) {
        for (int i = 0; i < next->relocation_count; i++) {
            const PtxOperand *target = &next->relocations[i].target;
            uint64_t address = FUNCTION_START + target->index;
            if (target->kind == PTX_SYMBOL) {
                const PtxSymbol *named = &module->symbols[target->index];
                const MemoryObject *found = g_hash_table_lookup(memory->symbols, named);
                if (!found && (found = allocate_symbol(memory, named))) g_queue_push_tail(&unlinked, (void *)named);
                address = found ? found->info.address + target->value : 0;
            }
            memory_write(g_hash_table_lookup(memory->symbols, next), next->relocations[i].offset, &address, 8);
        }
    }
    return object;
}

MemoryObject *memory_shared(Memory *memory, const PtxSymbol *symbol, uint32_t dynamic_size)
{
    MemoryObject *object = symbol->is_extern ? memory->shared->pdata[0] : g_hash_table_lookup(memory->symbols, symbol);
    uint64_t size = symbol->is_extern ? dynamic_size : symbol->size;
    if (size > SHARED_OBJECT_LIMIT || (!object && memory->shared->len == SHARED_WINDOW_LIMIT)) return NULL;
    if (symbol->is_extern) {
        if (object && object->info.size != size) memory_object_clear(g_steal_pointer(&object));
        if (!object)
            object = memory->shared->pdata[0] = add_object(memory, PTX_SHARED, private_address(SHARED_START, 0), size);
        object->info.is_dynamic = true;
    } else if (!object) {
        object = add_object(memory, PTX_SHARED, private_address(SHARED_START, memory->shared->len), size);
        g_ptr_array_add(memory->shared, object);
        g_hash_table_insert(memory->symbols, (void *)symbol, object);
    }
    object->info.variable = variable_of(symbol);
    return object;
}

static uint64_t count_undefined(const MemoryObject *object, uint64_t offset, uint64_t size)
{
    if (size == object->capacity || !object->undefined_bytes) return object->undefined_bytes;
    if (object->undefined_bytes == object->capacity) return size;
    uint64_t count = 0;
    for (uint64_t i = 0; i < size; i++) count += object->states[offset + i] != BYTE_DEFINED;
    return count;
}

void memory_need_states(MemoryObject *object)
{
    if (!object->states) object->states = g_malloc0(object->capacity + 16);
}

static void define(MemoryObject *object, uint64_t offset, uint64_t size)
{
    if (!object->undefined_bytes) return;
    object->undefined_bytes -= count_undefined(object, offset, size);
    if (object->undefined_bytes)
        memset(object->states + offset, BYTE_DEFINED, size);
    else
        g_clear_pointer(&object->states, g_free);
}

void memory_write(MemoryObject *object, uint64_t offset, const void *bytes, uint64_t size)
{
    if (size) memcpy(object->bytes + offset, bytes, size);
    define(object, offset, size);
}

void memory_fill(MemoryObject *object, uint64_t offset, uint8_t byte, uint64_t size)
{
    memset(object->bytes + offset, byte, size);
    define(object, offset, size);
}

void memory_copy(MemoryObject *to, uint64_t to_offset, const MemoryObject *from, uint64_t from_offset, uint64_t size)
{
    memmove(to->bytes + to_offset, from->bytes + from_offset, size);
    to->work = MAX(to->work, from->work);
    uint64_t undefined = count_undefined(from, from_offset, size);
    if (!undefined) {
        define(to, to_offset, size);
        return;
    }
    memory_need_states(to);
    to->undefined_bytes += undefined - count_undefined(to, to_offset, size);
    memmove(to->states + to_offset, from->states + from_offset, size);
}

void memory_forget(MemoryObject *object, uint64_t offset, uint64_t size)
{
    memory_need_states(object);
    object->undefined_bytes += size - count_undefined(object, offset, size);
    memset(object->bytes + offset, POISON_BYTE, size);
    memset(object->states + offset, BYTE_NEVER_WRITTEN, size);
}

void memory_keep_marks(MemoryObject *object)
{
    if (!object->marks) object->marks = g_malloc0(object->info.size / 4 + 2);
}

void memory_keep_restrictions(Memory *memory, MemoryObject *object)
{
    if (!object->restrictions) object->restrictions = g_malloc0(object->info.size);
    memory->has_restrictions = true;
}

bool memory_has_restrictions(const Memory *memory)
{
    return memory->has_restrictions;
}

uint8_t memory_add_origin(Memory *memory, const UndefinedOrigin *origin)
{
    GArray *origins = memory->origins;
    for (guint i = 0; i < origins->len; i++) {
        const UndefinedOrigin *known = &g_array_index(origins, UndefinedOrigin, i);
        if (location_equal(known->at, origin->at) && known->is_computed == origin->is_computed &&
            known->object.variable.name == origin->object.variable.name &&
            (known->object.id == origin->object.id || origin->object.space == PTX_LOCAL))
            return i + 1;
    }
    if (origins->len < ORIGIN_LIMIT) g_array_append_val(origins, *origin);
    return origins->len;
}

uint8_t memory_computed_state(Memory *memory, uint8_t state)
{
    if (!memory->computed_states[state]) {
        UndefinedOrigin origin = *memory_origin(memory, state);
        origin.is_computed = true;
        memory->computed_states[state] = memory_add_origin(memory, &origin);
    }
    return memory->computed_states[state];
}

const UndefinedOrigin *memory_origin(const Memory *memory, uint8_t state)
{
    return &g_array_index(memory->origins, UndefinedOrigin, state - 1);
}
