// The stand-in for cudart. It turns each call into a request; the state and the checks are in the grader.
#pragma once

#include "guest/harness.h"
#include "guest/include/cuda_runtime_api.h"

// For the C library's functions that we replace, which a student's own definition replaces in turn.
#define REPLACEABLE __attribute__((weak))
#define UNUSED __attribute__((unused))

// Makes a call, and keeps its error for cudaGetLastError().
Command cugrade_runtime_call(const Request *request, const void *payload);
// The same for an operation that takes plain values.
Command cugrade_simple_call(Operation operation, const char *name, uint64_t first, uint64_t second);
// Reports a call that needed nothing of the device. Returns `error`, unless the device has one of its own.
cudaError_t cugrade_local_call(const char *name, cudaError_t error);
void cugrade_simple_note(Operation operation, const char *name, uint64_t value);

// The CUDART_VERSION of the headers that the program was compiled with.
int cugrade_runtime_version(void);
// The first value of a cudaDeviceAttr, or 0 for one that describes a feature that the device lacks.
int cugrade_attribute(enum cudaDeviceAttr attribute);

// The address and size of the device variable that a host variable stands for, as an answer's values.
Command cugrade_find_symbol(const char *name, const void *shadow);

// Whether an address is in the host's copy of a __managed__ variable that clang compiled.
bool cugrade_is_managed_shadow(uintptr_t address);
// For cudaHostGetFlags().
void cugrade_remember_host_flags(const void *pointer, unsigned flags);

bool cugrade_is_mapped(uintptr_t address, size_t size);

// The heap block at an address; the kind is REGION_NONE if there is none.
Region cugrade_heap_region(uintptr_t address);
