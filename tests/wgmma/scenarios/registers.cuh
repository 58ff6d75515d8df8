// The registers of a wgmma, and its fences, groups and waits.

MISTAKE(sum_stored_with_no_wait, "missing-wait", "Run wgmma.wait_group 0 first", 128, 16) {
  SET_UP();
  FENCE();
  WGMMA(d, ones, ones);  // here
  COMMIT();
  if (fixed) WAIT(0);
  given.out[threadIdx.x] = d[0];  // here
}

MISTAKE(wait_with_no_commit, "missing-wait", "covers only committed groups", 128, 16) {
  SET_UP();
  FENCE();
  WGMMA(d, ones, ones);  // here
  if (fixed) COMMIT();
  WAIT(0);
  given.out[threadIdx.x] = d[0];  // here
}

MISTAKE(last_group_left_in_flight, "missing-wait", "lets the N latest groups go on", 128, 64) {
  SET_UP();
#pragma unroll 1
  for (int turn = 0; turn < given.turns; ++turn) {
    FENCE();
    WGMMA(d, ones, ones);  // here
    COMMIT();
    WAIT(1);  // here
  }
  if (fixed) WAIT(0);
  given.out[threadIdx.x] = d[3];  // here
}

MISTAKE(sum_scaled_before_its_wait, "missing-wait", "an accumulator is read", 128, 48) {
  SET_UP();
  FENCE();
  WGMMA(d, ones, ones);  // here
  COMMIT();
  if (fixed) WAIT(0);
  const float scaled = 3 * d[0];  // here
  asm volatile("" ::"f"(scaled));
  WAIT(0);
  given.out[threadIdx.x] = scaled;
}

MISTAKE(older_of_two_groups_is_ready_alone, "missing-wait", "did not cover it", 128, 32) {
  SET_UP();
  float e[4] = {};
  FENCE();
  WGMMA(d, ones, ones);
  COMMIT();
  WGMMA(e, ones, ones);  // here
  COMMIT();
  WAIT(1);
  given.out[threadIdx.x] = fixed ? d[0] : e[0];  // here
  WAIT(0);
  given.out[threadIdx.x] += fixed ? e[0] : d[0];
}

MISTAKE(next_part_of_a_loaded_too_soon, "missing-wait", "a register of A", 128, 96) {
  SET_UP();
#pragma unroll 1
  for (int turn = 0; turn < given.turns; ++turn) {
    const unsigned a = turn % 2 == 0 ? two_ones : two_twos;  // here
    FENCE();
    WGMMA_OF_REGISTERS(d, a, ones);  // here
    COMMIT();
    WAIT(fixed ? 0 : 1);
  }
  WAIT(0);
  given.out[threadIdx.x] = d[0];
}

LEGAL(a_stays_in_its_registers, 128, 64) {
  SET_UP();
#pragma unroll 1
  for (int turn = 0; turn < given.turns; ++turn) {
    const unsigned a = *static_cast<volatile unsigned*>(&tile.pairs[turn]);
    FENCE();
    WGMMA_OF_REGISTERS(d, a, ones);
    COMMIT();
    WAIT(1);
  }
  WAIT(0);
  given.out[threadIdx.x] = d[0];
}

LEGAL(accumulators_in_local_memory, 128, 32) {
  SET_UP();
  float sums[2][4] = {};
#pragma unroll 1
  for (int turn = 0; turn < given.turns; ++turn) {
    FENCE();
    WGMMA(sums[turn % 2], ones, ones);
    COMMIT();
    WAIT(0);
  }
  given.out[threadIdx.x] = sums[threadIdx.x % 2][0];
}

MISTAKE(accumulators_never_cleared, "uninitialized", "never given a value", 128, 64) {
  SET_UP();
  float sums[4];
#pragma unroll 1
  for (int turn = 0; turn < given.turns; ++turn) {
    FENCE();
    SCALED_WGMMA(sums, ones, ones, !fixed || turn > 0);  // here
    COMMIT();
    WAIT(0);
  }
  given.out[threadIdx.x] = sums[0];
}

MISTAKE(no_fence_at_all, "api-misuse", "no wgmma.fence", 128, 16) {
  SET_UP();
  if (fixed) FENCE();
  WGMMA(d, ones, ones);  // here
  COMMIT();
  WAIT(0);
  given.out[threadIdx.x] = d[0];
}
