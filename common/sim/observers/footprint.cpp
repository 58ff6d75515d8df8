#include "sim/observers/footprint.hpp"

#include "sim/machine/warp.hpp"

namespace course::sim {

Observer& FootprintRecorder::for_another_core() {
  FootprintRecorder& other = other_cores_.emplace_back(program_);
  other.bitmaps_ = bitmaps_;
  return other;
}

WrittenBytes& FootprintRecorder::bitmap_of(const Use& use) {
  const std::scoped_lock lock(bitmaps_->mutex);
  const auto [entry, added] = bitmaps_->by_use.try_emplace(use);
  if (added) entry->second.track(use.allocation->bytes);
  return entry->second;
}

void FootprintRecorder::on_access(const Warp& warp, const Instruction& instruction,
                                  const Request& request, AccessGroup group) {
  const Region& region = group.region();
  if (region.place.space != Space::global) return;
  const Use use{.address = region.place.allocation->address,
                .allocation = region.place.allocation,
                .site = warp.site(instruction, first_lane(group.lanes())),
                .write = request.operation != Operation::load,
                .atomic = request.is_signal || request.operation == Operation::atomic};
  auto& recent = recent_[instruction.target];
  if (recent.first != use) recent = {use, &bitmap_of(use)};
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    recent.second->mark(region.first + offset, bytes);
  });
}

void FootprintRecorder::add_to(LaunchResult& result) const {
  for (const Site& site : program_.sites) result.footprint_locations.push_back(site.location);
  for (const auto& [use, bytes] : bitmaps_->by_use) {
    for (std::size_t begin = bytes.next(0, true); begin < use.allocation->bytes;) {
      const std::size_t end = bytes.next(begin, false);
      result.footprint.push_back(
          {use.allocation, begin, end - begin, use.write, use.atomic, use.site});
      begin = bytes.next(end, true);
    }
  }
}

}  // namespace course::sim
