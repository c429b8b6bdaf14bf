// What run_kernel.cu does, for Oclgrind, with the same arguments and output. Run it in this folder.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFERS = 3 };

int main(int argc, char **argv)
{
    if (argc != 6) return 2;
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){"#include \"kernels.h\""}, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "-I.", NULL, NULL)) return 1;
    cl_kernel kernel = clCreateKernel(program, argv[1], NULL);

    int n = (int)strtol(argv[2], NULL, 10);
    size_t cells = (size_t)n * n + 64, bytes = cells * sizeof(float);
    float *host = malloc(bytes);
    cl_mem buffer = NULL;
    for (int which = 0; which < BUFFERS; which++) {
        for (size_t i = 0; i < cells; i++) host[i] = which < BUFFERS - 1 ? i * i % 11 % 7 : 0;
        buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL);
        clSetKernelArg(kernel, which, sizeof(cl_mem), &buffer);
    }
    clSetKernelArg(kernel, BUFFERS, sizeof n, &n);
    size_t threads[] = {n, n}, block[] = {strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10)};
    cl_int failed = CL_SUCCESS;
    for (long i = strtol(argv[5], NULL, 10); i > 0 && !failed; i--)
        failed = clEnqueueNDRangeKernel(queue, kernel, 2, NULL, threads, block, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL);
    double sum = 0;
    for (size_t i = 0; i < cells; i += 61) sum += host[i];
    printf("%.4g\n", sum);
    free(host);
    return failed != CL_SUCCESS;
}
