// Paints a chessboard correctly, but slowly.
#include "../example.h"

const int SIDE = 128;

__global__ void chessboard(int *board)
{
    int row = blockIdx.x * 32 + threadIdx.x;
    int col = blockIdx.y * 32 + threadIdx.y;
    board[row * SIDE + col] = (row + col) % 2;
}

int main()
{
    static int board[SIDE * SIDE];
    int *d_board = allocate(SIDE * SIDE);
    chessboard<<<dim3(SIDE / 32, SIDE / 32), dim3(32, 32)>>>(d_board);
    CUDA_CHECK(cudaGetLastError());
    download(board, d_board, SIDE * SIDE);
    show(board, 1, 8);
}

// cugrade reports uncoalesced on line 10
