/// @file
/// Finds lanes that branch round a barrier or a warp-wide call, carry on, and end without it.
///
/// A GPU stops waiting for a thread once it ends, so returning early is legal. What gives the
/// mistake away is that the lanes go on in the code that follows the wait.
#pragma once

#include <cstdint>

#include "sim/program/instruction.hpp"

namespace course::sim {

class Warp;

class SkippedSyncCheck {
 public:
  /// `lanes` have just begun to wait at `pc`.
  void note_wait(const Warp& warp, std::uint32_t pc, LaneMask lanes);
  void note_all_wait() { lanes_ = 0; }
  /// Reports the mistake if `lanes`, which are about to end, went past a wait that still stands.
  void check_exit(Warp& warp, LaneMask lanes) const;

  /// Some lanes have iterated a loop without the others. Those may only be late, so none is blamed.
  bool looped_apart = false;

 private:
  std::uint32_t pc_ = 0, went_on_at_ = 0;
  LaneMask lanes_ = 0;
};

}  // namespace course::sim
