#include "sim/machine/private_sums.hpp"

#include <algorithm>
#include <utility>

#include "sim/shadow/spin_lock.hpp"

namespace course::sim {

std::byte* PrivateSums::target(Region& region) {
  if (region.place.space != Space::global || !grid_.parallel) return region.data;
  constexpr std::size_t most_regions = 4, largest = 64 << 10;
  auto entry = std::ranges::find(entries_, &region, &Entry::region);
  if (entry == entries_.end()) {
    if (entries_.size() == most_regions || region.bytes > largest || region.address % 4 != 0)
      return nullptr;
    entry = entries_.insert(entry, {&region, std::vector<std::uint32_t>(region.bytes / 4)});
    pattern_cache_.invalidate();  // A hit in the cache would skip the flush.
  }
  return entry->sums.empty() ? nullptr : reinterpret_cast<std::byte*>(entry->sums.data());
}

void PrivateSums::flush(Entry& entry) {
  const std::vector<std::uint32_t> sums = std::exchange(entry.sums, {});
  for (std::size_t index = 0; index < sums.size(); ++index) {
    if (sums[index] == 0) continue;
    const SpinLock lock(grid_.atomic_lock(entry.region->address + 4 * index), true);
    reinterpret_cast<std::uint32_t*>(entry.region->data)[index] += sums[index];
  }
}

void PrivateSums::flush_all() {
  for (Entry& entry : entries_) flush(entry);
}

}  // namespace course::sim
