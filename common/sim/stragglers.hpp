/// @file
/// An uneven schedule for blocks that wait for each other.
///
/// A GPU may leave any block standing for any time while others go on. By default the simulator
/// lets blocks advance in step, so code that forgets to wait can get away with it.
#pragma once

#include <bitset>
#include <cstddef>

namespace course::sim {

/// How many blocks run at a time if they signal each other. It is more than the 32 blocks that the
/// lanes of one warp can poll at once.
inline constexpr std::size_t blocks_run_together = 40;

/// Blocks that stand still until the others of their wave have ended or must wait. A wave is the
/// blocks that begin together.
struct Stragglers {
  std::bitset<blocks_run_together> blocks;  ///< By the order in which they begin.
  /// They stop after this many signals. A signal is an atomic operation or a volatile store in
  /// global memory. Those that a block makes between two of its barriers may count as one.
  unsigned after_signals = 1;
};

}  // namespace course::sim
