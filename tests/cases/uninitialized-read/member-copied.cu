// A member that nothing has set is only copied along, which is no error.
struct Body {
    float place, speed, colour[2];
};

__global__ void start(Body *bodies)
{
    bodies[threadIdx.x].place = 1;
    bodies[threadIdx.x].speed = 2;
}

__global__ void move(Body *bodies)
{
    Body body = bodies[threadIdx.x];
    body.place += body.speed;
    bodies[threadIdx.x] = body;
}

int main()
{
    Body host[8], *bodies;
    cudaMalloc(&bodies, sizeof host);
    start<<<1, 8>>>(bodies);
    move<<<1, 8>>>(bodies);
    cudaMemcpy(host, bodies, sizeof host, cudaMemcpyDeviceToHost); // note[uninitialized-read]: 64 of the 128 bytes
    cudaFree(bodies);
    return host[7].place != 3;
}
