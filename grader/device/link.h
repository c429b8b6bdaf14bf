// The device's end of the socket, buffered. It reads from a process or, for replay and fuzzing, from plain bytes.
#pragma once

#include "device/process.h"
#include "guest/protocol.h"

enum { LINK_BUFFER_SIZE = 65536 };

typedef struct {
    Process *process; // NULL to read `next` up to `end`, and to drop what is sent
    const uint8_t *next, *end;
    bool closed; // nothing more will come
    bool deaf;   // nothing more can be sent
    size_t sending_size;
    uint8_t sending[LINK_BUFFER_SIZE], received[LINK_BUFFER_SIZE];
} Link;

// Once the link has closed, this gives zeros and returns false.
bool link_receive(Link *link, void *bytes, size_t size);
// What is sent leaves, at the latest, when link_receive() has to wait.
void link_send(Link *link, const void *bytes, size_t size);
void link_flush(Link *link);

static inline void link_command(Link *link, CommandKind kind, uint64_t address, uint64_t size, uint64_t detail)
{
    link_send(link, &(Command){.kind = kind, .values = {address, size, detail}}, sizeof(Command));
}
