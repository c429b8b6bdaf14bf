// Device functions and variables of another file, as with nvcc's -rdc.
#include "../expect.h"
#include "shared.h"

static __global__ void kernel()
{
    EXPECT(weighted(2) == 6 && weights[1] == 4 && offset == 5);
}

int main()
{
    upload_weights();
    kernel<<<1, 1>>>();
    return finish();
}
