// kind: out-of-bounds
// The two range checks are joined by || instead of &&, so rows below the image get through.
#include <cstdio>
#include <vector>

__global__ void paint(int* image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
#ifdef FIXED
  bool inside = x < width && y < height;
#else
  bool inside = x < width || y < height;
#endif
  if (inside) image[y * width + x] = 100 * y + x;  // here
}

int main() {
  const int width = 32, height = 20;
  const size_t bytes = width * height * sizeof(int);
  std::vector<int> host(width * height);
  int* image;
  cudaMalloc(&image, bytes);
  paint<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(image, width, height);
  cudaMemcpy(host.data(), image, bytes, cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[width + 1], host[width * height - 1]);
  cudaFree(image);
  return 0;
}
