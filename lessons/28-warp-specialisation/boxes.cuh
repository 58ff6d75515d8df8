// For step 4: a warp's sums leave through shared memory, and from there by TMA.
#pragma once

#include "tma.cuh"

constexpr int box_rows = 16;
constexpr int box_cols = 32;
constexpr int boxes_in_tile = tile_cols / box_cols;

// One warp's room for two boxes of floats. Their rows are swizzled like those of a panel.
struct alignas(1024) Outbox {
  float2 pairs[2][box_rows][box_cols / 2];

  // Starts to store box number `box` of the warp's sums, in the tile that begins at (top, left).
  // The whole warp calls it, with a constant for `box`. Even and odd boxes must take turns.
  __device__ void send(const Sums& sums, int box, const CUtensorMap& c, int top, int left) {
    const unsigned lane = threadIdx.x % 32;
    auto& room = pairs[box % 2];
    // TMA must have read the last box but one, which was in the same room.
    if (lane == 0) asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
    __syncwarp();
#pragma unroll
    for (int s = 0; s < box_cols / 8; ++s) {
      const float* four = &sums.values[box * box_cols / 2 + 4 * s];
      const unsigned place = (4 * s + lane % 4) ^ (lane / 4 * 2);
      room[lane / 4][place] = make_float2(four[0], four[1]);
      room[lane / 4 + 8][place] = make_float2(four[2], four[3]);
    }
    fence_for_bulk_copies();
    __syncwarp();
    if (lane == 0) {  // TMA drops whatever lies outside c.
      asm volatile(
          "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
          "cp.async.bulk.commit_group;"
          :
          : "l"(&c), "r"(left + box * box_cols), "r"(top + threadIdx.x / 32 * box_rows),
            "r"(shared_address(room))
          : "memory");
    }
  }

  // Waits until TMA has read every box. The whole warp calls it before the kernel ends.
  __device__ void drain() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }
};
