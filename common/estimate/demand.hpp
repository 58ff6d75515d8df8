/// @file
/// How long a launch keeps each part of the GPU busy, and which instructions do that.
#pragma once

#include <array>
#include <vector>

#include "estimate/estimate.hpp"
#include "estimate/executions.hpp"
#include "estimate/l1_cache.hpp"
#include "estimate/l2_cache.hpp"

namespace course::estimate {

/// A part of the GPU that does one thing at a time.
enum class Resource : std::uint8_t {
  // Each multiprocessor has these.
  issue,
  fp32,
  multiply,
  integer,
  fp64,
  special,
  tensor,
  barrier,
  load_store,  ///< L1 and shared memory, which are one array.
  constant,
  port_in,  ///< From L2.
  port_out,
  // The GPU has one of these.
  l2_reads,
  l2_writes,
  dram,
  hottest_atomics,  ///< The address, or the group of them, at which most atomics take turns.
  /// No part of the GPU, but the time of each block's longest warp if nothing were in its way.
  latency,
};

inline constexpr std::size_t resource_count = static_cast<std::size_t>(Resource::latency) + 1;

constexpr bool is_in_multiprocessor(Resource resource) { return resource < Resource::l2_reads; }

/// The time for which one PTX instruction uses one resource, summed over the whole grid.
struct Use {
  Resource resource = Resource::issue;
  Limiter limiter = Limiter::issue;  ///< What to call it.
  std::size_t source = 0;            ///< Index into Activity::instructions.
  double seconds = 0;
};

/// What one execution of a step means for the warp that waits for its result.
struct Service {
  double executed = 1;                  ///< The chance that its predicate lets any lane do it.
  double cycles = 0;                    ///< For which it occupies its pipe.
  double latency = 0;                   ///< After that, if it finds its data in L1.
  double lines = 1;                     ///< That it asks L2 for.
  double misses_l1 = 0, misses_l2 = 0;  ///< The chance that a part of its data is not there.
};

struct Demand {
  std::vector<Use> uses;
  std::vector<Service> services;  ///< For each step.
  Bytes bytes;
  double dram_mix = 0;  ///< 0 if DRAM only reads or only writes, and 1 if it does as much of each.
};

/// What the multiprocessor that runs a launch holds of it.
struct Residency {
  double l1_bytes = 0;     ///< What shared memory leaves.
  double local_bytes = 0;  ///< Of all the threads that it holds.
  double waves = 1;
};

Demand demand_of(const std::vector<Step>& steps, const sim::Activity& activity,
                 const Residency& residency, const Rates& rates);

}  // namespace course::estimate
