// The host writes through a pointer that was never allocated.
#include <stdlib.h>

int main()
{
    int *values = NULL;
    values[2] = 7; // error[crash]: null pointer
    free(values);
}
