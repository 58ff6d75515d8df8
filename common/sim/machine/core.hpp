/// @file
/// The state that all the blocks on one core of the host share.
#pragma once

#include <cstdint>
#include <string>

#include "sim/machine/check_state.hpp"
#include "sim/machine/grid.hpp"
#include "sim/machine/observer_list.hpp"
#include "sim/machine/pattern_cache.hpp"
#include "sim/machine/private_sums.hpp"

namespace course::sim {

/// Only the core's own thread touches it while the launch runs, so it needs no lock.
class alignas(64) Core {
 public:
  explicit Core(Grid& launch_grid)
      : grid(launch_grid),
        pattern_cache(grid.program.pattern_cache_entries),
        sums(grid, pattern_cache) {}
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  Grid& grid;
  std::uint64_t instructions = 0;  ///< PTX instructions so far, counted once per warp.
  std::uint64_t global_bytes = 0;  ///< Bytes of global memory read and written so far.
  std::uint64_t changes = 0;       ///< Goes up whenever memory may have changed.
  /// Memory has not changed for a while. Lanes in a loop then yield to the other lanes of their
  /// warp, in case they are waiting for one of those.
  bool stalled = false;

  PatternCache pattern_cache;
  ObserverList observers;
  CheckState checks;
  PrivateSums sums;
  std::string error_output;  ///< The messages of failed assertions and of traps.
};

}  // namespace course::sim
