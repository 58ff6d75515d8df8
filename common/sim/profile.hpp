/// @file
/// What a launch did, line by line. These are counts, not predicted time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/finding.hpp"
#include "sim/sample.hpp"

namespace course::sim {

/// One kind of memory traffic. A request is one instruction executed by one warp.
struct Traffic {
  std::uint64_t requests = 0;
  std::uint64_t threads = 0;  ///< Accesses by single threads.
  std::uint64_t bytes = 0;    ///< Bytes that the threads asked for.
  std::uint64_t sectors = 0;  ///< Global: 32-byte sectors touched, summed over requests.
  /// Global: the sectors that the same bytes would fill if they were side by side.
  std::uint64_t ideal_sectors = 0;
  std::uint64_t wavefronts = 0;  ///< Shared: passes through the banks.
  std::uint64_t conflicts = 0;   ///< Shared: passes beyond the fewest for that access width.

  Traffic& operator+=(const Traffic& other) {
    requests += other.requests;
    threads += other.threads;
    bytes += other.bytes;
    sectors += other.sectors;
    ideal_sectors += other.ideal_sectors;
    wavefronts += other.wavefronts;
    conflicts += other.conflicts;
    return *this;
  }
};

struct Counters {
  std::uint64_t instructions = 0;         ///< PTX instructions, once per warp.
  std::uint64_t thread_instructions = 0;  ///< PTX instructions, once per active thread.
  std::uint64_t branches = 0, divergent_branches = 0;
  std::uint64_t barriers = 0, shuffles = 0;  ///< Once per warp. Shuffles include redux.
  std::uint64_t multiply_adds = 0;           ///< Floating-point fma and mad, once per thread.
  std::uint64_t matrix_operations = 0;       ///< mma, wmma.mma and wgmma, once per warp.
  std::uint64_t wgmma_flops = 0;             ///< A multiply-add counts as two.
  /// Once per warpgroup: all wgmmas, and those that began while an earlier group was in flight.
  std::uint64_t wgmmas = 0, overlapped_wgmmas = 0;
  /// Bytes that bulk copies read from global memory, and write to it.
  std::uint64_t bulk_load_bytes = 0, bulk_store_bytes = 0;
  /// The bytes of those bulk loads during which their block went on loading from shared memory.
  std::uint64_t overlapped_bulk_load_bytes = 0;
  /// Bulk stores that might still read shared memory when their block ended.
  std::uint64_t unawaited_bulk_stores = 0;
  Traffic global_loads, global_stores, global_atomics;
  Traffic shared_loads, shared_stores, shared_atomics;
  Traffic local_loads, local_stores;

  Counters& operator+=(const Counters& other) {
    instructions += other.instructions;
    thread_instructions += other.thread_instructions;
    branches += other.branches;
    divergent_branches += other.divergent_branches;
    barriers += other.barriers;
    shuffles += other.shuffles;
    multiply_adds += other.multiply_adds;
    matrix_operations += other.matrix_operations;
    wgmma_flops += other.wgmma_flops;
    wgmmas += other.wgmmas;
    overlapped_wgmmas += other.overlapped_wgmmas;
    bulk_load_bytes += other.bulk_load_bytes;
    bulk_store_bytes += other.bulk_store_bytes;
    overlapped_bulk_load_bytes += other.overlapped_bulk_load_bytes;
    unawaited_bulk_stores += other.unawaited_bulk_stores;
    global_loads += other.global_loads;
    global_stores += other.global_stores;
    global_atomics += other.global_atomics;
    shared_loads += other.shared_loads;
    shared_stores += other.shared_stores;
    shared_atomics += other.shared_atomics;
    local_loads += other.local_loads;
    local_stores += other.local_stores;
    return *this;
  }
};

/// The addresses of one request, for drawing its sectors or banks.
struct RequestSample {
  std::uint32_t lanes = 0;                  ///< Bit n is set if lane n took part.
  std::uint32_t bytes = 0;                  ///< Per lane.
  std::array<std::uint64_t, 32> offsets{};  ///< In the buffer, or in the block's shared memory.
  bool write = false;
  std::uint32_t cost = 0;  ///< Sectors or wavefronts.
};

struct LineProfile {
  Location location;
  Counters counters;
  std::optional<RequestSample> worst_global, worst_shared;
};

/// One thread's access to global memory, in or out of bounds.
struct Touch {
  std::uint64_t buffer = 0;  ///< The allocation's address.
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;
  std::uint32_t block = 0, thread = 0;  ///< Counted along x, then y, then z.
  bool write = false, out_of_bounds = false;
};

struct Profile {
  Counters total;
  std::vector<LineProfile> lines;  ///< In source order.
  std::vector<Touch> touches;      ///< The first Launch::max_touches of them.
  Sample sample;                   ///< Empty unless the launch was sampled.

  /// Adds one line's counters to that line and to the total. The line keeps whichever example
  /// request costs more.
  void add(const LineProfile& more);
};

}  // namespace course::sim
