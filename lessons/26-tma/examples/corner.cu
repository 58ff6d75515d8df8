// Loads a box that hangs over the corner of a matrix, negates it, and stores it back.
// With the argument "elements" or "no-fence", it makes that mistake.
#include <cstdio>
#include <string_view>

#include "../tma.cuh"
#include "course/cuda_check.hpp"

constexpr int rows = 6;
constexpr int cols = 12;

__global__ void negate(const __grid_constant__ CUtensorMap map, unsigned bytes, bool fences) {
  __shared__ alignas(128) int box[4][8];
  __shared__ Barrier full;
  if (threadIdx.x == 0) {
    full.init(1);
    full.arrive_and_expect(bytes);
    load_box(box, map, 4, 8, full);
  }
  __syncthreads();
  full.wait(0);

  int& mine = box[threadIdx.x / 8][threadIdx.x % 8];
  printf("%4d%s", mine, threadIdx.x % 8 == 7 ? "\n" : "");
  mine = -mine;

  if (fences) fence_for_bulk_copies();
  __syncthreads();
  if (threadIdx.x == 0) {
    store_box(box, map, 4, 8);
    commit_stores();
    wait_for_stores_to_read();
  }
}

int main(int argc, char** argv) {
  const std::string_view mistake = argc > 1 ? argv[1] : "";
  int* matrix = nullptr;
  CUDA_CHECK(cudaMallocManaged(&matrix, rows * cols * sizeof(int)));
  for (int i = 0; i < rows * cols; ++i) matrix[i] = i;

  const cuuint64_t sizes[] = {cols, rows};
  const cuuint64_t row_bytes[] = {cols * sizeof(int)};
  const cuuint32_t box[] = {8, 4};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map;
  const CUresult result =
      cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, sizes, row_bytes, box,
                             steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                             CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) return 1;

  negate<<<1, 32>>>(map, mistake == "elements" ? 32 : 32 * sizeof(int), mistake != "no-fence");
  CUDA_CHECK(cudaDeviceSynchronize());
  std::printf("The last row is now");
  for (int col = 0; col < cols; ++col) std::printf(" %d", matrix[(rows - 1) * cols + col]);
  std::printf("\n");
  CUDA_CHECK(cudaFree(matrix));
}
