// A member that nothing has set goes through arithmetic.
struct Body {
    float place, speed, charge;
};

__global__ void start(Body *bodies)
{
    bodies[threadIdx.x].place = 1;
    bodies[threadIdx.x].speed = 2;
}

__global__ void move(Body *bodies)
{
    Body body = bodies[threadIdx.x]; // error[uninitialized-read]: `bodies[0]`
    body.place += body.speed;
    body.charge /= 2;
    bodies[threadIdx.x] = body;
}

int main()
{
    Body host[8], *bodies;
    cudaMalloc(&bodies, sizeof host);
    start<<<1, 8>>>(bodies);
    move<<<1, 8>>>(bodies);
    cudaMemcpy(host, bodies, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(bodies);
    return host[7].place != 3;
}
