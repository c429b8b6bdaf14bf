// OpenMP on one thread. Its pragmas are ignored, but a team whose members only ask who they are runs them in turn.
#pragma once

#include <time.h>

__attribute__((weak)) int cugrade_team_wanted = 1, cugrade_team_size = 1, cugrade_team_member = 0;

// In the place of `#pragma omp parallel`.
#define CUGRADE_TEAM(size)                                                                            \
    for (cugrade_team_size = (size), cugrade_team_member = 0;                                         \
         cugrade_team_member < cugrade_team_size || (cugrade_team_size = 1, cugrade_team_member = 0); \
         cugrade_team_member++)

static inline void omp_set_num_threads(int count)
{
    cugrade_team_wanted = count > 0 ? count : 1;
}
static inline void omp_set_dynamic(int is_dynamic)
{
    (void)is_dynamic;
}
static inline int omp_in_parallel(void)
{
    return cugrade_team_size > 1;
}
static inline int omp_get_num_threads(void)
{
    return cugrade_team_size;
}
static inline int omp_get_max_threads(void)
{
    return 1;
}
static inline int omp_get_num_procs(void)
{
    return 1;
}
static inline int omp_get_thread_num(void)
{
    return cugrade_team_member;
}
static inline double omp_get_wtime(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}
