/// @file
/// What one core has added atomically to small buffers, kept apart so that cores do not contend.
///
/// Only kernels whose blocks send each other no signals run on several cores. So nobody can tell
/// when the sums arrive, as long as the core that made them sees its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/machine/grid.hpp"
#include "sim/machine/pattern_cache.hpp"

namespace course::sim {

class PrivateSums {
 public:
  PrivateSums(Grid& grid, PatternCache& pattern_cache)
      : grid_(grid), pattern_cache_(pattern_cache) {}

  /// Where this core can add 32-bit integers to the region without a lock, or null.
  std::byte* target(Region& region);

  /// Before the core does anything else there.
  void flush(const Region& region) {
    for (Entry& entry : entries_) {
      if (entry.region == &region) flush(entry);
    }
  }
  void flush_all();

 private:
  struct Entry {
    Region* region = nullptr;
    std::vector<std::uint32_t> sums;  ///< Empty once settled: the region is then used directly.
  };

  void flush(Entry& entry);

  Grid& grid_;
  PatternCache& pattern_cache_;
  std::vector<Entry> entries_;
};

}  // namespace course::sim
