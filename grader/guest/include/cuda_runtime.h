// All that nvcc gives a .cu file without being asked. clang reads it from a precompiled header.
#pragma once

// The helpers of NVIDIA's samples, which many tutorials copy, look for these.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#include "cuda_runtime_api.h"
#include "vector_types.h"

#ifdef __CUDA__
// The device's declarations come first, so that the C++ library's `using` lines take them in.
#include "device_atomic_functions.h"
#include "device_functions.h"
#include "device_launch_parameters.h"
#include "math_functions.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>
#endif
