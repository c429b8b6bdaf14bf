// A benchmark that makes more calls than the simulator allows.
__global__ void nothing()
{
}

static void step()
{
    nothing<<<1, 1>>>();
}

int main()
{
    const int repeats = 1000000;
    for (int i = 0; i < repeats; i++) step(); // warning[unsupported]: runtime calls
}
