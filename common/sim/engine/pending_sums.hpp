/// @file
/// What one core has added atomically to small buffers, kept apart so that cores do not contend.
///
/// Only kernels whose blocks send each other no signals run on several cores. So nobody can tell
/// when the sums arrive, as long as the core that made them sees its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/engine/region.hpp"

namespace course::sim {

class Worker;

class PendingSums {
 public:
  explicit PendingSums(Worker& worker) : worker_(worker) {}

  /// Where this core can add 32-bit integers to the region without a lock, or null.
  std::byte* target(Region& region);

  /// Before the core does anything else there.
  void settle(const Region& region) {
    for (Entry& entry : entries_) {
      if (entry.region == &region) settle(entry);
    }
  }
  void settle_all();

 private:
  struct Entry {
    Region* region = nullptr;
    std::vector<std::uint32_t> sums;  ///< Empty once settled: the region is then used directly.
  };

  void settle(Entry& entry);

  Worker& worker_;
  std::vector<Entry> entries_;
};

}  // namespace course::sim
