// Lesson 24, step 1: load a kernel and launch it, with the driver API.
#include "check.hpp"
#include "filter.hpp"

// The module stays loaded until the program ends, since its kernel may be launched at any time.
CUfunction load_kernel(const std::string& image, const char* name) {
  // TODO 1: Load the image as a module, and look the kernel up in it.
  return nullptr;
}

// The kernel is in filter.cpp. Each of its threads works out 8 outputs, one below the other.
void launch_filter(CUfunction kernel, Job job) {
  // TODO 1: Choose a block and a grid that cover the output, list the arguments, and launch.
}
