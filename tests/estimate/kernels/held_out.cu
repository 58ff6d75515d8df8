// Kernels from many fields. The model is judged on these, and must never be tuned to them.
#include <cuda_fp16.h>

#include "timing.cuh"

__device__ float block_total(float value) {
  __shared__ float parts[32];
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  __syncthreads();
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) sum += parts[warp];
  return sum;
}

__global__ void layer_norm(const float* in, const float* gain, float* out, int width) {
  const float* row = in + blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int j = threadIdx.x; j < width; j += blockDim.x) sum += row[j];
  const float mean = block_total(sum) / width;
  for (int j = threadIdx.x; j < width; j += blockDim.x)
    squares += (row[j] - mean) * (row[j] - mean);
  const float scale = rsqrtf(block_total(squares) / width + 1e-5f);
  for (int j = threadIdx.x; j < width; j += blockDim.x)
    out[blockIdx.x * width + j] = (row[j] - mean) * scale * gain[j];
}

template <int Padding>
__global__ void attention_scores(const float* queries, const float* keys, float* out, int length) {
  __shared__ float q[8][64], k[32][64 + Padding];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int i = threadIdx.x; i < 8 * 64; i += 256) q[i / 64][i % 64] = queries[blockIdx.x * 512 + i];
  float sum = 0;
  for (int start = 0; start < length; start += 32) {
    __syncthreads();
    for (int i = threadIdx.x; i < 32 * 64; i += 256) k[i / 64][i % 64] = keys[start * 64 + i];
    __syncthreads();
    float score = 0;
    for (int d = 0; d < 64; ++d) score += q[warp][d] * k[lane][d];
    sum += __expf(score);
  }
  out[thread_index()] = sum;
}

template <class T>
__global__ void black_scholes(const float* prices, float* calls) {
  const T price = prices[thread_index()] + T(0.5), years = 1 + price / 4,
          spread = T(0.3) * sqrt(years);
  const T d = (log(price) + T(0.07) * years) / spread;
  calls[thread_index()] =
      price * erfc(-d * T(0.7071)) - exp(T(-0.02) * years) * erfc((spread - d) * T(0.7071));
}

__global__ void gelu(const half2* in, half2* out) {
  const auto one = [](float x) {
    return 0.5f * x * (1 + tanhf(0.7979f * (x + 0.0447f * x * x * x)));
  };
  const float2 x = __half22float2(in[thread_index()]);
  out[thread_index()] = __floats2half2_rn(one(x.x), one(x.y));
}

__global__ void bitonic_sort(const int* in, int* out) {
  __shared__ int keys[512];
  const int t = threadIdx.x;
  keys[t] = in[thread_index()];
  for (int size = 2; size <= 512; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      __syncthreads();
      const int other = t ^ distance;
      if (other < t) continue;
      const int a = keys[t], b = keys[other];
      if ((a > b) == ((t & size) == 0)) keys[t] = b, keys[other] = a;
    }
  }
  __syncthreads();
  out[thread_index()] = keys[t];
}

__global__ void jacobi(const double* in, double* out, int side) {
  const int x = thread_index() + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1,
            plane = side * side;
  if (x >= side - 1 || y >= side - 1) return;
  for (int z = 1; z < side - 1; ++z) {
    const int i = z * plane + y * side + x;
    out[i] = (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane]) *
             (1.0 / 6);
  }
}

__constant__ float blur_weights[25];

__global__ void blur(const unsigned char* in, unsigned char* out, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      sum += blur_weights[dy * 5 + dx + 12] *
             in[min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)];
  out[y * side + x] = sum;
}

__global__ void k_means(const float4* points, const float4* centres, float* sums, int count) {
  const float4 p = points[thread_index()];
  float least = 1e30f;
  int best = 0;
  for (int c = 0; c < count; ++c) {
    const float4 q = centres[c];
    const float distance = fabsf(p.x - q.x) + fabsf(p.y - q.y) + fabsf(p.z - q.z);
    if (distance < least) least = distance, best = c;
  }
  atomicAdd(&sums[2 * best], p.x);
  atomicAdd(&sums[2 * best + 1], p.y);
}

// A particle has eight fields, which lie `field_step` apart.
__global__ void move_particles(float* data, int particle_step, int field_step) {
  float* particle = data + thread_index() * particle_step;
  for (int axis = 0; axis < 3; ++axis)
    particle[axis * field_step] += 0.1f * particle[(axis + 4) * field_step];
}

__global__ void embed(const int* tokens, const float4* table, float4* out) {
  out[thread_index()] = table[tokens[thread_index() / 16] * 16 + thread_index() % 16];
}

__global__ void monte_carlo(int* hits, int tries) {
  unsigned long long state = scramble(thread_index());
  int inside = 0;
  for (int i = 0; i < tries; ++i) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    const float x = (state >> 40) * 0x1p-24f, y = (state >> 16 & 0xffffff) * 0x1p-24f;
    inside += x * x + y * y < 1;
  }
  atomicAdd(hits, inside);
}

__global__ void checksum(const unsigned* in, unsigned* out) {
  unsigned crc = in[thread_index()];
  for (int bit = 0; bit < 64; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  out[thread_index()] = crc;
}

__global__ void binary_search(const int* sorted, int count, int* places) {
  const int key = scramble(thread_index()) % count;
  int low = 0, high = count;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (sorted[middle] <= key ? low : high) = middle;
  }
  places[thread_index()] = low;
}

__global__ void shortest_paths_step(const int* in, int* out, int side, int via) {
  const int x = thread_index(), y = blockIdx.y;
  out[y * side + x] = min(in[y * side + x], in[y * side + via] + in[via * side + x]);
}

