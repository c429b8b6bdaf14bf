// The sum of a[i] * b[i].
void reference(const float *a, const float *b, float *result, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += (double)a[i] * b[i];
    *result = (float)sum;
}
