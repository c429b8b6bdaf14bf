// Several files in three languages, with -D and -I. Both CUDA files have a static kernel of the same name.
#include "../expect.h"

#include <parts.h>

static __global__ void kernel(int value)
{
    EXPECT(value == SIZE);
}

template <class T> __global__ void nothing(T);

int main()
{
    nothing<<<1, 1>>>(0);
    kernel<<<1, 1>>>(7);
    EXPECT(doubled_on_device(4) == 8 && tripled(4) == 12 && from_c() == SIZE);
    return finish();
}
