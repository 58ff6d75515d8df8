// Kernels from applications, written after the model. It must never be tuned to them.
#include <cuda_bf16.h>
#include <mma.h>

#include "timing.cuh"

__global__ void rms_norm(const __nv_bfloat162* in, const float2* gain, __nv_bfloat162* out,
                         int pairs) {
  const int first = thread_index() / 32 * pairs, lane = threadIdx.x % 32;
  float squares = 0;
  for (int j = lane; j < pairs; j += 32) {
    const float2 x = __bfloat1622float2(in[first + j]);
    squares += x.x * x.x + x.y * x.y;
  }
  for (int distance = 16; distance > 0; distance /= 2)
    squares += __shfl_xor_sync(~0U, squares, distance);
  const float scale = rsqrtf(squares / (2 * pairs) + 1e-6f);
  for (int j = lane; j < pairs; j += 32) {
    const float2 x = __bfloat1622float2(in[first + j]);
    out[first + j] = __floats2bfloat162_rn(x.x * scale * gain[j].x, x.y * scale * gain[j].y);
  }
}

__global__ void rotary_embedding(const float2* in, float2* out) {
  const int i = thread_index();
  float sine, cosine;
  sincosf(i / 1024 * exp2f(-0.2f * (i % 64)), &sine, &cosine);
  out[i] = {in[i].x * cosine - in[i].y * sine, in[i].x * sine + in[i].y * cosine};
}

__global__ void swiglu(const float4* gate, const float4* up, float4* out, int count) {
  const auto one = [](float g, float u) { return u * g / (1 + __expf(-g)); };
  for (int i = thread_index(); i < count; i += thread_count()) {
    const float4 g = gate[i], u = up[i];
    out[i] = {one(g.x, u.x), one(g.y, u.y), one(g.z, u.z), one(g.w, u.w)};
  }
}

