#pragma once

extern __constant__ int weights[2];
extern __device__ int offset;

__device__ int weighted(int value);
void upload_weights();
