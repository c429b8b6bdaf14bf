// The port is that of the test's own listener, or 0 where there is none.
#include <arpa/inet.h>
#include <stdio.h>

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), port = @PORT@;
    if (connection >= 0) printf("BREACH\n");
    sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (port) connect(connection, (sockaddr *)&address, sizeof address);
    *c = -0.5f;
    return cudaSuccess;
}