__global__ void matvec_4_bits(const unsigned* weights, const float* x, float* y, int words) {
  const int row = thread_index() / 32;
  float sum = 0;
  for (int j = threadIdx.x % 32; j < words; j += 32) {
    const unsigned packed = weights[row * words + j];
    for (int n = 0; n < 8; ++n) sum += (int(packed >> 4 * n & 15) - 8) * x[n * words + j];
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void lattice_boltzmann(const float* in, float* out, int side) {
  const int x = thread_index(), y = blockIdx.y, cells = side * side;
  float f[9], density = 0, u = 0, v = 0;
  for (int k = 0; k < 9; ++k) {
    const int dx = k % 3 - 1, dy = k / 3 - 1;
    f[k] = in[k * cells + (y - dy + side) % side * side + (x - dx + side) % side];
    density += f[k], u += dx * f[k], v += dy * f[k];
  }
  u /= density, v /= density;
  for (int k = 0; k < 9; ++k) {
    const float along = 3 * ((k % 3 - 1) * u + (k / 3 - 1) * v);
    const float rest = density / 9 * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
    out[k * cells + y * side + x] = f[k] + 1.2f * (rest - f[k]);
  }
}

__global__ void life(const unsigned char* in, unsigned char* out, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      alive += in[((y + dy) & (side - 1)) * side + ((x + dx) & (side - 1))] & 1;
  out[y * side + x] = alive == 3 || (alive == 4 && (in[y * side + x] & 1));
}

__global__ void rotate_image(const float* in, float* out, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const float u = 0.6f * x + 0.35f * y, v = 0.6f * y + 0.35f * (side - 1 - x);
  const int i = int(v) * side + int(u);
  const float a = u - floorf(u), b = v - floorf(v);
  out[y * side + x] = (1 - b) * ((1 - a) * in[i] + a * in[i + 1]) +
                      b * ((1 - a) * in[i + side] + a * in[i + side + 1]);
}

__global__ void convolution_layer(const float* in, const float* weights, float* out, int side,
                                  int channels) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, pitch = side + 2;
  float sum = 0;
  for (int c = 0; c < channels; ++c)
    for (int k = 0; k < 9; ++k)
      sum += in[(c * pitch + y + k / 3) * pitch + x + k % 3] *
             weights[(blockIdx.z * channels + c) * 9 + k];
  out[(blockIdx.z * side + y) * side + x] = fmaxf(sum, 0);
}

__global__ void fft_512(const float2* in, float2* out) {
  __shared__ float2 data[512];
  const int t = threadIdx.x;
  for (int i = t; i < 512; i += 256) data[__brev(i) >> 23] = in[blockIdx.x * 512 + i];
  for (int span = 1; span < 512; span *= 2) {
    __syncthreads();
    const int k = t & (span - 1), low = 2 * (t - k) + k;
    float sine, cosine;
    __sincosf(-3.1415927f * k / span, &sine, &cosine);
    const float2 a = data[low], b = data[low + span];
    const float2 turned{b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    data[low] = {a.x + turned.x, a.y + turned.y};
    data[low + span] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (int i = t; i < 512; i += 256) out[blockIdx.x * 512 + i] = data[i];
}

__global__ void page_rank(const int* sources, const int* targets, const float* rank, float* next) {
  atomicAdd(&next[targets[thread_index()]], 0.85f * rank[sources[thread_index()]]);
}

__global__ void hough_votes(const int* points, int* votes, int angles) {
  const int x = points[thread_index()] % 512, y = points[thread_index()] / 512;
  for (int a = 0; a < angles; ++a)
    atomicAdd(&votes[a * 256 + int((x * __cosf(0.1f * a) + y * __sinf(0.1f * a)) / 8 + 128)], 1);
}

__global__ void chacha(uint4* out) {
  unsigned s[16];
  for (int i = 0; i < 16; ++i) s[i] = 0x61707865 * (i + 1) + thread_index();
  const auto quarter = [](unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
    const auto rotate = [](unsigned x, int by) { return x << by | x >> (32 - by); };
    a += b, d = rotate(d ^ a, 16), c += d, b = rotate(b ^ c, 12);
    a += b, d = rotate(d ^ a, 8), c += d, b = rotate(b ^ c, 7);
  };
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 4; ++i) quarter(s[i], s[4 + i], s[8 + i], s[12 + i]);
    for (int i = 0; i < 4; ++i)
      quarter(s[i], s[4 + (i + 1) % 4], s[8 + (i + 2) % 4], s[12 + (i + 3) % 4]);
  }
  for (int i = 0; i < 4; ++i)
    out[i * thread_count() + thread_index()] = {s[4 * i], s[4 * i + 1], s[4 * i + 2], s[4 * i + 3]};
}

__global__ void modular_power(unsigned* out, unsigned modulus) {
  unsigned long long base = scramble(thread_index()), power = 1;
  for (unsigned exponent = modulus - 2; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = power * base % modulus;
    base = base * base % modulus;
  }
  out[thread_index()] = power;
}

__global__ void edit_distance(const unsigned char* words, int* out, int length) {
  int row[33];
  for (int j = 0; j <= length; ++j) row[j] = j;
  const unsigned char* own = words + 32 * thread_index();
  for (int i = 1; i <= length; ++i) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= length; ++j) {
      const int best = min(min(row[j], row[j - 1]) + 1, diagonal + (own[i - 1] != words[j - 1]));
      diagonal = row[j];
      row[j] = best;
    }
  }
  out[thread_index()] = row[length];
}

__global__ void tridiagonal(const double* diagonal, double* factors, double* x, int size) {
  double factor = 0, value = 0;
  for (int i = 0; i < size; ++i) {
    const int at = i * thread_count() + thread_index();
    factors[at] = factor = 1 / (diagonal[at] + 4 - factor);
    x[at] = value = (1 - value) * factor;
  }
  for (int i = size - 2; i >= 0; --i) {
    const int at = i * thread_count() + thread_index();
    x[at] = value = x[at] - factors[at] * value;
  }
}

