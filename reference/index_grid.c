// Each element holds its own row in one table, and its own column in the other.
void reference(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
{
    (void)block_x;
    (void)block_y;
    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col++) {
            row_of[row * cols + col] = row;
            col_of[row * cols + col] = col;
        }
    }
}
