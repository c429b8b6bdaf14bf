// See twin_main.cu.
#include <stdio.h>

static __constant__ int extra;

static __global__ void show()
{
    printf("%d\n", 200 + extra);
}

void show_other()
{
    show<<<1, 1>>>();
}
