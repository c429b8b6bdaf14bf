// The variant of the vector code that every processor runs, and the choice among the variants.
#define LANE_CODE lanes_baseline
#define LANE_CODE_NAME "baseline"
#include "engine/lanes_code.h"

#ifdef __x86_64__
extern const LaneCode lanes_avx2, lanes_avx512;

const LaneCode *const *lanes_available(void)
{
    static const LaneCode *const variants[] = {&lanes_avx512, &lanes_avx2, &lanes_baseline, NULL};
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi"))
        return variants + 2;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? variants : variants + 1;
}
#else
const LaneCode *const *lanes_available(void)
{
    static const LaneCode *const variants[] = {&lanes_baseline, NULL};
    return variants;
}
#endif
