// Kernels that keep the tensor cores busy, written after the model. It must never be tuned to them.
#include <mma.h>

#include "timing.cuh"

namespace wmma = nvcuda::wmma;

// Each warp keeps four tiles of a in registers, and multiplies them by a series of pairs of tiles.
template <class Stored, class Factor, class Sum, int side, int depth>
__global__ void filter_bank(const Stored* a, const Stored* filters, Sum* out, int pairs) {
  constexpr int rows = 4, columns = 2;
  const int warp = thread_index() / 32;
  wmma::fragment<wmma::matrix_a, side, side, depth, Factor, wmma::row_major> left[rows];
  wmma::fragment<wmma::accumulator, side, side, depth, Sum> sums[rows][columns];
  for (int i = 0; i < rows; ++i) {
    wmma::load_matrix_sync(left[i], a + (warp * rows + i) * side * depth, depth);
    for (auto& sum : sums[i]) wmma::fill_fragment(sum, 0);
  }
  for (int pair = 0; pair < pairs; ++pair) {
    for (int j = 0; j < columns; ++j) {
      wmma::fragment<wmma::matrix_b, side, side, depth, Factor, wmma::col_major> right;
      wmma::load_matrix_sync(right, filters + (pair * columns + j) * side * depth, depth);
      for (int i = 0; i < rows; ++i) wmma::mma_sync(sums[i][j], left[i], right, sums[i][j]);
    }
  }
  for (int i = 0; i < rows * columns; ++i) {
    wmma::store_matrix_sync(out + (warp * rows * columns + i) * side * side,
                            sums[i / columns][i % columns], side, wmma::mem_row_major);
  }
}

// A network of layers that are 64 wide and share their weights, which a warp keeps in registers.
__global__ void recurrent_network(const half* weights, half* state, int layers) {
  constexpr int width = 64, tiles = width / 16, stride = width + 8;
  __shared__ __align__(32) half activations[4][16 * stride];
  half* const mine = activations[threadIdx.x / 32];
  half* const stored = state + thread_index() / 32 * 16 * width;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> w[tiles][tiles];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x[tiles];
  for (int k = 0; k < tiles; ++k) {
    wmma::load_matrix_sync(x[k], stored + 16 * k, width);
    for (int j = 0; j < tiles; ++j)
      wmma::load_matrix_sync(w[k][j], weights + 16 * (j * width + k), width);
  }
  for (int layer = 1; layer <= layers; ++layer) {
    for (int j = 0; j < tiles; ++j) {
      wmma::fragment<wmma::accumulator, 16, 16, 16, half> sum;
      wmma::fill_fragment(sum, 0);
      for (int k = 0; k < tiles; ++k) wmma::mma_sync(sum, x[k], w[k][j], sum);
      for (half& value : sum.x) value = __hmin(value, half(1));
      if (layer == layers) {
        wmma::store_matrix_sync(stored + 16 * j, sum, width, wmma::mem_row_major);
      }
      wmma::store_matrix_sync(mine + 16 * j, sum, stride, wmma::mem_row_major);
    }
    __syncwarp();
    for (int k = 0; k < tiles; ++k) wmma::load_matrix_sync(x[k], mine + 16 * k, stride);
    __syncwarp();
  }
}

void cases() {
  const Words data = floats(4 * mega);
  const Shape grid{2 * sms, 128};
  kernel("filters/half", filter_bank<half, half, float, 16, 16>, grid, data, data, data, 128);
  kernel("filters/tf32", filter_bank<float, wmma::precision::tf32, float, 16, 8>, grid, data, data,
         data, 64);
  kernel("filters/double", filter_bank<double, double, double, 8, 4>, grid, data, data, data, 128);
  kernel("recurrent-network", recurrent_network, grid, data, data, 48);
}