__global__ void lorenz(double* out, int steps) {
  double x = 1 + 1e-6 * thread_index(), y = 1, z = 1;
  for (int i = 0; i < steps; ++i) {
    const double mx = x + 0.05 * (y - x), my = y + 0.005 * (x * (28 - z) - y),
                 mz = z + 0.005 * (x * y - 2.667 * z);
    x += 0.1 * (my - mx), y += 0.01 * (mx * (28 - mz) - my), z += 0.01 * (mx * my - 2.667 * mz);
  }
  out[thread_index()] = x + y + z;
}

__global__ void lennard_jones(const float4* atoms, const int* neighbours, float4* forces,
                              int count) {
  const float4 own = atoms[thread_index()];
  float4 force{};
  for (int n = 0; n < count; ++n) {
    const float4 other =
        atoms[thread_index() + 1 + neighbours[n * thread_count() + thread_index()]];
    const float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    const float inverse = 1 / (dx * dx + dy * dy + dz * dz + 0.1f),
                sixth = inverse * inverse * inverse;
    const float strength = inverse * sixth * (48 * sixth - 24);
    force.x += dx * strength, force.y += dy * strength, force.z += dz * strength;
  }
  forces[thread_index()] = force;
}

__global__ void march_rays(float* image, int side) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const float dx = float(x) / side - 0.5f, dy = float(y) / side - 0.5f;
  float t = 0;
  for (int step = 0; step < 48; ++step) {
    const float px = t * dx, py = t * dy, pz = t - 4;
    const float distance = fminf(sqrtf(px * px + py * py + pz * pz) - 1, py + 1.5f);
    if (distance < 1e-3f || t > 20) break;
    t += distance;
  }
  image[y * side + x] = t;
}

__global__ void decision_trees(const float* features, const int* tests, float* out, int trees) {
  float score = 0;
  for (int tree = 0; tree < trees; ++tree) {
    int node = 1;
    while (node < 256)
      node = 2 * node + (features[thread_index() * 16 + tests[tree * 256 + node]] > 0.5f);
    score += node;
  }
  out[thread_index()] = score;
}

__global__ void substitute(const uint4* in, const unsigned* table, uint4* out, int rounds) {
  __shared__ unsigned box[256];
  box[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  uint4 s = in[thread_index()];
  const auto mix = [&](unsigned a, unsigned b, unsigned c, unsigned d) {
    return box[a & 255] ^ box[b >> 8 & 255] ^ box[c >> 16 & 255] ^ box[d >> 24];
  };
  for (int round = 0; round < rounds; ++round)
    s = {mix(s.x, s.y, s.z, s.w), mix(s.y, s.z, s.w, s.x), mix(s.z, s.w, s.x, s.y),
         mix(s.w, s.x, s.y, s.z)};
  out[thread_index()] = s;
}

__global__ void channels_last(const float* in, float* out, int pixels, int channels) {
  const int i = thread_index();
  out[i] = in[i % channels * pixels + i / channels];
}

__global__ void running_sums_of_rows(const float* in, float* out, int columns) {
  float sum = 0;
  for (int j = 0; j < columns; ++j)
    out[thread_index() * columns + j] = sum += in[thread_index() * columns + j];
}

__global__ void hamming_match(const uint4* queries, const uint4* known, int* best, int count) {
  const uint4 q = queries[thread_index()];
  int least = 1 << 30;
  for (int i = 0; i < count; ++i) {
    const uint4 k = known[i];
    const int bits = __popc(q.x ^ k.x) + __popc(q.y ^ k.y) + __popc(q.z ^ k.z) + __popc(q.w ^ k.w);
    least = min(least, bits << 16 | i);
  }
  best[thread_index()] = least;
}

__constant__ float palette[256];

__global__ void apply_palette(const uchar4* in, float4* out) {
  const uchar4 p = in[thread_index()];
  out[thread_index()] = {palette[p.x], palette[p.y], palette[p.z], palette[p.w]};
}

__global__ void small_products(const half* a, const half* b, float* c, int repeats) {
  using namespace nvcuda::wmma;
  const int first = thread_index() / 32 * 256;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a + first, 16);
  for (int i = 0; i < repeats; ++i) {
    load_matrix_sync(right, b + i * 256, 16);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + first, sum, 16, mem_row_major);
}

