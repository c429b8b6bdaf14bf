cudaError_t twice(const float *x, float *y, int n)
{
    // TODO: store 2 * x[i] in y[i].
    return cudaSuccess;
}
