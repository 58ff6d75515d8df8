// Uses the runtime's buffer and stream through the toy API. An argument chooses a mistake.
#include "toy_api.hpp"

#include <cuda_runtime_api.h>

#include <cstdio>
#include <string_view>

int main(int argc, char** argv) {
  const std::string_view mistake = argc > 1 ? argv[1] : "";
  void* buffer = nullptr;
  cudaStream_t stream = nullptr;
  cudaMalloc(&buffer, 1);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

  const int result = toyFill(buffer, 7, mistake == "too-long" ? 2 : 1, stream);
  if (mistake != "no-wait") cudaStreamSynchronize(stream);
  unsigned char value = 0;
  if (result == 0) cudaMemcpy(&value, buffer, 1, cudaMemcpyDeviceToHost);

  std::printf("result %d, value %d, last error %d\n", result, value, cudaGetLastError());
  cudaFree(buffer);
}
