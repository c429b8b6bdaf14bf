# docs/writing-a-lab.md describes every key. Beside this file are stub.cu, solution.cu, reference.c and README.md.
version: 1
title: Scale a matrix

# `const T *` is an input and `T *` an output; T is int, float or double. Every case gives the other parameters.
signature: cudaError_t scale(const float *a, float *out, float factor, int rows, int cols)
shapes:
  a: [rows, cols]
  out: [rows, cols]
work: rows * cols # inner-loop steps of a plain solution
terms: 1          # how many terms are added up for one output element

# Exact values, the default, suit sums and products. With division or math functions, give each case `values: real`.
cases:
  - {name: one-element, sizes: {factor: 3, rows: 1, cols: 1}}
  - {name: small, sizes: {factor: 2, rows: 3, cols: 5}}
  - {name: real-values, sizes: {factor: 0.3, rows: 17, cols: 15}, values: real}
  - {name: square, sizes: {factor: -2, rows: 64, cols: 64}}
  - {name: tall, sizes: {factor: 0.5, rows: 1100, cols: 3}}
  - {name: wide, sizes: {factor: 5, rows: 2, cols: 1100}}
  - {name: large, sizes: {factor: 1.5, rows: 250, cols: 259}, weight: 2}

requirements:
  - name: kernels do the arithmetic
    counter: downloaded_work
    at_least: rows * cols / 2
    cases: [square, large]
    cap: 0
    explanation: The products must be computed on the device.
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [square, large]
    cap: 30
    explanation: Give each element a thread of its own.

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes # or score, findings, hints

hints:
  not-started: Each element needs one multiplication, and no element depends on another.
