// Runs kernels on each side of the hardware's limits. Each argument is a case, such as
// "shuffle 16 1", and gets one line of output. The program ends after a kernel that fails.
#include "formats.cuh"
#include "resources.cuh"
#if !defined(ONLY_RESOURCES)
#include "matrices.cuh"
#include "operands.cuh"
#endif

#include <cstring>

struct Case {
  const char* name;
  void (*launch)(Numbers);
};

#if !defined(ONLY_RESOURCES)
using Rows = wmma::row_major;
using Columns = wmma::col_major;
#endif

constexpr Case cases[] = {
    {"stack", stack},
    {"deepest", deepest},
    {"heap", heap},
    {"registers", registers},
    {"format", format},
#if !defined(ONLY_RESOURCES)
    {"a-half", fragment<A<half, Rows>, half>},
    {"a-half-columns", fragment<A<half, Columns>, half>},
    {"b-half", fragment<B<half, Rows>, half>},
    {"b-half-narrow", fragment<B<half, Columns, 32, 8, 16>, half>},
    {"a-bf16", fragment<A<__nv_bfloat16, Rows>, __nv_bfloat16>},
    {"a-char", fragment<A<signed char, Rows>, signed char>},
    {"a-char-columns", fragment<A<signed char, Columns>, signed char>},
    {"a-tf32", fragment<A<wmma::precision::tf32, Rows, 16, 16, 8>, float>},
    {"b-tf32", fragment<B<wmma::precision::tf32, Rows, 16, 16, 8>, float>},
    {"a-double", fragment<A<double, Rows, 8, 8, 4>, double>},
    {"c-float", fragment<C<float>, float, wmma::mem_row_major>},
    {"c-half", fragment<C<half>, half, wmma::mem_row_major>},
    {"d-float", fragment<C<float>, float, wmma::mem_row_major, true>},
    {"d-float-columns", fragment<C<float>, float, wmma::mem_col_major, true>},
    {"d-half", fragment<C<half>, half, wmma::mem_row_major, true>},
    {"beside-flag", beside_flag},
    {"rows", rows},
    {"generic-rows", generic_rows},
    {"load", load},
    {"atomic", atomic},
    {"async-copy", async_copy},
    {"bulk-copy", bulk_copy},
    {"mbarrier", mbarrier},
    {"named-barrier", named_barrier},
    {"shuffle", shuffle},
#endif
};

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  cudaMalloc(&global_bytes, 1 << 16);
  cudaMalloc(&result, sizeof *result);
  for (int i = 1; i < argc; ++i) {
    char name[32] = "";
    int n[4] = {};
    std::sscanf(argv[i], "%31s %d %d %d %d", name, &n[0], &n[1], &n[2], &n[3]);
    const Case* found = nullptr;
    for (const Case& each : cases) {
      if (std::strcmp(each.name, name) == 0) found = &each;
    }
    if (found == nullptr) return 2;
    cudaMemset(global_bytes, 0, 1 << 16);
    cudaMemset(result, 0, sizeof *result);
    std::printf("%s: ", argv[i]);
    found->launch(n);
    const cudaError_t launched = cudaGetLastError(), ended = cudaDeviceSynchronize();
    if (ended != cudaSuccess) {
      std::printf("%s\n", cudaGetErrorName(ended));
      return 0;
    }
    int value = 0;
    cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost);
    std::printf("%s, %d\n", cudaGetErrorName(launched), value);
  }
  cudaFree(global_bytes);
  cudaFree(result);
}
