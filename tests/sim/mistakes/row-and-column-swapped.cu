// kind: out-of-bounds
// Row and column trade places in the flat index, which leaves a matrix that is not square.
#include <cstdio>
#include <vector>

__global__ void addRowNumber(int* matrix, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || col >= cols) return;
#ifdef FIXED
  matrix[row * cols + col] += row;
#else
  matrix[col * cols + row] += row;  // here
#endif
}

int main() {
  const int rows = 12, cols = 20;
  const size_t bytes = rows * cols * sizeof(int);
  std::vector<int> host(rows * cols, 100);
  int* matrix;
  cudaMalloc(&matrix, bytes);
  cudaMemcpy(matrix, host.data(), bytes, cudaMemcpyHostToDevice);
  addRowNumber<<<dim3((cols + 7) / 8, (rows + 7) / 8), dim3(8, 8)>>>(matrix, rows, cols);
  cudaMemcpy(host.data(), matrix, bytes, cudaMemcpyDeviceToHost);
  printf("%d %d\n", host[cols], host[rows * cols - 1]);
  cudaFree(matrix);
  return 0;
}
