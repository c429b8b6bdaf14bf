// lab 2
// The right elements, and the wrong operator.
#define CHECK(call) do { cudaError_t status = (call); if (status != cudaSuccess) return status; } while (0)

__global__ void add(const float *a, const float *b, float *c, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) c[i] = a[i] - b[i]; // error[wrong-result]: from the right elements
}

cudaError_t matrix_add(const float *a, const float *b, float *c, int rows, int cols)
{
    int count = rows * cols;
    size_t bytes = count * sizeof(float);
    float *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, bytes));
    CHECK(cudaMalloc(&d_b, bytes));
    CHECK(cudaMalloc(&d_c, bytes));
    CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));
    add<<<(count + 255) / 256, 256>>>(d_a, d_b, d_c, count);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    return cudaFree(d_c);
}
