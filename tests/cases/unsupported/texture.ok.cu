// Its faulty twin, put right.
int main()
{
    cudaDeviceSynchronize();
}
