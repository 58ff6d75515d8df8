// Bulk loads, and the mbarriers that they complete on.

#define RUN_ON_COUNTING(threads, last)         \
  int* out = zeros(64);                        \
  kernel<<<1, threads>>>(counting(1024), out); \
  EXPECT(fetch(out + 63) == (last))

namespace block_barrier_in_place_of_the_wait {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
  }
  __syncthreads();
  if (fixed) WAIT(full, 0);
  out[t] = tile[t];  // here
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace block_barrier_in_place_of_the_wait

namespace only_the_issuer_waits {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
    WAIT(full, 0);
  }
  if (fixed) __syncthreads();
  out[t] = tile[t];  // here
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace only_the_issuer_waits

namespace reader_runs_before_the_copy_begins {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 64) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
  }
  if (fixed || t == 64) WAIT(full, 0);
  if (t < 64) out[t] = tile[t];  // here
}
PROGRAM { RUN_ON_COUNTING(96, 63); }
}  // namespace reader_runs_before_the_copy_begins

namespace one_try_is_taken_for_a_wait {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
  }
  __syncthreads();
  PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; }",
      "r"(shared_address(&full)));
  if (fixed) WAIT(full, 0);
  out[t] = tile[t];  // here
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace one_try_is_taken_for_a_wait

namespace parity_never_changes {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  for (int round = 0; round < 2; ++round) {
    if (t == 0) {
      ARRIVE_AND_EXPECT(full, 256);
      LOAD(tile, in + 64 * round, 256, full);
    }
    WAIT(full, fixed ? round : 0);  // here
    out[t] += tile[t];
    __syncthreads();
  }
}
PROGRAM { RUN_ON_COUNTING(64, 63 + 127); }
}  // namespace parity_never_changes

namespace second_copy_is_not_announced {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, fixed ? 256 : 128);  // here
    LOAD(tile, in, 128, full);
    LOAD(tile + 32, in + 32, 128, full);
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace second_copy_is_not_announced

