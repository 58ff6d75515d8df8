// kind: missing-wait
// One pinned staging buffer is refilled while the previous asynchronous copy may still be reading
// it.
#include <cstdio>
#include <vector>

int main() {
  const int chunk = 4096, chunks = 4;
  const size_t bytes = chunk * sizeof(int);
  int *staging, *data;
  cudaMallocHost(&staging, bytes);
  cudaMalloc(&data, chunks * bytes);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int c = 0; c < chunks; ++c) {
    for (int i = 0; i < chunk; ++i) staging[i] = c + 1;                                 // here
    cudaMemcpyAsync(data + c * chunk, staging, bytes, cudaMemcpyHostToDevice, stream);  // here
#ifdef FIXED
    cudaStreamSynchronize(stream);
#endif
  }
  cudaDeviceSynchronize();
  std::vector<int> host(chunks * chunk);
  cudaMemcpy(host.data(), data, chunks * bytes, cudaMemcpyDeviceToHost);
  int total = 0;
  for (int v : host) total += v;
  printf("%d\n", total);
  cudaStreamDestroy(stream);
  cudaFreeHost(staging);
  cudaFree(data);
  return 0;
}
