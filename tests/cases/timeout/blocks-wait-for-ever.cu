// Each block waits for a count that the grid never reaches.
__device__ unsigned arrivals;

__global__ void meet()
{
    __threadfence();
    atomicAdd(&arrivals, 1);
    while (atomicAdd(&arrivals, 0) <= gridDim.x) { // error[timeout]: does not end
    }
}

int main()
{
    meet<<<4, 1>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
