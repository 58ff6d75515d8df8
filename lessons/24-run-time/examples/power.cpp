// Compiles a kernel for the exponent that it is given, and prints the PTX or the compiler's log.
#include <nvrtc.h>

#include <cstdio>
#include <cstdlib>
#include <string>

constexpr const char* source = R"(
extern "C" __global__ void power(float* x) {
  float product = 1;
#pragma unroll
  for (int i = 0; i < EXPONENT; ++i) product *= x[threadIdx.x];
  x[threadIdx.x] = product;
}
)";

void check(nvrtcResult status) {
  if (status == NVRTC_SUCCESS) return;
  std::printf("%s\n", nvrtcGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const std::string define = std::string("-DEXPONENT=") + (argc == 2 ? argv[1] : "2");
  const char* options[] = {"--gpu-architecture=compute_86", define.c_str()};

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source, "power.cu", 0, nullptr, nullptr));
  const bool compiled = nvrtcCompileProgram(program, 2, options) == NVRTC_SUCCESS;

  std::size_t bytes = 0;
  std::string text;
  if (compiled) {
    check(nvrtcGetPTXSize(program, &bytes));
    text.resize(bytes);
    check(nvrtcGetPTX(program, text.data()));
  } else {
    check(nvrtcGetProgramLogSize(program, &bytes));
    text.resize(bytes);
    check(nvrtcGetProgramLog(program, text.data()));
  }
  check(nvrtcDestroyProgram(&program));
  std::printf("%s", text.c_str());
  return compiled ? EXIT_SUCCESS : EXIT_FAILURE;
}
