version: 1
title: Coalesced transpose
files:
  stub: ../../student_template/lab6.cu
  solution: ../../reference/solutions/lab6.cu
  reference: ../../reference/transpose.c

signature: cudaError_t transpose(const float *a, float *t, int rows, int cols)
shapes:
  a: [rows, cols]
  t: [cols, rows]
work: rows * cols
terms: 1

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
  - {name: square-128, sizes: {rows: 128, cols: 128}}
  - {name: partial-tile, sizes: {rows: 32, cols: 70}}
  - {name: tall, sizes: {rows: 1100, cols: 3}}
  - {name: wide, sizes: {rows: 2, cols: 1100}}
  # Every row of these starts on a sector, so a coalesced access wastes nothing.
  - {name: aligned, sizes: {rows: 192, cols: 320}}
  - {name: large, sizes: {rows: 250, cols: 259}}

requirements:
  - name: the work is shared among threads
    counter: parallelism
    at_least: 16
    cases: [square-128, large]
    cap: 30
    explanation: >
      A GPU is fast only when many threads each do a small part of the work. Give each tile a block of its own.
  - name: loads are coalesced
    counter: load_sector_ratio
    at_most: 1.5
    cases: [square-128, aligned]
    cap: 30
    explanation: >
      Global memory moves in 32-byte sectors. Neighbours in `threadIdx.x` should read neighbouring elements of a row
      of `a`.
  - name: stores are coalesced
    counter: store_sector_ratio
    at_most: 1.5
    cases: [square-128, aligned]
    cap: 30
    explanation: >
      Global memory moves in 32-byte sectors. Neighbours in `threadIdx.x` should write neighbouring elements of a
      row of `t`, so turn each tile round in shared memory.
  - name: the tiles are in shared memory
    counter: shared_load_bytes
    at_least: 4 * rows * cols / 2
    cases: [square-128, large]
    cap: 30
    explanation: >
      The kernel reads a tile of `a` into a `__shared__` array, and writes it out to `t` turned round.
  - name: the tile avoids bank conflicts
    counter: bank_conflict_rate
    at_most: 1.5
    cases: [square-128, aligned]
    cap: 70
    explanation: >
      Shared memory has 32 banks, and floats that are 32 apart share one. Lay the tile out so that the cells of one
      column fall in different banks.

points: {cases: 75, requirements: 10, error_handling: 10, frees: 5}
feedback: fixes

hints:
  not-started: >
    A transpose reads rows and writes columns, and memory is fast only along rows. Read a tile along rows into
    shared memory, and write it out along rows from there.
  index-formula: >
    Two things swap: the tile's place in the grid, and the cell's place in the tile. The rows of `a` are `cols`
    long, and the rows of `t` are `rows` long.
  missing-sync: >
    A thread writes out a cell that another thread read in.
  barrier-divergence: >
    A thread with nothing to read may still have something to write, and must reach the barrier.
  bounds-guard: >
    `a` and `t` have different shapes, so the read and the write each need their own test.

gpu:
  bytes: 8 * rows * cols
  blas: sgeam
  cases:
    - {name: gpu-4096, sizes: {rows: 4096, cols: 4096}}
