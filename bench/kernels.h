// The benchmark's kernels, written once for CUDA and OpenCL. The inputs hold whole numbers from 0 to 6.
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL(name) kernel void name(global const float *a, global const float *b, global float *c, int n)
#define SHARED local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define COUNT(cell) atomic_add((volatile global int *)(cell), 1)
#define THREAD_X ((int)get_local_id(0))
#define THREAD_Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define COLUMN ((int)get_global_id(0))
#define ROW ((int)get_global_id(1))
#else
#define KERNEL(name) __global__ void name(const float *a, const float *b, float *c, int n)
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define COUNT(cell) atomicAdd((int *)(cell), 1)
#define THREAD_X ((int)threadIdx.x)
#define THREAD_Y ((int)threadIdx.y)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define COLUMN ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ROW ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#endif

KERNEL(naive)
{
    int row = ROW, column = COLUMN;
    if (row >= n || column >= n) return;
    float dot = 0;
    for (int i = 0; i < n; i++) dot += a[row * n + i] * b[i * n + column];
    c[row * n + column] = dot;
}

KERNEL(tiled)
{
    SHARED float left[16][16], right[16][16];
    int x = THREAD_X, y = THREAD_Y, row = ROW, column = COLUMN;
    float dot = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        BARRIER();
        for (int i = 0; i < 16; i++) dot += left[y][i] * right[i][x];
        BARRIER();
    }
    if (row < n && column < n) c[row * n + column] = dot;
}

// Every term goes through global memory, so every access needs the race check.
KERNEL(in_place)
{
    int row = ROW, column = COLUMN;
    c[row * n + column] = 0;
    for (int i = 0; i < n; i++) c[row * n + column] += a[row * n + i] * b[i * n + column];
}

// A 16x16 block computes 64x16 outputs, four for each thread, in a local array.
KERNEL(local_array)
{
    int first_row = ROW * 4, column = COLUMN;
    if (first_row >= n) return;
    float dots[4] = {0, 0, 0, 0};
    for (int i = 0; i < n; i++) {
        float right = b[i * n + column];
        for (int j = 0; j < 4; j++) dots[j] += a[(first_row + j) * n + i] * right;
    }
    for (int j = 0; j < 4; j++) c[(first_row + j) * n + column] = dots[j];
}

KERNEL(doubles)
{
    int row = ROW, column = COLUMN;
    double dot = 0;
    for (int i = 0; i < n; i++) dot += (double)a[row * n + i] * b[i * n + column] / (i + 1.0);
    c[row * n + column] = dot;
}

KERNEL(add)
{
    int i = ROW * n + COLUMN;
    c[i] = a[i] + b[i];
}

KERNEL(transpose)
{
    SHARED float tile[16][17];
    tile[THREAD_Y][THREAD_X] = a[ROW * n + COLUMN];
    BARRIER();
    c[(BLOCK_X * 16 + THREAD_Y) * n + BLOCK_Y * 16 + THREAD_X] = tile[THREAD_X][THREAD_Y];
}

KERNEL(stencil)
{
    int row = ROW, column = COLUMN;
    float sum = 0;
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++)
            if (row + down >= 0 && row + down < n && column + across >= 0 && column + across < n)
                sum += a[(row + down) * n + column + across];
    c[row * n + column] = sum / 9;
}

KERNEL(reduce)
{
    SHARED float sums[256];
    int own = THREAD_Y * 16 + THREAD_X, i = ROW * n + COLUMN;
    sums[own] = a[i] * b[i];
    BARRIER();
    for (int reach = 128; reach > 0; reach /= 2) {
        if (own < reach) sums[own] += sums[own + reach];
        BARRIER();
    }
    if (own == 0) c[i] = sums[0];
}

KERNEL(histogram)
{
    int i = ROW * n + COLUMN;
    COUNT(&c[(int)a[i] * 7 + (int)b[i]]);
}

// Neighbouring threads take different branches, and loop for different lengths.
KERNEL(divergent)
{
    int i = ROW * n + COLUMN, steps = 0;
    for (int value = i % 97 + 1; value != 1; steps++) {
        if (value % 2)
            value = 3 * value + 1;
        else
            value /= 2;
    }
    c[i] = steps;
}
