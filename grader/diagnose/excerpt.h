// Finds the piece of source behind something that a run did, and the student's own names for things.
// Pieces are found by name on their line, since the compilers give different columns.
#pragma once

#include "diagnose/diagnosis.h"

Excerpt excerpt_of(const Code *code, Span span);
Excerpt excerpt_token(const Code *code, int token);
Excerpt excerpt_statement(const Subject *subject, Location at);
// The operand that starts with `name` on a line, or else the statement there.
Excerpt excerpt_name(const Subject *subject, Location at, const char *name);
// The subscript that reads or writes the array `name` (which may be NULL) on a line, or else the statement.
Excerpt excerpt_access(const Subject *subject, Location at, const char *name, bool writes);
// The head of the innermost loop that holds the lines from `first` to `last` (which may be 0), or else the statement.
Excerpt excerpt_loop_around(const Subject *subject, Location first, Location last);
// For `i < count`, where `count` is computed; otherwise the condition itself.
Excerpt excerpt_loop_bound(Excerpt condition);
// Where the excerpt is a variable, the value that it was last given; otherwise the excerpt itself.
Excerpt excerpt_definition(Excerpt excerpt);

typedef enum { ARGUMENT_DESTINATION, ARGUMENT_SOURCE, ARGUMENT_SIZE, ARGUMENT_DIRECTION } ArgumentRole;

// The call or launch as written; `frame` counts callers outwards.
Excerpt excerpt_call(const Subject *subject, const RuntimeCall *call, int frame);
// The same in the outermost frame, which tells apart the calls that one helper makes.
Excerpt excerpt_outermost(const Subject *subject, const RuntimeCall *call);
// Whether it is in a function that launches a kernel.
bool is_beside_launch(Excerpt excerpt);
// The head of the host loop that repeats a call; its span is empty if there is none.
Excerpt excerpt_host_loop(const Subject *subject, const RuntimeCall *call);
// An argument of a runtime call. One that a helper only passes on is followed to the helper's caller.
Excerpt excerpt_argument(const Subject *subject, const RuntimeCall *call, ArgumentRole role);
// A part of a launch's <<<>>>, or an argument of its kernel.
Excerpt excerpt_launch_part(const Subject *subject, const LaunchRecord *launch, int part);
Excerpt excerpt_kernel_argument(const Subject *subject, const LaunchRecord *launch, int index);
// Where the grid or the block got its size along `axis`; with an axis of -1, all of its sizes.
Excerpt excerpt_launch_size(const Subject *subject, const LaunchRecord *launch, int part, int axis);

// "`d_a`": an object as the host code calls it, or "the buffer" where it has no name.
const char *say_host_object(const Subject *subject, int object);
// The same as a kernel calls it.
const char *say_object(const Subject *subject, const ObjectInfo *object);
// "`tile[3][5]`"
const char *say_element(const Subject *subject, const ObjectInfo *object, int64_t offset, uint64_t access_size);
uint64_t object_element_size(const ObjectInfo *object, uint64_t access_size);
// Marks where an object was allocated or declared.
void label_origin(const Subject *subject, Finding *finding, const ObjectInfo *object, const char *text);
