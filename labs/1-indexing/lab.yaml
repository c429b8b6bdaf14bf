version: 1
title: Thread indexing
files:
  stub: ../../student_template/lab1.cu
  solution: ../../reference/solutions/lab1.cu
  reference: ../../reference/index_grid.c

signature: cudaError_t index_grid(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
shapes:
  row_of: [rows, cols]
  col_of: [rows, cols]
work: rows * cols
terms: 1

cases:
  - {name: one-element, sizes: {rows: 1, cols: 1, block_x: 1, block_y: 1}}
  - {name: one-row, sizes: {rows: 1, cols: 11, block_x: 4, block_y: 2}}
  - {name: one-column, sizes: {rows: 13, cols: 1, block_x: 2, block_y: 4}}
  - {name: one-block, sizes: {rows: 3, cols: 9, block_x: 9, block_y: 3}}
  - {name: smaller-than-a-block, sizes: {rows: 3, cols: 5, block_x: 8, block_y: 4}}
  - {name: ragged, sizes: {rows: 7, cols: 11, block_x: 4, block_y: 3}}
  # Square matrices of whole square blocks hide most mistakes, so a nearly right kernel earns something.
  - {name: square-16, sizes: {rows: 16, cols: 16, block_x: 8, block_y: 8}}
  - {name: square-64, sizes: {rows: 64, cols: 64, block_x: 16, block_y: 16}}
  - {name: whole-blocks, sizes: {rows: 6, cols: 27, block_x: 9, block_y: 3}}
  - {name: around-16, sizes: {rows: 15, cols: 17, block_x: 16, block_y: 16}}
  - {name: around-32, sizes: {rows: 33, cols: 31, block_x: 32, block_y: 32}}
  - {name: tall, sizes: {rows: 1100, cols: 3, block_x: 2, block_y: 64}}
  - {name: wide, sizes: {rows: 2, cols: 1100, block_x: 256, block_y: 1}}
  - {name: large, sizes: {rows: 250, cols: 259, block_x: 9, block_y: 3}}

requirements:
  - name: each thread works out its own position
    counter: uploaded_and_loaded_bytes
    at_most: rows * cols
    cases: [square-64, large]
    cap: 0
    explanation: >
      A thread's row and column follow from `threadIdx`, `blockIdx` and `blockDim`, so the kernel needs nothing that
      the host has worked out.
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [square-64, large]
    cap: 30
    explanation: >
      A GPU is fast only when many threads each do a small part of the work. Give each element a thread of its own.
  - name: blocks are no larger than the given shape
    counter: block_threads
    at_most: block_x * block_y
    cases: [square-64, large]
    explanation: >
      Launch blocks of `block_x` by `block_y` threads, as the stub does. The kernel must work for any block shape.
  - name: blocks are no smaller than the given shape
    counter: block_threads
    at_least: block_x * block_y
    cases: [square-64, large]
    explanation: >
      Launch blocks of `block_x` by `block_y` threads, as the stub does. The kernel must work for any block shape.

points: {cases: 88, requirements: 12, error_handling: 0, frees: 0}
feedback: fixes

hints:
  not-started: >
    Every thread runs the same kernel. Only `threadIdx` and `blockIdx` differ, so a thread must work out from them
    which element is its own.
  index-formula: >
    Along each axis, a thread's position is the threads in all the blocks before its own, plus its place inside its
    block. In memory, each row starts one whole row's length after the last.
  bounds-guard: >
    The grid is made of whole blocks, so it overhangs the matrix. A thread that lands outside must do nothing. The
    last row is number `rows - 1`.
  grid-too-small: >
    Integer division rounds down, and a partly filled block at the edge still has to be launched.

gpu:
  bytes: 8 * rows * cols
  cases:
    - {name: gpu-4096, sizes: {rows: 4096, cols: 4096, block_x: 32, block_y: 8}}
