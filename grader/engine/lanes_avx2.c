// mk/engine.mk compiles this file for AVX2.
#ifdef __x86_64__
#define LANE_CODE lanes_avx2
#define LANE_CODE_NAME "AVX2"
#include "engine/lanes_code.h"
#endif
