version: 1
title: Tiled matrix multiplication
files:
  stub: ../../student_template/lab4.cu
  solution: ../../reference/solutions/lab4.cu
  reference: ../../reference/matmul.c

signature: cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
shapes:
  a: [m, k]
  b: [k, n]
  c: [m, n]
work: m * n * k
terms: k

cases:
  - {name: one-element, sizes: {m: 1, n: 1, k: 1}}
  - {name: small, sizes: {m: 3, n: 5, k: 2}}
  - {name: one-column, sizes: {m: 9, n: 1, k: 4}}
  - {name: one-row, sizes: {m: 1, n: 7, k: 6}}
  - {name: around-8, sizes: {m: 7, n: 9, k: 10}}
  - {name: around-16, sizes: {m: 17, n: 15, k: 18}}
  - {name: real-values, sizes: {m: 13, n: 20, k: 35}, values: real}
  - {name: around-32, sizes: {m: 31, n: 33, k: 29}}
  # Square block multiples hide most mistakes, so a nearly right file earns something.
  - {name: square-32, sizes: {m: 32, n: 32, k: 32}}
  - {name: square-128, sizes: {m: 128, n: 128, k: 128}}
  - {name: partial-tile, sizes: {m: 32, n: 64, k: 70}}
  - {name: tall, sizes: {m: 1100, n: 3, k: 2}}
  - {name: wide, sizes: {m: 2, n: 1100, k: 3}}
  - {name: large, sizes: {m: 250, n: 254, k: 251}}

requirements:
  - name: kernels do the arithmetic
    counter: downloaded_work
    at_least: 1.25 * m * n * k
    cases: [square-128, large]
    cap: 0
    explanation: >
      The products and their sums must be computed on the device. The host's part is to move the data and launch the
      kernel.
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [square-128, large]
    cap: 30
    explanation: >
      A GPU is fast only when many threads each do a small part of the work. Give each element of `c`, or each small
      patch of it, a thread of its own.
  - name: tiles cut the loads from global memory
    counter: global_load_bytes
    at_most: 4 * (2 * (m + 3) * (n + 3) * k) / 4 # 4 bytes each; a partial tile counts as whole
    cases: [square-128, large]
    cap: 30
    explanation: >
      The naive kernel loads 2 x m x n x k floats, and this lab allows a quarter of that. Have each block load a
      tile of `a` and a tile of `b` into shared memory once, and let all its threads compute from those.
  - name: the tiles are in shared memory
    counter: shared_load_bytes
    at_least: m * n * k / 4
    cases: [square-128, large]
    cap: 30
    explanation: >
      The threads of a block share their tiles through `__shared__` arrays, and the inner loop reads from those
      arrays.

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes

hints:
  not-started: >
    The threads of a block need the same rows of `a` and columns of `b`. Let them fetch those together, one tile at
    a time, into shared memory.
  index-formula: >
    A thread has two positions: in its tile, from `threadIdx` alone, and in the matrix. The tile of `a` moves right
    by one tile in each step, and the tile of `b` moves down.
  missing-sync: >
    A tile is written by some threads and read by others. Nobody may read it until all have written, and nobody may
    refill it until all have read.
  barrier-divergence: >
    Every thread of a block must reach every barrier. A thread outside `c` still has its share of each tile to load.
  bounds-guard: >
    A tile can overhang a matrix on either axis. Each load needs its own test, against the sides of the matrix that
    it reads.
  uninitialized-read: >
    Shared memory does not start at zero, and a cell outside the matrix still takes part in the sum.

gpu:
  flops: 2 * m * n * k
  blas: sgemm
  cases:
    - {name: gpu-512, sizes: {m: 512, n: 512, k: 512}}
    - {name: gpu-1024, sizes: {m: 1024, n: 1024, k: 1024}}
