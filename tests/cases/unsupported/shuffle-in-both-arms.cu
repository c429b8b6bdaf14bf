// The two shuffles pair up on a GPU.
__global__ void swap(int *out)
{
    int t = threadIdx.x;
    if (t % 2)
        out[t] = __shfl_xor_sync(~0U, t, 1); // warning[unsupported]: two arms
    else
        out[t] = -__shfl_xor_sync(~0U, 2 * t, 1);
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    swap<<<1, 32>>>(out);
    return cudaFree(out);
}
