// What comes back is the first kernel's output, not the second's.
__global__ void number(int *cells)
{
    cells[threadIdx.x] = threadIdx.x;
}

__global__ void square(const int *in, int *out)
{
    out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x];
}

int main()
{
    int squares[8], *d_numbers, *d_squares;
    cudaMalloc(&d_numbers, sizeof squares);
    cudaMalloc(&d_squares, sizeof squares);
    number<<<1, 8>>>(d_numbers);
    square<<<1, 8>>>(d_numbers, d_squares);
    cudaMemcpy(squares, d_numbers, sizeof squares, cudaMemcpyDeviceToHost); // error[missing-copy]: `d_squares`
    return squares[7] != 49;
}
