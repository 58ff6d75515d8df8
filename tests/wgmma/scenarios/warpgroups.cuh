// The threads that take part, and setmaxnreg.

MISTAKE(block_of_two_warps, "sync", "the block has only 64 threads", 64, 1) {
  SET_UP();
  if (!fixed) MULTIPLY(d, ones, ones);  // here
  given.out[threadIdx.x] = given.out[threadIdx.x + 64] = 1;
}

MISTAKE(first_warp_is_the_producer, "sync", "The warpgroup is threads 0 to 127", 160, 16) {
  SET_UP();
  if (threadIdx.x / 32 == (fixed ? 4 : 0)) return;
  MULTIPLY(d, ones, ones);  // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(warps_past_the_edge_skip_it, "sync", "thread 96 waits at", 128, 16) {
  SET_UP();
  if (fixed || threadIdx.x < 96) MULTIPLY(d, ones, ones);  // here
  __syncthreads();                                         // here
  given.out[threadIdx.x] = d[0];
}

MISTAKE(one_thread_commits, "sync", "not all 128 threads", 128, 16) {
  SET_UP();
  FENCE();
  WGMMA(d, ones, ones);
  if (fixed || threadIdx.x == 0) COMMIT();  // here
  WAIT(0);
  given.out[threadIdx.x] = d[0];
}

MISTAKE(each_warp_describes_its_own_rows, "sync", "different descriptors of A", 128, 16) {
  SET_UP();
  MULTIPLY(d, describe(&tile.pairs[fixed ? 0 : threadIdx.x / 32 * 128]), ones);  // here
  given.out[threadIdx.x] = d[0];
}

LEGAL(registers_go_from_producer_to_consumers, 384, 16) {
  SET_UP();
  if (threadIdx.x >= 256) {
    REGISTERS(dec, 40);
  } else {
    REGISTERS(inc, 232);
    MULTIPLY(d, ones, ones);
    given.out[threadIdx.x] = d[0];
  }
}

// 40 + 240 + 240 is more than 3 x 168.
MISTAKE(more_registers_than_the_block_has, "sync", "at most 3 x 168 = 504", 384, 1) {
  if (threadIdx.x < 128) {
    REGISTERS(dec, fixed ? 24 : 40);
  } else {
    REGISTERS(inc, 240);  // here
  }
  __syncthreads();
  given.out[threadIdx.x] = 1;
}

MISTAKE(producer_returns_with_its_registers, "sync", "have not given up", 384, 1) {
  if (threadIdx.x >= 256) {
    if (fixed) REGISTERS(dec, 40);
    return;
  }
  REGISTERS(inc, 232);  // here
  given.out[threadIdx.x] = 1;
}

MISTAKE(decrease_that_goes_up, "sync", "has 40 registers, and asked for 64", 128, 1) {
  REGISTERS(dec, 40);
  REGISTERS(dec, fixed ? 32 : 64);  // here
  given.out[threadIdx.x] = 1;
}
