// Bulk stores, their proxy fences and their groups.

#define RUN_WITH_OUTPUT(blocks, index, expected) \
  int* out = zeros(256);                         \
  kernel<<<blocks, 64>>>(out);                   \
  EXPECT(fetch(out + (index)) == (expected))

#define STORE_AND_WAIT(to, from, bytes) \
  STORE(to, from, bytes);               \
  COMMIT();                             \
  WAIT_FOR_READS(0)

namespace store_lacks_its_fence {  // race
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // here
  if (fixed) FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  STORE_AND_WAIT(out, tile, 256);
}
PROGRAM { RUN_WITH_OUTPUT(1, 63, 63); }
}  // namespace store_lacks_its_fence

namespace one_thread_fences_before_the_barrier {  // race
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // here
  if (threadIdx.x == 0) FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (fixed) FENCE();
  STORE_AND_WAIT(out, tile, 256);
}
PROGRAM { RUN_WITH_OUTPUT(1, 63, 63); }
}  // namespace one_thread_fences_before_the_barrier

namespace store_begins_before_the_block_has_met {  // race
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // here
  FENCE();
  if (fixed) __syncthreads();
  if (threadIdx.x != 63) return;
  STORE_AND_WAIT(out, tile, 256);
}
PROGRAM { RUN_WITH_OUTPUT(1, 63, 63); }
}  // namespace store_begins_before_the_block_has_met

namespace stores_from_two_tiles {  // legal
enum Flaw { none, lax_wait, no_commit, late_wait };

template <Flaw Has>
__global__ void alternate(int* out) {
  constexpr Flaw flaw = fixed ? none : Has;
  __shared__ alignas(16) int tiles[2][64];
  for (int i = 0; i < 4; ++i) {
    if (flaw == late_wait) __syncthreads();
    WAIT_FOR_READS(flaw == lax_wait ? 2 : 1);
    if (flaw != late_wait) __syncthreads();
    tiles[i % 2][threadIdx.x] = i;  // here
    FENCE();
    __syncthreads();
    if (threadIdx.x != 0) continue;
    STORE(out + 64 * i, tiles[i % 2], 256);
    if (flaw != no_commit) COMMIT();
  }
  COMMIT();
  WAIT_FOR_READS(0);
}
constexpr auto kernel = alternate<none>;
PROGRAM { RUN_WITH_OUTPUT(1, 255, 3); }
}  // namespace stores_from_two_tiles

namespace wait_leaves_too_many_groups {  // missing-wait
constexpr auto kernel = stores_from_two_tiles::alternate<stores_from_two_tiles::lax_wait>;
PROGRAM { RUN_WITH_OUTPUT(1, 255, 3); }
}  // namespace wait_leaves_too_many_groups

namespace stores_are_never_committed {  // missing-wait
constexpr auto kernel = stores_from_two_tiles::alternate<stores_from_two_tiles::no_commit>;
PROGRAM { RUN_WITH_OUTPUT(1, 255, 3); }
}  // namespace stores_are_never_committed

namespace wait_for_a_store_follows_the_barrier {  // missing-wait
constexpr auto kernel = stores_from_two_tiles::alternate<stores_from_two_tiles::late_wait>;
PROGRAM { RUN_WITH_OUTPUT(1, 255, 3); }
}  // namespace wait_for_a_store_follows_the_barrier

namespace result_is_read_after_a_wait_for_reads {  // missing-wait
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  FENCE();
  __syncthreads();
  if (threadIdx.x == 0) {
    STORE_AND_WAIT(out, tile, 256);
    if (fixed) WAIT_FOR_STORES();
  }
  __syncthreads();
  out[64 + threadIdx.x] = out[threadIdx.x];  // here
}
PROGRAM { RUN_WITH_OUTPUT(1, 127, 63); }
}  // namespace result_is_read_after_a_wait_for_reads

namespace block_ends_with_a_store_pending {  // api-misuse
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  STORE(out, tile, 256);  // here
  COMMIT();
  if (fixed) WAIT_FOR_READS(0);
}
PROGRAM { RUN_WITH_OUTPUT(1, 63, 63); }
}  // namespace block_ends_with_a_store_pending

namespace blocks_store_where_they_should_reduce {  // race
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = blockIdx.x;
  FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (!fixed) STORE(out, tile, 256);  // here
  if (fixed) {
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 256;", "l"(out),
        "r"(shared_address(tile)));
  }
  COMMIT();
  WAIT_FOR_READS(0);
}
PROGRAM { RUN_WITH_OUTPUT(4, 63, 6); }
}  // namespace blocks_store_where_they_should_reduce

namespace half_of_a_stored_tile_is_unset {  // uninitialized
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  if (fixed || threadIdx.x < 32) tile[threadIdx.x] = 1;
  FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  STORE_AND_WAIT(out, tile, 256);  // here
}
PROGRAM { RUN_WITH_OUTPUT(1, 63, 1); }
}  // namespace half_of_a_stored_tile_is_unset

namespace loaded_tile_is_stored_with_no_fence {  // legal
__global__ void kernel(GRID_CONSTANT CUtensorMap map) {
  TILE_AND_BARRIER;
  ARRIVE_AND_EXPECT(full, 256);
  LOAD_BOX(tile, &map, 0, 0, full);
  WAIT(full, 0);
  STORE_BOX(&map, 8, 12, tile);
  COMMIT();
  WAIT_FOR_READS(0);
}
PROGRAM {
  int* matrix = counting(256);
  kernel<<<1, 1>>>(map_of(matrix, 16, 16));
  EXPECT(fetch(matrix + 255) == 3 * 16 + 7);
}
}  // namespace loaded_tile_is_stored_with_no_fence

namespace every_thread_stores_the_same_tile {  // legal
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  FENCE();
  __syncthreads();
  STORE(out, tile, 256);
  COMMIT();
  WAIT_FOR_READS(0);
}
PROGRAM {
  int* out = zeros(64);
  kernel<<<1, 64>>>(out);
  EXPECT(fetch(out + 63) == 63);
}
}  // namespace every_thread_stores_the_same_tile

namespace last_tile_overlaps_the_one_before {  // legal
__global__ void kernel(int* out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  STORE(out, tile, 160);
  STORE(out + 24, tile + 24, 160);
  COMMIT();
  WAIT_FOR_READS(0);
}
PROGRAM {
  int* out = zeros(64);
  kernel<<<1, 64>>>(out);
  EXPECT(fetch(out + 63) == 63);
}
}  // namespace last_tile_overlaps_the_one_before

namespace lanes_store_different_rows_to_one_place {  // missing-wait
__global__ void kernel(int* out) {
  __shared__ alignas(16) int rows[32][4];
  const int t = threadIdx.x;
  for (int& element : rows[t]) element = t;
  FENCE();
  STORE(out + (fixed ? 4 * t : 0), rows[t], 16);  // here
  COMMIT();
  WAIT_FOR_STORES();
}
PROGRAM {
  int* out = zeros(128);
  kernel<<<1, 32>>>(out);
  EXPECT(fetch(out + 127) == 31);
}
}  // namespace lanes_store_different_rows_to_one_place
