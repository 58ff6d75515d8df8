// The tiles that a wgmma reads, and their descriptors.

MISTAKE(stores_with_no_proxy_fence, "race", "fence.proxy.async", 128, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  for (int i = threadIdx.x; i < 512; i += 128) tile.pairs[i] = two_ones;  // here
  if (fixed) PTX("fence.proxy.async;");
  __syncthreads();
  MULTIPLY(d, describe(&tile), describe(&tile));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(stores_with_no_barrier, "race", "wgmma", 128, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  for (int i = threadIdx.x; i < 512; i += 128) tile.pairs[i] = two_ones;  // here
  PTX("fence.proxy.async;");
  if (fixed) __syncthreads();
  MULTIPLY(d, describe(&tile), describe(&tile));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(tile_refilled_before_the_wait, "missing-wait", "wgmma", 128, 16) {
  SET_UP();
  FENCE();
  WGMMA(d, ones, ones);  // here
  COMMIT();
  if (fixed) WAIT(0);
  __syncthreads();
  tile.pairs[threadIdx.x] = two_twos;  // here
  WAIT(0);
  given.out[threadIdx.x] = d[0];
}

MISTAKE(tile_refilled_under_another_warpgroup, "missing-wait", "wgmma", 256, 16) {
  SET_UP();
  MULTIPLY(d, ones, ones);  // here
  if (fixed) __syncthreads();
  if (threadIdx.x >= 128) tile.pairs[threadIdx.x] = two_twos;  // here
  given.out[threadIdx.x] = d[0];
}

LEGAL(one_thread_releases_the_tile_for_its_warpgroup, 160, 16) {
  __shared__ std::uint64_t empty;
  const unsigned barrier = shared_address(&empty);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
  SET_UP();
  if (threadIdx.x >= 128) {
    wait_for_phase_0(empty);
    for (int i = threadIdx.x % 32; i < 512; i += 32) tile.pairs[i] = two_twos;
    return;
  }
  const unsigned a = tile.pairs[threadIdx.x];
  FENCE();
  WGMMA_OF_REGISTERS(d, a, ones);
  COMMIT();
  WAIT(0);
  if (threadIdx.x == 32)
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier) : "memory");
  given.out[threadIdx.x] = d[0];
}

MISTAKE(tile_multiplied_before_its_copy_arrives, "missing-wait", "mbarrier", 128, 16) {
  __shared__ Tile tile;
  __shared__ std::uint64_t full;
  float d[4] = {};
  begin_copy(tile, given.map, full);
  if (fixed) wait_for_phase_0(full);
  MULTIPLY(d, describe(&tile, 1024, 1), describe(&tile, 1024, 1));  // here
  wait_for_phase_0(full);
  given.out[threadIdx.x] = d[0];
}

MISTAKE(tile_multiplied_before_cp_async_arrives, "missing-wait", "copy", 128, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  begin_copy_of_16_bytes(&tile.pairs[4 * threadIdx.x], given.ones);
  if (fixed) PTX("cp.async.wait_all;");
  publish();
  MULTIPLY(d, describe(&tile), describe(&tile));  // here
  given.out[threadIdx.x] = d[0];
}

LEGAL(warpgroup_multiplies_its_own_copies_with_no_barrier, 128, 64) {
  __shared__ Tile tile;
  float d[4] = {};
  for (int turn = 0; turn < given.turns; ++turn) {
    begin_copy_of_16_bytes(&tile.pairs[threadIdx.x * 37 % 128 * 4], given.ones);
    PTX("cp.async.wait_all;");
    MULTIPLY(d, describe(&tile), describe(&tile));
  }
  given.out[threadIdx.x] = d[0];
}

MISTAKE(copies_of_another_warpgroup_with_no_barrier, "race", "wgmma", 256, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  if (threadIdx.x < 128) begin_copy_of_16_bytes(&tile.pairs[4 * threadIdx.x], given.ones);
  PTX("cp.async.wait_all;");
  if (fixed) __syncthreads();
  MULTIPLY(d, describe(&tile), describe(&tile));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(swizzle_of_the_tensor_map_misnamed, "api-misuse", "with the 128-byte swizzle", 128, 16) {
  __shared__ Tile tile;
  __shared__ std::uint64_t full;
  float d[4] = {};
  begin_copy(tile, given.map, full);
  wait_for_phase_0(full);
  MULTIPLY(d, describe(&tile, 1024, 1), describe(&tile, 1024, fixed ? 1 : 3));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(swizzled_tile_off_its_pattern, "api-misuse", "Align the tile to 1024 bytes", 128, 16) {
  SET_UP();
  MULTIPLY(d, ones, describe(&tile.pairs[fixed ? 256 : 32], 1024, 1));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(stride_of_one_row_for_eight, "api-misuse", "too short for its swizzle", 128, 16) {
  SET_UP();
  MULTIPLY(d, describe(&tile, fixed ? 1024 : 128, 1), ones);  // here
  given.out[threadIdx.x] = d[0];
}

__device__ inline void multiply_by_itself(float (&d)[4], std::uint64_t tile) {
  MULTIPLY(d, tile, tile);
}

MISTAKE(tile_multiplied_in_a_function_with_no_fence, "race", "(called at tiles.cuh", 128, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  fill(tile);  // here
  if (fixed) PTX("fence.proxy.async;");
  __syncthreads();
  multiply_by_itself(d, describe(&tile));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(stride_given_in_bytes, "out-of-bounds", "descriptor of A takes a wgmma outside", 128, 16) {
  SET_UP();
  MULTIPLY(d, describe(&tile, fixed ? 256 : 256 * 16), ones);  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(start_in_no_variable, "out-of-bounds", "points to no __shared__ variable", 128, 16) {
  SET_UP();
  MULTIPLY(d, ones, ones + (fixed ? 0 : 4096));  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(tile_only_half_filled, "uninitialized", "nothing has been written", 128, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  fill(tile, fixed ? 512 : 256);
  publish();
  MULTIPLY(d, describe(&tile), describe(&tile));  // here
  given.out[threadIdx.x] = d[0];
}

LEGAL(rows_that_hold_nothing_are_dropped, 128, 16) {
  __shared__ Tile tile;
  float d[4] = {};
  fill(tile, 64);
  publish();
  MULTIPLY(d, describe(&tile), describe(&tile));
  if (threadIdx.x >= 32) return;
  for (int i = threadIdx.x; i < 128; i += 32) given.out[i] = d[0];
}

LEGAL(address_not_masked, 128, 16) {
  SET_UP();
  const unsigned address = shared_address(&tile);
  const std::uint64_t plain = address >> 4 | 8 << 16 | std::uint64_t{16} << 32;
  MULTIPLY(d, plain, plain);
  given.out[threadIdx.x] = d[0];
}
