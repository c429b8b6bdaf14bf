// The two sides add the same floats in opposite orders.
__global__ void total(const float *values, float *sum, int n)
{
    float own = 0;
    for (int i = n - 1; i >= 0; i--) own += values[i];
    *sum = own;
}

int main()
{
    const int n = 200;
    float *values, *sum, wanted = 0;
    cudaMallocManaged(&values, n * sizeof(float));
    cudaMallocManaged(&sum, sizeof(float));
    for (int i = 0; i < n; i++) wanted += values[i] = 1.0f / (i + 1);
    total<<<1, 1>>>(values, sum, n);
    cudaDeviceSynchronize();
    if (*sum != wanted) return 1; // error[wrong-result]: ran with no fault
}
