#include "device/work/footprint.hpp"

#include <algorithm>

namespace course::device {
namespace {

std::size_t list_index(bool write, bool atomic) { return (write ? 0 : 2) + (atomic ? 1 : 0); }

const Access* overlapping(const std::vector<Access>& list, sim::Address begin, sim::Address end) {
  const auto first = std::ranges::upper_bound(list, begin, {}, &Access::end);
  return first != list.end() && first->begin < end ? &*first : nullptr;
}

void add_rows(std::vector<Access>& accesses, const Region& region, const Extent& extent,
              bool write) {
  if (region.allocation == nullptr) return;
  for (std::size_t row = 0; row < extent.height * extent.depth; ++row) {
    const sim::Address begin = region.row(extent, row);
    accesses.push_back({begin, begin + extent.width, region.allocation, write});
  }
}

std::vector<Access> accesses_of(const Task& task) {
  std::vector<Access> accesses;
  if (const auto* copy = std::get_if<CopyTask>(&task)) {
    add_rows(accesses, copy->to, copy->extent, true);
    add_rows(accesses, copy->from, copy->extent, false);
  } else if (const auto* fill = std::get_if<FillTask>(&task)) {
    add_rows(accesses, fill->to, fill->extent, true);
  } else if (const auto* pool = std::get_if<PoolTask>(&task)) {
    add_rows(accesses, {pool->allocation->address, 0, 0, pool->allocation},
             {pool->allocation->bytes}, true);
  }
  return accesses;
}

std::vector<Access> accesses_of(const sim::LaunchResult& launch) {
  std::vector<Access> accesses;
  for (const sim::FootprintRange& range : launch.footprint) {
    const sim::Address begin = range.allocation->address + range.offset;
    accesses.push_back(
        {begin, begin + range.bytes, range.allocation, range.write, range.atomic, range.location});
  }
  return accesses;
}

}  // namespace

Footprint::Footprint(const sim::LaunchResult& launch)
    : Footprint(accesses_of(launch), launch.footprint_locations) {}

Footprint::Footprint(const Task& task) : Footprint(accesses_of(task)) {}

Footprint::Footprint(std::vector<Access> accesses, std::vector<sim::Location> lines)
    : lines_(std::move(lines)) {
  std::ranges::sort(accesses, {}, [](const Access& a) { return std::pair(a.begin, a.location); });
  for (Access access : accesses) {
    std::vector<Access>& list = lists_[list_index(access.write, access.atomic)];
    if (!list.empty()) access.begin = std::max(access.begin, list.back().end);
    if (access.begin >= access.end) continue;
    if (!list.empty() && list.back().end == access.begin &&
        list.back().location == access.location && list.back().allocation == access.allocation) {
      list.back().end = access.end;
    } else {
      list.push_back(access);
    }
  }
}

bool Footprint::empty() const {
  return std::ranges::all_of(lists_, [](const auto& list) { return list.empty(); });
}

sim::Location Footprint::location(const Access& access) const {
  return access.location < lines_.size() ? lines_[access.location] : sim::Location{};
}

bool Footprint::reads_atomically(sim::Address address) const {
  return overlapping(lists_[list_index(false, true)], address, address + 1) != nullptr;
}

std::vector<Access> Footprint::host_visible() const {
  std::vector<Access> visible;
  for (const auto& list : lists_) {
    for (const Access& access : list) {
      if (is_host_visible(*access.allocation)) visible.push_back(access);
    }
  }
  return visible;
}

}  // namespace course::device
