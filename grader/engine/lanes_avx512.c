// mk/engine.mk compiles this file for AVX-512.
#ifdef __x86_64__
#define LANE_CODE lanes_avx512
#define LANE_CODE_NAME "AVX-512"
#include "engine/lanes_code.h"
#endif
