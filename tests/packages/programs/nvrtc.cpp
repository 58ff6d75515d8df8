// Compiles source strings with NVRTC, asking for no line information, and runs them through the
// driver. `nvrtc FORM` takes the PTX or the cubin, links the cubin first, or opens NVRTC as
// bindings do. The last kernel overruns.
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>
#include <vector>

namespace {

const char* const header = "__device__ inline int twice(int x) { return 2 * x; }";
const char* const right = R"(#include "twice.h"
extern "C" __global__ void fill(int* out) { out[threadIdx.x] = twice(threadIdx.x); })";
const char* const wrong = R"(#include "twice.h"
extern "C" __global__ void fill(int* out) {
  out[threadIdx.x + 1] = twice(threadIdx.x);
})";

// Both strings have the name of this file, and neither has its text.
std::string compiled(const char* source, const std::string& form) {
  nvrtcProgram program = nullptr;
  const char* const header_name = "twice.h";
  nvrtcCreateProgram(&program, source, "programs/nvrtc.cpp", 1, &header, &header_name);
  std::vector<const char*> options{"-arch=sm_86"};
  if (form == "linked") options.push_back("-rdc=true");
  auto* compile = &nvrtcCompileProgram;
  if (form == "opened") {
    void* const library =
        dlopen(("libnvrtc.so." + std::to_string(CUDA_VERSION / 1000)).c_str(), RTLD_LAZY);
    compile = reinterpret_cast<decltype(compile)>(dlsym(library, "nvrtcCompileProgram"));
  }
  compile(program, int(options.size()), options.data());
  std::size_t size = 0;
  (form == "ptx" ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, &size);
  std::string code(size, '\0');
  (form == "ptx" ? nvrtcGetPTX : nvrtcGetCUBIN)(program, code.data());
  nvrtcDestroyProgram(&program);
  return code;
}

int last_value_from(const char* source, const std::string& form) {
  std::string code = compiled(source, form);
  void* image = code.data();
  if (form == "linked") {
    CUlinkState link = nullptr;
    cuLinkCreate(0, nullptr, nullptr, &link);
    cuLinkAddData(link, CU_JIT_INPUT_CUBIN, image, code.size(), "fill", 0, nullptr, nullptr);
    cuLinkComplete(link, &image, nullptr);
  }
  CUmodule module = nullptr;
  CUfunction fill = nullptr;
  CUdeviceptr buffer = 0;
  cuModuleLoadData(&module, image);
  cuModuleGetFunction(&fill, module, "fill");
  cuMemAlloc(&buffer, 32 * sizeof(int));
  void* arguments[] = {&buffer};
  cuLaunchKernel(fill, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr);
  int last = 0;
  cuMemcpyDtoH(&last, buffer + 31 * sizeof(int), sizeof last);
  return last;
}

}  // namespace

int main(int, char** argv) {
  CUcontext context = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  std::printf("%d\n", last_value_from(right, argv[1]));
  last_value_from(wrong, argv[1]);
  cuDevicePrimaryCtxRelease(0);
}
