#include "host_code.cuh"
#ifndef ONLY_HOST_CODE
#include "books.cuh"
#include "calls.cuh"
#include "endings.cuh"
#include "host_signals.cuh"
#include "host_waits.cuh"
#include "long_runs.cuh"
#include "pointers.cuh"
#include "stream_waits.cuh"
#include "system_calls.cuh"
#include "textures.cuh"
#endif

int main(int argc, char** argv) {
  for (const Scenario* scenario = Scenario::first; scenario; scenario = scenario->next) {
    if (argc != 2 || std::strcmp(argv[1], scenario->name) != 0) continue;
    scenario->run();
    return 0;
  }
  return 8;
}
