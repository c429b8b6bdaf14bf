// Is in every program that is built for a real GPU.
#include <stdio.h>

// As on a terminal: what was printed survives a crash, and stays in order with standard error.
__attribute__((constructor(101))) static void start(void)
{
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}
