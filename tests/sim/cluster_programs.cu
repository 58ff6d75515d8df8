// The shapes that need a GPU with clusters, in one executable. The argument names one.
#define _CG_LIMIT_INCLUDED_DEPENDENCIES  // It leaves out libcu++, which is slow to compile.
#include <cooperative_groups.h>

#include "shapes/program.cuh"

namespace cg = cooperative_groups;

#include "cluster_ptx.cuh"

namespace as_written {
constexpr bool fixed = false;
#include "clusters/barriers.cuh"
#include "clusters/memory.cuh"
#include "clusters/scopes.cuh"
}  // namespace as_written

namespace corrected {
constexpr bool fixed = true;
#include "clusters/barriers.cuh"
#include "clusters/memory.cuh"
#include "clusters/scopes.cuh"
}  // namespace corrected

int main(int argc, char** argv) {
  if (argc == 2) return programs.at(argv[1])();
  for (const auto& [name, program] : programs) std::puts(name.c_str());
}
