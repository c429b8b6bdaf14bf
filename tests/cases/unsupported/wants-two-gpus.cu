// It gives up before any work, which is no mistake, and no pass.
// warning[unsupported]: so nothing was checked
int main()
{
    int count = 0;
    cudaGetDeviceCount(&count);
    return count < 2 ? 2 : 0;
}
