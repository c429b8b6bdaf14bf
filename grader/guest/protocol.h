// What a program and the simulated device say to each other over the socket.
//
// The device opens with a Greeting. After that the program sends Requests. Each but the notes is answered by any number
// of Commands, with which the device reads, writes and protects the program's memory, and ends with COMMAND_DONE.
// The program decides nothing, and the device believes nothing that it could gain by.
#pragma once

#include "guest/host_memory.h"

enum { CHANNEL_FD = 3, FRAME_LIMIT = 16, NAME_LIMIT = 48, PAYLOAD_LIMIT = 1 << 16, ARGUMENT_LIMIT = 32 };

// Under clang, the host's copy of a __managed__ variable has pages of this size to itself: see host_defines.h.
enum { MANAGED_ALIGNMENT = 4096 };

// Each array of a lab has its own window of addresses, in which nothing else is mapped.
#define ARGUMENT_WINDOWS UINT64_C(0x1000000000)
#define ARGUMENT_WINDOW_SIZE UINT64_C(0x200000000)

// For a lab, an ArgumentHeader follows for each argument, and after each the bytes of any but an output.
typedef struct {
    int32_t variant, argument_count;
    uint64_t heap_limit;
    uint64_t device_start, device_end; // the addresses of the device's objects
} Greeting;

typedef struct {
    uint64_t address; // where to put an array; 0 for a scalar
    uint64_t size, is_output;
} ArgumentHeader;

typedef enum {
    // Calls, with what is in Request.as, and then the values of the answer.
    OP_ALLOCATE,          // allocate -> address
    OP_FREE,              // free
    OP_DESCRIBE_POINTER,  // values: address -> cudaMemoryType, device address, host address
    OP_MEMORY_INFO,       // -> free bytes, all bytes
    OP_COPY,              // copy
    OP_SET,               // copy, without `from`
    OP_FIND_SYMBOL,       // symbol; the payload is its name -> address, size
    OP_FIND_KERNEL,       // symbol; likewise -> its number, and how many parameters it has
    OP_DESCRIBE_KERNEL,   // values: number, where to write its parameters' sizes
    OP_KERNEL_LIMITS,     // values: number -> static shared bytes, most threads, most dynamic shared bytes
    OP_ALLOW_SHARED,      // values: number, bytes
    OP_LAUNCH,            // launch; the payload is the arguments, each padded to 8 bytes
    OP_CREATE_STREAM,     // values: flags, priority -> handle
    OP_DESCRIBE_STREAM,   // values: stream -> flags, priority
    OP_DESTROY_STREAM,    // values: stream
    OP_AWAIT_STREAM,      // values: stream
    OP_STREAM_WAIT_EVENT, // values: stream, event
    OP_CREATE_EVENT,      // values: flags -> handle
    OP_DESTROY_EVENT,     // values: event
    OP_RECORD_EVENT,      // values: event, stream
    OP_AWAIT_EVENT,       // values: event
    OP_ELAPSED_TIME,      // values: two events -> nanoseconds
    OP_AWAIT_DEVICE,
    OP_RESET,
    OP_LOCAL_CALL, // values: the cudaError_t of a call that the stand-in carried out itself

    OP_CATCH_UP, // asks only that the notes before it be served

    // The program was interrupted. An answer means that it may go on.
    OP_SIGNAL, // signal -> a page to protect again after one instruction, or 0; its PROT_ flags

    // Notes, which have no answer.
    OP_READY,
    OP_QUEUED_LAUNCH, // an OP_LAUNCH that is sure to succeed
    OP_ERROR_FETCHED, // values: what cudaGetLastError() or cudaPeekAtLastError() gave
    OP_ERROR_NAMED,   // values: the error whose name or text was asked for
    OP_HEAP_FULL,     // values: the bytes asked for
    OP_BAD_HOST_FREE, // values: the device address given to free()
    OP_ANNOTATE,      // values: an Annotation, an address, a size or rights
    OP_OVERSLEPT,
    OP_RETURNED, // values: the lab function's result; its outputs follow
    OP_EXITED,   // values: the status
    OP_COUNT
} Operation;

// What a program says about its own use of memory. A pool may be accessed only within the regions made in it.
typedef enum {
    ANNOTATE_POOL,
    ANNOTATE_POOL_RESET, // ends all its regions
    ANNOTATE_POOL_END,
    ANNOTATE_REGION, // a new one, or a new size
    ANNOTATE_REGION_END,
    ANNOTATE_DENIAL, // to a region or an allocation: of reads (1), writes (2) and atomics (4)
    ANNOTATE_UNSUPPORTED,
} Annotation;

typedef enum { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_REGISTERED } MemoryKind;

// The host memory around a pointer, as far as the program knows it.
typedef struct {
    uint64_t kind, start, size;
    uint64_t made_at; // for a heap block, the code that asked for it
} Region;

typedef struct {
    uint64_t address, pitch, slice_pitch;
    Region region;
} CopyEnd;

// `code` lies inside the instruction that was running, and counts from the start of the executable.
typedef struct {
    uint64_t code, base;
} Frame;

typedef struct {
    uint32_t operation, payload_size;
    char name[NAME_LIMIT]; // of the runtime's function
    uint64_t has_threads;
    uint64_t image;            // where the executable starts
    Frame frames[FRAME_LIMIT]; // innermost first; code 0 ends them
    union {
        uint64_t values[4];
        struct {
            uint64_t kind, size, pitch, host_address;
        } allocate;
        struct {
            uint64_t kind, address, stream, is_async;
        } free;
        struct {
            CopyEnd to, from;
            uint64_t width, rows, slices, is_pitched;
            uint64_t direction, byte, stream, is_async;
            uint64_t symbol_side; // cudaMemcpyHostToDevice into a symbol, cudaMemcpyDeviceToHost out of one, or 0
        } copy;
        struct {
            uint64_t occurrence; // how many modules before its own define the same name
            uint64_t shadow;     // the host's variable that stands for it
            uint64_t is_managed; // then the shadow is the host's copy, or 0 to have one mapped
        } symbol;
        struct {
            uint64_t kernel, shared, stream, is_cooperative;
            uint32_t grid[3], block[3];
        } launch;
        struct {
            uint64_t number, address, is_write, stack_used, system_call;
            uint64_t steppable_code; // the Frame.code of the instruction, if it can be run by itself
        } signal;
    } as;
} Request;

typedef enum {
    COMMAND_DONE,    // `error`, and the call's `values`
    COMMAND_READ,    // values: address, size, rows, pitch; the program sends those bytes
    COMMAND_WRITE,   // values: address, size; the bytes follow
    COMMAND_MOVE,    // values: address, size, where from
    COMMAND_MAP,     // values: address, size; fills it with poison, and sends a byte that is 1 if it could
    COMMAND_UNMAP,   // values: address, size
    COMMAND_PROTECT, // values: address, size, PROT_ flags
    COMMAND_PRINT,   // values: 0, size; text for standard output follows
} CommandKind;

typedef struct {
    uint16_t kind;
    uint16_t is_calm; // until the next answer, a launch shaped like one that succeeded will succeed, and may be queued
    int32_t error;
    uint64_t values[4];
} Command;

static inline uint64_t padded_argument_size(uint64_t size)
{
    return size + -size % 8;
}
