/// @file
/// The origins of what one followed warp holds in its registers and on its threads' stacks.
#pragma once

#include <vector>

#include "replay/why/shadow.hpp"
#include "replay/why/step_log.hpp"
#include "sim/machine/warp.hpp"

namespace course::replay {

class WarpOrigins {
 public:
  explicit WarpOrigins(const sim::Warp& warp, const sim::Kernel& kernel);

  [[nodiscard]] Column of(const sim::Slot& slot) const;
  void set(const sim::Slot& slot, sim::LaneMask lanes, const Column& origins);
  /// Makes each lane's origin its own part of a step.
  void set(const sim::Slot& slot, sim::LaneMask lanes, std::uint64_t step, unsigned part);

  /// Offsets count from the base of the lane's stack.
  [[nodiscard]] Shadow& stack(unsigned lane) { return stacks_[lane]; }

  /// The lanes are about to call a function or return from one, and take some bytes along.
  void leave(const sim::Instruction& instruction, sim::LaneMask lanes);
  /// The lanes are at an instruction. Those that have just left a function put their bytes down.
  void arrive(const sim::Instruction& instruction, sim::LaneMask lanes);

  std::uint32_t iteration = 0;

 private:
  [[nodiscard]] Origin of_constant(const sim::Slot& slot) const;
  [[nodiscard]] const sim::Routine& routine_of(const sim::Instruction& instruction) const;
  [[nodiscard]] std::size_t in_stack(unsigned lane, sim::FrameRange range) const;

  const sim::Warp& warp_;
  const sim::Kernel& kernel_;
  std::vector<Column> registers_;
  sim::Lanes<Shadow> stacks_;
  sim::LaneMask calling_ = 0, returning_ = 0;
  sim::Lanes<std::vector<std::vector<Origin>>> carried_;  ///< For each argument or result, by byte
  sim::Lanes<std::vector<std::uint64_t>> saved_;          ///< The registers of recursive functions
};

}  // namespace course::replay
