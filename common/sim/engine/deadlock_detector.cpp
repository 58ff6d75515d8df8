#include "sim/engine/deadlock_detector.hpp"

#include <algorithm>
#include <bit>

namespace course::sim {
namespace {

/// Whether each warp that can run has tried an mbarrier many times, while memory stayed the same.
/// cuda::barrier reads the clock as it waits, so its state never recurs.
bool all_wait_for_mbarriers(const BlockRunners& blocks) {
  constexpr std::uint64_t patience = 1 << 15;
  bool some_wait = false;
  for (const auto& block : blocks) {
    for (const Warp* warp : block->warps()) {
      if (std::ranges::count(warp->paths(), Path::State::ready, &Path::state) == 0) continue;
      const std::optional<MbarrierWait>& wait = warp->awaited;
      if (!wait || wait->changes != block->core.changes || wait->tries < patience) return false;
      some_wait = true;
    }
  }
  return some_wait;
}

}  // namespace

void GridProgress::core_started() {
  const std::scoped_lock lock(mutex_);
  ++running_cores_;
}

void GridProgress::core_ended() {
  const std::scoped_lock lock(mutex_);
  advance();
  --running_cores_;
}

bool GridProgress::note_stuck(const DeadlockDetector& core, std::uint64_t since) {
  const std::scoped_lock lock(mutex_);
  stuck_since_[&core] = since;
  const auto is_still_stuck = [&](const auto& entry) { return entry.second == count_; };
  return std::ranges::count_if(stuck_since_, is_still_stuck) == running_cores_;
}

// This is Brent's cycle detection: the state is compared with a checkpoint that moves at each power
// of two. Hashing every register is slow, so only every eighth round is looked at.
bool DeadlockDetector::is_in_cycle(const BlockRunners& blocks) {
  constexpr std::uint64_t interval = 8;
  if (++quiet_rounds_ % interval != 0) return false;
  std::uint64_t state = 0;
  for (const auto& block : blocks) {
    for (const Warp* warp : block->warps()) state = state * 31 + warp->fingerprint();
  }
  if (quiet_rounds_ > interval && state == checkpoint_) return true;
  if (quiet_rounds_ > interval && all_wait_for_mbarriers(blocks)) return true;
  if (std::has_single_bit(quiet_rounds_)) {
    checkpoint_ = state;
    progress_at_checkpoint_ = progress_.count();
  }
  return false;
}

bool DeadlockDetector::are_all_cores_stuck() {
  if (progress_.note_stuck(*this, progress_at_checkpoint_)) return true;
  quiet_rounds_ = rounds_until_stalled;
  return false;
}

}  // namespace course::sim
