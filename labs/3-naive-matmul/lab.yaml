version: 1
title: Naive matrix multiplication
files:
  stub: ../../student_template/lab3.cu
  solution: ../../reference/solutions/lab3.cu
  reference: ../../reference/matmul.c

signature: cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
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
  - {name: deep, sizes: {m: 3, n: 2, k: 1030}}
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

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes

hints:
  not-started: >
    One element of `c` is one row of `a` times one column of `b`. Give each element a thread, and let the thread
    loop over the `k` products.
  index-formula: >
    In a row-major matrix, an element's index is its row times the length of a row, plus its column. The rows of `a`
    are `k` long; those of `b` and `c` are `n` long.
  bounds-guard: >
    The grid overhangs `c`, which has `m` rows and `n` columns. A thread that lands outside must do nothing.
  grid-too-small: >
    The grid has to cover `c`. Each of its axes needs enough blocks, rounded up, for the side that the kernel takes
    from that axis.
  uninitialized-read: >
    Neither a new variable nor new device memory starts at zero.
  unchecked-error: >
    Every CUDA call returns an error code, but a launch returns nothing: its error waits until you ask for it.
  leak: >
    Device memory stays allocated after your function returns, unless you give it back.

gpu:
  flops: 2 * m * n * k
  blas: sgemm
  cases:
    - {name: gpu-512, sizes: {m: 512, n: 512, k: 512}}
    - {name: gpu-1024, sizes: {m: 1024, n: 1024, k: 1024}}
