#include "sim/checks/async_access.hpp"

#include <algorithm>

#include "sim/checks/async_global.hpp"
#include "sim/checks/async_hazards.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// Checks one asynchronous operation against the cells of one shared variable. It reports the first
/// mistake only.
class AsyncCheck {
 public:
  AsyncCheck(Warp& warp, const AsyncOperation& operation, Region& region, bool writes)
      : warp_(warp),
        happens_before_(warp.block.happens_before),
        operation_(operation),
        region_(region),
        shadow_(*region.async_shadow),
        writes_(writes) {}

  /// Calls `record(cell)` for each cell, once it has been checked.
  template <class Recorder>
  void run(std::span<const ByteRange> ranges, Recorder record) {
    AsyncShadow::Cell checked;
    for (const ByteRange range : ranges) {
      offset_ = range.offset;
      for (AsyncShadow::Cell& cell : shadow_.cells(region_, range.offset, range.bytes)) {
        if (cell.write != checked.write) check_finished(cell.write, true);
        if (writes_ && cell.reads != checked.reads) check_finished(cell.reads, false);
        if (cell.store.bits != 0 && cell.store.bits != checked.store.bits) check_store(cell.store);
        checked = cell;
        record(cell);
        offset_ += shadow_.cell_bytes();
      }
    }
  }

  /// Compares a write with the loads and stores that the race detector remembers, and adds it
  /// there.
  void check_in_race_detector(std::span<const ByteRange> ranges) {
    if (happens_before_.exhausted()) return;
    const AsyncAccess& access = operation_.access;
    const AccessKind kind = access.reduces ? AccessKind::atomic : AccessKind::async_write;
    SpeculativeRaces races;
    for (const ByteRange range : ranges) {
      for_each_aligned_piece(region_, first_lane(operation_.lanes), range, [&](AccessGroup group) {
        check_in_shadow(warp_, group,
                        Record::make(happens_before_.stamp(), std::countr_zero(group.bytes()), kind,
                                     access.actor.site),
                        nullptr, &races);
        races.resize(std::min<std::size_t>(races.size(), 1));
      });
    }
    if (races.empty()) return;
    const Race& race = std::get<Race>(races.front().second.facts);
    offset_ = race.offset;
    report(before_unordered(hazard(!is_read(race.other_kind), race.other), warp_, access));
  }

 private:
  /// Whether `test(thread)` holds for one of the threads that begin the operation.
  template <class Test>
  [[nodiscard]] bool for_some_thread(Test test) const {
    for (LaneMask lanes = operation_.lanes; lanes != 0; lanes &= lanes - 1) {
      if (test(warp_.thread(first_lane(lanes)))) return true;
    }
    return false;
  }
  [[nodiscard]] bool follows(const Epoch& epoch) const {
    return for_some_thread(
        [&](unsigned thread) { return happens_before_.precedes(epoch, thread); });
  }

  [[nodiscard]] AsyncHazard hazard(bool earlier_writes, const Actor& other = {}) const {
    return {.place = region_.place,
            .offset = offset_,
            .later = {operation_.access.kind, writes_},
            .earlier = {.writes = earlier_writes},
            .other = other};
  }

  void report(const Mistake& mistake) {
    if (!std::exchange(reported_, true)) warp_.core.checks.mistakes.add(mistake);
  }

  void check_finished(AsyncShadow::Index list, bool wrote) {
    for (; list != 0 && !reported_; list = shadow_[list].next) {
      const AsyncAccess& earlier = shadow_[list].access;
      const bool both_reduce = wrote && writes_ && earlier.reduces && operation_.access.reduces;
      if (!both_reduce && !follows(earlier.done))
        report({operation_.access.actor, after_unfinished(hazard(wrote), warp_, earlier)});
    }
  }

  void check_store(Record store) {
    if (reported_) return;
    const Epoch epoch = happens_before_.epoch(store.stamp(), store.thread(0));
    // A wgmma begins only once all four warps have come. CuTe's tutorial relies on that, in place
    // of a barrier after their waits for cp.async.
    const bool is_ordered = follows(epoch) || (operation_.access.kind == AsyncKind::multiply &&
                                               store.kind() == AccessKind::async_write &&
                                               covers(operation_.past, epoch));
    // CUTLASS and Triton hand the bytes of cp.async to wgmma with no fence.
    const bool needs_fence =
        uses_async_proxy(operation_.access.kind) && store.kind() != AccessKind::async_write;
    if (is_ordered && (!needs_fence || for_some_thread([&](unsigned thread) {
          return is_fenced(warp_.block, epoch, Space::shared, thread);
        })))
      return;

    AsyncHazard facts =
        hazard(true, {warp_.core.grid.block_at(epoch.block), epoch.thread, store.site()});
    facts.why = is_ordered ? AsyncHazard::Why::unfenced : AsyncHazard::Why::unordered;
    for (const auto& copy : warp_.block.pending.all()) {
      if (copy->will_write(region_, offset_)) facts = after_unfinished(facts, warp_, copy->access);
    }
    report({operation_.access.actor, facts});
  }

