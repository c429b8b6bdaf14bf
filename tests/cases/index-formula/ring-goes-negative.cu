// A ring's left neighbour, by a remainder that is negative for the first cell.
__global__ void rotate(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    int left = (i - 1) % n; // error[index-formula]: does not wrap round at 0
    out[i] = in[left];
}

int main()
{
    int in[4] = {5, 6, 7, 8}, out[4], *d_in, *d_out;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    rotate<<<1, 4>>>(d_in, d_out, 4);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    return out[0] != 8 || out[1] != 5;
}
