// Lesson 24, step 2: compile a string of CUDA C++ with NVRTC.
#include <stdexcept>

#include "check.hpp"
#include "filter.hpp"

// TODO 2: Ask the driver for the GPU's compute capability, and add the option for its cubin.
// Compile the source, and return the cubin or throw the log. Destroy the program in either case.
std::string compile(const std::string& source, std::vector<std::string> options) { return {}; }
