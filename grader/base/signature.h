// The function that a lab asks for. It returns cudaError_t.
#pragma once

#include <stdbool.h>

typedef enum { ELEMENT_INT, ELEMENT_FLOAT, ELEMENT_DOUBLE } ElementType;
typedef enum { PARAMETER_SCALAR, PARAMETER_INPUT, PARAMETER_OUTPUT } ParameterRole;

typedef struct {
    char *name;
    ElementType type;
    ParameterRole role; // an input is `const T *`, an output `T *`
} Parameter;

typedef struct {
    char *name;
    Parameter *parameters;
    int count;
} Signature;

const char *element_type_name(ElementType type);
int element_type_size(ElementType type);

// "cudaError_t name(const float *a, int n)". The caller frees it.
char *signature_text(const Signature *signature);
