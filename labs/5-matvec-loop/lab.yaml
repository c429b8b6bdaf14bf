version: 1
title: Matrix-vector loop
files:
  stub: ../../student_template/lab5.cu
  solution: ../../reference/solutions/lab5.cu
  reference: ../../reference/matvec_loop.c

signature: cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
shapes:
  a: [rows, cols]
  xs: [count, cols]
  ys: [count, rows]
work: rows * cols * count
terms: cols

cases:
  - {name: one-element, sizes: {rows: 1, cols: 1, count: 1}}
  - {name: one-column, sizes: {rows: 9, cols: 1, count: 2}}
  - {name: one-row, sizes: {rows: 1, cols: 7, count: 3}}
  - {name: small, sizes: {rows: 3, cols: 5, count: 2}}
  - {name: around-8, sizes: {rows: 9, cols: 7, count: 4}}
  - {name: one-vector, sizes: {rows: 17, cols: 15, count: 1}}
  - {name: real-values, sizes: {rows: 14, cols: 19, count: 3}, values: real}
  - {name: around-32, sizes: {rows: 31, cols: 33, count: 5}}
  # Square block multiples hide most mistakes, so a nearly right file earns something.
  - {name: square-32, sizes: {rows: 32, cols: 32, count: 2}}
  - {name: square-256, sizes: {rows: 256, cols: 256, count: 2}}
  - {name: partial-block, sizes: {rows: 70, cols: 290, count: 3}}
  - {name: tall, sizes: {rows: 1100, cols: 3, count: 2}}
  - {name: wide, sizes: {rows: 2, cols: 1100, count: 3}}
  - {name: large, sizes: {rows: 250, cols: 254, count: 12}}

requirements:
  - name: kernels do the arithmetic
    counter: downloaded_work
    at_least: 1.25 * rows * cols * count
    cases: [square-256, large]
    cap: 0
    explanation: >
      The products and their sums must be computed on the device. The host's part is to move the data and launch the
      kernel.
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [square-256, large]
    cap: 30
    explanation: >
      A GPU is fast only when many threads each do a small part of the work. Give each row of the matrix at least
      one thread of its own.
  - name: the matrix is uploaded once
    counter: uploaded_bytes
    at_most: 3 * 4 * (rows * cols + count * cols + count * rows)
    cases: [large]
    cap: 30
    explanation: >
      Device memory keeps its contents between launches, and a copy is slower than this kernel. Copy `a` to the
      device before the loop, not inside it.
  - name: each vector has its own launch
    counter: launches
    at_least: count
    cases: [large]
    explanation: >
      This lab is about a host loop that launches a kernel many times. Launch once for each vector.

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes

hints:
  not-started: >
    Device memory keeps its contents between launches. Upload the matrix once, then loop over the vectors on the
    host, with one launch for each.
  index-formula: >
    The input vectors are `cols` long and the output vectors are `rows` long, so the two step through their arrays
    at different rates. Adding to a pointer counts elements, not bytes.
  copy-size: >
    `cudaMemcpy` counts bytes. An input vector has `cols` floats, and an output vector has `rows`.
  unchecked-error: >
    Every CUDA call returns an error code, but a launch returns nothing: its error waits until you ask for it.
  leak: >
    Device memory stays allocated after your function returns, unless you give it back.

gpu:
  bytes: 4 * rows * cols * count
  blas: sgemv
  cases:
    - {name: gpu-4096, sizes: {rows: 4096, cols: 4096, count: 16}}
