// Phases of mbarriers that end too soon or never, and the waits for them.

namespace one_stage {  // legal
enum Flaw { none, no_wait_for_release, all_lanes_release, block_barrier };

/// Thread 64 fills a tile four times, and two warps add those up.
template <Flaw Has>
__global__ void pipeline(const int* in, int* out) {
  constexpr Flaw flaw = fixed ? none : Has;
  __shared__ Mbarrier empty;
  if (threadIdx.x == 0) INIT(empty, 2);  // here
  TILE_AND_BARRIER;
  for (int i = 0; t == 64 && i < 4; ++i) {
    if (flaw != no_wait_for_release) WAIT(empty, (i + 1) % 2);
    ARRIVE_AND_EXPECT(full, 256);
    LOAD(tile, in + 64 * i, 256, full);  // here
  }
  for (int i = 0; t < 64 && i < 4; ++i) {
    WAIT(full, i % 2);
    out[t] += tile[t];
    if (flaw == block_barrier) __syncthreads();  // here
    __syncwarp();
    if (flaw == all_lanes_release || t % 32 == 0) ARRIVE(empty);
  }
}
constexpr auto kernel = pipeline<none>;
PROGRAM { RUN_ON_COUNTING(96, 4 * 63 + 64 * 6); }
}  // namespace one_stage

namespace producer_never_waits_for_a_release {  // missing-wait
constexpr auto kernel = one_stage::pipeline<one_stage::no_wait_for_release>;
PROGRAM { RUN_ON_COUNTING(96, 4 * 63 + 64 * 6); }
}  // namespace producer_never_waits_for_a_release

namespace every_lane_releases_a_stage {  // sync
constexpr auto kernel = one_stage::pipeline<one_stage::all_lanes_release>;
PROGRAM { RUN_ON_COUNTING(96, 4 * 63 + 64 * 6); }
}  // namespace every_lane_releases_a_stage

namespace consumers_meet_at_the_barrier_of_the_block {  // sync
constexpr auto kernel = one_stage::pipeline<one_stage::block_barrier>;
PROGRAM { RUN_ON_COUNTING(96, 4 * 63 + 64 * 6); }
}  // namespace consumers_meet_at_the_barrier_of_the_block

namespace every_lane_announces_the_bytes {  // sync
__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t < (fixed ? 1 : 32)) ARRIVE_AND_EXPECT(full, 256);  // here
  if (t == 0) LOAD(tile, in, 256, full);
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace every_lane_announces_the_bytes

namespace second_barrier_is_never_initialized {  // uninitialized
__global__ void kernel(const int* in, int* out) {
  __shared__ Mbarrier full[2];
  if (threadIdx.x < (fixed ? 2 : 1)) INIT(full[threadIdx.x], 64);
  __syncthreads();
  WAIT(full[1], 1);  // here
  out[threadIdx.x] = in[threadIdx.x];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace second_barrier_is_never_initialized

namespace wait_with_a_limit {  // legal
enum Flaw { none, traps, goes_on, returns, lacks_an_arrival };

template <Flaw Has>
__global__ void limited(const int* in, int* out) {
  constexpr Flaw flaw = fixed ? none : Has;
  TILE_AND_BARRIER;
  if (t == (flaw == lacks_an_arrival ? blockDim.x : 0)) {
    ARRIVE_AND_EXPECT(full, flaw == none ? 256 : 512);
    LOAD(tile, in, 256, full);
  }
  bool is_over = false;
  for (int tries = 0; tries < 1000 && !is_over; ++tries)
    is_over = cuda::ptx::mbarrier_try_wait_parity(&full, 0);  // here
  if (!is_over && flaw == traps) __trap();
  if (is_over || flaw == goes_on) out[t] = tile[t];
}
constexpr auto kernel = limited<none>;
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace wait_with_a_limit

namespace wait_with_a_limit_ends_in_a_trap {  // sync
constexpr auto kernel = wait_with_a_limit::limited<wait_with_a_limit::traps>;
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace wait_with_a_limit_ends_in_a_trap

namespace wait_with_a_limit_goes_on {  // sync
constexpr auto kernel = wait_with_a_limit::limited<wait_with_a_limit::goes_on>;
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace wait_with_a_limit_goes_on

namespace wait_with_a_limit_returns {  // sync
constexpr auto kernel = wait_with_a_limit::limited<wait_with_a_limit::returns>;
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace wait_with_a_limit_returns

namespace wait_for_an_arrival_is_given_up {  // api-misuse
constexpr auto kernel = wait_with_a_limit::limited<wait_with_a_limit::lacks_an_arrival>;
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace wait_for_an_arrival_is_given_up

namespace bytes_are_announced_in_a_function {  // sync optimized
__device__ void announce(Mbarrier& barrier, int bytes) { ARRIVE_AND_EXPECT(barrier, bytes); }

__global__ void kernel(const int* in, int* out) {
  TILE_AND_BARRIER;
  if (t == 0) {
    announce(full, fixed ? 256 : 512);  // here
    LOAD(tile, in, 256, full);
  }
  WAIT(full, 0);
  out[t] = tile[t];
}
PROGRAM { RUN_ON_COUNTING(64, 63); }
}  // namespace bytes_are_announced_in_a_function
