# A tiny lab for the lessons that need one, so that they give away none of the course's solutions.
version: 1
title: Doubling
files:
  stub: stub.cu
  reference: reference.c

signature: cudaError_t twice(const float *x, float *y, int n)
shapes:
  x: [1, n]
  y: [1, n]
work: n
terms: 1

cases:
  - {name: small, sizes: {n: 5}}
  - {name: large, sizes: {n: 1000}}

requirements:
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [large]
    cap: 30
    explanation: Give each element a thread of its own.

points: {cases: 90, requirements: 10, error_handling: 0, frees: 0}
