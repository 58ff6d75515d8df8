// Small programs of the driver API, in the form that tests/cudart/scenarios/scenario.cuh describes.
// They load the kernels of ../conformance/kernels.cu, which lie beside the program.
#include <libgen.h>

#include "calls.cuh"
#include "checks.cuh"
#include "contexts.cuh"
#include "textures.cuh"

int main(int argc, char** argv) {
  if (argc != 2 || chdir(dirname(argv[0])) != 0) return 8;
  for (const Scenario* scenario = Scenario::first; scenario; scenario = scenario->next) {
    if (std::strcmp(argv[1], scenario->name) != 0) continue;
    scenario->run();
    return 0;
  }
  return 8;
}
