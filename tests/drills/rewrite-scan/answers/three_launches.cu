// Correct, but it goes over the output twice.
constexpr int tile_size = 1024;

// The sum of the values of the threads before this one.
__device__ unsigned block_scan(unsigned value) {
  __shared__ unsigned sums[tile_size];
  unsigned sum = value;
  for (int distance = 1; distance < tile_size; distance *= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= distance) sum += sums[threadIdx.x - distance];
    __syncthreads();
  }
  return sum - value;
}

__global__ void scan_tiles(const unsigned* in, unsigned* out, int n, unsigned* tile_sums) {
  const int i = blockIdx.x * tile_size + threadIdx.x;
  const unsigned value = i < n ? in[i] : 0;
  const unsigned before = block_scan(value);
  if (i < n) out[i] = before;
  if (threadIdx.x == tile_size - 1) tile_sums[blockIdx.x] = before + value;
}

__global__ void add_starts(unsigned* out, int n, const unsigned* starts) {
  const int i = blockIdx.x * tile_size + threadIdx.x;
  if (i < n) out[i] += starts[blockIdx.x];
}

void exclusive_scan(const unsigned* in, unsigned* out, int n, unsigned long long* scratch) {
  if (n == 0) return;
  const int tiles = (n + tile_size - 1) / tile_size;
  unsigned* const sums = reinterpret_cast<unsigned*>(scratch);
  scan_tiles<<<tiles, tile_size>>>(in, out, n, sums);
  if (tiles == 1) return;
  exclusive_scan(sums, sums, tiles, scratch + (tiles + 1) / 2);
  add_starts<<<tiles, tile_size>>>(out, n, sums);
}
