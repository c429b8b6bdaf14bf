// Of two structs that one line uses, the second still holds a host pointer.
struct Vector {
    int length;
    float *cells;
};

__global__ void multiply(Vector a, Vector b, float *out)
{
    out[threadIdx.x] = a.cells[threadIdx.x] * b.cells[threadIdx.x];
}

int main()
{
    float host[8] = {};
    Vector on_host = {8, host}, on_device = {8};
    cudaMalloc(&on_device.cells, sizeof host);
    cudaMemset(on_device.cells, 0, sizeof host);
    multiply<<<1, 8>>>(on_device, on_host, on_device.cells); // error[host-pointer]: `on_host`, and its member `cells`
    return cudaFree(on_device.cells);
}
