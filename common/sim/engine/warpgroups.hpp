/// @file
/// Where the threads of a warpgroup wait for each other, and the block's pool of registers.
#pragma once

#include <array>
#include <cstdint>

#include "sim/machine/warp.hpp"

namespace course::sim {

class BlockRunner;
class WarpRunner;

class Warpgroups {
 public:
  explicit Warpgroups(BlockRunner& block) : block_(block) {}

  void reset();
  /// Takes a warp whose live lanes all wait, if some of them are at a Flow::warpgroup. False if
  /// none are.
  bool arrive(WarpRunner& warp);
  void warp_ended();
  /// For a block that can never go on: reports the warps that wait here.
  void report_waits();

 private:
  static constexpr unsigned max_warps = 32;

  [[nodiscard]] const Instruction& meeting_of(unsigned warp) const;
  /// Reports a mistake of the warp at its meeting, and ends the launch.
  [[noreturn]] void abort(unsigned warp, const WarpgroupMisuse& facts, Fault fault);
  void check_whole(WarpRunner& warp, const Path& met);
  /// Lets the warpgroup go on if all its warps are at their wgmma.
  void open_if_full(unsigned first);
  void check_agreement(unsigned first);
  void resize_registers(WarpRunner& warp, bool more);
  /// Serves the warps that wait for registers, as far as the pool goes.
  void grant_registers();

  BlockRunner& block_;
  /// A bit for each warp that waits for its warpgroup, and for each that waits for registers.
  std::uint32_t at_wgmma_ = 0, short_ = 0;
  /// How many more registers than at the launch each thread of a warp has.
  std::array<int, max_warps> gained_{};
};

}  // namespace course::sim
