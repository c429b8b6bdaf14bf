// Which of a lab's arrays a stretch of device memory holds.
#pragma once

#include "diagnose/diagnosis.h"
#include "engine/trace.h"

typedef struct {
    int parameter;
    int element_size;
    int64_t start, pitch; // bytes in the device object: of the first element held, and from row to row
    int64_t first;        // that element's index in the lab's array
    int64_t count, cols;
    const RuntimeCall *copy; // the upload or the download that shows it, or NULL
} Layout;

// What the byte at `offset` holds during a launch: an input that was uploaded before it, or else an output that is
// downloaded after it. Where no copy says, as with managed memory, `trace` (which may be NULL) is matched by content.
bool layout_find(const Subject *subject, const Trace *trace, const ObjectInfo *object, int64_t offset, int launch,
                 ParameterRole role, Layout *layout);
// The index in the lab's array of the element at a byte of the device object, or -1.
int64_t layout_element(const Layout *layout, int64_t offset);

bool is_uploaded_to(const Subject *subject, int object);

const Parameter *subject_parameter(const Subject *subject, int parameter);
// "`c[1][2]`"
const char *say_cell(const Subject *subject, int parameter, int64_t index);
// Whether the submission launches once for each row of an array, give or take one, in every case.
bool is_launched_by_row(const Subject *subject, int parameter);
