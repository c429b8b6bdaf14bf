// lab 2
// Nothing is written yet.
cudaError_t matrix_add(const float *a, const float *b, float *c, int rows, int cols) // error[not-started]: does not do anything yet
{
    return cudaSuccess;
}
