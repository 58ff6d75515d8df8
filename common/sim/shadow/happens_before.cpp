#include "sim/shadow/happens_before.hpp"

#include <algorithm>
#include <utility>

#include "sim/shadow/shadow_memory.hpp"

namespace course::sim {
namespace {

using Role = ThreadClocks::Role;

/// The key in a block's own table, which has words of both state spaces.
std::uint64_t key_in_block(SignalPlace place) {
  return place.word << 1 | (place.in_shared ? 1 : 0);
}

template <class Table>
auto* find_released(Table& table, std::uint64_t key) {
  const auto found = table.find(key);
  return found == table.end() ? nullptr : &found->second;
}

}  // namespace

unsigned HappensBefore::tick_bits_for(std::uint64_t blocks) {
  return std::clamp<int>(Record::stamp_bits - std::bit_width(blocks), 4, 31);
}

HappensBefore::HappensBefore(ClockGraph& clocks, ClusterClocks& cluster, unsigned warps,
                             std::uint64_t blocks)
    : clocks_(clocks),
      cluster_(cluster),
      has_peers_(cluster.blocks > 1),
      roles_(has_peers_ ? Role::roles : Role::fenced_for_cluster),
      factory_(clocks.factory),
      warps_(warps),
      tick_bits_(tick_bits_for(blocks)),
      last_tick_((Tick{1} << tick_bits_) - 1) {}

void HappensBefore::start(std::uint64_t block) {
  block_ = block & ((std::uint64_t{1} << (Record::stamp_bits - tick_bits_)) - 1);
  first_stamp_ = block_ << tick_bits_;
  tick_ = barrier_ = 1;
  ticket_ = 0;
  accessed_ = fenced_ = has_lane_state_ = false;
  for (WarpOrder& warp : warps_) {
    warp.synced = 0;
    warp.has_lane_ticks = false;
  }
  if (!std::exchange(has_signal_state_, false)) return;
  for (WarpOrder& warp : warps_) {
    warp.clocks.reset();
    warp.observations.clear();
  }
  common_ = {};
  barrier_clock_ = nullptr;
  released_at_.clear();
  if (!has_peers_) return;
  imported_ = imported_at_any_scope_ = nullptr;
  polled_at_.clear();
  polled_global_ = false;
}

void HappensBefore::advance() {
  if (std::exchange(accessed_, false) && !exhausted()) ++tick_;
}

HappensBefore::LaneClocks& HappensBefore::clocks_of(unsigned warp) {
  has_lane_state_ = has_signal_state_ = true;
  if (!warps_[warp].clocks) warps_[warp].clocks = std::make_unique<LaneClocks>();
  return *warps_[warp].clocks;
}

bool HappensBefore::covered_by(Role role, const Epoch& access, unsigned thread) const {
  const auto& own = warps_[thread / warp_size].clocks;
  return covers(common_.of[role], access) ||
         (own && covers(own->lanes[thread % warp_size].of[role], access));
}

bool HappensBefore::precedes(const Epoch& access, unsigned thread) const {
  const WarpOrder& warp = warps_[thread / warp_size];
  if (access.block == block_) {
    if (access.thread == thread || access.tick < barrier_) return true;
    if (access.thread / warp_size == thread / warp_size) {
      if (access.tick < warp.synced) return true;
      if (warp.has_lane_ticks &&
          access.tick < (*warp.lane_ticks)[thread % warp_size][access.thread % warp_size])
        return true;
    }
  }
  return clocks_.abandoned || covered_by(Role::acquired, access, thread);
}

bool HappensBefore::has_read_latest(SignalPlace place, const std::byte* byte,
                                    unsigned thread) const {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    for (const auto& [site, lanes] : warps_[warp].observations) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const Observation& read = lanes[lane];
        if (read.includes(byte) && read.is_current() &&
            precedes({block_, read.tick, warp * warp_size + lane}, thread))
          return true;
      }
    }
  }
  const Released* released =
      place.in_shared ? nullptr : find_released(clocks_.released_at, place.word);
  return released != nullptr && std::ranges::any_of(released->readers, [&](const auto& read) {
           return read && precedes(*read, thread);
         });
}

