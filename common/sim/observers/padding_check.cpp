#include "sim/observers/padding_check.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/warp.hpp"

namespace course::sim {
namespace {

constexpr std::size_t widest_vector = 16;

/// Whether accesses that end at this column have gone through the whole pitch. The last element may
/// stop short of its end, as a pixel of three bytes does.
bool ends_with_pitch(std::size_t column, const RowLayout& rows) {
  return column + std::min(widest_vector, rows.pitch - rows.width) > rows.pitch;
}

bool ends_with_vector(std::size_t column, const RowLayout& rows, std::size_t element_bytes) {
  return column == align_up(rows.width, widest_vector) ||
         column == align_up(rows.width, 4 * element_bytes);
}

}  // namespace

Observer& PaddingCheck::for_another_core() {
  return *other_cores_.emplace_back(std::make_unique<PaddingCheck>(arguments_));
}

void PaddingCheck::Use::keep_if_first(const Mistake& access) {
  const auto offset_of = [](const Mistake& each) {
    return std::get<PaddingAccess>(each.facts).offset;
  };
  if (!first || offset_of(access) < offset_of(*first)) first = access;
}

void PaddingCheck::on_access(const Warp& warp, const Instruction& instruction,
                             const Request& request, AccessGroup group) {
  const Region& region = group.region();
  const Allocation* allocation = region.place.allocation;
  if (allocation == nullptr || !allocation->rows.has_padding()) return;
  const RowLayout& rows = allocation->rows;
  const bool writes = request.operation != Operation::load;
  Use& use = uses_[{allocation, writes}];
  use.end = std::max(use.end, region.first + group.end());
  if ((region.first + group.begin()) % rows.pitch + group.end() - group.begin() <= rows.width)
    return;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const std::size_t offset = region.first + group.offset(lane);
    if (!rows.is_padding(offset)) return;
    std::size_t& end = use.padding_ends[offset / rows.pitch];
    end = std::max(end, offset % rows.pitch + group.bytes());
    use.keep_if_first({warp.actor(instruction, request.maker(lane)),
                       PaddingAccess{allocation, offset, group.bytes(), writes}});
  });
}

bool PaddingCheck::has_argument(std::size_t value) const {
  const auto word = static_cast<std::uint32_t>(value);
  for (std::size_t at = 0; at + sizeof word <= arguments_.size(); at += sizeof word) {
    if (std::memcmp(&arguments_[at], &word, sizeof word) == 0) return true;
  }
  return false;
}

void PaddingCheck::add_to(MistakeLog& mistakes) {
  for (const auto& core : other_cores_) {
    for (const auto& [key, theirs] : core->uses_) {
      Use& ours = uses_[key];
      ours.end = std::max(ours.end, theirs.end);
      for (const auto& [row, end] : theirs.padding_ends)
        ours.padding_ends[row] = std::max(ours.padding_ends[row], end);
      if (theirs.first) ours.keep_if_first(*theirs.first);
    }
  }
  for (auto& [key, use] : uses_) {
    if (!use.first) continue;
    auto& access = std::get<PaddingAccess>(use.first->facts);
    const RowLayout& rows = access.allocation->rows;
    bool some_whole = false, some_stray = false;
    for (const auto& [row, end] : use.padding_ends) {
      some_whole = some_whole || ends_with_pitch(end, rows);
      some_stray =
          some_stray || !(ends_with_pitch(end, rows) || ends_with_vector(end, rows, access.bytes));
    }
    // With the width in place of the pitch, the accesses run through the first rows' padding, and
    // stop where the last row or two would end if there were none.
    const std::size_t packed = access.allocation->packed_bytes();
    const std::size_t last_column = (use.end - 1) % rows.pitch + 1;
    // If that is also the end of a pitch, the kernel may instead have gone through the whole pitch
    // of fewer rows. But then it would not need the width.
    const bool has_width = has_argument(rows.width) || has_argument(rows.width / access.bytes);
    const bool ends_packed = ends_with_pitch(last_column, rows)
                                 ? use.end == packed && has_width
                                 : use.end <= packed && use.end + 2 * rows.width > packed;
    access.ignores_pitch = ends_packed && (some_whole || (access.writes && some_stray));
    if (access.ignores_pitch || (access.writes && some_stray)) mistakes.add(*use.first);
  }
}

}  // namespace course::sim
