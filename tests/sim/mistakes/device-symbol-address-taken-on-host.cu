// kind: invalid-pointer
// Host code takes the address of a __device__ array directly and passes it to a kernel.
#include <cstdio>

constexpr int N = 64;
__device__ int table[N];

__global__ void cubes(int* out) {
  int t = threadIdx.x;
  out[t] = t * t * t;  // here
}

int main() {
  int* address;
#ifdef FIXED
  cudaGetSymbolAddress((void**)&address, table);
#else
  address = table;
#endif
  cubes<<<1, N>>>(address);  // here
  int host[N] = {};
  cudaMemcpyFromSymbol(host, table, sizeof(host));
  printf("%d %d\n", host[2], host[N - 1]);
  return 0;
}
