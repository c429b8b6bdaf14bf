// Smooths a signal a piece at a time and finds its peak, and checks itself.
__constant__ float weights[3];

__global__ void smooth(const float *in, float *out, int *peak, int count)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float sum = weights[1] * in[i];
    if (i >= 1) sum += weights[0] * in[i - 1];
    out[i] = sum * (3.0f / 2);
    atomicMax(peak, (int)in[i]);
}

int main()
{
    const int pieces = 3, count = 1100, total = pieces * count;
    float in[total], out[total] = {0}, h_weights[3] = {2, 4}, *d_in, *d_out;
    int peak = 0, *d_peak;
    for (int i = 0; i < total; i++) in[i] = i * 7 % 101;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof out);
    cudaMalloc(&d_peak, sizeof(int));
    cudaMemset(d_peak, 0, sizeof(int));
    cudaMemcpyToSymbol(weights, h_weights, sizeof h_weights);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    int threads = 128, blocks = (count + threads - 1) / threads;
    for (int piece = 0; piece < pieces; piece++) {
        int offset = piece * count;
        smooth<<<blocks, threads>>>(d_in + offset, d_out + offset, d_peak, count);
    }
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    cudaMemcpy(&peak, d_peak, sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < total; i++)
        if (out[i] != 6 * in[i] + (i % count ? 3 * in[i - 1] : 0)) return 1;
    return peak != 100;
}
