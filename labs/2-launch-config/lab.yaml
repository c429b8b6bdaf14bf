version: 1
title: Launch configuration
files:
  stub: ../../student_template/lab2.cu
  solution: ../../reference/solutions/lab2.cu
  reference: ../../reference/matrix_add.c

signature: cudaError_t matrix_add(const float *a, const float *b, float *c, int rows, int cols)
shapes:
  a: [rows, cols]
  b: [rows, cols]
  c: [rows, cols]
work: rows * cols
terms: 2

cases:
  - {name: one-element, sizes: {rows: 1, cols: 1}}
  - {name: one-row, sizes: {rows: 1, cols: 7}}
  - {name: one-column, sizes: {rows: 9, cols: 1}}
  - {name: small, sizes: {rows: 3, cols: 5}}
  - {name: around-8, sizes: {rows: 9, cols: 7}}
  - {name: around-16, sizes: {rows: 15, cols: 17}}
  - {name: real-values, sizes: {rows: 19, cols: 14}, values: real}
  - {name: around-32, sizes: {rows: 33, cols: 31}}
  # Square block multiples hide most mistakes, so a nearly right file earns something.
  - {name: square-32, sizes: {rows: 32, cols: 32}}
  - {name: square-64, sizes: {rows: 64, cols: 64}}
  - {name: partial-block, sizes: {rows: 32, cols: 70}}
  - {name: tall, sizes: {rows: 1100, cols: 3}}
  - {name: wide, sizes: {rows: 2, cols: 1100}}
  - {name: large, sizes: {rows: 250, cols: 259}}

requirements:
  - name: kernels do the arithmetic
    counter: downloaded_work
    at_least: rows * cols / 2
    cases: [square-64, large]
    cap: 0
    explanation: >
      The sums must be computed on the device. The host's part is to move the data and launch the kernel.
  - name: kernels read both inputs
    counter: global_load_bytes
    at_least: 1.25 * 4 * rows * cols
    cases: [large]
    cap: 0
    explanation: >
      Copy both `a` and `b` to the device, and add them there.
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [square-64, large]
    cap: 30
    explanation: >
      A GPU is fast only when many threads each do a small part of the work. Launch enough threads to give each
      element its own.

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes

hints:
  not-started: >
    The device has its own memory. The host allocates some, copies the inputs there, launches the kernel, copies the
    result back and frees the memory.
  launch-invalid: >
    A block holds from 1 to 1,024 threads, and no side of a block or a grid can be 0. Fix the block's size, and let
    the grid grow with the matrix.
  grid-too-small: >
    Integer division rounds down, and a partly filled block at the edge still has to be launched. The kernel takes
    its column from x and its row from y.
  host-pointer: >
    `a`, `b` and `c` point into the host's memory, which a kernel cannot reach.
  copy-size: >
    `cudaMalloc` and `cudaMemcpy` count bytes, not elements.
  unchecked-error: >
    Every CUDA call returns an error code, but a launch returns nothing: its error waits until you ask for it.
  leak: >
    Device memory stays allocated after your function returns, unless you give it back.

gpu:
  bytes: 12 * rows * cols
  blas: sgeam
  cases:
    - {name: gpu-4096, sizes: {rows: 4096, cols: 4096}}
