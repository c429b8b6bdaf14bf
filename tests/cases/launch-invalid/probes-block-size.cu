// Changing the first size would make the last line fail, which is not a second mistake.
__global__ void nothing()
{
}

int main()
{
    int threads = 4096; // error[launch-invalid]: over the limit
    for (;; threads /= 2) {
        nothing<<<1, threads>>>();
        if (cudaGetLastError() == cudaSuccess) break;
    }
    return threads != 1024;
}
