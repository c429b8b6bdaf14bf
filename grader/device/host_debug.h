// What the host program's debug information says: the line of an instruction, and the variable at an address.
#pragma once

#include "compile/compile.h"
#include "guest/protocol.h"

typedef struct HostDebug HostDebug;

// A program with no readable debug information has no lines and no variables. Any thread may use the result.
HostDebug *host_debug_new(const Program *program);
void host_debug_free(HostDebug *debug);

// Takes a Frame.code. The line is 0 for code that is not the submission's.
Location host_debug_line(const HostDebug *debug, uint64_t code);

typedef struct {
    const char *name; // NULL if none was found; it lasts as long as the HostDebug
    uint64_t address, size;
    Location at;
} HostVariable;

// The static variable, or the local one of the request's frames, that holds an address.
HostVariable host_debug_variable(HostDebug *debug, const Request *request, uint64_t address);
