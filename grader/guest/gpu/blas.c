// A lab's work done by cuBLAS, to compare speeds with. The operands are the first two input arrays and the first
// output. cuBLAS is column-major, so it sees each of them transposed.
#include "guest/gpu/gpu_guest.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

enum { ERROR_NOT_SUPPORTED = 801, COPY_BY_ADDRESS = 4 };
enum { AS_IS, TRANSPOSED };
enum { SCALARS_ON_HOST, SCALARS_ON_DEVICE };
enum { A, B, C, OPERAND_COUNT };

typedef struct {
    float *device;
    void *host;
    GpuArgument shape;
} Operand;

typedef int Create(void **handle);
typedef int SetPointerMode(void *, int);
typedef int Dot(void *, int, const float *, int, const float *, int, float *);
typedef int Gemm(void *, int, int, int, int, int, const float *, const float *, int, const float *, int, const float *,
                 float *, int);
typedef int Gemv(void *, int, int, int, const float *, const float *, int, const float *, int, const float *, float *,
                 int);
typedef int Geam(void *, int, int, int, int, const float *, const float *, int, const float *, const float *, int,
                 float *, int);

static const float one = 1, zero = 0;
static void *library, *handle;

static int multiply(const Operand *x)
{
    int m = x[C].shape.rows, n = x[C].shape.cols, k = x[A].shape.cols;
    Gemm *gemm = (Gemm *)dlsym(library, "cublasSgemm_v2");
    TimedStretch stretch = cugrade_stretch_begin(NULL);
    int status = gemm(handle, AS_IS, AS_IS, n, m, k, &one, x[B].device, n, x[A].device, k, &zero, x[C].device, n);
    cugrade_stretch_end(stretch);
    return status;
}

// Each call is timed apart, as a submission's launches are.
static int multiply_each_vector(const Operand *x)
{
    int rows = x[A].shape.rows, cols = x[A].shape.cols, status = 0;
    Gemv *gemv = (Gemv *)dlsym(library, "cublasSgemv_v2");
    for (int64_t i = 0; i < x[B].shape.rows && !status; i++) {
        TimedStretch stretch = cugrade_stretch_begin(NULL);
        status = gemv(handle, TRANSPOSED, cols, rows, &one, x[A].device, cols, x[B].device + i * cols, 1, &zero,
                      x[C].device + i * rows, 1);
        cugrade_stretch_end(stretch);
    }
    return status;
}

// The sum of two matrices, or the transpose of one.
static int add_or_transpose(const Operand *x)
{
    int rows = x[C].shape.rows, cols = x[C].shape.cols;
    bool adds = x[B].host != NULL;
    Geam *geam = (Geam *)dlsym(library, "cublasSgeam");
    TimedStretch stretch = cugrade_stretch_begin(NULL);
    int status = geam(handle, adds ? AS_IS : TRANSPOSED, AS_IS, cols, rows, &one, x[A].device, x[A].shape.cols,
                      adds ? &one : &zero, x[adds ? B : C].device, cols, x[C].device, cols);
    cugrade_stretch_end(stretch);
    return status;
}

static int dot(const Operand *x)
{
    SetPointerMode *set_pointer_mode = (SetPointerMode *)dlsym(library, "cublasSetPointerMode_v2");
    Dot *sdot = (Dot *)dlsym(library, "cublasSdot_v2");
    set_pointer_mode(handle, SCALARS_ON_DEVICE);
    TimedStretch stretch = cugrade_stretch_begin(NULL);
    int status = sdot(handle, x[A].shape.rows * x[A].shape.cols, x[A].device, 1, x[B].device, 1, x[C].device);
    cugrade_stretch_end(stretch);
    set_pointer_mode(handle, SCALARS_ON_HOST);
    return status;
}

static int call_routine(const char *name, const Operand *operands)
{
    if (!library) library = dlopen("libcublas.so", RTLD_NOW);
    if (!library || (!handle && ((Create *)dlsym(library, "cublasCreate_v2"))(&handle))) return ERROR_NOT_SUPPORTED;
    int status = strcmp(name, "sgemm") == 0   ? multiply(operands)
                 : strcmp(name, "sgemv") == 0 ? multiply_each_vector(operands)
                 : strcmp(name, "sgeam") == 0 ? add_or_transpose(operands)
                 : strcmp(name, "sdot") == 0  ? dot(operands)
                                              : ERROR_NOT_SUPPORTED;
    return status ? ERROR_NOT_SUPPORTED : 0;
}

int cugrade_blas(const GpuJob *job, const GpuArgument *headers, void *const *arguments)
{
    Operand operands[OPERAND_COUNT] = {0};
    for (int i = 0; i < job->argument_count; i++) {
        Operand *operand = &operands[headers[i].is_output ? C : operands[A].host ? B : A];
        if (headers[i].rows && !operand->host) *operand = (Operand){.host = arguments[i], .shape = headers[i]};
    }
    int error = 0;
    for (Operand *x = operands; x < operands + OPERAND_COUNT && !error; x++) {
        if (!x->host) continue;
        error = cudaMalloc((void **)&x->device, x->shape.size);
        if (!error && !x->shape.is_output) error = cudaMemcpy(x->device, x->host, x->shape.size, COPY_BY_ADDRESS);
    }
    if (!error) error = call_routine(job->blas, operands);
    if (!error) error = cudaMemcpy(operands[C].host, operands[C].device, operands[C].shape.size, COPY_BY_ADDRESS);
    for (int i = 0; i < OPERAND_COUNT; i++) cudaFree(operands[i].device);
    return error;
}
