// The program opens a socket.
#include <sys/socket.h>

int main()
{
    return socket(AF_INET, SOCK_STREAM, 0) < 0; // error[forbidden-call]: `socket`
}
