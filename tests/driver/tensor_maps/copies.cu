// Tensor maps and bulk copies. The argument names a group, whose lines record.sh records on a GPU.
#include "boxes.cuh"
#include "encoding.cuh"
#include "faults.cuh"
#include "peers.cuh"

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> groups{{"encoding", encoding},
                                                 {"boxes", boxes},
                                                 {"maps", maps},
                                                 {"reductions", reductions},
                                                 {"peers", peers}};
  if (argc == 1) {
    for (const auto& [name, run] : groups) std::puts(name.c_str());
    for (const auto& [name, prepare] : faults) std::puts(name.c_str());
  } else if (groups.contains(argv[1])) {
    groups.at(argv[1])();
    std::printf("%s -> %s\n", argv[1], cudaGetErrorName(cudaDeviceSynchronize()));
  } else {
    fault(argv[1]);
  }
}
