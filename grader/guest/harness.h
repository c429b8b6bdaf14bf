// What every graded program has, whichever cudart it uses: the channel to the grader, and reports of how it ends.
// These names share a program with the student's, hence their prefix.
#pragma once

#include "guest/protocol.h"

#include <stdbool.h>
#include <stddef.h>

// The most bytes in a note, with its payload.
enum { NOTE_LIMIT = 2048 };

// What the grader said at the start; all zeros until then.
extern Greeting cugrade_greeting;
extern ArgumentHeader cugrade_argument_headers[ARGUMENT_LIMIT];
extern void *cugrade_arguments[ARGUMENT_LIMIT];

// Whether this thread holds the heap's lock, which loading the unwinder would wait for.
extern __thread volatile bool cugrade_is_allocating;

// Sends a call and its payload, does what the device asks, and returns its answer. Any thread may call these.
Command cugrade_ask(const Request *request, const void *payload);
// Queues a note and its payload, which leave with the next call.
void cugrade_note(const Request *request, const void *payload);
// Command.is_calm of the latest answer.
bool cugrade_device_is_calm(void);
// Sends the last note, and then ends the process. `send_rest`, if not NULL, adds to the note by cugrade_send().
_Noreturn void cugrade_finish(Operation operation, int code, void (*send_rest)(void));

// For a thread that has the channel to itself.
void cugrade_send(const void *bytes, size_t size);
void cugrade_receive(void *bytes, size_t size);
// Whether this thread was in the middle of a message.
bool cugrade_channel_is_held(void);

// A request that holds the callers' frames.
Request cugrade_request(Operation operation, const char *name);
// An address in the executable as a Frame.code, or 0 for any other address.
uint64_t cugrade_code_offset(uintptr_t address);
// The end of this thread's stack.
uintptr_t cugrade_stack_top(void);

static inline bool cugrade_is_device_address(uintptr_t address)
{
    return address >= cugrade_greeting.device_start && address < cugrade_greeting.device_end;
}

// Maps zeros over the pages that hold a range, unless something is there.
bool cugrade_map(uintptr_t address, size_t size);
