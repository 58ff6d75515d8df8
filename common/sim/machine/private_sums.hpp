/// @file
/// Privatizes atomic additions: each core adds to its own copy of a small buffer, so that cores do
/// not contend for it.
///
/// Only kernels whose blocks send each other no signals run on several cores. So no thread can tell
/// when the sums reach the buffer, as long as each core flushes its own before it reads there.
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

  /// Adds this core's sums to the region. Call it before any other kind of access there.
  void flush(const Region& region) {
    for (Entry& entry : entries_) {
      if (entry.region == &region) flush(entry);
    }
  }
  void flush_all();

 private:
  struct Entry {
    Region* region = nullptr;
    /// It is empty once flushed, and additions then go straight to the region.
    std::vector<std::uint32_t> sums;
  };

  void flush(Entry& entry);

  Grid& grid_;
  PatternCache& pattern_cache_;
  std::vector<Entry> entries_;
};

}  // namespace course::sim
