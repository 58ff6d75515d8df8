#include "sim/checks/async_hazards.hpp"

#include <algorithm>

#include "sim/checks/mbarrier_misuse.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// The history of the mbarrier that an access completes on, if that is in this block.
const MbarrierHistory* history_of(const Block& block, const AsyncAccess& access) {
  const auto found = block.mbarriers.find(access.barrier);
  return found == block.mbarriers.end() ? nullptr : &found->second;
}

void explain_by_mbarrier(AsyncHazard& hazard, const Warp& warp, const AsyncAccess& earlier) {
  using enum AsyncHazard::Why;
  hazard.barrier = mbarrier_at(warp.block, earlier.barrier);
  hazard.why = not_waited;
  const MbarrierHistory* history = history_of(warp.block, earlier);
  if (history == nullptr) return;
  check_for_missing_bytes(warp.block, earlier.barrier);
  const MbarrierHistory::Pass& pass = history->passes[warp.index];
  const bool has_landed = history->copies_landed > earlier.done.tick;
  const auto has_passed_since = [&](const MbarrierHistory::Pass& other) {
    return other.copies_begun > earlier.done.tick;
  };
  // A peer's copy may begin only after the phase that should have counted it.
  const bool is_unannounced = pass.site != no_site && pass.phases == history->phases &&
                              history->announced == 0 && earlier.actor.block != warp.block.index;
  if (pass.stale_site != no_site && !has_landed) {
    hazard.why = stale_wait;
    hazard.wait_site = pass.stale_site;
  } else if ((has_passed_since(pass) || is_unannounced) && !has_landed) {
    hazard.why = opened_early;
    hazard.wait_site = history->announced_at;
    hazard.announced = history->announced_before;
  } else if (has_landed && std::ranges::any_of(history->passes, has_passed_since)) {
    hazard.why = waited_by_others;
  }
}

AsyncHazard::Why explain_by_groups(const Block& block, const AsyncAccess& earlier) {
  using enum AsyncHazard::Why;
  const auto found = std::ranges::find_if(block.pending.all(), [&](const auto& operation) {
    const Epoch& done = operation->access.done;
    return done.block == earlier.done.block && done.tick == earlier.done.tick &&
           operation->access.actor.thread == earlier.actor.thread;
  });
  if (found == block.pending.all().end())
    return earlier.actor.block == block.index ? waited_by_others : not_waited;
  if ((*found)->source_is_read) return waited_by_others;
  const Lanes<std::uint32_t>& committed =
      block.pending.committed((*found)->warp_index(), earlier.kind);
  return committed[earlier.actor.thread % warp_size] == earlier.done.tick ? not_committed
                                                                          : not_waited;
}

}  // namespace

AsyncHazard after_unfinished(AsyncHazard hazard, const Warp& warp, const AsyncAccess& earlier) {
  hazard.other = earlier.actor;
  hazard.earlier.kind = earlier.kind;
  if (completes_on_mbarrier(earlier.kind)) {
    explain_by_mbarrier(hazard, warp, earlier);
    return hazard;
  }
  hazard.why = explain_by_groups(warp.block, earlier);
  if (hazard.place.space == Space::global && hazard.why == AsyncHazard::Why::waited_by_others)
    hazard.why = AsyncHazard::Why::only_read;
  return hazard;
}

Mistake before_unordered(AsyncHazard hazard, const Warp& warp, const AsyncAccess& later) {
  using enum AsyncHazard::Why;
  hazard.why = unordered;
  const MbarrierHistory* history = history_of(warp.block, later);
  if (history == nullptr || hazard.earlier.writes || hazard.other.block != warp.block.index)
    return {later.actor, hazard};
  // A reader that has not waited properly can come before the copy has even begun.
  const MbarrierHistory::Pass& pass = history->passes[hazard.other.thread / warp_size];
  const bool is_early =
      pass.stale_site != no_site || (pass.site == no_site && history->phases == 0);
  if (!is_early) return {later.actor, hazard};
  hazard.why = pass.stale_site != no_site ? stale_wait : not_waited;
  hazard.wait_site = pass.stale_site;
  hazard.barrier = mbarrier_at(warp.block, later.barrier);
  std::swap(hazard.earlier, hazard.later);
  return {std::exchange(hazard.other, later.actor), hazard};
}

void check_pending_at_end(Block& block) {
  report_abandoned_wait(block, StuckMbarrier::Outcome::given_up);
  for (const auto& operation : block.pending.all()) {
    const AsyncAccess& access = operation->access;
    AsyncHazard hazard{
        .why = AsyncHazard::Why::block_ended, .earlier = {access.kind}, .other = access.actor};
    if (access.kind == AsyncKind::bulk_store) {
      operation->complete(block.warp(operation->warp_index()), operation->lanes);
      if (operation->source_is_read) continue;
    } else if (completes_on_mbarrier(access.kind) && operation->counted_bytes != 0) {
      hazard.barrier = mbarrier_at(block, access.barrier);
    } else {
      continue;
    }
    block.core.checks.mistakes.add({access.actor, hazard});
  }
  if (!block.has_peers() || block.core.checks.clocks.abandoned) return;
  // A copy to a peer is in the peer's list, but reads this block's memory.
  const VectorClock known = block.happens_before.known_to_any_thread();
  for (const auto& [access, next] : block.async_shadow.entries()) {
    if (access.kind != AsyncKind::peer_copy || access.actor.block != block.index ||
        covers(known, access.done))
      continue;
    block.core.checks.mistakes.add({access.actor, AsyncHazard{.why = AsyncHazard::Why::block_ended,
                                                              .earlier = {access.kind},
                                                              .other = access.actor}});
  }
}

}  // namespace course::sim
