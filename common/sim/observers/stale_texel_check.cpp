#include "sim/observers/stale_texel_check.hpp"

#include "sim/machine/block.hpp"

namespace course::sim {

WrittenBytes& StaleTexelCheck::bytes_written(const Allocation& allocation, std::uint32_t site) {
  for (Writes* writes = newest_; writes != nullptr; writes = writes->next) {
    if (writes->allocation == &allocation && writes->site == site) return writes->bytes;
  }
  // Two cores may each add an entry for the same line, which does no harm.
  const std::scoped_lock lock(mutex_);
  Writes& added = storage_.emplace_back();
  added.allocation = &allocation;
  added.site = site;
  added.next = newest_;
  added.bytes.track(allocation.bytes);
  newest_ = &added;
  return added.bytes;
}

void StaleTexelCheck::check_read(const Warp& warp, const Instruction& instruction,
                                 AccessGroup group) const {
  const Region& region = group.region();
  const auto access = std::bit_cast<TextureAccess>(instruction.options);
  for (const Writes* writes = newest_; writes != nullptr; writes = writes->next) {
    if (writes->allocation != region.place.allocation) continue;
    for_each_lane(group.lanes(), [&](unsigned lane) {
      if (writes->bytes.count(region.first + group.offset(lane), group.bytes()) == 0) return;
      const TextureMisuse facts{
          .why = access.is_for_surface() ? TextureMisuse::Why::reread : TextureMisuse::Why::stale,
          .access = access,
          .allocation = writes->allocation,
          .written_at = writes->site};
      warp.core.checks.mistakes.add({warp.actor(instruction, lane), facts});
    });
  }
}

void StaleTexelCheck::on_access(const Warp& warp, const Instruction& instruction,
                                const Request& request, AccessGroup group) {
  const Region& region = group.region();
  if (region.place.space != Space::global || !region.place.allocation->holds_texels) return;
  if (instruction.reads_texels) return check_read(warp, instruction, group);
  if (request.operation == Operation::load) return;
  WrittenBytes& written =
      bytes_written(*region.place.allocation, warp.site(instruction, first_lane(group.lanes())));
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    written.mark(region.first + offset, bytes);
  });
}

}  // namespace course::sim
