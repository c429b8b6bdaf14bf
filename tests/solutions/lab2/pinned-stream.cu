// A stream, a pinned buffer for the result, and one way out.
#include <cuda_runtime.h>
#include <string.h>

#define STEP(call) if ((err = (call)) != cudaSuccess) goto done

__global__ void MatAdd(const float* A, const float* B, float* C, int M, int N) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < M && j < N)
    C[i * N + j] = A[i * N + j] + B[i * N + j];
}

cudaError_t matrix_add(const float* a, const float* b, float* c, int rows, int cols) {
  cudaError_t err = cudaSuccess;
  cudaStream_t stream = 0;
  float *A = 0, *B = 0, *C = 0, *staged = 0;
  size_t size = rows * cols * sizeof(float);
  dim3 threadsPerBlock(8, 8);
  dim3 numBlocks((rows + 7) / 8, (cols + 7) / 8);

  STEP(cudaStreamCreate(&stream));
  STEP(cudaMallocHost(&staged, size));
  STEP(cudaMalloc(&A, size));
  STEP(cudaMalloc(&B, size));
  STEP(cudaMalloc(&C, size));
  STEP(cudaMemcpyAsync(A, a, size, cudaMemcpyHostToDevice, stream));
  STEP(cudaMemcpyAsync(B, b, size, cudaMemcpyHostToDevice, stream));
  MatAdd<<<numBlocks, threadsPerBlock, 0, stream>>>(A, B, C, rows, cols);
  STEP(cudaGetLastError());
  STEP(cudaMemcpyAsync(staged, C, size, cudaMemcpyDeviceToHost, stream));
  STEP(cudaStreamSynchronize(stream));
  memcpy(c, staged, size);

done:
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFreeHost(staged);
  if (stream) cudaStreamDestroy(stream);
  return err;
}