std::optional<std::uint32_t> HappensBefore::signal_read(const std::byte* byte, unsigned thread,
                                                        bool or_others) const {
  for (const auto& [site, lanes] : warps_[thread / warp_size].observations) {
    const Observation& read = lanes[thread % warp_size];
    if (read.waits && !read.includes(byte)) return site;
  }
  if (!or_others) return std::nullopt;
  for (const WarpOrder& warp : warps_) {
    for (const auto& [site, lanes] : warp.observations) {
      if (std::ranges::none_of(lanes, [&](const Observation& read) { return read.includes(byte); }))
        return site;
    }
  }
  return std::nullopt;
}

VectorClock HappensBefore::gather(Role role, unsigned warp, LaneMask lanes) {
  const auto& own = warps_[warp].clocks;
  if (!own) return nullptr;
  VectorClock all;
  const ClockNode* last = nullptr;
  for_each_lane(lanes, [&](unsigned lane) {
    const VectorClock& clock = own->lanes[lane].of[role];
    if (std::exchange(last, clock.get()) != clock.get()) factory_.join(all, clock);
  });
  if (role >= Role::fenced_for_block && role <= Role::fenced_for_cluster) {
    Lanes<Tick> ticks{};
    for_each_lane(lanes, [&](unsigned lane) {
      ticks[lane] = own->fence_ticks[role - Role::fenced_for_block][lane];
    });
    factory_.join(all, factory_.of_warp(block_, warp, ticks));
  }
  return all;
}

void HappensBefore::gather_all(unsigned warp, LaneMask lanes, ThreadClocks& into) {
  for (unsigned role = 0; role < roles_; ++role)
    factory_.join(into.of[role], gather(static_cast<Role>(role), warp, lanes));
}

VectorClock HappensBefore::known_to(unsigned index, LaneMask lanes) {
  has_signal_state_ = true;
  if (barrier_clock_ == nullptr) {
    barrier_clock_ = common_.of[Role::acquired];
    if (barrier_ > 1) factory_.join(barrier_clock_, factory_.of_block(block_, barrier_));
  }
  VectorClock known = barrier_clock_;
  factory_.join(known, gather(Role::acquired, index, lanes));
  const WarpOrder& warp = warps_[index];
  Lanes<Tick> ticks{};
  if (warp.synced > barrier_) ticks.fill(warp.synced);
  for_each_lane(warp.has_lane_ticks ? lanes : 0, [&](unsigned lane) {
    for (unsigned other = 0; other < warp_size; ++other)
      ticks[other] = std::max(ticks[other], (*warp.lane_ticks)[lane][other]);
  });
  factory_.join(known, factory_.of_warp(block_, index, ticks));
  return known;
}

VectorClock HappensBefore::past_of(unsigned warp, LaneMask lanes) {
  advance();
  Lanes<Tick> ticks{};
  for_each_lane(lanes, [&](unsigned lane) { ticks[lane] = tick_; });
  VectorClock past = known_to(warp, lanes);
  factory_.join(past, factory_.of_warp(block_, warp, ticks));
  return past;
}

void HappensBefore::acquire(unsigned warp, LaneMask lanes, const VectorClock& clock) {
  if (clock == nullptr || clocks_.abandoned) return;
  LaneClocks& own = clocks_of(warp);
  for_each_lane(lanes,
                [&](unsigned lane) { factory_.join(own.lanes[lane].of[Role::acquired], clock); });
}

VectorClock HappensBefore::past_of_launch(unsigned warp, unsigned lane) {
  VectorClock past = past_of(warp, lane_bit(lane));
  for (const Role observed :
       {Role::observed_in_block, Role::observed_in_cluster, Role::observed_in_grid}) {
    factory_.join(past, common_.of[observed]);
    factory_.join(past, gather(observed, warp, lane_bit(lane)));
  }
  return past;
}

void HappensBefore::barrier() {
  advance();
  barrier_ = tick_;
  if (has_signal_state_) barrier_clock_ = nullptr;
  if (!std::exchange(has_lane_state_, false)) return;
  for (unsigned index = 0; index < warps_.size(); ++index) {
    WarpOrder& warp = warps_[index];
    warp.has_lane_ticks = false;
    if (!warp.clocks) continue;
    gather_all(index, all_lanes, common_);
    warp.clocks.reset();
  }
}

