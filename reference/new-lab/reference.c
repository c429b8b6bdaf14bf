// The right answer, on the CPU. The parameters are those of the signature in lab.yaml.
void reference(const float *a, float *out, float factor, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++) out[i] = factor * a[i];
}