namespace arrival_announces_no_bytes {  // missing-wait
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    LOAD(tile, in, 256, full);  // here
    ARRIVE_AND_EXPECT(full, fixed ? 256 : 0);
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace arrival_announces_no_bytes

namespace elements_are_announced_for_bytes {  // sync
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, fixed ? 256 : 64);  // here
    LOAD(tile, in, 256, full);
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace elements_are_announced_for_bytes

namespace library_barrier_expects_too_many_bytes {  // sync
__global__ void kernel(const int* in, int* out) {
  __shared__ alignas(16) int tile[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> full;
  if (threadIdx.x == 0) init(&full, 2);
  __syncthreads();
  const int bytes = threadIdx.x != 0 ? 0 : fixed ? 256 : 512;
  if (bytes != 0) cuda::device::memcpy_async_tx(tile, in, cuda::aligned_size_t<16>(256), full);
  full.wait(cuda::device::barrier_arrive_tx(full, 1, bytes));  // here
  out[62 + threadIdx.x] = tile[62 + threadIdx.x];
}
PROGRAM { RUN_ON_COUNTING(2, 63); }
}  // namespace library_barrier_expects_too_many_bytes

namespace barrier_counts_threads_that_only_wait {  // sync
__global__ void kernel(const int* in, int* out) {
  __shared__ alignas(16) int tile[64];
  __shared__ Mbarrier full[2];
  if (threadIdx.x == 0) INIT(full[1], fixed ? 1 : 64);  // here
  __syncthreads();
  if (threadIdx.x == 0) {
    ARRIVE_AND_EXPECT(full[1], 256);
    LOAD(tile, in, 256, full[1]);
  }
  WAIT(full[1], 0);
  out[threadIdx.x] = tile[threadIdx.x];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace barrier_counts_threads_that_only_wait

namespace barrier_is_used_before_the_block_has_met {  // race
__global__ void kernel(const int* in, int* out) {
  __shared__ alignas(16) int tile[64];
  __shared__ Mbarrier full;
  if (threadIdx.x == 0) {
    INIT(full, 1);  // here
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
  }
  if (fixed) __syncthreads();
  WAIT(full, 0);
  out[threadIdx.x] = tile[threadIdx.x];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace barrier_is_used_before_the_block_has_met

namespace tile_is_refilled_with_no_barrier {  // race
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  for (int round = 0; round < 2; ++round) {
    if (t == 0) {
      ARRIVE_AND_EXPECT(full, 256);
      LOAD(tile, in + 64 * round, 256, full);  // here
    }
    WAIT(full, round);
    out[t] += tile[t];
    if (fixed) __syncthreads();
  }
}
PROGRAM { RUN_ON_COUNTING(64, 63 + 127); }
}  // namespace tile_is_refilled_with_no_barrier

namespace load_is_used_only_after_the_refill_begins {  // api-misuse optimized
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  int value = 0;
  for (int round = 0; round < 3; ++round) {
    if (t == 0) {
      ARRIVE_AND_EXPECT(full, 256);
      LOAD(tile, in + 64 * round, 256, full);
    }
    out[t] += value;
    WAIT(full, round % 2);
    value = tile[t];  // here
    if (fixed) FENCE();
    __syncthreads();
  }
}
PROGRAM { RUN_ON_COUNTING(64, 63 + 127); }
}  // namespace load_is_used_only_after_the_refill_begins

namespace load_with_bank_conflicts_is_used_after_the_refill {  // race optimized
__global__ void kernel(const int* in, int* out) {
  __shared__ alignas(128) int tile[128];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (t == 0) INIT(full, 1);
  __syncthreads();
  int value = 0;
  for (int round = 0; round < 3; ++round) {
    if (t == 0) {
      ARRIVE_AND_EXPECT(full, 512);
      LOAD(tile, in + 128 * round, 512, full);
    }
    out[t] += value;
    WAIT(full, round % 2);
    value = tile[t % 4 * 32];  // here
    if (fixed) FENCE();
    __syncthreads();
  }
}
PROGRAM { RUN_ON_COUNTING(64, 96 + 224); }
}  // namespace load_with_bank_conflicts_is_used_after_the_refill

namespace ring_of_stages {  // legal
enum Flaw { none, early_release, producer_parity, lane_releases_alone, extra_load };

/// Thread 64 fills two stages, and two warps add up eight tiles from them.
template <Flaw Has>
__global__ void ring(const int* in, int* out) {
  constexpr Flaw flaw = fixed ? none : Has;
  __shared__ alignas(16) int tiles[2][64];
  __shared__ Mbarrier full[2], empty[2];
  const int t = threadIdx.x;
  if (t < 2) {
    INIT(full[t], 1);
    INIT(empty[t], 2);
  }
  __syncthreads();
  for (int i = 0; t == 64 && i < (flaw == extra_load ? 9 : 8); ++i) {
    WAIT(empty[i % 2], (i / 2 + (flaw == producer_parity ? 0 : 1)) % 2);  // here
    ARRIVE_AND_EXPECT(full[i % 2], 256);
    LOAD(tiles[i % 2], in + 64 * i, 256, full[i % 2]);  // here
  }
  for (int i = 0; t < 64 && i < 8; ++i) {
    WAIT(full[i % 2], i / 2 % 2);
    if (flaw == early_release && t % 32 == 0) ARRIVE(empty[i % 2]);
    out[t] += tiles[i % 2][t];
    if (flaw != lane_releases_alone) __syncwarp();
    if (flaw != early_release && t % 32 == 0) ARRIVE(empty[i % 2]);
  }
}
constexpr auto kernel = ring<none>;
PROGRAM { RUN_ON_COUNTING(96, 8 * 63 + 64 * 28); }
}  // namespace ring_of_stages

namespace stage_is_released_before_it_is_read {  // race
constexpr auto kernel = ring_of_stages::ring<ring_of_stages::early_release>;
PROGRAM { RUN_ON_COUNTING(96, 8 * 63 + 64 * 28); }
}  // namespace stage_is_released_before_it_is_read

namespace lane_releases_a_stage_for_its_warp {  // race
constexpr auto kernel = ring_of_stages::ring<ring_of_stages::lane_releases_alone>;
PROGRAM { RUN_ON_COUNTING(96, 8 * 63 + 64 * 28); }
}  // namespace lane_releases_a_stage_for_its_warp

namespace producer_waits_for_the_first_release {  // sync
constexpr auto kernel = ring_of_stages::ring<ring_of_stages::producer_parity>;
PROGRAM { RUN_ON_COUNTING(96, 8 * 63 + 64 * 28); }
}  // namespace producer_waits_for_the_first_release

namespace producer_loads_one_tile_too_many {  // missing-wait
constexpr auto kernel = ring_of_stages::ring<ring_of_stages::extra_load>;
PROGRAM { RUN_ON_COUNTING(96, 8 * 63 + 64 * 28); }
}  // namespace producer_loads_one_tile_too_many

namespace tile_is_cleared_with_no_fence {  // race
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  tile[t] = 0;  // here
  if (fixed) FENCE();
  __syncthreads();
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace tile_is_cleared_with_no_fence

namespace global_stores_are_loaded_with_a_shared_fence {  // race
__global__ void kernel(int* in, int* out) {
  TILE_AND_BARRIER;
  in[t] = 2 * t;  // here
  if (fixed) PTX("fence.proxy.async.global;");
  PTX("fence.proxy.async.shared::cta;");
  __syncthreads();
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 126); }
}  // namespace global_stores_are_loaded_with_a_shared_fence

namespace loaded_buffer_was_never_filled {  // uninitialized
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in, 256, full);  // here
  }
  WAIT(full, 0);
  if (t < 40) out[t] = tile[t] + 1;
}
PROGRAM {
  int* in = unset(64);
  cudaMemset(in, 0, fixed ? 160 : 40);
  kernel<<<1, 64>>>(in, unset(64));
}
}  // namespace loaded_buffer_was_never_filled
