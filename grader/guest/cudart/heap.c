// The program's malloc(). It fills fresh blocks with poison, and can tell which block an address is in, so that a copy
// of too many bytes is caught on its line. Its records are kept apart from the blocks, where no overrun reaches them.
//
// Small blocks are cut from arenas and reused by size; a large one is a mapping of its own.
#include "guest/cudart/cudart.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// GAP follows every block, so that the small overruns that glibc forgives are forgiven here too.
enum { ALIGNMENT = 16, GAP = 16, CLASS_COUNT = 18, LARGE = 1 << (CLASS_COUNT - 1), ARENA_SIZE = 1 << 22 };

typedef struct {
    uintptr_t start;
    size_t size, capacity;
    uintptr_t next_free; // in its class
    uint32_t made_at;
    bool is_free;
} Block;

static struct {
    pthread_mutex_t lock;
    Block *blocks; // in order of address
    size_t count, room;
    uintptr_t free_lists[CLASS_COUNT];
    uintptr_t arena_next, arena_end;
    size_t used; // by blocks and their records
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_heap(void)
{
    cugrade_is_allocating = true;
    pthread_mutex_lock(&heap.lock);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap.lock);
    cugrade_is_allocating = false;
}

static void *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    // Poisoning touches every page, and taking them one by one would cost more than the rest.
    if (size >= ARENA_SIZE) madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

