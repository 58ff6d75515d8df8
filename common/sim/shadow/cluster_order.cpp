// The part of HappensBefore that orders the blocks of a cluster.

#include "sim/shadow/happens_before.hpp"

namespace course::sim {
namespace {

/// An mbarrier is written at its first word, and read at its second.
std::uint64_t poll_key(SignalPlace place) { return place.word / 2; }

}  // namespace

void HappensBefore::arrive_relaxed(unsigned warp, LaneMask alive, ThreadClocks& met) {
  const auto fenced =
      has_peers_ ? ThreadClocks::fenced_for_cluster : ThreadClocks::fenced_for_block;
  factory_.join(met.of[ThreadClocks::acquired], to_release(fenced, warp, alive, nullptr));
}

void HappensBefore::leave_cluster_barrier(unsigned warp, const ThreadClocks& met) {
  leave(warp, met);
  if (!has_peers_) return;
  factory_.join(imported_, met.of[ThreadClocks::acquired]);
  fenced_ = fenced_ || met.of[ThreadClocks::fenced_for_block] != nullptr;
}

void HappensBefore::write_in_cluster(unsigned warp, LaneMask lanes, SignalPlace place,
                                     SignalAccess how) {
  const VectorClock past = how.orders ? past_of(warp, lanes) : nullptr;
  const VectorClock at_any_scope = to_release(ThreadClocks::fenced_for_block, warp, lanes, past);
  if (at_any_scope == nullptr && !cluster_.in_shared.contains(place.word)) return;
  const Epoch writer{block_, tick_, warp * warp_size + first_lane(lanes)};
  ClusterClocks::SharedWord& word = cluster_.in_shared[place.word];
  if (how.ends_sequence(word.releaser, writer)) word = {};
  if (at_any_scope == nullptr) return;
  word.releaser = writer;
  factory_.join(word.at_any_scope, at_any_scope);
  if (how.scope >= Scope::cluster)
    factory_.join(word.to_cluster, to_release(ThreadClocks::fenced_for_cluster, warp, lanes, past));
}

void HappensBefore::read_in_cluster(unsigned warp, LaneMask lanes, SignalPlace place,
                                    SignalAccess how) {
  note_poll(place);
  const auto found = cluster_.in_shared.find(place.word);
  if (found == cluster_.in_shared.end()) return;
  const ClusterClocks::SharedWord& word = found->second;
  how.is_ticket =
      false;  // A ticket is about the L1 cache, which shared memory does not go through.
  take(warp, lanes, word.at_any_scope, ThreadClocks::observed_in_block, how);
  factory_.join(imported_at_any_scope_, word.at_any_scope);
  if (how.scope >= Scope::cluster)
    take(warp, lanes, word.to_cluster, ThreadClocks::observed_in_cluster, how);
}

VectorClock HappensBefore::known_to_any_thread() {
  VectorClock known;
  for (const auto role : {ThreadClocks::acquired, ThreadClocks::observed_in_block,
                          ThreadClocks::observed_in_cluster, ThreadClocks::observed_in_grid}) {
    factory_.join(known, common_.of[role]);
    for (unsigned warp = 0; warp < warps_.size(); ++warp)
      factory_.join(known, gather(role, warp, all_lanes));
  }
  return known;
}

void HappensBefore::note_poll(SignalPlace place) {
  has_signal_state_ = true;
  if (place.in_shared) {
    polled_at_[poll_key(place)] = ++cluster_.polls;
  } else {
    polled_global_ = true;
  }
}

bool HappensBefore::has_polled_since(SignalPlace place, std::uint64_t polls) const {
  const auto found = polled_at_.find(poll_key(place));
  return found != polled_at_.end() && found->second > polls;
}

}  // namespace course::sim
