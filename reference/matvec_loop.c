// Row i of ys is the matrix a times row i of xs.
void reference(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    for (int i = 0; i < count; i++) {
        for (int row = 0; row < rows; row++) {
            double sum = 0;
            for (int col = 0; col < cols; col++) sum += (double)a[row * cols + col] * xs[i * cols + col];
            ys[i * rows + row] = (float)sum;
        }
    }
}
