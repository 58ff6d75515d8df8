#include "sim/checks/ordering.hpp"

#include <algorithm>
#include <utility>

#include "sim/checks/shadow.hpp"

namespace course::sim {
namespace {

bool covers(const Knowledge& known, const Moment& access) {
  if (access.tick < known.barrier) return true;
  if (access.is_signal && access.thread == known.thread && access.tick <= known.sent) return true;
  if (access.thread / warp_size != known.thread / warp_size) return false;
  return access.tick < known.warp || (access.thread == known.thread && access.tick < known.own) ||
         (known.lanes != nullptr && access.tick < (*known.lanes)[access.thread % warp_size]);
}

}  // namespace

const Knowledge* Signals::join(const Knowledge* a, const Knowledge* b) {
  if (a == nullptr || a == b) return b;
  if (b == nullptr || a->parents[0] == b) return a;
  return add({.parents = {b, a}});
}

bool Signals::knows(unsigned which, const Knowledge* root, const Moment& access,
                    std::uint64_t asking_block) {
  if (root == nullptr) return false;
  Search& search = searches_[which];
  if (search.root != root) {
    search.root = root;
    ++search.number;
    search.frontier.assign(1, root);
    decltype(search.by_block)().swap(search.by_block);
  }
  const auto answers = [&](const Knowledge* known) {
    return known->block == access.block && (known->device_wide || known->block == asking_block) &&
           covers(*known, access);
  };
  if (const auto seen = search.by_block.find(access.block); seen != search.by_block.end()) {
    if (std::ranges::any_of(seen->second, answers)) return true;
  }
  // A chain of signals this long is given the benefit of the doubt.
  for (int steps = 4096; steps > 0; --steps) {
    if (search.frontier.empty()) return false;
    const Knowledge* known = search.frontier.front();
    search.frontier.pop_front();
    search.by_block[known->block].push_back(known);
    for (const Knowledge* parent : known->parents) {
      if (parent == nullptr || parent->visited_by[which] == search.number) continue;
      parent->visited_by[which] = search.number;
      search.frontier.push_back(parent);
    }
    if (answers(known)) break;
  }
  return true;
}

void Signals::clear() {
  if (nodes_.empty()) return;
  at.clear();
  nodes_.clear();
  rows_.clear();
  for (Search& search : searches_) search.root = nullptr;
}

Ordering::Ordering(Signals& signals, unsigned warps, std::uint64_t blocks)
    : signals_(signals),
      warps_(warps),
      tick_bits_(std::clamp<int>(Record::stamp_bits - std::bit_width(blocks), 4, 31)),
      last_tick_((Tick{1} << tick_bits_) - 1) {}

void Ordering::start(std::uint64_t block) {
  block_ = block & ((std::uint64_t{1} << (Record::stamp_bits - tick_bits_)) - 1);
  first_stamp_ = block_ << tick_bits_;
  tick_ = barrier_ = 1;
  acquired_ = nullptr;
  accessed_ = fenced_ = fenced_device_ = warps_know_more_ = false;
  for (WarpOrder& warp : warps_) {
    warp.synced = 0;
    warp.met_in_part = false;
    if (std::exchange(warp.has_fenced, false)) warp.fenced = {};
    if (std::exchange(warp.has_acquired, false)) warp.acquired = {};
  }
}

void Ordering::advance() {
  if (std::exchange(accessed_, false) && !exhausted()) ++tick_;
}

bool Ordering::precedes(const Moment& access, unsigned thread) const {
  const WarpOrder& warp = warps_[thread / warp_size];
  if (access.block == block_) {
    if (access.thread == thread || access.tick < barrier_) return true;
    if (access.thread / warp_size == thread / warp_size) {
      if (access.tick < warp.synced) return true;
      if (warp.met_in_part &&
          access.tick < (*warp.met)[thread % warp_size][access.thread % warp_size])
        return true;
    }
  }
  return signals_.knows(0, acquired_, access, block_) ||
         signals_.knows(1, warp.acquired[thread % warp_size], access, block_);
}

const Knowledge* Ordering::pool_acquired(WarpOrder& warp, LaneMask lanes) {
  const Knowledge *pooled = nullptr, *last = nullptr;
  for_each_lane(lanes, [&](unsigned lane) {
    if (warp.acquired[lane] != last) pooled = signals_.join(pooled, last = warp.acquired[lane]);
  });
  return pooled;
}

void Ordering::barrier() {
  advance();
  barrier_ = tick_;
  if (!std::exchange(warps_know_more_, false)) return;
  for (WarpOrder& warp : warps_) {
    warp.met_in_part = false;
    if (!std::exchange(warp.has_acquired, false)) continue;
    acquired_ = signals_.join(acquired_, pool_acquired(warp, all_lanes));
    warp.acquired = {};
  }
}

void Ordering::sync_warp(unsigned index, LaneMask lanes, LaneMask alive) {
  advance();
  WarpOrder& warp = warps_[index];
  if (warp.has_acquired) {
    const Knowledge* pooled = pool_acquired(warp, lanes);
    for_each_lane(lanes, [&](unsigned lane) { warp.acquired[lane] = pooled; });
  }
  if (lanes == alive) {
    warp.synced = tick_;
    warp.met_in_part = false;
    return;
  }
  warps_know_more_ = true;
  if (!warp.met) warp.met = std::make_unique<Lanes<Lanes<Tick>>>();
  if (!std::exchange(warp.met_in_part, true)) *warp.met = {};
  Lanes<Tick> pooled{};
  for_each_lane(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < warp_size; ++other)
      pooled[other] = std::max(pooled[other], (*warp.met)[lane][other]);
    pooled[lane] = tick_;
  });
  for_each_lane(lanes, [&](unsigned lane) { (*warp.met)[lane] = pooled; });
}

void Ordering::fence(unsigned warp, LaneMask lanes, bool device_wide) {
  advance();
  fenced_ = warps_[warp].has_fenced = true;
  fenced_device_ = fenced_device_ || device_wide;
  for_each_lane(lanes, [&](unsigned lane) { warps_[warp].fenced[lane] = tick_; });
}

// Programs fence before or after a barrier, in one thread or in all. GPUs honour each of these,
// so any fence in the block lets a signal carry what barriers and warp syncs have ordered.
const Knowledge* Ordering::release(unsigned thread, const Knowledge* earlier) {
  const WarpOrder& warp = warps_[thread / warp_size];
  const unsigned lane = thread % warp_size;
  return signals_.add({.parents = {earlier, warp.acquired[lane], acquired_},
                       .block = block_,
                       .thread = thread,
                       .own = warp.fenced[lane],
                       .warp = warp.synced,
                       .barrier = barrier_,
                       .lanes = warp.met_in_part ? signals_.keep((*warp.met)[lane]) : nullptr,
                       .sent = tick_,
                       .device_wide = fenced_device_});
}

void Ordering::acquire(unsigned thread, const Knowledge* knowledge) {
  if (knowledge == nullptr) return;
  WarpOrder& warp = warps_[thread / warp_size];
  warp.has_acquired = warps_know_more_ = true;
  const Knowledge*& acquired = warp.acquired[thread % warp_size];
  acquired = signals_.join(acquired, knowledge);
}

}  // namespace course::sim
