#include "base/signature.h"

#include <glib.h>

const char *element_type_name(ElementType type)
{
    static const char *const names[] = {[ELEMENT_INT] = "int", [ELEMENT_FLOAT] = "float", [ELEMENT_DOUBLE] = "double"};
    return names[type];
}

int element_type_size(ElementType type)
{
    return type == ELEMENT_DOUBLE ? 8 : 4;
}

char *signature_text(const Signature *signature)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "cudaError_t %s(", signature->name);
    for (int i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        g_string_append_printf(text, "%s%s%s %s%s", i ? ", " : "", parameter->role == PARAMETER_INPUT ? "const " : "",
                               element_type_name(parameter->type), parameter->role == PARAMETER_SCALAR ? "" : "*",
                               parameter->name);
    }
    g_string_append_c(text, ')');
    return g_string_free(text, FALSE);
}
