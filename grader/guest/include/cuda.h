// Tutorials include the driver API and use only the runtime.
#pragma once

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
