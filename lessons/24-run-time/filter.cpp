// Lesson 24, steps 3 and 4: a kernel for each shape of weights, compiled once.
#include "filter.hpp"

#include <map>
#include <utility>

constexpr const char* kernel_source = R"(
constexpr int outputs_per_thread = 8;

// TODO 3: Make `rows` and `columns` constants, and have the loops over them unrolled.
extern "C" __global__ void filter_kernel(const float* in, const float* weights, float* out,
                                         int height, int width, int rows, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * outputs_per_thread;
  if (x >= width || top >= height) return;
  const int in_width = width + columns - 1;
  const int last_row = height + rows - 2;

  float sums[outputs_per_thread] = {};
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < columns; ++c) {
      const float weight = weights[r * columns + c];
      for (int k = 0; k < outputs_per_thread; ++k) {
        const float* row = in + min(top + (k + r), last_row) * in_width + x;
        sums[k] += weight * row[c];
      }
    }
  }

  for (int k = 0; k < outputs_per_thread; ++k) {
    if (top + k < height) out[(top + k) * width + x] = sums[k];
  }
}
)";

// TODO 3: Tell the compiler the shape of the weights.
// TODO 4: Keep each kernel, so that a shape is compiled and loaded only once.
void filter(const Job& job) {
  launch_filter(load_kernel(compile(kernel_source, {}), "filter_kernel"), job);
}
