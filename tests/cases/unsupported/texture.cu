// Texture objects are real CUDA that the simulator lacks.
int main()
{
    cudaDestroyTextureObject(0); // warning[unsupported]: cudaDestroyTextureObject
}
