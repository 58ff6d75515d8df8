/// @file
/// How fast each part of a GPU is. A cycle is one of a multiprocessor's clock.
///
/// The defaults are an H200's. Each comment names the cases of tests/estimate/kernels that show it.
/// Those of the memory system were then adjusted together, to all cases that are not held out.
#pragma once

#include "binary/gpus.hpp"

namespace course::estimate {

// These are the same on every GPU.
inline constexpr double warp_lanes = 32, sector_bytes = 32;
inline constexpr double schedulers = 4;  ///< Of a multiprocessor.

struct Rates {
  /// The measured rates if this GPU has them. Otherwise those that are published for it, and an
  /// H200's for the rest.
  static Rates of(const binary::Gpu& gpu);

  const binary::Gpu* gpu = nullptr;
  bool is_measured = false;
  [[nodiscard]] double hertz() const { return gpu->clock_khz * 1e3; }

  // Launches: `launch` and `blocks`.
  double launch_call_seconds = 3.45e-6;  ///< The host cannot launch more often than this.
  double launch_gap_seconds = 1.55e-6;   ///< The GPU's pause between two kernels of a stream.
  double block_start_seconds = 0.6e-9;   ///< The whole GPU starts one block at a time.
  double block_turnover_cycles = 50;     ///< From the end of a block to the start of the next,
  double warp_turnover_cycles = 8.4;     ///< and more for each of its warps.

  // The lanes that a multiprocessor's pipes serve in a cycle: `rate` and `barriers`.
  double fp32_lanes = 128, integer_lanes = 64, special_lanes = 16;
  double barrier_lanes = 16;
  /// The issue slots that a branch costs besides its own, and an instruction that rejoins lanes.
  double branch_slots = 1, reconverge_slots = 1;
  /// The half-precision FLOPs of its tensor cores in a cycle, and how many of them each family of
  /// instructions reaches.
  double tensor_flops = 4096, mma_flops = 2200, wgmma_flops = 3630;

  // Cycles until a result can be used: `latency`.
  double special_latency = 18, special_register_latency = 25, constant_latency = 30;
  double shared_latency = 23, l1_latency = 33, l2_latency = 285, dram_latency = 750;
  /// A warp waits for the slowest of its lines. Each doubling of them adds this share.
  double latency_spread = 0.05;
  double barrier_latency = 5.5, taken_branch_latency = 6;

  // L1 and shared memory: `l1`, `banks`, `constant` and `shared-add`.
  double l1_bytes = 256 * 1024;  ///< With the part that is used as shared memory.
  double l1_keeps_local = 0.9;   ///< The share of L1 that local memory can fill before it misses.
  double global_request_cycles = 0.25;  ///< What a request costs L1, besides its passes.
  double constant_address_cycles = 2;
  /// A shared atomic that is a loop of compare-and-swap costs this for each turn, and for the
  /// square of the turns.
  double retry_turn_cycles = 6, retry_square_cycles = 0.5;

  // One multiprocessor's port to L2: `few-read` and `few-copy`.
  double port_read_bytes = 120, port_write_bytes = 32;  ///< In a cycle.
  double port_request_cycles = 1;

  // L2, for the whole GPU: `reread`, `gather`, `write`, `scatter` and `local`.
  double l2_read_seconds = 2.5e-12, l2_sector_read_seconds = 2.9e-12;  ///< For a request, and more
  double l2_write_seconds = 8.4e-12,
         l2_sector_write_seconds = 4.7e-12;  ///< for each of its sectors.
  double local_write_factor = 1.35;
  /// Data starts to fall out of L2 once this share of its size is in use, and at the second share
  /// none stays: `read`.
  double l2_keeps_all = 0.48, l2_keeps_none = 0.86;

  // DRAM: `read`, `copy`, `read-stride` and `write-stride`.
  double dram_efficiency = 0.98;  ///< Of the peak, for whole lines in one direction.
  double dram_turnaround = 0.04;  ///< The share that is added if it reads as much as it writes.
  /// An access to a line costs at least as much as these, or if no lane uses a line near it, these.
  double dram_least_bytes = 88, dram_scattered_bytes = 112;
  double host_bytes_per_second = 24e9;  ///< PCIe 4.0 x16, as published.

  // Global atomics, for each turn: `one-address`, `bins` and `spaced-bins`.
  double atomic_group_seconds = 0.73e-9;  ///< Within one group of sectors.
  double float_atomic_seconds = 1.75e-9;  ///< Within one sector, for floats.
  double atomic_seconds = 9.8e-12;        ///< For the whole GPU.
  double atomic_background = 0.8;  ///< The share of that which also delays the hottest group.
  double atomic_waves = 1.4;  ///< The atomics of this many waves of blocks are under way together.

  // What compute capability 9.0 adds: `wgmma`, `bulk` and `cluster`. Cycles.
  double wgmma_latency = 60;
  double bulk_line_cycles = 2;
  double cluster_barrier_latency = 55;
  double peer_latency = 200, peer_pass_cycles = 8;  ///< In another block's shared memory.

  // How well two limits overlap, as the p of a p-norm: 1 adds their times, and a large one takes
  // the longer. These are fitted to all of micro_*.cu and fitting*.cu.
  double pipe_overlap = 3;               ///< The parts of a multiprocessor with each other.
  double tensor_overlap = 8;             ///< The tensor cores with the rest of it.
  double l2_overlap = 1.8;               ///< L2's reads with its writes.
  double dram_overlap = 16;              ///< L2 with DRAM.
  double memory_latency_overlap = 1.58;  ///< L2, DRAM and atomics with latency.
  double mixed_latency_overlap = 1.3;    ///< The same, if DRAM turns between reads and writes.
  double pipe_latency_overlap = 2.3;     ///< The multiprocessor with all that.
  double lockstep_overlap = 1.4;         ///< The same, if barriers keep all its warps in step.
  /// The most latency that the first blocks spend with nothing to overlap it.
  double start_up_seconds = 0.57e-6;
  /// Blocks are not dealt out quite in turn. The busiest multiprocessor gets this many standard
  /// deviations more work than it would if they were: `heavy`.
  double uneven_dealing = 1.2;
  double block_start_overlap = 7;

  [[nodiscard]] double fp64_lanes() const { return fp32_lanes / gpu->single_to_double_ratio; }
  [[nodiscard]] double dram_bytes_per_second() const {
    return dram_efficiency * gpu->peak_bytes_per_second();
  }
};

}  // namespace course::estimate
