#include "sim/checks/peers.hpp"

#include <algorithm>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// The most waits at the cluster's barrier that any warp of the block has passed.
std::uint32_t cluster_waits_of(const Block& block) {
  return std::ranges::max(block.warps(), {}, &Warp::cluster_waits)->cluster_waits;
}

/// A signal in global memory, or one that a peer may have sent, gets the benefit of the doubt.
bool knows_peers_have_started(const Warp& warp) {
  const Block& block = warp.block;
  return warp.cluster_waits != 0 || cluster_waits_of(block) != 0 ||
         block.happens_before.has_polled_global() ||
         (block.happens_before.has_polled_shared() && !block.visits.empty());
}

}  // namespace

void check_peer_access(Warp& warp, const Instruction& instruction, AccessGroup group,
                       Operation operation, bool is_signal) {
  using enum PeerMisuse::Why;
  const Region& region = group.region();
  const auto report = [&](PeerMisuse::Why why) {
    for_each_lane(group.lanes(), [&](unsigned lane) {
      warp.report(instruction, lane, PeerMisuse{why, operation, region.place});
    });
  };
  if (instruction.stays_in_block) {
    report(out_of_reach);
    throw Abort{Fault::illegal_instruction};
  }
  if (!knows_peers_have_started(warp)) report(not_started);
  Block& owner = warp.block.owner_of(region);
  if (owner.has_ended) return report(ended);

  HappensBefore& happens_before = warp.block.happens_before;
  Visit visit{.region = &region,
              .site = warp.site(instruction, first_lane(group.lanes())),
              .tick = happens_before.epoch(happens_before.stamp(), 0).tick,
              .arrivals = warp.cluster_arrivals,
              .polls = warp.block.cluster.clocks.polls,
              .operation = operation,
              .is_signal = is_signal};
  Lanes<Visit>& visits = owner.visits[{warp.block.rank, warp.index}];
  for_each_lane(group.lanes(), [&](unsigned lane) {
    visit.offset = group.offset(lane);
    visits[lane] = visit;
  });
}

void check_rank(Warp& warp, const Instruction& instruction, unsigned lane, Address address,
                Operation operation) {
  const unsigned rank = shared_address::rank(address);
  if (!warp.program.uses_ranks || rank < warp.block.cluster.size()) return;
  const Region* own = warp.block.shared(shared_address::in_rank(address, warp.block.rank));
  if (own == nullptr) return;
  Place place = own->place;
  place.rank = rank;
  warp.report(instruction, lane, PeerMisuse{PeerMisuse::Why::no_such_rank, operation, place});
  throw Abort{Fault::trap};
}

void check_visits_are_over(Block& block) {
  if (block.visits.empty() || block.core.checks.clocks.abandoned) return;
  const std::uint32_t waits = cluster_waits_of(block);
  const VectorClock known = block.happens_before.known_to_any_thread();
  for (const auto& [visitor, visits] : block.visits) {
    const Block& peer = block.cluster.block(visitor.first);
    const HappensBefore& order = peer.happens_before;
    if (order.exhausted()) continue;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const Visit& visit = visits[lane];
      const unsigned thread = visitor.second * warp_size + lane;
      if (visit.region == nullptr || visit.arrivals < waits ||
          covers(known, {order.block_of(order.first_stamp()), visit.tick, thread}))
        continue;
      if (visit.is_signal && block.happens_before.has_polled_since(
                                 signal_place(*visit.region, visit.offset), visit.polls))
        continue;
      block.core.checks.mistakes.add(
          {{peer.index, thread, visit.site},
           PeerMisuse{PeerMisuse::Why::ended, visit.operation, visit.region->place}});
    }
  }
}

}  // namespace course::sim
