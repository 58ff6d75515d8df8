/// @file
/// The sixteen barriers of a block, and the check that all its threads wait at the same one.
#pragma once

#include <array>
#include <cstdint>

#include "sim/shadow/happens_before.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class BlockRunner;
class WarpRunner;

class Barriers {
 public:
  explicit Barriers(BlockRunner& block) : block_(block) {}

  void reset();
  /// Counts a warp whose live lanes have all reached a barrier instruction.
  void arrive(WarpRunner& warp);
  /// Opens the barriers that waited only for a warp that has now ended.
  void warp_ended();

 private:
  struct Barrier {
    std::uint32_t waiting = 0;  ///< A bit for each warp.
    /// Both count warps. An `expected` of 0 means every live warp.
    std::uint32_t arrived = 0, expected = 0;
    std::uint32_t threads = 0, votes = 0;  ///< In a reduction: how many take part, and say true.
    const Instruction* first = nullptr;
    Actor first_actor;
  };

  void arrive_in_general(WarpRunner& warp);
  void check_same_place(const Barrier& barrier, WarpRunner& warp, const Instruction& instruction,
                        LaneMask lanes);
  void open_if_full(unsigned number);
  /// Lets a warp take the vector clocks `met`, if any, and gives it the result of a reduction.
  [[gnu::noinline]] void pass_on(const Barrier& barrier, WarpRunner& warp, const ThreadClocks* met);

  BlockRunner& block_;
  std::array<Barrier, 16> barriers_;
  /// For a barrier of only some warps: the vector clocks of those that have arrived.
  std::array<ThreadClocks, 16> clocks_;
  std::uint32_t in_use_ = 0;  ///< A bit for each barrier that a warp has arrived at.
  static constexpr std::uint32_t none = ~0U;
  /// The fast path: the pc and the number of a plain `__syncthreads` at which a warp already waits.
  /// Another warp that arrives at the same pc only has to be counted.
  std::uint32_t plain_pc_ = none, plain_number_ = 0;
};

}  // namespace course::sim
