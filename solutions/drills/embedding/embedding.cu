// Drill embedding: look up embeddings.
#include "course/cuda_check.hpp"

constexpr int threads_per_block = 128;
constexpr int padding_id = -1;

// One block copies one row.
__global__ void embed_kernel(const int* ids, const float* table, float* out, int dim) {
  const size_t token = blockIdx.x;
  const int id = ids[token];
  for (int column = threadIdx.x; column < dim; column += blockDim.x) {
    out[token * dim + column] =
        id == padding_id ? 0.0f : table[static_cast<size_t>(id) * dim + column];
  }
}

void embed(const int* ids, const float* table, float* out, int tokens, int dim) {
  embed_kernel<<<tokens, threads_per_block>>>(ids, table, out, dim);
  CUDA_CHECK(cudaGetLastError());
}
