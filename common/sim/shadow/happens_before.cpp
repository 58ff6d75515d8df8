#include "sim/shadow/happens_before.hpp"

#include <algorithm>
#include <utility>

#include "sim/shadow/shadow_memory.hpp"

namespace course::sim {
namespace {

bool covers(const VectorClock& clock, const Epoch& access) {
  if (access.tick < clock.barrier) return true;
  if (access.is_signal && access.thread == clock.thread && access.tick <= clock.sent) return true;
  if (access.thread / warp_size != clock.thread / warp_size) return false;
  return access.tick < clock.warp || (access.thread == clock.thread && access.tick < clock.own) ||
         (clock.lanes != nullptr && access.tick < (*clock.lanes)[access.thread % warp_size]);
}

}  // namespace

const VectorClock* ClockGraph::join(const VectorClock* a, const VectorClock* b) {
  if (a == nullptr || a == b) return b;
  if (b == nullptr || a->parents[0] == b) return a;
  return add({.parents = {b, a}});
}

bool ClockGraph::covers_access(unsigned which, const VectorClock* root, const Epoch& access,
                               std::uint64_t asking_block) {
  if (root == nullptr) return false;
  Search& search = searches_[which];
  if (search.root != root) {
    search.root = root;
    ++search.number;
    search.frontier.assign(1, root);
    decltype(search.by_block)().swap(search.by_block);
  }
  const auto answers = [&](const VectorClock* clock) {
    return clock->block == access.block && (clock->device_wide || clock->block == asking_block) &&
           covers(*clock, access);
  };
  if (const auto seen = search.by_block.find(access.block); seen != search.by_block.end()) {
    if (std::ranges::any_of(seen->second, answers)) return true;
  }
  // If the search has not ended after this many nodes, the access is assumed to be ordered.
  for (int steps = 4096; steps > 0; --steps) {
    if (search.frontier.empty()) return false;
    const VectorClock* clock = search.frontier.front();
    search.frontier.pop_front();
    search.by_block[clock->block].push_back(clock);
    for (const VectorClock* parent : clock->parents) {
      if (parent == nullptr || parent->visited_by[which] == search.number) continue;
      parent->visited_by[which] = search.number;
      search.frontier.push_back(parent);
    }
    if (answers(clock)) break;
  }
  return true;
}

void ClockGraph::clear() {
  if (nodes_.empty()) return;
  released_at.clear();
  nodes_.clear();
  rows_.clear();
  for (Search& search : searches_) search.root = nullptr;
}

HappensBefore::HappensBefore(ClockGraph& clocks, unsigned warps, std::uint64_t blocks)
    : clocks_(clocks),
      warps_(warps),
      tick_bits_(std::clamp<int>(Record::stamp_bits - std::bit_width(blocks), 4, 31)),
      last_tick_((Tick{1} << tick_bits_) - 1) {}

void HappensBefore::start(std::uint64_t block) {
  block_ = block & ((std::uint64_t{1} << (Record::stamp_bits - tick_bits_)) - 1);
  first_stamp_ = block_ << tick_bits_;
  tick_ = barrier_ = 1;
  acquired_ = nullptr;
  accessed_ = fenced_ = fenced_device_ = has_warp_clocks_ = false;
  for (WarpOrder& warp : warps_) {
    warp.synced = 0;
    warp.has_lane_clocks = false;
    if (std::exchange(warp.has_fenced, false)) warp.fenced = {};
    if (std::exchange(warp.has_acquired, false)) warp.acquired = {};
  }
}

void HappensBefore::advance() {
  if (std::exchange(accessed_, false) && !exhausted()) ++tick_;
}

bool HappensBefore::precedes(const Epoch& access, unsigned thread) const {
  const WarpOrder& warp = warps_[thread / warp_size];
  if (access.block == block_) {
    if (access.thread == thread || access.tick < barrier_) return true;
    if (access.thread / warp_size == thread / warp_size) {
      if (access.tick < warp.synced) return true;
      if (warp.has_lane_clocks &&
          access.tick < (*warp.lane_clocks)[thread % warp_size][access.thread % warp_size])
        return true;
    }
  }
  return clocks_.covers_access(0, acquired_, access, block_) ||
         clocks_.covers_access(1, warp.acquired[thread % warp_size], access, block_);
}

const VectorClock* HappensBefore::join_acquired(WarpOrder& warp, LaneMask lanes) {
  const VectorClock *joined = nullptr, *last = nullptr;
  for_each_lane(lanes, [&](unsigned lane) {
    if (warp.acquired[lane] != last) joined = clocks_.join(joined, last = warp.acquired[lane]);
  });
  return joined;
}

void HappensBefore::barrier() {
  advance();
  barrier_ = tick_;
  if (!std::exchange(has_warp_clocks_, false)) return;
  for (WarpOrder& warp : warps_) {
    warp.has_lane_clocks = false;
    if (!std::exchange(warp.has_acquired, false)) continue;
    acquired_ = clocks_.join(acquired_, join_acquired(warp, all_lanes));
    warp.acquired = {};
  }
}

void HappensBefore::sync_warp(unsigned index, LaneMask lanes, LaneMask alive) {
  advance();
  WarpOrder& warp = warps_[index];
  if (warp.has_acquired) {
    const VectorClock* joined = join_acquired(warp, lanes);
    for_each_lane(lanes, [&](unsigned lane) { warp.acquired[lane] = joined; });
  }
  if (lanes == alive) {
    warp.synced = tick_;
    warp.has_lane_clocks = false;
    return;
  }
  has_warp_clocks_ = true;
  if (!warp.lane_clocks) warp.lane_clocks = std::make_unique<Lanes<Lanes<Tick>>>();
  if (!std::exchange(warp.has_lane_clocks, true)) *warp.lane_clocks = {};
  Lanes<Tick> joined{};
  for_each_lane(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < warp_size; ++other)
      joined[other] = std::max(joined[other], (*warp.lane_clocks)[lane][other]);
    joined[lane] = tick_;
  });
  for_each_lane(lanes, [&](unsigned lane) { (*warp.lane_clocks)[lane] = joined; });
}

void HappensBefore::fence(unsigned warp, LaneMask lanes, bool device_wide) {
  advance();
  fenced_ = warps_[warp].has_fenced = true;
  fenced_device_ = fenced_device_ || device_wide;
  for_each_lane(lanes, [&](unsigned lane) { warps_[warp].fenced[lane] = tick_; });
}

// Programs fence before or after a barrier, in one thread or in all. GPUs honour each of these,
// so any fence in the block lets a signal carry what barriers and warp syncs have ordered.
const VectorClock* HappensBefore::release(unsigned thread, const VectorClock* earlier) {
  const WarpOrder& warp = warps_[thread / warp_size];
  const unsigned lane = thread % warp_size;
  return clocks_.add(
      {.parents = {earlier, warp.acquired[lane], acquired_},
       .block = block_,
       .thread = thread,
       .own = warp.fenced[lane],
       .warp = warp.synced,
       .barrier = barrier_,
       .lanes = warp.has_lane_clocks ? clocks_.keep((*warp.lane_clocks)[lane]) : nullptr,
       .sent = tick_,
       .device_wide = fenced_device_});
}

void HappensBefore::acquire(unsigned thread, const VectorClock* clock) {
  if (clock == nullptr) return;
  WarpOrder& warp = warps_[thread / warp_size];
  warp.has_acquired = has_warp_clocks_ = true;
  const VectorClock*& acquired = warp.acquired[thread % warp_size];
  acquired = clocks_.join(acquired, clock);
}

}  // namespace course::sim
