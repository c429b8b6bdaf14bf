#include "diagnose/layout.h"

#include <string.h>

const Parameter *subject_parameter(const Subject *subject, int parameter)
{
    return &subject->diagnosis->attempt->lab->signature.parameters[parameter];
}

const char *say_cell(const Subject *subject, int parameter, int64_t index)
{
    const MatrixShape *shape = &subject->tried->lab_case->shapes[parameter];
    return say(subject, "`%s[%d][%d]`", shape->name, (int)(index / shape->cols), (int)(index % shape->cols));
}

bool is_launched_by_row(const Subject *subject, int parameter)
{
    const Attempt *attempt = subject->diagnosis->attempt;
    bool has_several = false;
    for (const CaseAttempt *tried = attempt->cases; tried < attempt->cases + attempt->lab->case_count; tried++) {
        if (!tried->run || tried->run->end != RUN_RETURNED || tried->run->code != 0) continue;
        if (ABS((int64_t)tried->run->launch_count - tried->lab_case->shapes[parameter].rows) > 1) return false;
        has_several |= tried->run->launch_count > 1;
    }
    return has_several;
}

static Layout whole_array(const Subject *subject, int parameter)
{
    const LabCase *lab_case = subject->tried->lab_case;
    int size = element_type_size(subject_parameter(subject, parameter)->type);
    return (Layout){.parameter = parameter,
                    .element_size = size,
                    .pitch = (int64_t)size * lab_case->shapes[parameter].cols,
                    .count = (int64_t)lab_element_count(lab_case, parameter),
                    .cols = lab_case->shapes[parameter].cols};
}

static bool layout_of_copy(const Subject *subject, const RuntimeCall *call, int object, ParameterRole role,
                           Layout *layout)
{
    bool is_upload = role == PARAMETER_INPUT;
    const Pointer *host = is_upload ? &call->from : &call->to, *device = is_upload ? &call->to : &call->from;
    if (call->kind != CALL_COPY || device->object != object || host->argument < 0 ||
        subject_parameter(subject, host->argument)->role != role)
        return false;
    *layout = whole_array(subject, host->argument);
    layout->copy = call;
    layout->start = device->offset;
    layout->first = host->offset / layout->element_size;
    layout->count = (int64_t)(call->size * MAX(call->rows, 1)) / layout->element_size;
    if (call->rows > 1) layout->pitch = (int64_t)(is_upload ? call->to_pitch : call->from_pitch);
    return layout->pitch > 0;
}

int64_t layout_element(const Layout *layout, int64_t offset)
{
    offset -= layout->start;
    int64_t col = offset % layout->pitch / layout->element_size, index = offset / layout->pitch * layout->cols + col;
    return offset < 0 || col >= layout->cols || index >= layout->count ? -1 : layout->first + index;
}

static bool find_by_copy(const Subject *subject, int object, int64_t offset, int launch, ParameterRole role,
                         Layout *layout)
{
    const LaunchRecord *record = subject_launch(subject, launch);
    int direction = role == PARAMETER_INPUT ? -1 : 1;
    const RuntimeCall *call;
    for (int i = record ? record->call : -1; (call = subject_call(subject, i)); i += direction)
        if (layout_of_copy(subject, call, object, role, layout) && layout_element(layout, offset) >= 0) return true;
    return false;
}

static const void *host_contents(const Subject *subject, int parameter)
{
    if (subject_parameter(subject, parameter)->role == PARAMETER_INPUT)
        return subject->tried->data->arguments[parameter].bytes;
    const GPtrArray *outputs = subject->run->outputs;
    return (guint)parameter < outputs->len ? g_bytes_get_data(outputs->pdata[parameter], NULL) : NULL;
}

// An input must agree with what was loaded from the object, and an output with what was last stored there.
static bool contents_agree(const Subject *subject, const Trace *trace, const ObjectInfo *object, const Layout *layout)
{
    const uint8_t *host = host_contents(subject, layout->parameter);
    bool is_input = subject_parameter(subject, layout->parameter)->role == PARAMETER_INPUT;
    int agreements = 0;
    for (guint i = 0; host && i < trace->accesses->len && agreements < 64; i++) {
        TraceId id = g_array_index(trace->accesses, TraceId, i);
        const TraceNode *node = trace_node(trace, id);
        if (node->object != object->id || node->refused) continue;
        if (is_input ? node->kind != TRACE_LOAD || node->inputs[1]
                     : id != trace_last_store(trace, object->id, node->offset))
            continue;
        if (memcmp(host + node->offset, &node->value, MIN(node->size, sizeof node->value)) != 0) return false;
        agreements++;
    }
    return agreements > 0 || (!host && !is_input);
}

static bool is_copied(const Subject *subject, int parameter)
{
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == CALL_COPY && MAX(call->to.argument, call->from.argument) == parameter) return true;
    return false;
}

bool is_uploaded_to(const Subject *subject, int object)
{
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == CALL_COPY && call->to.object == object) return true;
    return false;
}

bool layout_find(const Subject *subject, const Trace *trace, const ObjectInfo *object, int64_t offset, int launch,
                 ParameterRole role, Layout *layout)
{
    if (!subject->tried || object->space == PTX_SHARED || object->space == PTX_LOCAL) return false;
    if (find_by_copy(subject, object->id, offset, launch, role, layout)) return true;
    if (role == PARAMETER_OUTPUT && subject->run->outputs->len == 0 && is_uploaded_to(subject, object->id))
        return false;
    for (int i = 0; trace && i < subject->diagnosis->attempt->lab->signature.count; i++) {
        if (subject_parameter(subject, i)->role != role || is_copied(subject, i)) continue;
        *layout = whole_array(subject, i);
        bool never_came_back = role == PARAMETER_OUTPUT && subject->run->code != 0;
        if ((uint64_t)(layout->count * layout->element_size) == object->size &&
            (never_came_back || contents_agree(subject, trace, object, layout)))
            return true;
    }
    return false;
}
