/// @file
/// The interpreter: runs one warp, with its lanes together wherever they can be.
#pragma once

#include <cstdint>
#include <utility>

#include "sim/checks/skipped_sync.hpp"
#include "sim/machine/warp.hpp"

namespace course::sim {

class BlockRunner;

class WarpRunner : public Warp {
 public:
  WarpRunner(BlockRunner& owner, unsigned position);

  /// Begins the kernel anew, for the block's current index.
  void start();
  [[nodiscard]] bool can_run() const { return can_run_; }
  /// Runs until every lane has ended or must wait. True if it stopped early to let others run.
  bool run() { return !(can_run_converged() && run_converged()) && run_diverged(); }

  /// Lets the lanes that have arrived at a barrier go on.
  void leave_barrier() {
    for (Path& path : paths_) {
      ++path.pc;
      path.state = Path::State::ready;
    }
    can_run_ = true;
  }
  /// Reports lanes that wait in vain for others of the warp, and lets them go on. False if none do.
  bool give_up_waiting();

 private:
  [[nodiscard]] bool can_run_converged() const {
    return !observed_ && paths_.size() == 1 && paths_.front().state == Path::State::ready;
  }
  /// The fast path, which runs while all lanes stay together and no register is tainted. True if
  /// the lanes reached a barrier or their end; otherwise run_diverged() has to take over.
  bool run_converged();
  /// The general path, which runs any set of paths. True if it stopped early to let others run.
  bool run_diverged();
  /// Removes the ready path with the lowest pc, and gives it with the pc of the next ready one,
  /// where the two can merge. The path has no lanes if none is ready.
  inline std::pair<Path, std::uint32_t> take_lowest_path();
  void wake_yielded();
  /// Runs the `active` lanes from `pc` until they reach `stop`, branch apart or have to wait.
  inline void follow(std::uint32_t pc, LaneMask active, std::uint32_t stop);
  /// Checks the guard of an instruction that is about to run, and propagates taint through it.
  void note_stretch(std::uint32_t begin, std::uint32_t end, LaneMask active) const;
  void track_taint(const Instruction& instruction, LaneMask active, LaneMask lanes);
  /// Executes an instruction that ends a path: a wait, a call, a return or an indexed branch.
  void leave(std::uint32_t pc, LaneMask lanes);
  /// Puts lanes back among the paths, and merges them with any that are at the same place.
  void park(std::uint32_t pc, LaneMask lanes, Path::State state = Path::State::ready);
  /// Charges one iteration of a loop to the warp's time slice. True if the slice is used up.
  [[nodiscard]] bool spend_slice();
  void yield(std::uint32_t pc, LaneMask lanes);

  // The functions below are in convergence.cpp.

  /// The lanes that give `mask` as the instruction's member mask.
  [[nodiscard]] LaneMask with_mask(const Instruction& instruction, LaneMask mask) const;
  /// Whether `lanes` agree on their member mask, and are all the live lanes that it names.
  [[nodiscard]] bool are_all_here(const Instruction& instruction, LaneMask lanes) const;
  /// Runs one waiting instruction whose lanes have all arrived, and returns whether there was one.
  /// With `by_force` it does not wait for missing lanes, and reports them.
  bool converge(bool by_force);
  void run_together(const Instruction& instruction, LaneMask lanes);
  /// Runs lanes that wait at different copies of `model`, by way of the scratch registers.
  void run_across_paths(const Instruction& model, LaneMask lanes);

  BlockRunner& owner_;
  SkippedSyncCheck skipped_sync_;
  int budget_ = 0;  ///< What is left of the time slice, in iterations of loops.
  bool can_run_ = false, interrupted_ = false;
  const bool observed_;  ///< Some observer wants to see every instruction.
  const bool reports_stretches_;
};

}  // namespace course::sim
