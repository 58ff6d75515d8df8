// Every test program in one executable, which saves minutes of nvcc. The argument names one.
#include <cuda_fp16.h>

#include <new>
#include <type_traits>

#include "shapes/program.cuh"

namespace as_written {
constexpr bool fixed = false;
#include "program_list.inc"
}  // namespace as_written

#define FIXED
namespace corrected {
constexpr bool fixed = true;
#include "program_list.inc"
}  // namespace corrected

int main(int argc, char** argv) {
  if (argc == 2) return programs.at(argv[1])();
  for (const auto& [name, program] : programs) std::puts(name.c_str());
}
