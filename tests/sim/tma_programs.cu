// The shapes that use bulk copies, in one executable. The argument names one.
#include <cuda/barrier>

#include "shapes/program.cuh"
#include "tma_ptx.cuh"

namespace as_written {
constexpr bool fixed = false;
#include "tma/clusters.cuh"
#include "tma/loads.cuh"
#include "tma/phases.cuh"
#include "tma/stores.cuh"
#include "tma/tensors.cuh"
}  // namespace as_written

namespace corrected {
constexpr bool fixed = true;
#include "tma/clusters.cuh"
#include "tma/loads.cuh"
#include "tma/phases.cuh"
#include "tma/stores.cuh"
#include "tma/tensors.cuh"
}  // namespace corrected

int main(int argc, char** argv) {
  if (argc == 2) return programs.at(argv[1])();
  for (const auto& [name, program] : programs) std::puts(name.c_str());
}
