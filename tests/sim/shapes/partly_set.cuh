// Values that are set only in part, members that the host left unset, and operands of asm.

namespace member_never_set {  // uninitialized
struct Settings {
  float* out;
  int count;
  float scale;
};
__global__ void kernel(Settings settings) {
  if (threadIdx.x < settings.count)
    settings.out[threadIdx.x] = settings.scale * threadIdx.x;  // here
}
PROGRAM {
  Settings settings;
  settings.out = unset<float>(32);
  settings.count = 32;
  if (fixed) settings.scale = 2;
  kernel<<<1, 32>>>(settings);
}
}  // namespace member_never_set

namespace array_member_half_set {  // uninitialized
struct Filter {
  int taps[8];
};
__global__ void kernel(const __grid_constant__ Filter filter, int* out) {
  out[threadIdx.x] = 2 * filter.taps[threadIdx.x];  // here
}
PROGRAM {
  Filter filter;
  for (int i = 0; i < (fixed ? 8 : 4); ++i) filter.taps[i] = i;
  kernel<<<1, 8>>>(filter, unset(8));
}
}  // namespace array_member_half_set

namespace unset_member_not_used {  // legal
struct Options {
  bool has_bias;
  float bias;
  double spare;
  int* out;
};
__global__ void kernel(Options options, Options* copy) {
  options.out[threadIdx.x] = options.has_bias ? options.bias : 3;
  if (threadIdx.x == 0) *copy = options;
}
PROGRAM {
  Options options;
  options.has_bias = false;
  options.out = unset(32);
  kernel<<<1, 32>>>(options, unset<Options>(1));
  EXPECT(fetch(options.out) == 3);
}
}  // namespace unset_member_not_used

namespace last_float_never_copied {  // uninitialized
__global__ void kernel(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }  // here
PROGRAM {
  float* in = unset<float>(64);
  cudaMemset(in, 0, (fixed ? 64 : 63) * sizeof(float));
  kernel<<<1, 64>>>(in, unset<float>(64));
}
}  // namespace last_float_never_copied

namespace last_int_never_copied {  // uninitialized
__global__ void kernel(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }  // here
PROGRAM {
  int* in = unset(64);
  cudaMemset(in, 0, (fixed ? 64 : 63) * sizeof(int));
  kernel<<<1, 64>>>(in, unset(64));
}
}  // namespace last_int_never_copied

namespace one_byte_of_a_word_cleared {  // uninitialized
__global__ void kernel(const int* start, int* out) {
  out[threadIdx.x] = *start + threadIdx.x;  // here
}
PROGRAM {
  int* start = unset(1);
  cudaMemset(start, 0, fixed ? sizeof(int) : 1);
  kernel<<<1, 32>>>(start, unset(32));
}
}  // namespace one_byte_of_a_word_cleared

namespace unset_half_packed_beside_a_set_one {  // uninitialized
__global__ void kernel(const __half* low, const __half* high, __half2* out) {
  out[threadIdx.x] = __halves2half2(low[threadIdx.x], high[threadIdx.x]);  // here
}
PROGRAM {
  kernel<<<1, 32>>>(zeros<__half>(32), fixed ? zeros<__half>(32) : unset<__half>(32),
                    unset<__half2>(32));
}
}  // namespace unset_half_packed_beside_a_set_one

namespace unset_float_in_a_vector_store {  // uninitialized
__global__ void kernel(float2* out) {
  __shared__ float tile[64];
  if (threadIdx.x < (fixed ? 64 : 63)) tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32)
    out[threadIdx.x] = make_float2(tile[2 * threadIdx.x], tile[2 * threadIdx.x + 1]);  // here
}
PROGRAM { kernel<<<1, 64>>>(unset<float2>(32)); }
}  // namespace unset_float_in_a_vector_store

namespace unset_component_taken_from_a_vector {  // uninitialized
__global__ void fill(float4* points) {
  float4& point = points[threadIdx.x];
  point.x = point.y = point.z = 2;
  if (fixed) point.w = 1;
}
__global__ void kernel(const float4* points, float* lengths, float* masses) {
  const float4 point = points[threadIdx.x];  // here
  lengths[threadIdx.x] = point.x + point.y + point.z;
  masses[threadIdx.x] = point.w;
}
PROGRAM {
  float4* points = unset<float4>(32);
  fill<<<1, 32>>>(points);
  kernel<<<1, 32>>>(points, unset<float>(32), unset<float>(32));
}
}  // namespace unset_component_taken_from_a_vector