__global__ void block_scan(const int* in, int* out) {
  __shared__ int sums[1024];
  const int t = threadIdx.x;
  sums[t] = in[thread_index()];
  for (int distance = 1; distance < 1024; distance *= 2) {
    __syncthreads();
    const int below = t >= distance ? sums[t - distance] : 0;
    __syncthreads();
    sums[t] += below;
  }
  out[thread_index()] = sums[t];
}

__global__ void median_of_25(const float* in, float* out) {
  float window[25];
#pragma unroll 1
  for (int i = 0; i < 25; ++i) {
    const float value = in[thread_index() + i];
    int j = i;
    for (; j > 0 && window[j - 1] > value; --j) window[j] = window[j - 1];
    window[j] = value;
  }
  out[thread_index()] = window[12];
}

__global__ void compact(const float* in, float* out, unsigned* count) {
  const float value = in[thread_index()];
  if (value < 0.3f) out[atomicAdd(count, 1) % mega] = value;
}

__global__ void collatz(int* out) {
  int steps = 0;
  for (unsigned long long n = thread_index() + 1; n != 1; ++steps)
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  out[thread_index()] = steps;
}

__global__ void triangle_sums(const float* a, float* out, int side) {
  float sum = 0;
  for (int r = 0; r <= thread_index(); ++r) sum += a[r * side + thread_index()];
  out[thread_index()] = sum;
}

__global__ void polynomial(const double* in, double* out, int degree) {
  const double x = in[thread_index()];
  double sum = 0;
  for (int i = 0; i < degree; ++i) sum = sum * x + 0.25;
  out[thread_index()] = sum;
}

__global__ void fourier(const float* in, float2* out, int count) {
  float2 sum{};
  for (int j = 0; j < count; ++j) {
    const float angle = 0.001f * thread_index() * j;
    sum.x += in[j] * __cosf(angle);
    sum.y += in[j] * __sinf(angle);
  }
  out[thread_index()] = sum;
}

__global__ void adam(float* weights, const float* gradients, float* first, float* second) {
  const int i = thread_index();
  const float g = gradients[i], m = first[i] = 0.9f * first[i] + 0.1f * g;
  const float v = second[i] = 0.99f * second[i] + 0.01f * g * g;
  weights[i] -= 1e-3f * m / (sqrtf(v) + 1e-8f);
}

__global__ void max_pool(const float* in, float* out, int side) {
  const int x = thread_index(), y = blockIdx.y, i = 4 * y * side + 2 * x;
  out[y * side + x] = fmaxf(fmaxf(in[i], in[i + 1]), fmaxf(in[i + 2 * side], in[i + 2 * side + 1]));
}

__global__ void relu(float* values) { values[thread_index()] = fmaxf(values[thread_index()], 0); }

void cases() {
  const Words small = floats(4 * mega), big = floats(16 * mega), random = random_floats(2 * mega);
  kernel("layer-norm/768", layer_norm, {2048, 256}, small, small, small, 768);
  kernel("layer-norm/4096", layer_norm, {2048, 512}, big, small, big, 4096);
  kernel("attention/conflicts", attention_scores<0>, {256, 256}, small, small, small, 512);
  kernel("attention/padded", attention_scores<1>, {256, 256}, small, small, small, 512);
  kernel("black-scholes/float", black_scholes<float>, threads(2 * mega), random, small);
  kernel("black-scholes/double", black_scholes<double>, threads(mega), random, small);
  kernel("gelu", gelu, threads(4 * mega), small, small);
  kernel("bitonic-sort", bitonic_sort, threads(256 * kilo, 512), random, small);
  kernel("jacobi", jacobi, {dim3(6, 24), dim3(32, 8)}, big, big, 192);
  kernel("blur", blur, {dim3(64, 64), dim3(16, 16)}, small, small, 1024);
  kernel("k-means", k_means, threads(256 * kilo), random, random_floats(256), floats(128), 64);
  kernel("particles/structs", move_particles, threads(2 * mega), big, 8, 1);
  kernel("particles/arrays", move_particles, threads(2 * mega), big, 1, 2 * mega);
  kernel("embedding", embed, threads(3 * mega), random_ints(mega / 4, mega / 4), big, big);
  kernel("monte-carlo", monte_carlo, {sms * 8, 256}, floats(1), 128);
  kernel("checksum", checksum, threads(mega), small, small);
  kernel("binary-search", binary_search, threads(512 * kilo),
         Words{mega, [](unsigned i) { return i; }}, mega, small);
  kernel("shortest-paths", shortest_paths_step, {dim3(12, 1536), 128}, small, small, 1536, 77);
  kernel("block-scan", block_scan, threads(2 * mega, 1024), small, small);
  kernel("median", median_of_25, threads(128 * kilo), random, small);
  kernel("compact", compact, threads(2 * mega), random, small, floats(1));
  kernel("collatz", collatz, threads(128 * kilo), small);
  kernel("triangle", triangle_sums, threads(2048, 128), small, small, 2048);
  kernel("polynomial", polynomial, threads(512 * kilo), small, small, 512);
  kernel("fourier", fourier, threads(64 * kilo), small, small, 512);
  kernel("adam", adam, threads(4 * mega), small, small, small, small);
  kernel("max-pool", max_pool, {dim3(8, 2048), 256}, big, small, 2048);
  kernel("relu/tiny", relu, threads(4096), small);
  kernel("relu/small-blocks", relu, threads(mega, 32), small);
}
