#include "sim/machine/pending_operations.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// The thread whose component of a vector clock counts a lane's groups. A wgmma belongs to the
/// whole warpgroup, so the wait of any of its threads ends it.
unsigned counting_thread(const Warp& warp, unsigned lane, AsyncKind kind) {
  constexpr unsigned threads_in_warpgroup = 128;
  const unsigned thread = warp.thread(lane);
  return kind == AsyncKind::multiply ? thread - thread % threads_in_warpgroup : thread;
}

}  // namespace

AsyncOperation::AsyncOperation(AsyncKind of_kind, const Warp& by, const Instruction& begun_by,
                               LaneMask by_lanes)
    : instruction(begun_by),
      access{.actor = by.actor(begun_by, first_lane(by_lanes)), .kind = of_kind},
      lanes(by_lanes) {
  if (completes_on_mbarrier(of_kind)) return;
  groups = by.block.pending.committed(by.index, of_kind);
  access.done = {milestone::of_groups(by.block.happens_before.turn(), of_kind),
                 groups[first_lane(lanes)], counting_thread(by, first_lane(lanes), of_kind)};
}

void PendingOperations::clear() {
  if (!std::exchange(used_, false)) return;
  operations_.clear();
  by_warp_.assign(by_warp_.size(), {});
}

void PendingOperations::add(std::unique_ptr<AsyncOperation> operation) {
  used_ = true;
  if (!completes_on_mbarrier(operation->access.kind))
    ++groups_of(operation->warp_index(), operation->access.kind).pending;
  operations_.push_back(std::move(operation));
}

void PendingOperations::commit(const Warp& warp, LaneMask lanes, AsyncKind kind) {
  used_ = true;
  for_each_lane(lanes, [&](unsigned lane) { ++groups_of(warp.index, kind).committed[lane]; });
}

LaneMask PendingOperations::due_lanes(const AsyncOperation& operation, const Warp& warp,
                                      LaneMask lanes, AsyncKind kind, std::int32_t keep) const {
  if (operation.access.kind != kind || operation.warp_index() != warp.index) return 0;
  const Lanes<std::uint32_t>& groups = committed(warp.index, kind);
  return operation.lanes & lanes & lanes_where([&](unsigned lane) {
           return static_cast<std::int32_t>(groups[lane] - operation.groups[lane]) > keep;
         });
}

void PendingOperations::acquire_milestones(Warp& warp, LaneMask lanes, AsyncKind kind,
                                           std::int32_t keep) const {
  Lanes<Tick> ticks{};
  for_each_lane(lanes, [&](unsigned lane) {
    const std::int64_t over = std::int64_t{committed(warp.index, kind)[lane]} - keep;
    ticks[counting_thread(warp, lane, kind) % warp_size] = std::max<std::int64_t>(over, 0);
  });
  HappensBefore& happens_before = warp.block.happens_before;
  happens_before.acquire(
      warp.index, lanes,
      warp.core.checks.clocks.factory.of_warp(milestone::of_groups(happens_before.turn(), kind),
                                              counting_thread(warp, 0, kind) / warp_size, ticks));
}

void PendingOperations::complete(AsyncOperation& operation, Warp& waiter, LaneMask due) {
  operation.lanes &= ~due;
  if (operation.lanes == 0) --groups_of(operation.warp_index(), operation.access.kind).pending;
  operation.complete(waiter, due);
}

void PendingOperations::drop_completed() {
  std::erase_if(operations_, [](const auto& operation) { return operation->lanes == 0; });
}

void PendingOperations::wait(Warp& warp, LaneMask lanes, AsyncKind kind, std::int32_t keep) {
  if (kind != AsyncKind::copy) acquire_milestones(warp, lanes, kind, keep);
  if (count(warp.index, kind) == 0) return;
  for (const auto& operation : operations_) {
    if (const LaneMask due = due_lanes(*operation, warp, lanes, kind, keep))
      complete(*operation, warp, due);
  }
  drop_completed();
}

void PendingOperations::wait_until_read(Warp& warp, LaneMask lanes, std::int32_t keep) {
  acquire_milestones(warp, lanes, AsyncKind::bulk_store, keep);
  // Many kernels never wait for more than this. Only the newest of such stores stay in the list,
  // since each access to global memory is compared with them all.
  constexpr unsigned most_kept = 16;
  unsigned kept = 0;
  for (const auto& operation : std::views::reverse(operations_)) {
    if (due_lanes(*operation, warp, lanes, AsyncKind::bulk_store, keep) == 0) continue;
    operation->source_is_read = true;
    if (++kept > most_kept) complete(*operation, warp, operation->lanes);
  }
  drop_completed();
}

std::unique_ptr<AsyncOperation> PendingOperations::take_oldest(std::uint32_t barrier) {
  const auto found = std::ranges::find_if(operations_, [&](const auto& operation) {
    return completes_on_mbarrier(operation->access.kind) && operation->access.barrier == barrier;
  });
  if (found == operations_.end()) return nullptr;
  std::unique_ptr<AsyncOperation> oldest = std::move(*found);
  operations_.erase(found);
  return oldest;
}

}  // namespace course::sim
