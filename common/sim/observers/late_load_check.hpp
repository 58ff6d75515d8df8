/// @file
/// Finds a bulk copy that refills shared memory while a load from it may still be on its way.
///
/// PTX wants a proxy fence between the two. Nearly all pipelines leave it out, which is safe once
/// the loaded value has been used, since the load is then over. But neither a barrier nor an
/// arrival waits for a load. The check watches the first cluster of a launch.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "sim/machine/cluster.hpp"
#include "sim/observers/idle_observer.hpp"

namespace course::sim {

class LateLoadCheck : public Observer {
 public:
  /// Whether the kernel's text has a load from shared memory that is used only after a barrier or
  /// an arrival.
  static bool is_needed(const Program& program);

  [[nodiscard]] Needs needs() const override { return {.accesses = !finished_, .one_core = false}; }
  Observer& for_another_core() override { return idle_; }
  void on_block_start(const Block& block) override;
  void on_block_end(const Block& block, BlockEnding ending) override;
  void on_instruction(const Warp& warp, const Instruction& instruction, LaneMask active,
                      LaneMask executing) override;
  void on_access(const Warp& warp, const Instruction& instruction, const Request& request,
                 AccessGroup group) override;

 private:
  struct Load {
    const Instruction* instruction = nullptr;
    AccessPattern pattern;
    Actor actor;
    Epoch began;
    bool is_late = false;       ///< Its warp has passed a barrier, or has arrived, before its use.
    std::optional<Epoch> over;  ///< When its value, or that of a later load, was first used.
  };
  using Loads = std::deque<Load>;

  [[nodiscard]] bool watches(const Warp& warp) const;
  /// Ends the loads up to `end`. A warp's loads from shared memory return in order.
  static void end_loads(const Warp& warp, Loads& loads, Loads::iterator end);
  void check_refill(const Warp& warp, const Actor& issuer, AccessGroup group) const;

  IdleObserver idle_;
  const Cluster* watched_ = nullptr;
  bool finished_ = false;
  std::map<const Warp*, Loads> loads_;  ///< Those that are late or not over, the oldest first.
};

}  // namespace course::sim
