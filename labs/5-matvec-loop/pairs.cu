// Three lists of four numbers, and one launch for each list, which adds its numbers in pairs.
#include "../example.h"

const int COUNT = 3, IN = 4, OUT = 2;

__global__ void add_pairs(const int *in, int *out)
{
    int i = threadIdx.x;
    out[i] = in[2 * i] + in[2 * i + 1];
}

int main()
{
    int ins[COUNT * IN] = {1, 2, 3, 4, 10, 20, 30, 40, 100, 200, 300, 400};
    int *d_ins = upload(ins, COUNT * IN);
    int *d_outs = allocate(COUNT * OUT);

    for (int v = 0; v < COUNT; v++) {
        add_pairs<<<1, OUT>>>(d_ins + v * IN, d_outs + v * OUT);
        CUDA_CHECK(cudaGetLastError());
    }

    int outs[COUNT * OUT];
    download(outs, d_outs, COUNT * OUT);
    CUDA_CHECK(cudaFree(d_ins));
    show(outs, COUNT, OUT);
}
