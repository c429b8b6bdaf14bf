// Questions about a run's runtime calls.
#pragma once

#include "diagnose/excerpt.h"

uint64_t bytes_moved(const RuntimeCall *call);
// The lab's parameter at the host end of a copy, or -1.
int lab_array_of(const RuntimeCall *call);
int device_object_of(const RuntimeCall *call);
const KernelArgument *kernel_argument(const LaunchRecord *launch, guint index);
// Whether the launch was given the same pointer into `object` twice, and as which two arguments.
bool find_same_arguments(const Subject *subject, const LaunchRecord *launch, int object, Excerpt same[2]);

bool is_first_at_site(const Subject *subject, const RuntimeCall *call);
// Whether a call's line, in a helper, also serves another caller.
bool has_sibling(const Subject *subject, const RuntimeCall *call);
// Each gives NULL if there is none. With an `object` of 0, a download from any counts.
const RuntimeCall *next_at_site(const Subject *subject, const RuntimeCall *call);
const RuntimeCall *last_of_kind(const Subject *subject, CallKind kind);
const RuntimeCall *last_download(const Subject *subject, int object);

// The size of a copy or an allocation, at the place where a mistake in it would have been made.
Excerpt excerpt_blamed_size(const Subject *subject, const RuntimeCall *call);

// Whether a size is `sizeof` of a pointer or a vector. The second adds a note on what that measures.
bool is_size_of_handle(Excerpt size);
void note_size_of_handle(const Subject *subject, Finding *finding, Excerpt size);

// How far a pointer argument moves within its buffer, between the first two launches of a loop.
typedef struct {
    const LaunchRecord *first, *second;
    int argument;
    int64_t bytes;
} PointerStep;

void for_each_pointer_step(const Subject *subject, void (*check)(const Subject *subject, const PointerStep *step));
