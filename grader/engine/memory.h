// The simulated device's memory. Every object sits in the middle of its own wide address window, so an address names
// its object even when it is far outside it.
#pragma once

#include "ptx/module.h"

// Every byte that holds no defined value holds this.
enum { POISON_BYTE = 0xCD };

// Global objects lie between these addresses, which a host process leaves free.
#define MEMORY_GLOBAL_START UINT64_C(0x100000000000)
#define MEMORY_GLOBAL_END UINT64_C(0x500000000000)
// The largest object.
#define MEMORY_OBJECT_LIMIT (UINT64_C(1) << 31)

// How to speak of an object. It is plain data, so evidence keeps a copy.
typedef struct {
    int id; // unique in a run; 0 for no object
    PtxSpace space;
    uint64_t address, size;
    PtxVariable variable; // for an allocation, the parameter through which the latest kernel got it
    bool is_allocation;   // made by a runtime call, not declared
    bool is_dynamic;      // the launch's dynamic shared memory
} ObjectInfo;

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } AccessKind;

// What is known about one byte. Any other state says that a kernel stored an undefined value there.
enum { BYTE_DEFINED = 0, BYTE_NEVER_WRITTEN = 255 };

// What kernels have done to one 4-byte word.
enum { MARK_READ = 1, MARK_WRITTEN = 2 };

// What the program has declared about one byte. The lowest bits deny each AccessKind.
enum { RESTRICT_DENIALS = 7, RESTRICT_TO_REGIONS = 8, RESTRICT_IN_REGION = 16, RESTRICT_WAS_IN_REGION = 32 };

typedef struct {
    ObjectInfo info;
    bool freed;
    bool is_unfinished;       // a launch that a fault cut short might have written more to it
    bool host_may_write;      // while a kernel runs
    bool on_heap;             // from malloc() in a kernel
    uint8_t *bytes;           // NULL once freed
    uint64_t capacity;        // of `bytes`: the size, but for a local array, which every thread has
    uint8_t *states;          // one for each byte; NULL stands for all defined
    uint64_t undefined_bytes; // how many states are not BYTE_DEFINED
    uint8_t *marks;           // one for each word; NULL unless memory_keep_marks() asked for them
    uint8_t *restrictions;    // one for each byte; NULL unless memory_keep_restrictions() asked for them
    uint64_t work;            // the floating-point operations of kernels that flowed into it
    int written_by;           // the latest Launch.index that wrote to it, or -1
    uint64_t may_change_in;   // the Moment.launch_clock of the latest launch that may write to it
    uint64_t named_in;        // likewise, of the launch that info.variable is from
    void *history;            // of its accesses, for the race check
    GDestroyNotify free_history;
    void *owner; // for whoever allocated it
} MemoryObject;

typedef struct Memory Memory;

Memory *memory_new(void);
// A copy of the live allocations, at the same addresses, for other code to run on. It has no symbols yet.
Memory *memory_clone(const Memory *memory);
void memory_free(Memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)

// A global object of never-written bytes, aligned to a page, or NULL if there is no room for it.
MemoryObject *memory_allocate(Memory *memory, uint64_t size);
// Frees the contents. The object goes on naming its window until windows run short, and lasts as long as `memory`.
void memory_release(Memory *memory, MemoryObject *object);

// The object, live or freed, whose window holds `address`; NULL for any other address, such as the host's.
MemoryObject *memory_find(const Memory *memory, uint64_t address);
// The object of a __device__ or __constant__ variable, made with its initial value on first use. NULL if too large.
MemoryObject *memory_symbol(Memory *memory, const PtxModule *module, int symbol);

// The ranges of these must lie inside live objects.
void memory_write(MemoryObject *object, uint64_t offset, const void *bytes, uint64_t size);
void memory_fill(MemoryObject *object, uint64_t offset, uint8_t byte, uint64_t size);
void memory_copy(MemoryObject *to, uint64_t to_offset, const MemoryObject *from, uint64_t from_offset, uint64_t size);
// Makes a range never-written again.
void memory_forget(MemoryObject *object, uint64_t offset, uint64_t size);

void memory_keep_marks(MemoryObject *object);
void memory_keep_restrictions(Memory *memory, MemoryObject *object);
bool memory_has_restrictions(const Memory *memory);

// Room for an array that may be large, or NULL. Free it with g_free().
void *memory_reserve(size_t size, bool zeroed);

// Where an undefined value first entered a register.
typedef struct {
    Location at;
    int launch;
    Dim3 block, thread;
    ObjectInfo object; // id 0 for a plain variable, whose name is then in object.variable if it is known
    int64_t offset;
    bool is_computed;      // the value has since been through arithmetic, and not only moved
    bool from_absent_lane; // a shuffle read it from a thread that did not take part
} UndefinedOrigin;

// The origin that a byte's state, other than the two named ones, stands for.
const UndefinedOrigin *memory_origin(const Memory *memory, uint8_t state);