namespace set_parts_of_words_used {  // legal
__global__ void fill(uchar4* pixels, __half* halves) {
  uchar4& pixel = pixels[threadIdx.x];
  pixel.x = pixel.y = pixel.z = 5;
  if (threadIdx.x < 31) halves[threadIdx.x] = __float2half(1);
}
__global__ void kernel(const unsigned* pixels, const __half2* pairs, int* out, float* sums) {
  const unsigned word = pixels[threadIdx.x];
  out[threadIdx.x] = (word & 0xff) + (word >> 8 & 0xff) + __byte_perm(word, 0, 0x4442);
  if (threadIdx.x >= 16) return;
  const __half2 doubled = __hadd2(pairs[threadIdx.x], pairs[threadIdx.x]);
  sums[threadIdx.x] = __low2float(doubled) + (threadIdx.x < 15 ? __high2float(doubled) : 0);
}
PROGRAM {
  uchar4* pixels = unset<uchar4>(32);
  __half* halves = unset<__half>(32);
  int* out = unset(32);
  float* sums = unset<float>(16);
  fill<<<1, 32>>>(pixels, halves);
  kernel<<<1, 32>>>((unsigned*)pixels, (__half2*)halves, out, sums);
  EXPECT(fetch(out) == 15 && fetch(sums + 15) == 2);
}
}  // namespace set_parts_of_words_used

namespace padded_structs_moved_every_way {  // legal
struct alignas(8) Item {
  char tag;
  short size;
  unsigned seen : 1, kind : 3;
  double weight;
  float score;
};
__device__ __noinline__ Item make(int t) {
  Item item;
  item.tag = t;
  item.size = 3;
  item.seen = 1;
  item.kind = 5;
  item.weight = item.score = t;
  return item;
}
__global__ void fill(Item* items) { items[threadIdx.x] = make(threadIdx.x); }
__global__ void copy_words(const int* from, int* to) { to[global_index()] = from[global_index()]; }
__global__ void kernel(const Item* in, Item* out, int* sums) {
  Item item = in[threadIdx.x];
  for (int* word = (int*)&item; word != (int*)(&item + 1); ++word)
    *word = __shfl_xor_sync(whole_warp, *word, 1);
  ++item.size;
  out[threadIdx.x] = item;
  sums[threadIdx.x] = item.tag + item.size + item.seen + item.kind + item.weight;
}
PROGRAM {
  Item *first = unset<Item>(32), *second = unset<Item>(32);
  int* sums = unset(32);
  fill<<<1, 32>>>(first);
  copy_words<<<sizeof(Item) / 4, 32>>>((int*)first, (int*)second);
  kernel<<<1, 32>>>(second, first, sums);
  EXPECT(fetch(sums) == 12);
}
}  // namespace padded_structs_moved_every_way

namespace asm_reads_its_output {  // uninitialized
__global__ void kernel(int* values) {
  int sum = values[0];
  if constexpr (fixed) {
    asm("mad.lo.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(values[1]), "r"(values[2]));
  } else {
    asm("mad.lo.s32 %0, %1, %2, %0;" : "=r"(sum) : "r"(values[1]), "r"(values[2]));  // here
  }
  values[0] = sum;
}
PROGRAM { kernel<<<1, 1>>>(counting(3)); }
}  // namespace asm_reads_its_output

namespace asm_writes_its_output_only_sometimes {  // uninitialized
#define SET_IF_ODD "{ .reg .pred p; setp.eq.s32 p, %1, 1; @p mov.b32 %0, 7; }"
__global__ void kernel(int* out) {
  int value = 0;
  if constexpr (fixed) {
    asm(SET_IF_ODD : "+r"(value) : "r"(threadIdx.x % 2));
  } else {
    asm(SET_IF_ODD : "=r"(value) : "r"(threadIdx.x % 2));  // here
  }
  out[threadIdx.x] = value;
}
PROGRAM { kernel<<<1, 32>>>(unset(32)); }
}  // namespace asm_writes_its_output_only_sometimes