  Warp& warp_;
  HappensBefore& happens_before_;
  const AsyncOperation& operation_;
  Region& region_;
  AsyncShadow& shadow_;
  const bool writes_;
  std::uint32_t offset_ = 0;
  bool reported_ = false;
};

/// A list with `access` in it, and those of `list` that may end later.
AsyncShadow::Index with_access(AsyncShadow& shadow, AsyncShadow::Index list,
                               const AsyncAccess& access, const HappensBefore& happens_before) {
  const auto has_counter = [&](const AsyncAccess& other) {
    return other.done.block == access.done.block && other.done.thread == access.done.thread;
  };
  if (list != 0 && has_counter(shadow[list].access) &&
      shadow[list].access.done.tick >= access.done.tick)
    return list;
  AsyncShadow::Index kept = 0;
  for (; list != 0; list = shadow[list].next) {
    const AsyncAccess& other = shadow[list].access;
    if (!has_counter(other) && !happens_before.precedes(other.done, access.actor.thread))
      kept = shadow.add(other, kept);
  }
  return shadow.add(access, kept);
}

/// Adds an access to the lists of cells. Neighbouring cells mostly have the same list, and go on
/// sharing it.
class ListExtender {
 public:
  ListExtender(const Warp& warp, const AsyncOperation& operation, const Region& region)
      : happens_before_(warp.block.happens_before),
        access_(operation.access),
        shadow_(*region.async_shadow) {}

  AsyncShadow::Index operator()(AsyncShadow::Index list) {
    if (std::exchange(before_, list) != list || after_ == 0)
      after_ = with_access(shadow_, list, access_, happens_before_);
    return after_;
  }

 private:
  const HappensBefore& happens_before_;
  const AsyncAccess& access_;
  AsyncShadow& shadow_;
  AsyncShadow::Index before_ = 0, after_ = 0;
};

}  // namespace

void check_async_read(Warp& warp, const AsyncOperation& operation, Region& region,
                      std::span<const ByteRange> ranges) {
  ListExtender extended(warp, operation, region);
  AsyncCheck(warp, operation, region, false).run(ranges, [&](AsyncShadow::Cell& cell) {
    cell.reads = extended(cell.reads);
  });
}

void check_async_write(Warp& warp, const AsyncOperation& operation, Region& region,
                       std::span<const ByteRange> ranges) {
  ListExtender extended(warp, operation, region);
  AsyncCheck check(warp, operation, region, true);
  check.run(ranges, [&](AsyncShadow::Cell& cell) {
    cell = {.write = extended(operation.access.reduces ? cell.write : 0)};
  });
  check.check_in_race_detector(ranges);
}

// It is kept out of line, since the checks of all other kernels are flattened around its calls.
[[gnu::noinline]] void check_against_async(Warp& warp, AccessGroup group, Record access,
                                           SpeculativeRaces* speculative) {
  const Region& region = group.region();
  if (region.async_shadow == nullptr) return check_against_bulk_copies(warp, group, access);
  AsyncShadow& shadow = *region.async_shadow;
  const bool writes = !is_read(access.kind());
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const auto check = [&](AsyncShadow::Index list, bool wrote) {
      for (; list != 0; list = shadow[list].next) {
        const AsyncAccess& earlier = shadow[list].access;
        if (warp.block.happens_before.precedes(earlier.done, warp.thread(lane))) continue;
        const AsyncHazard hazard{.place = region.place,
                                 .offset = group.offset(lane),
                                 .later = {.writes = writes},
                                 .earlier = {.writes = wrote}};
        const Mistake mistake{{warp.block.index, warp.thread(lane), access.site()},
                              after_unfinished(hazard, warp, earlier)};
        if (speculative == nullptr) return warp.core.checks.mistakes.add(mistake);
        speculative->emplace_back(lane, mistake);
      }
    };
    for (AsyncShadow::Cell& cell : shadow.cells(region, group.offset(lane), group.bytes())) {
      check(cell.write, true);
      if (!writes) continue;
      check(cell.reads, false);
      cell.store = access.by(warp.thread(lane), 0);
    }
  });
}

}  // namespace course::sim