void HappensBefore::sync_warp(unsigned index, LaneMask lanes, LaneMask alive) {
  advance();
  WarpOrder& warp = warps_[index];
  if (warp.clocks) {
    ThreadClocks met;
    gather_all(index, lanes, met);
    for_each_lane(lanes, [&](unsigned lane) { warp.clocks->lanes[lane] = met; });
  }
  if (lanes == alive) {
    warp.synced = tick_;
    warp.has_lane_ticks = false;
    return;
  }
  has_lane_state_ = true;
  if (!warp.lane_ticks) warp.lane_ticks = std::make_unique<Lanes<Lanes<Tick>>>();
  if (!std::exchange(warp.has_lane_ticks, true)) *warp.lane_ticks = {};
  Lanes<Tick> joined{};
  for_each_lane(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < warp_size; ++other)
      joined[other] = std::max(joined[other], (*warp.lane_ticks)[lane][other]);
    joined[lane] = tick_;
  });
  for_each_lane(lanes, [&](unsigned lane) { (*warp.lane_ticks)[lane] = joined; });
}

void HappensBefore::arrive(unsigned warp, LaneMask alive, ThreadClocks& met) {
  sync_warp(warp, alive, alive);
  gather_all(warp, alive, met);
  factory_.join(met.of[Role::acquired], past_of(warp, alive));
}

void HappensBefore::leave(unsigned warp, const ThreadClocks& met) {
  for (ThreadClocks& lane : clocks_of(warp).lanes) {
    for (unsigned role = 0; role < roles_; ++role) factory_.join(lane.of[role], met.of[role]);
  }
}

void HappensBefore::acquire_fence(unsigned warp, LaneMask lanes, Scope scope) {
  if (!has_signal_state_) return;
  LaneClocks& own = clocks_of(warp);
  const auto acquire_from = [&](Role observed) {
    if (has_peers_ && observed != Role::observed_in_block) {
      factory_.join(imported_, common_.of[observed]);
      factory_.join(imported_, gather(observed, warp, lanes));
    }
    for_each_lane(lanes, [&](unsigned lane) {
      auto& clocks = own.lanes[lane].of;
      factory_.join(clocks[Role::acquired], common_.of[observed]);
      factory_.join(clocks[Role::acquired], std::exchange(clocks[observed], nullptr));
    });
  };
  acquire_from(Role::observed_in_block);
  if (has_peers_ && scope >= Scope::cluster) acquire_from(Role::observed_in_cluster);
  if (spans_grid(scope)) acquire_from(Role::observed_in_grid);
}

void HappensBefore::release_fence(unsigned warp, LaneMask lanes, Scope scope) {
  advance();
  fenced_ = true;
  LaneClocks& own = clocks_of(warp);
  VectorClock known;
  std::optional<const ClockNode*> known_from;
  for_each_lane(lanes, [&](unsigned lane) {
    auto& clocks = own.lanes[lane].of;
    if (known_from != clocks[Role::acquired].get() || warps_[warp].has_lane_ticks)
      known = known_to(warp, lane_bit(lane));
    known_from = clocks[Role::acquired].get();
    const auto release_to = [&](Role fenced) {
      factory_.join(clocks[fenced], known);
      own.fence_ticks[fenced - Role::fenced_for_block][lane] = tick_;
    };
    release_to(Role::fenced_for_block);
    if (has_peers_ && scope >= Scope::cluster) release_to(Role::fenced_for_cluster);
    if (spans_grid(scope)) release_to(Role::fenced_for_grid);
  });
}

VectorClock HappensBefore::to_release(Role fenced, unsigned warp, LaneMask lanes,
                                      const VectorClock& past) {
  VectorClock clock = common_.of[fenced];
  factory_.join(clock, gather(fenced, warp, lanes));
  factory_.join(clock, past);
  return clock;
}

