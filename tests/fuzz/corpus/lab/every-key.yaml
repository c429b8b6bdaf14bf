version: 1
title: Scale
files: {stub: stub.cu, solution: solution.cu, reference: scale.c}
signature: cudaError_t scale(const float *a, float *b, int m, int n)
shapes: {a: [m, n], b: [1, m * n]}
work: m * n
terms: 1
cases:
  - {name: one, sizes: {m: 1, n: 1}}
  - {name: real, sizes: {m: 3, n: 50}, values: real}
requirements:
  - {name: parallel, counter: parallelism, at_least: (m + n) / 2, cases: [real], cap: 30, explanation: Use threads.}
points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes
hints: {leak: Free it.}
gpu: {flops: m * n, cases: [{name: big, sizes: {m: 512, n: 512}}]}
