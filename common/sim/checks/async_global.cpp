#include "sim/checks/async_global.hpp"

#include <algorithm>
#include <atomic>

#include "sim/checks/async_access.hpp"
#include "sim/checks/async_hazards.hpp"
#include "sim/machine/block.hpp"
#include "sim/shadow/spin_lock.hpp"

namespace course::sim {
namespace {

/// Calls `visit(record, offset)` for the last write to each cell of a range, if a thread made it.
template <class Visit>
void for_each_store(const Warp& warp, const Region& region, ByteRange range, Visit visit) {
  if (region.shadow == nullptr || region.read_only) return;
  const std::uint32_t skew = region.shadow->skew();
  for (std::uint32_t at = range.offset + skew; at < range.end() + skew;) {
    ShadowPage& page = region.shadow->page(at);
    const SpinLock lock(page.locked, warp.core.grid.parallel);
    const std::uint32_t stop =
        std::min(range.end() + skew, (at / ShadowPage::bytes + 1) * ShadowPage::bytes);
    for (; at < stop && page.planes[ShadowPage::writes] != nullptr;
         at = (at | ((1U << page.shift()) - 1)) + 1) {
      const Record write = page.get(ShadowPage::writes, at % ShadowPage::bytes >> page.shift());
      if (write.bits != 0 && write.kind() != AccessKind::async_write) visit(write, at);
    }
    at = stop;
  }
}

/// Calls `report(operation, overlap)` wherever an access to a range clashes with a pending bulk
/// copy.
template <class Report>
void for_each_clash(const Block& block, const Region& region, ByteRange range, bool writes,
                    Report report) {
  for (const auto& operation : block.pending.all()) {
    if (!writes && operation->access.kind != AsyncKind::bulk_store) continue;
    for (const auto& [other, ranges] : operation->in_global) {
      if (other != &region || range.offset >= ranges.back().end()) continue;
      for (auto next = std::ranges::upper_bound(ranges, range.offset, {}, &ByteRange::end);
           next != ranges.end() && next->offset < range.end(); ++next) {
        const std::uint32_t first = std::max(range.offset, next->offset);
        report(*operation, ByteRange{first, std::min(range.end(), next->end()) - first});
      }
    }
  }
}

AsyncHazard global_hazard(const Region& region, std::uint32_t offset, AsyncHazard::Access later,
                          bool earlier_writes) {
  return {.place = region.place,
          .offset = region.first + offset,
          .later = later,
          .earlier = {.writes = earlier_writes}};
}

}  // namespace

bool is_fenced(const Block& block, const Epoch& store, Space space, unsigned thread) {
  if (block.core.checks.clocks.abandoned || block.happens_before.exhausted()) return true;
  if (store.block == block.happens_before.turn())
    return block.proxy_fences.separate(block.happens_before, store, space, thread);
  const ProxyUse& use = block.core.grid.program.proxies;
  return space == Space::shared ? use.fences_shared : use.fences_global;
}

bool was_stored_to(const Warp& warp, const Region& region, ByteRange range) {
  bool found = false;
  for_each_store(warp, region, range, [&](Record, std::uint32_t) { found = true; });
  return found;
}

void check_bulk_in_global(Warp& warp, const AsyncOperation& operation,
                          const std::function<bool(const Region&, ByteRange)>& changes) {
  HappensBefore& happens_before = warp.block.happens_before;
  if (happens_before.exhausted()) return;
  const AsyncAccess& access = operation.access;
  const AsyncHazard::Access own{access.kind, access.kind == AsyncKind::bulk_store};
  MistakeLog& mistakes = warp.core.checks.mistakes;
  for (const GlobalRanges& part : operation.in_global) {
    Region& region = *part.region;
    if (region.shadow == nullptr || region.read_only) continue;
    const auto report_clash = [&](const AsyncOperation& other, ByteRange overlap) {
      if (other.access.reduces ? access.reduces : changes && !changes(region, overlap)) return;
      const bool wrote = other.access.kind == AsyncKind::bulk_store;
      mistakes.add(
          {access.actor, after_unfinished(global_hazard(region, overlap.offset, own, wrote), warp,
                                          other.access)});
    };
    const auto check_fence = [&](Record store, std::uint32_t at) {
      const Epoch epoch = happens_before.epoch(store.stamp(), store.thread(at));
      if (!happens_before.precedes(epoch, access.actor.thread) ||
          is_fenced(warp.block, epoch, Space::global, access.actor.thread))
        return;
      AsyncHazard hazard = global_hazard(region, at - region.shadow->skew(), own, true);
      hazard.why = AsyncHazard::Why::unfenced;
      hazard.other = {warp.core.grid.block_at(epoch.block), epoch.thread, store.site()};
      mistakes.add({access.actor, hazard});
    };
    for (const ByteRange range : part.ranges) {
      for_each_clash(warp.block, region, range, own.writes, report_clash);
      for_each_store(warp, region, range, check_fence);
      if (own.writes && !access.reduces) continue;
      const AccessKind kind = access.reduces ? AccessKind::atomic : AccessKind::uncached_read;
      for_each_aligned_piece(region, first_lane(operation.lanes), range, [&](AccessGroup group) {
        check_in_shadow(warp, group,
                        Record::make(happens_before.stamp(), std::countr_zero(group.bytes()), kind,
                                     access.actor.site));
      });
    }
  }
}

void check_against_bulk_copies(Warp& warp, AccessGroup group, Record access) {
  if (warp.block.pending.all().empty()) return;
  const Region& region = group.region();
  const bool writes = !is_read(access.kind());
  group.for_each_run([&](unsigned first, std::uint32_t begin, std::uint32_t bytes) {
    const auto report = [&](const AsyncOperation& other, ByteRange overlap) {
      const std::uint32_t offset = overlap.offset;
      if (other.access.reduces && access.kind() == AccessKind::atomic) return;
      const bool wrote = other.access.kind == AsyncKind::bulk_store;
      const unsigned lane = first + (offset - begin) / group.bytes();
      warp.core.checks.mistakes.add(
          {{warp.block.index, warp.thread(lane), access.site()},
           after_unfinished(global_hazard(region, offset, {.writes = writes}, wrote), warp,
                            other.access)});
    };
    for_each_clash(warp.block, region, {begin, bytes}, writes, report);
  });
}

}  // namespace course::sim
