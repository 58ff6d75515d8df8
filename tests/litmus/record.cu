// Runs the litmus programs on a GPU of sm_90 or later, and prints recorded.txt:
//   nvcc -std=c++20 -arch=sm_90 record.cu -o record
//   ./record "$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader)" > recorded.txt
#include <cstdio>
#include <cstdlib>

#include "litmus.hpp"

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: record 'GPU, DRIVER'\n", stderr), 2;
  constexpr int rounds = 200;
  const std::vector<litmus::Program> programs = litmus::programs();
  std::string ptx = litmus::ptx_header;
  for (std::size_t index = 0; index < programs.size(); ++index)
    ptx += litmus::ptx_of(programs[index], "k" + std::to_string(index));
  cudaLibrary_t library;
  check(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));

  std::vector<int> results(rounds * litmus::memory_words);
  const std::size_t bytes = results.size() * sizeof(int);
  int* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  std::printf("# %s. Of %d rounds: those that saw the flag, and those that then read stale data.\n",
              argv[1], rounds);
  for (std::size_t index = 0; index < programs.size(); ++index) {
    cudaKernel_t kernel;
    check(cudaLibraryGetKernel(&kernel, library, ("k" + std::to_string(index)).c_str()));
    check(cudaMemset(memory, 0, bytes));
    for (int round = 0; round < rounds; ++round) {
      int* own = memory + round * litmus::memory_words;
      void* arguments[] = {&own};
      check(cudaLaunchKernel(kernel, litmus::blocks, litmus::threads, arguments));
    }
    check(cudaMemcpy(results.data(), memory, bytes, cudaMemcpyDeviceToHost));
    int seen = 0, stale = 0;
    for (int round = 0; round < rounds; ++round) {
      const int* own = &results[round * litmus::memory_words];
      seen += own[litmus::flag_seen_word];
      stale += own[litmus::flag_seen_word] != 0 && own[litmus::data_read_word] != litmus::message;
    }
    std::printf("%s %d %d\n", litmus::name_of(programs[index]).c_str(), seen, stale);
  }
  check(cudaFree(memory));
}
