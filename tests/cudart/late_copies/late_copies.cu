// Makes one of the calls without "Async" in its name, then reads its last word in a non-blocking
// stream, and counts how often the word has not arrived.
//   late_copies ROUNDS CALL BYTES [CALL BYTES]...
// It counts once on an idle GPU, and once while a third stream uploads a large buffer.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

constexpr size_t most_bytes = 4 << 20;
__device__ unsigned char table[most_bytes];

__global__ void count_stale(const unsigned char* last, int wanted, int* stale) {
  if (*last != wanted) ++*stale;
}

int stale_reads(const char* call, size_t bytes, int rounds, bool busy) {
  const auto is = [&](const char* name) { return std::strcmp(call, name) == 0; };
  constexpr size_t load_bytes = 4 << 20;
  unsigned char *target, *source, *pinned, *load_from, *load_to;
  auto* const pageable = static_cast<unsigned char*>(std::calloc(bytes, 1));
  int *stale, count = 0;
  cudaStream_t reader, loader;
  cudaStreamCreateWithFlags(&reader, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&loader, cudaStreamNonBlocking);
  if (is("to-symbol")) {
    cudaGetSymbolAddress(reinterpret_cast<void**>(&target), table);
  } else if (is("to-managed")) {
    cudaMallocManaged(&target, bytes);
  } else {
    cudaMalloc(&target, bytes);
  }
  cudaMalloc(&source, bytes);
  cudaMalloc(&stale, sizeof count);
  cudaMalloc(&load_to, load_bytes);
  cudaMallocHost(&pinned, bytes);
  cudaMallocHost(&load_from, load_bytes);
  cudaMemset(stale, 0, sizeof count);
  cudaMemset(target, 0, bytes);

  for (int round = 0; round < rounds; ++round) {
    const int value = round % 255 + 1;
    pageable[bytes - 1] = pinned[bytes - 1] = value;
    cudaMemset(source, value, bytes);
    cudaDeviceSynchronize();
    if (busy) cudaMemcpyAsync(load_to, load_from, load_bytes, cudaMemcpyHostToDevice, loader);
    if (is("pageable") || is("to-managed")) cudaMemcpy(target, pageable, bytes, cudaMemcpyDefault);
    if (is("rows"))
      cudaMemcpy2D(target, bytes / 4, pageable, bytes / 4, bytes / 4, 4, cudaMemcpyHostToDevice);
    if (is("to-symbol")) cudaMemcpyToSymbol(table, pageable, bytes);
    if (is("pinned")) cudaMemcpy(target, pinned, bytes, cudaMemcpyHostToDevice);
    if (is("on-device")) cudaMemcpy(target, source, bytes, cudaMemcpyDeviceToDevice);
    if (is("memset")) cudaMemset(target, value, bytes);
    count_stale<<<1, 1, 0, reader>>>(target + bytes - 1, value, stale);
    cudaDeviceSynchronize();
  }
  if (cudaMemcpy(&count, stale, sizeof count, cudaMemcpyDeviceToHost) != cudaSuccess) std::exit(4);
  std::free(pageable);
  if (!is("to-symbol")) cudaFree(target);
  cudaFree(source), cudaFree(stale), cudaFree(load_to);
  cudaFreeHost(pinned), cudaFreeHost(load_from);
  cudaStreamDestroy(reader), cudaStreamDestroy(loader);
  return count;
}

int main(int argc, char** argv) {
  for (int i = 2; i + 1 < argc; i += 2) {
    std::printf("%s %s", argv[i], argv[i + 1]);
    for (const bool busy : {false, true}) {
      std::printf(" %d", stale_reads(argv[i], std::atol(argv[i + 1]), std::atoi(argv[1]), busy));
    }
    std::printf("\n");
    std::fflush(stdout);
  }
}
