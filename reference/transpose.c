// a is rows x cols, and t is cols x rows.
void reference(const float *a, float *t, int rows, int cols)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++) t[col * rows + row] = a[row * cols + col];
}
