// The kernel is right; its launch makes it work in place.
__global__ void smooth(const int *in, int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + in[i + 1];
}

int main()
{
    int *cells;
    cudaMalloc(&cells, 65 * sizeof(int));
    cudaMemset(cells, 1, 65 * sizeof(int));
    smooth<<<2, 32>>>(cells, cells); // error[global-race]: while another may be writing it
    return cudaFree(cells);
}
