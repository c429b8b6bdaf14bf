// Changing the first size would make the last line fail, which is not a second mistake.
__global__ void nothing()
{
}

int main()
{
    int threads = 4096; // error[launch-invalid]: over the limit
    while (true) {
        nothing<<<1, threads>>>();
        if (cudaGetLastError() == cudaSuccess) break;
        threads /= 2;
    }
    return threads != 1024;
}
