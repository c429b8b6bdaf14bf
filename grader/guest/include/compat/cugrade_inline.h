// How our helpers are declared. They leave no frame and no line of their own, so that a finding is on the student's.
#pragma once

#if defined(__CUDA__)
#define CUGRADE_INLINE inline __attribute__((always_inline, nodebug))
#elif defined(__CUDACC__)
#define CUGRADE_INLINE __forceinline__
#else
#define CUGRADE_INLINE inline
#endif
#define CUGRADE_DEVICE CUGRADE_INLINE __device__
#define CUGRADE_BOTH CUGRADE_INLINE __host__ __device__
