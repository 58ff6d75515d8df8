#include "sim/observers/footprint.hpp"

#include <algorithm>

#include "sim/machine/warp.hpp"

namespace course::sim {

Observer& FootprintRecorder::for_another_core() {
  FootprintRecorder& other = other_cores_.emplace_back(program_);
  other.bitmaps_ = bitmaps_;
  return other;
}

void FootprintRecorder::Recent::flush() {
  if (begin == end) return;
  bitmap->bytes.mark(begin, end - begin);
  for (auto seen = bitmap->lowest.load(); begin < seen;)
    bitmap->lowest.compare_exchange_weak(seen, begin);
  for (auto seen = bitmap->highest.load(); end > seen;)
    bitmap->highest.compare_exchange_weak(seen, end);
  begin = end = 0;
}

FootprintRecorder::Bitmap& FootprintRecorder::bitmap_of(const Use& use) {
  const std::scoped_lock lock(bitmaps_->mutex);
  const auto [entry, added] = bitmaps_->by_use.try_emplace(use);
  if (added) entry->second.bytes.track(use.allocation->bytes);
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
  Recent& recent = recent_[instruction.target];
  if (recent.use != use) {
    recent.flush();
    recent = {use, &bitmap_of(use)};
  }
  const LaneMask only_repeat = group.pattern->repeating & ~(group.pattern->following >> 1);
  for_each_lane(group.run_starts() & ~only_repeat, [&](unsigned lane) {
    const std::size_t begin = region.first + group.offset(lane),
                      end = begin + group.run_bytes(lane);
    if (begin < recent.begin || begin > recent.end) {
      recent.flush();
      recent.begin = begin;
    }
    recent.end = std::max(recent.end, end);
  });
}

void FootprintRecorder::add_to(LaunchResult& result) {
  for (Recent& recent : recent_) recent.flush();
  for (FootprintRecorder& other : other_cores_) {
    for (Recent& recent : other.recent_) recent.flush();
  }
  for (const Site& site : program_.sites) result.footprint_locations.push_back(site.location);
  for (const auto& [use, bitmap] : bitmaps_->by_use) {
    for (std::size_t end = bitmap.lowest; end < bitmap.highest;) {
      const std::size_t begin = bitmap.bytes.next(end, true);
      end = bitmap.bytes.next(begin, false);
      result.footprint.push_back(
          {use.allocation, begin, end - begin, use.write, use.atomic, use.site});
    }
  }
}

}  // namespace course::sim
