// Runs the scenario that the first argument names. With no argument it runs every legal and
// corrected one, which is how they are tried on a GPU.
#include <cstdio>
#include <vector>

#include "scenario.cuh"
#include "scenarios/registers.cuh"
#include "scenarios/tiles.cuh"
#include "scenarios/warpgroups.cuh"

CUtensorMap map_of(__half* ones) {
  void* encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
  const cuuint64_t sizes[] = {64, 64}, row_bytes[] = {128};
  const cuuint32_t box[] = {64, 64}, steps[] = {1, 1};
  CUtensorMap map;
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, ones, sizes, row_bytes, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

void run(const std::string& name, bool fixed) {
  const Scenario& scenario = scenarios.at(name);
  const std::vector<unsigned> pairs(2048, two_ones);
  __half* ones = nullptr;
  float* out = nullptr;
  cudaMalloc(&ones, sizeof(Tile));
  cudaMalloc(&out, 384 * sizeof(float));
  cudaMemcpy(ones, pairs.data(), sizeof(Tile), cudaMemcpyHostToDevice);
  cudaMemset(out, 0, 384 * sizeof(float));
  const auto kernel = fixed ? scenario.corrected : scenario.as_written;
  kernel<<<1, scenario.threads>>>({map_of(ones), ones, out, 4});
  std::vector<float> sums(128);
  const cudaError_t error = cudaMemcpy(sums.data(), out, 512, cudaMemcpyDeviceToHost);
  const bool is_right = sums == std::vector<float>(128, scenario.sum);
  std::printf("%s: %s\n", name.c_str(),
              error != cudaSuccess ? cudaGetErrorName(error)
              : is_right           ? "right"
                                   : "wrong");
  cudaFree(ones);
  cudaFree(out);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    run(argv[1], false);
  } else {
    for (const auto& [name, scenario] : scenarios) run(name, true);
  }
}
