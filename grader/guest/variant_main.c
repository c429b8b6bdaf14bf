// The main() of a program that holds several edited copies of a whole program.
#include "guest/harness.h"

int cugrade_main(int variant, int argc, char **argv);

int main(int argc, char **argv)
{
    return cugrade_main(cugrade_greeting.variant, argc, argv);
}
