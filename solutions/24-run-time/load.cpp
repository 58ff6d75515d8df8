// Lesson 24, step 1: load a kernel and launch it, with the driver API.
#include "check.hpp"
#include "filter.hpp"

// The module stays loaded until the program ends, since its kernel may be launched at any time.
CUfunction load_kernel(const std::string& image, const char* name) {
  CUmodule module = nullptr;
  DRIVER_CHECK(cuModuleLoadData(&module, image.c_str()));
  CUfunction kernel = nullptr;
  DRIVER_CHECK(cuModuleGetFunction(&kernel, module, name));
  return kernel;
}

// The kernel is in filter.cpp. Each of its threads works out 8 outputs, one below the other.
void launch_filter(CUfunction kernel, Job job) {
  const unsigned threads_across = 32;
  const unsigned threads_down = 4;
  const unsigned rows_per_block = 8 * threads_down;
  const unsigned blocks_across = (job.width + threads_across - 1) / threads_across;
  const unsigned blocks_down = (job.height + rows_per_block - 1) / rows_per_block;
  void* arguments[] = {&job.in,    &job.weights, &job.out,    &job.height,
                       &job.width, &job.rows,    &job.columns};
  DRIVER_CHECK(cuLaunchKernel(kernel, blocks_across, blocks_down, 1, threads_across, threads_down,
                              1, 0, nullptr, arguments, nullptr));
}
