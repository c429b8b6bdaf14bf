// Interleaved channels are indexed rightly, and only the arithmetic is off.
__global__ void brighten(const unsigned char *in, unsigned char *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    for (int channel = 0; channel < 3; channel++)
        out[(y * width + x) * 3 + channel] = in[(y * width + x) * 3 + channel] ^ 40; // error[wrong-result]: no fault
}

int main()
{
    const int width = 11, height = 10, bytes = width * height * 3;
    unsigned char in[bytes], out[bytes], *d_in, *d_out;
    for (int i = 0; i < bytes; i++) in[i] = i % 200;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice);
    brighten<<<dim3(2, 2), dim3(8, 8)>>>(d_in, d_out, width, height);
    cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost);
    for (int i = 0; i < bytes; i++)
        if (out[i] != in[i] + 40) return 1;
}
