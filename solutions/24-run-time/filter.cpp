// Lesson 24, steps 3 and 4: a kernel for each shape of weights, compiled once.
#include "filter.hpp"

#include <map>
#include <utility>

constexpr const char* kernel_source = R"(
constexpr int outputs_per_thread = 8;

constexpr int rows = ROWS;
constexpr int columns = COLUMNS;

extern "C" __global__ void filter_kernel(const float* in, const float* weights, float* out,
                                         int height, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * outputs_per_thread;
  if (x >= width || top >= height) return;
  const int in_width = width + columns - 1;
  const int last_row = height + rows - 2;

  float sums[outputs_per_thread] = {};
#pragma unroll
  for (int r = 0; r < rows; ++r) {
#pragma unroll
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

static CUfunction build_kernel(int rows, int columns) {
  const std::vector<std::string> options{"-DROWS=" + std::to_string(rows),
                                         "-DCOLUMNS=" + std::to_string(columns)};
  return load_kernel(compile(kernel_source, options), "filter_kernel");
}

void filter(const Job& job) {
  // The key holds all that the compiler was told, and nothing else.
  static std::map<std::pair<int, int>, CUfunction> kernels;
  CUfunction& kernel = kernels[{job.rows, job.columns}];
  if (kernel == nullptr) kernel = build_kernel(job.rows, job.columns);
  launch_filter(kernel, job);
}
