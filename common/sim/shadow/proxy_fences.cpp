#include "sim/shadow/proxy_fences.hpp"

#include <algorithm>
#include <ranges>

namespace course::sim {

void ProxyFences::add(HappensBefore& happens_before, unsigned warp, LaneMask lanes, Space space) {
  if (warp >= by_warp_.size()) by_warp_.resize(warp + 1);
  std::vector<Fence>& fences = by_warp_[warp];
  const VectorClock past = happens_before.past_of(warp, lanes);
  fences.push_back({happens_before.epoch(happens_before.stamp(), 0).tick, lanes, space, past});

  // A later fence covers all that an earlier one does, and no pipeline has this many stages.
  constexpr std::ptrdiff_t most_alike = 64;
  const auto is_alike = [&](const Fence& fence) {
    return fence.lanes == lanes && fence.space == space;
  };
  if (std::ranges::count_if(fences, is_alike) > most_alike)
    fences.erase(std::ranges::find_if(fences, is_alike));
}

bool ProxyFences::separate(const HappensBefore& happens_before, const Epoch& store, Space space,
                           unsigned thread) const {
  const unsigned own_warp = store.thread / warp_size;
  // Most often the thread that stores also runs the fence, so the search begins at its warp.
  for (std::size_t step = 0; step < by_warp_.size(); ++step) {
    const unsigned warp = (own_warp + step) % by_warp_.size();
    for (const Fence& fence : std::views::reverse(by_warp_[warp])) {
      if (fence.tick <= store.tick) break;
      if ((fence.space != Space::generic && fence.space != space) || !covers(fence.past, store))
        continue;
      const LaneMask own_lane = warp == own_warp ? lane_bit(store.thread % warp_size) : 0;
      const auto is_before = [&](unsigned lane) {
        return happens_before.precedes({store.block, fence.tick, warp * warp_size + lane}, thread);
      };
      if ((fence.lanes & own_lane) != 0 && is_before(first_lane(own_lane))) return true;
      for (LaneMask lanes = fence.lanes; lanes != 0; lanes &= lanes - 1) {
        const unsigned lane = first_lane(lanes);
        if (is_before(lane) && happens_before.precedes(store, warp * warp_size + lane)) return true;
      }
    }
  }
  return false;
}

}  // namespace course::sim
