// Its faulty twin, put right.
#include <stdlib.h>

int main()
{
    int *values = (int *)malloc(4 * sizeof(int));
    values[2] = 7;
    free(values);
}
