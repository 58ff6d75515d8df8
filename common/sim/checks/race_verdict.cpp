#include "sim/checks/race_verdict.hpp"

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

unsigned later_thread(const AccessPair& pair) { return pair.later.thread(pair.offset); }

std::uint32_t offset_in_region(const AccessPair& pair) {
  return pair.offset - pair.region.shadow->skew();
}

Scope distance_of(const AccessPair& pair) {
  return pair.warp.block.happens_before.distance_to(pair.earlier_epoch.block);
}

bool is_within_block(const AccessPair& pair) { return distance_of(pair) == Scope::block; }

bool earlier_is_in(ThreadClocks::Role clock, const AccessPair& pair) {
  return pair.warp.block.happens_before.covered_by(clock, pair.earlier_epoch, later_thread(pair));
}

/// Whether a fence by the later thread would have put the two in order.
bool lacks_only_acquire(const AccessPair& pair) {
  return earlier_is_in(ThreadClocks::observed_in_block, pair) ||
         earlier_is_in(ThreadClocks::observed_in_cluster, pair) ||
         earlier_is_in(ThreadClocks::observed_in_grid, pair);
}

/// Whether a load may have put an old copy of these bytes into the L1 cache of the later thread: a
/// load from the same line by its own block before the ticket, or by any other block.
bool may_be_cached(const AccessPair& pair) {
  const HappensBefore& happens_before = pair.warp.block.happens_before;
  const ShadowPage& page = pair.region.shadow->page(pair.offset);
  const std::uint32_t cells = 1U << page.refinement;
  const std::uint32_t first = pair.offset % ShadowPage::bytes >> page.shift() & -cells;
  for (std::uint32_t cell = first; cell < first + cells; ++cell) {
    for (const auto plane : {ShadowPage::first_reads, ShadowPage::second_reads}) {
      const Record read = page.get(plane, cell);
      if (read.bits == 0 || !is_read(read.kind()) || bypasses_l1(read.kind())) continue;
      if (read.stamp() < happens_before.ticket_stamp() || read.stamp() > pair.later.stamp())
        return true;
    }
  }
  return false;
}

}  // namespace

bool is_ordered_by_signal(const AccessPair& pair) {
  const AccessKind later = pair.later.kind(), earlier = pair.earlier.kind();
  const std::uint32_t offset = offset_in_region(pair);
  const bool in_scope = are_in_scope(earlier, later, distance_of(pair));
  if (is_signal(earlier) && in_scope &&
      pair.warp.block.happens_before.has_read_latest(signal_place(pair.region, offset),
                                                     pair.region.data + offset, later_thread(pair)))
    return true;
  if (!lacks_only_acquire(pair)) return false;
  if (bypasses_l1(later)) return in_scope;
  return earlier_is_in(ThreadClocks::observed_by_ticket, pair) &&
         (!is_read(later) || is_within_block(pair) || !may_be_cached(pair));
}

bool is_meant_by_library(const AccessPair& pair) {
  const std::vector<Site>& sites = pair.warp.program.sites;
  const Site &earlier = sites[pair.earlier.site()], &later = sites[pair.later.site()];
  if (!earlier.library || !later.library) return false;
  if (earlier.system && later.system) return true;
  // One line can make several calls. Within a call, barriers order the warps' use of its storage.
  const bool reuses_storage = pair.region.place.space == Space::shared &&
                              !is_strong(pair.earlier.kind()) && !is_strong(pair.later.kind()) &&
                              pair.earlier_epoch.thread / warp_size != pair.warp.index;
  return &earlier == &later && !reuses_storage;
}

Race race_of(const AccessPair& pair) {
  const Region& region = pair.region;
  const Epoch& epoch = pair.earlier_epoch;
  const Core& core = pair.warp.core;
  const bool is_known = epoch.block != Race::some_block;
  Race race{
      .place = region.place,
      .offset = (region.place.space == Space::shared ? 0 : region.first) + offset_in_region(pair),
      .bytes = 1U << pair.later.size_log(),
      .kind = pair.later.kind(),
      .other_kind = pair.earlier.kind(),
      .other = {is_known ? core.grid.block_at(epoch.block) : epoch.block, epoch.thread,
                pair.earlier.site()},
      .last_barrier = pair.warp.block.last_barrier};
  const HappensBefore& happens_before = pair.warp.block.happens_before;
  const Scope distance = distance_of(pair);
  const bool between_blocks = distance != Scope::block;
  race.between_peers = distance == Scope::cluster;
  if (is_strong(race.kind) && is_strong(race.other_kind) &&
      !are_in_scope(race.kind, race.other_kind, distance)) {
    race.gap = Race::Gap::narrow_access;
    const bool is_later = scope_of(race.kind) <= scope_of(race.other_kind);
    race.gap_site = is_later ? pair.later.site() : pair.earlier.site();
    if (pair.warp.block.has_peers())
      race.gap_scope = scope_of(is_later ? race.kind : race.other_kind);
    return race;
  }
  const ClockGraph& clocks = core.checks.clocks;
  if (race.between_peers && happens_before.precedes(epoch, later_thread(pair))) {
    race.gap = clocks.block_fence ? Race::Gap::narrow_fence : Race::Gap::narrow_signal;
    race.gap_site = clocks.block_fence.value_or(no_site);
    return race;
  }
  const bool observed = is_known && lacks_only_acquire(pair);
  const auto signal = happens_before.signal_read(region.data + offset_in_region(pair),
                                                 later_thread(pair), between_blocks || observed);
  if (!signal) return race;
  if (between_blocks && clocks.block_fence) {
    race.gap = Race::Gap::narrow_fence;
    race.gap_site = *clocks.block_fence;
  } else if (distance == Scope::gpu && clocks.cluster_fence) {
    race.gap = Race::Gap::narrow_fence;
    race.gap_site = *clocks.cluster_fence;
    race.gap_scope = Scope::cluster;
  } else {
    race.gap = observed ? Race::Gap::no_acquire : Race::Gap::no_release;
    race.gap_site = *signal;
  }
  return race;
}

}  // namespace course::sim
