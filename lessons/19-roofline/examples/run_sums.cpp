// Calls `column_sums` once: course run --profile sums.cu examples/run_sums.cpp
#include "../kernels.hpp"
#include "floats.hpp"

int main(int argc, char** argv) {
  const int rows = size_from(argc, argv, 1 << 15);
  const int columns = 256;
  const Floats matrix(rows * columns), sums(columns);
  column_sums(matrix.data, sums.data, rows, columns);
  CUDA_CHECK(cudaDeviceSynchronize());
}
