// Its faulty twin, put right.
#include <sys/socket.h>

int main()
{
    return 0;
}
