// Loads the image in the file that it is given, and runs the kernel `fill` from it.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

void check(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  cuGetErrorName(status, &name);
  std::printf("%s\n", name);
  std::exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
  if (!file) {
    std::printf("Name a file with PTX, a cubin or a fatbin.\n");
    return EXIT_FAILURE;
  }
  const std::string image(std::istreambuf_iterator<char>(file), {});

  CUdevice device = 0;
  CUcontext context = nullptr;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));

  CUmodule module = nullptr;
  CUfunction fill = nullptr;
  check(cuModuleLoadData(&module, image.c_str()));
  check(cuModuleGetFunction(&fill, module, "fill"));

  int n = 100;
  float value = 2.5f;
  CUdeviceptr out = 0;
  check(cuMemAlloc(&out, n * sizeof(float)));
  void* arguments[] = {&out, &value, &n};
  check(cuLaunchKernel(fill, 2, 1, 1,  // the grid
                       64, 1, 1,       // the block
                       0, nullptr,     // bytes of dynamic shared memory, and the stream
                       arguments, nullptr));

  float last = 0;
  check(cuMemcpyDtoH(&last, out + (n - 1) * sizeof(float), sizeof last));
  std::printf("%s: out[%d] = %g\n", argv[1], n - 1, last);
  check(cuMemFree(out));
  check(cuModuleUnload(module));
  check(cuDevicePrimaryCtxRelease(device));
}