// How many blocks start at or before an address.
static size_t rank(uintptr_t address)
{
    size_t low = 0, high = heap.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (heap.blocks[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Block *block_at(uintptr_t address)
{
    size_t before = rank(address);
    Block *block = before ? &heap.blocks[before - 1] : NULL;
    return block && address - block->start < block->capacity ? block : NULL;
}

static bool make_room(void)
{
    if (heap.count < heap.room) return true;
    size_t room = heap.room ? 2 * heap.room : 1024;
    void *blocks = heap.room ? mremap(heap.blocks, heap.room * sizeof(Block), room * sizeof(Block), MREMAP_MAYMOVE)
                             : map_pages(room * sizeof(Block));
    if (!blocks || blocks == MAP_FAILED) return false;
    heap.blocks = blocks;
    heap.room = room;
    return true;
}

// Arenas come from the data segment, whose addresses only grow, so that new records go near the end of the table.
static uintptr_t cut_from_arena(size_t capacity)
{
    if (heap.arena_end - heap.arena_next < capacity) {
        void *arena = sbrk(ARENA_SIZE);
        if (arena == (void *)-1) return 0;
        heap.arena_next = (uintptr_t)arena + -(uintptr_t)arena % ALIGNMENT;
        heap.arena_end = (uintptr_t)arena + ARENA_SIZE;
    }
    heap.arena_next += capacity;
    return heap.arena_next - capacity;
}

static Block *new_block(size_t capacity)
{
    bool is_limited = cugrade_greeting.heap_limit != 0;
    if ((is_limited && heap.used + capacity > cugrade_greeting.heap_limit) || !make_room()) return NULL;
    uintptr_t start = capacity > LARGE ? (uintptr_t)map_pages(capacity) : cut_from_arena(capacity);
    if (!start) return NULL;
    Block *block = &heap.blocks[rank(start)];
    memmove(block + 1, block, (heap.blocks + heap.count++ - block) * sizeof *block);
    *block = (Block){.start = start, .capacity = capacity};
    heap.used += capacity + sizeof *block;
    return block;
}

static int size_class(size_t capacity)
{
    return 64 - __builtin_clzll(capacity - 1);
}

static Block *take_block(size_t capacity)
{
    if (capacity > LARGE) return new_block(capacity + -capacity % getpagesize());
    uintptr_t *first = &heap.free_lists[size_class(capacity)];
    Block *block = *first ? block_at(*first) : NULL;
    if (!block) return new_block((size_t)1 << size_class(capacity));
    *first = block->next_free;
    return block;
}

// An aligned request is a larger block, of which the program is given the later part.
static void *allocate(size_t size, size_t alignment, const void *caller)
{
    size_t slack = alignment > ALIGNMENT ? alignment : 0;
    uintptr_t address = 0;
    lock_heap();
    Block *block = size < SIZE_MAX / 4 && slack < SIZE_MAX / 4 ? take_block(size + slack + GAP) : NULL;
    if (block) {
        address = block->start + (slack ? -block->start % slack : 0);
        block->size = address - block->start + size;
        block->made_at = cugrade_code_offset((uintptr_t)caller - 1);
        block->is_free = false;
    }
    unlock_heap();
    if (!address) {
        cugrade_simple_note(OP_HEAP_FULL, "", size);
        errno = ENOMEM;
    }
    return (void *)address;
}

static void *allocate_poisoned(size_t size, size_t alignment, const void *caller)
{
    void *bytes = allocate(size, alignment, caller);
    if (bytes) fill_with_poison(bytes, size, 0);
    return bytes;
}

static void release(Block *block)
{
    if (block->capacity > LARGE) {
        munmap((void *)block->start, block->capacity);
        heap.used -= block->capacity + sizeof *block;
        memmove(block, block + 1, (heap.blocks + --heap.count - block) * sizeof *block);
    } else {
        uintptr_t *first = &heap.free_lists[size_class(block->capacity)];
        fill_with_poison((void *)block->start, block->size, 0);
        block->next_free = *first;
        block->is_free = true;
        *first = block->start;
    }
}

// Ends the program, as glibc does.
static _Noreturn void refuse_free(uintptr_t address, bool was_freed)
{
    if (cugrade_is_device_address(address)) cugrade_simple_note(OP_BAD_HOST_FREE, "", address);
    fputs(was_freed ? "free(): double free detected\n" : "free(): invalid pointer\n", stderr);
    abort();
}

REPLACEABLE void free(void *pointer)
{
    if (!pointer) return;
    lock_heap();
    Block *block = block_at((uintptr_t)pointer);
    bool was_freed = block && block->is_free;
    if (block && !was_freed) release(block);
    unlock_heap();
    if (!block || was_freed) refuse_free((uintptr_t)pointer, was_freed);
}

Region cugrade_heap_region(uintptr_t address)
{
    lock_heap();
    const Block *block = block_at(address);
    Region region = {.kind = REGION_NONE};
    if (block) region = (Region){REGION_HEAP, block->start, block->size, block->made_at};
    unlock_heap();
    return region;
}

REPLACEABLE size_t malloc_usable_size(void *pointer)
{
    Region block = cugrade_heap_region((uintptr_t)pointer);
    return block.kind == REGION_HEAP ? block.start + block.size - (uintptr_t)pointer : 0;
}

REPLACEABLE void *malloc(size_t size)
{
    return allocate_poisoned(size, ALIGNMENT, __builtin_return_address(0));
}

// Replacing operator new[] lets a block know the student's line.
REPLACEABLE void *cugrade_new_array(size_t size) __asm__("_Znam");
REPLACEABLE _Noreturn void cugrade_throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

void *cugrade_new_array(size_t size)
{
    void *bytes = allocate_poisoned(size, ALIGNMENT, __builtin_return_address(0));
    if (bytes) return bytes;
    if (cugrade_throw_bad_alloc) cugrade_throw_bad_alloc();
    abort();
}

REPLACEABLE void *calloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
    void *bytes = allocate(total, ALIGNMENT, __builtin_return_address(0));
    return bytes && total <= LARGE ? memset(bytes, 0, total) : bytes;
}

// Growing in place keeps an array that gains one element at a time from costing quadratic time.
static bool resize_in_place(void *pointer, size_t size)
{
    lock_heap();
    Block *block = block_at((uintptr_t)pointer);
    bool fits = block && !block->is_free && block->start == (uintptr_t)pointer && size <= block->capacity - GAP;
    if (fits) block->size = size;
    unlock_heap();
    return fits;
}

REPLACEABLE void *realloc(void *pointer, size_t size)
{
    if (pointer && resize_in_place(pointer, size)) return pointer;
    void *bytes = allocate_poisoned(size, ALIGNMENT, __builtin_return_address(0));
    if (!bytes || !pointer) return bytes;
    size_t kept = malloc_usable_size(pointer);
    memcpy(bytes, pointer, kept < size ? kept : size);
    free(pointer);
    return bytes;
}

REPLACEABLE void *aligned_alloc(size_t alignment, size_t size)
{
    return allocate_poisoned(size, alignment, __builtin_return_address(0));
}

REPLACEABLE void *memalign(size_t alignment, size_t size)
{
    return allocate_poisoned(size, alignment, __builtin_return_address(0));
}

REPLACEABLE void *valloc(size_t size)
{
    return allocate_poisoned(size, getpagesize(), __builtin_return_address(0));
}

REPLACEABLE int posix_memalign(void **pointer, size_t alignment, size_t size)
{
    void *bytes = allocate_poisoned(size, alignment, __builtin_return_address(0));
    if (bytes) *pointer = bytes;
    return bytes ? 0 : ENOMEM;
}