void HappensBefore::write_signal(unsigned warp, LaneMask lanes, SignalPlace place,
                                 SignalAccess how) {
  if (clocks_.abandoned) return;
  if (has_peers_ && place.in_shared) return write_in_cluster(warp, lanes, place, how);
  const VectorClock past = how.orders ? past_of(warp, lanes) : nullptr;
  const VectorClock for_block = to_release(Role::fenced_for_block, warp, lanes, past);
  const bool releases = for_block != nullptr;
  const Epoch writer{block_, tick_, warp * warp_size + first_lane(lanes)};

  std::uint64_t sequence = 0;
  if (!place.in_shared) {
    Released* in_grid = releases ? &clocks_.released_at[place.word]
                                 : find_released(clocks_.released_at, place.word);
    if (in_grid == nullptr) return;
    if (how.ends_sequence(in_grid->releaser, writer))
      *in_grid = {.sequence = in_grid->sequence + 1};
    if (releases) in_grid->releaser = writer;
    if (spans_grid(how.scope))
      factory_.join(in_grid->clock, to_release(Role::fenced_for_grid, warp, lanes, past));
    in_grid->readers = {};
    sequence = in_grid->sequence;
    if (has_peers_ && releases && how.scope >= Scope::cluster) {
      Released& in_cluster = cluster_.in_global[place.word];
      if (in_cluster.sequence != sequence) in_cluster = {.sequence = sequence};
      in_cluster.releaser = writer;
      factory_.join(in_cluster.clock, to_release(Role::fenced_for_cluster, warp, lanes, past));
    }
  }
  const std::uint64_t key = key_in_block(place);
  Released* in_block = releases ? &released_at_[key] : find_released(released_at_, key);
  if (in_block == nullptr) return;
  if (in_block->sequence != sequence || how.ends_sequence(in_block->releaser, writer))
    *in_block = {.sequence = sequence};
  if (releases) in_block->releaser = writer;
  factory_.join(in_block->clock, for_block);
}

void HappensBefore::take(unsigned warp, LaneMask lanes, const VectorClock& clock, Role observed,
                         SignalAccess how) {
  if (clock == nullptr) return;
  LaneClocks& own = clocks_of(warp);
  for_each_lane(lanes, [&](unsigned lane) {
    auto& clocks = own.lanes[lane].of;
    factory_.join(clocks[how.orders ? Role::acquired : observed], clock);
    if (how.is_ticket) factory_.join(clocks[Role::observed_by_ticket], clock);
  });
  if (has_peers_ && how.orders && observed != Role::observed_in_block)
    factory_.join(imported_, clock);
}

void HappensBefore::read_signal(unsigned warp, LaneMask lanes, SignalPlace place,
                                SignalAccess how) {
  if (has_peers_ && place.in_shared) return read_in_cluster(warp, lanes, place, how);
  Released* in_grid = place.in_shared ? nullptr : find_released(clocks_.released_at, place.word);
  if (!place.in_shared && in_grid == nullptr) return;
  const auto take_if_current = [&](const Released* released, Role observed) {
    if (released == nullptr || released->clock == nullptr ||
        (in_grid != nullptr && released->sequence != in_grid->sequence))
      return;
    take(warp, lanes, released->clock, observed, how);
    if (!how.is_ticket || released->releaser.block == block_) return;
    advance();
    ticket_ = tick_;
  };
  const bool reads_grid = in_grid != nullptr && spans_grid(how.scope);
  if (reads_grid) {
    in_grid->readers[in_grid->readers[0] ? 1 : 0] =
        Epoch{block_, tick_, warp * warp_size + first_lane(lanes)};
  }
  take_if_current(find_released(released_at_, key_in_block(place)), Role::observed_in_block);
  if (has_peers_ && how.scope >= Scope::cluster)
    take_if_current(find_released(cluster_.in_global, place.word), Role::observed_in_cluster);
  if (reads_grid) take_if_current(in_grid, Role::observed_in_grid);
}

void HappensBefore::forward(SignalPlace from, SignalPlace to) {
  if (has_peers_) {
    if (const auto* released = find_released(cluster_.in_shared, from.word))
      cluster_.in_shared[to.word] = *released;
  } else if (const Released* released = find_released(released_at_, key_in_block(from))) {
    released_at_[key_in_block(to)].clock = released->clock;
  }
}

void HappensBefore::release_at(SignalPlace place, const VectorClock& clock) {
  has_signal_state_ = true;
  if (!has_peers_) return factory_.join(released_at_[key_in_block(place)].clock, clock);
  ClusterClocks::SharedWord& word = cluster_.in_shared[place.word];
  factory_.join(word.at_any_scope, clock);
  factory_.join(word.to_cluster, clock);
}

}  // namespace course::sim
