// Dynamic parallelism, on both sides of each rule. With no argument, it lists its cases.
#include "calls.cuh"
#include "limits.cuh"
#include "mistakes.cuh"
#include "order.cuh"
#ifdef WITH_UNRECORDED
#include "unrecorded.cuh"
#endif

int main(int argc, char** argv) {
  for (const Case* each = Case::last; each != nullptr; each = each->next) {
    if (argc < 2) std::puts(each->name);
    if (argc < 2 || std::strcmp(argv[1], each->name) != 0) continue;
    int* data = nullptr;
    cudaMalloc(&data, data_ints * sizeof(int));
    cudaMemset(data, 0, data_ints * sizeof(int));
    each->run(data);
    if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
      std::printf("host: %s\n", cudaGetErrorName(error));
      return 0;
    }
    int first[4] = {};
    cudaMemcpy(first, data, sizeof first, cudaMemcpyDeviceToHost);
    std::printf("data: %d %d %d %d\n", first[0], first[1], first[2], first[3]);
    cudaFree(data);
  }
}
