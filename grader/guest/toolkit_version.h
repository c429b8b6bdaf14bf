// Included first in what nvcc compiles. CUDA 13 changed a layout and some signatures but kept their names.
#pragma once

__attribute__((weak)) int cugrade_toolkit_version = __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10;