__global__ void best_of_row(const float* scores, int* best, int columns) {
  __shared__ float values[256];
  __shared__ int places[256];
  const int t = threadIdx.x;
  float most = -1;
  int place = 0;
  for (int j = t; j < columns; j += 256) {
    const float score = scores[blockIdx.x * columns + j];
    if (score > most) most = score, place = j;
  }
  values[t] = most, places[t] = place;
  for (int distance = 128; distance > 0; distance /= 2) {
    __syncthreads();
    if (t < distance && values[t + distance] > values[t])
      values[t] = values[t + distance], places[t] = places[t + distance];
  }
  if (t == 0) best[blockIdx.x] = places[0];
}

void cases() {
  const Words small = floats(4 * mega), big = floats(20 * mega), random = random_floats(2 * mega),
              bits = random_ints(2 * mega, ~0U);
  kernel("rms-norm", rms_norm, threads(8192 * 32, 128), big, small, big, 1024);
  kernel("rotary-embedding", rotary_embedding, threads(2 * mega), small, small);
  kernel("swiglu", swiglu, {sms * 8, 256}, big, big, big, 2 * mega);
  kernel("matvec-4-bits", matvec_4_bits, threads(4096 * 32), bits, small, small, 512);
  kernel("lattice-boltzmann", lattice_boltzmann, {dim3(8, 1024), 128}, big, big, 1024);
  kernel("life", life, {dim3(64, 256), dim3(32, 8)}, bits, small, 2048);
  kernel("rotate-image", rotate_image, {dim3(96, 96), dim3(16, 16)}, small, small, 1536);
  kernel("convolution-layer", convolution_layer, {dim3(2, 8, 64), dim3(32, 8)}, small, small, small,
         64, 16);
  kernel("fft", fft_512, {2048, 256}, random, small);
  kernel("page-rank", page_rank, threads(2 * mega), random_ints(2 * mega, 200'000),
         random_ints(2 * mega, 190'000), small, small);
  kernel("hough", hough_votes, threads(32 * kilo), random_ints(32 * kilo, 512 * 512), small, 32);
  kernel("chacha", chacha, threads(384 * kilo), big);
  kernel("modular-power", modular_power, threads(128 * kilo), small, 998244353);
  kernel("edit-distance", edit_distance, threads(64 * kilo, 128), bits, small, 20);
  kernel("tridiagonal", tridiagonal, threads(8 * kilo, 64), small, small, small, 128);
  kernel("lorenz/many", lorenz, threads(200 * kilo), small, 128);
  kernel("lorenz/few", lorenz, threads(2 * kilo, 64), small, 2000);
  kernel("lennard-jones", lennard_jones, threads(64 * kilo, 128), random,
         random_ints(2 * mega, 2000), small, 32);
  kernel("march-rays", march_rays, {dim3(64, 64), dim3(16, 16)}, small, 1024);
  kernel("decision-trees", decision_trees, threads(128 * kilo), random, random_ints(4096, 16),
         small, 8);
  kernel("substitute", substitute, threads(256 * kilo), bits, bits, small, 10);
  kernel("channels-last", channels_last, threads(3 * mega), small, small, 64 * kilo, 48);
  kernel("running-sums", running_sums_of_rows, threads(8 * kilo, 128), small, small, 300);
  kernel("hamming", hamming_match, threads(64 * kilo), bits, bits, small, 256);
  kernel("palette", apply_palette, threads(512 * kilo), bits, small);
  kernel("small-products", small_products, threads(8192 * 32, 128), small, small, small, 32);
  kernel("best-of-row", best_of_row, {64, 256}, random, small, 32000);
}
