version: 1
title: Dot product
files:
  stub: ../../student_template/lab7.cu
  solution: ../../reference/solutions/lab7.cu
  reference: ../../reference/dot_product.c

signature: cudaError_t dot_product(const float *a, const float *b, float *result, int n)
shapes:
  a: [1, n]
  b: [1, n]
  result: [1, 1]
work: n
terms: n

cases:
  - {name: one-element, sizes: {n: 1}}
  - {name: small, sizes: {n: 5}}
  - {name: under-32, sizes: {n: 31}}
  - {name: over-32, sizes: {n: 33}}
  - {name: real-values, sizes: {n: 100}, values: real}
  - {name: under-256, sizes: {n: 255}}
  # Block multiples hide most mistakes, so a nearly right file earns something.
  - {name: whole-256, sizes: {n: 256}}
  - {name: whole-16384, sizes: {n: 16384}}
  - {name: over-256, sizes: {n: 257}}
  - {name: over-1024, sizes: {n: 1100}}
  - {name: partial-block, sizes: {n: 4099}}
  - {name: large, sizes: {n: 300007}}

requirements:
  - name: kernels do the arithmetic
    counter: downloaded_work
    at_least: n / 2
    cases: [whole-16384, large]
    cap: 0
    explanation: >
      The products and their sum must be computed on the device. The host's part is to move the data and launch the
      kernel.
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [whole-16384, large]
    cap: 30
    explanation: >
      A GPU is fast only when many threads each do a small part of the work. Add the products up in pairs, so that
      no thread walks through all of them.
  - name: blocks add up their own products first
    counter: atomics
    at_most: n / 16
    cases: [large]
    cap: 30
    explanation: >
      Atomic additions to one address take turns. Reduce each block's products to one number, in shared memory, and
      add only that to the total.
  - name: the products stay on the device
    counter: downloaded_bytes
    at_most: 4 * n / 16
    cases: [large]
    cap: 30
    explanation: >
      Reduce the products on the device, and copy back the total.

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes

hints:
  not-started: >
    Many threads must produce one number. Each block adds up its own products in shared memory, halving their count
    in each step, and one of its threads adds the block's sum to the total.
  missing-sync: >
    Each step of the reduction reads sums that other threads wrote in the step before.
  barrier-divergence: >
    Threads drop out of the additions as the reduction narrows, but all of them must reach every barrier.
  global-race: >
    Blocks cannot wait for each other, and `+=` is a read followed by a write. Two blocks can both read the old
    total.
  uninitialized-read: >
    Neither shared memory nor new device memory starts at zero. That goes for the total, and for the cells of
    threads past the end.

gpu:
  bytes: 8 * n
  blas: sdot
  cases:
    - {name: gpu-16m, sizes: {n: 16777216}}
