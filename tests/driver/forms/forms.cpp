// Opens the driver with dlopen, as language bindings do, and holds cuGetProcAddress to a recording:
// each line has a name, a version and flags, and then the symbol whose function it must give.
// `forms FILE` prints the lines that differ. `forms FILE --record` prints all, with NVIDIA's
// answers.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  std::FILE* const recording = argc > 1 ? std::fopen(argv[1], "r") : nullptr;
  if (driver == nullptr || recording == nullptr) return 2;
  const auto find =
      reinterpret_cast<decltype(&cuGetProcAddress)>(dlsym(driver, "cuGetProcAddress_v2"));
  char name[80], symbol[80];
  int version = 0, flags = 0, lines = 0;
  for (; std::fscanf(recording, "%79s %d %d: %79s", name, &version, &flags, symbol) == 4; ++lines) {
    void* function = nullptr;
    find(name, &function, version, flags, nullptr);
    if (argc == 2 && function == dlsym(driver, symbol)) continue;
    Dl_info found{};
    dladdr(function, &found);
    std::printf("%s %d %d: %s\n", name, version, flags,
                found.dli_sname != nullptr ? found.dli_sname : "null");
  }
  if (argc > 2) return 0;
  std::printf("%d lines\n", lines);
  // The driver has not been started, and the finding must name this line.
  int devices = 0;
  reinterpret_cast<decltype(&cuDeviceGetCount)>(dlsym(driver, "cuDeviceGetCount"))(&devices);
}
