#include "sim/checks/uninitialized.hpp"

#include <algorithm>
#include <optional>

#include "sim/checks/taint_propagation.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// The lanes that might have loaded an unwritten or tainted element.
LaneMask maybe_undefined_lanes(AccessGroup group, std::uint32_t element_bytes) {
  const Region& region = group.region();
  LaneMask maybe_undefined = 0;
  if (region.states == nullptr) {
    group.for_each_run([&](unsigned lane, std::uint32_t offset, std::uint32_t bytes) {
      if (!region.place.allocation->written.all(region.first + offset, bytes))
        maybe_undefined |= all_lanes >> (warp_size - bytes / group.bytes()) << lane;
    });
    return maybe_undefined;
  }
  for (std::uint32_t part = 0; part < group.bytes(); part += element_bytes) {
    maybe_undefined |= lanes_where([&](unsigned lane) {
      return region.states[group.offset(lane) + part] != ByteState::written;
    });
  }
  return maybe_undefined & group.lanes();
}

/// Whether unwritten bytes could be padding, which always has written bytes close by.
bool is_near_written(const Allocation& allocation, std::size_t offset) {
  constexpr std::size_t reach = 32;
  const std::size_t begin = offset - std::min(offset, reach);
  return allocation.written.count(begin, std::min(offset + reach, allocation.bytes) - begin) > 0;
}

std::uint32_t pending_copy_to(const Block& block, const Region& region, std::uint32_t offset) {
  for (const auto& warp : block.warps()) {
    for (const PendingCopy& copy : warp->copies) {
      const AccessPattern& to = copy.destination;
      if (to.region != &region) continue;
      const LaneMask lanes = to.lanes & lanes_where([&](unsigned lane) {
                               return offset - to.offsets[lane] < to.bytes;
                             });
      if (lanes != 0) return warp->site(*copy.instruction, first_lane(lanes));
    }
  }
  return no_site;
}

/// The taint of one element in memory, if it has any. An element counts as set if any of its bytes
/// is, as after a write to a bit-field or a union.
std::optional<TaintLabel> examine(Warp& warp, const Instruction& instruction, const Region& region,
                                  unsigned lane, std::uint32_t offset, std::uint32_t bytes,
                                  bool aggregate) {
  Unwritten facts{.place = region.place, .offset = offset, .bytes = bytes};
  bool may_be_padding = aggregate;
  if (region.states == nullptr) {
    facts.offset += region.first;
    if (region.place.allocation->written.count(facts.offset, bytes) > 0) return std::nullopt;
    may_be_padding = is_near_written(*region.place.allocation, facts.offset);
  } else {
    const std::span states(region.states + offset, bytes);
    if (std::ranges::count(states, ByteState::written) > 0) return std::nullopt;
    if (const auto tainted = std::ranges::find(states, ByteState::tainted);
        tainted != states.end()) {
      const auto& in_memory = warp.block.taint_sources.in_memory;
      const auto found = in_memory.find(&*tainted);
      return found == in_memory.end() ? std::nullopt : std::optional(found->second);
    }
    // Libraries move whole tiles, of which they use a part.
    if (warp.program.sites[instruction.site].library) return std::nullopt;
    facts.copied_at = pending_copy_to(warp.block, region, offset);
  }
  return warp.block.taint_sources.add({{warp.actor(instruction, lane), facts}, may_be_padding});
}

/// Marks `bytes` states, of which there are fewer than 256, and returns how many that changed.
[[gnu::always_inline]] inline unsigned mark_states(ByteState* states, std::uint32_t bytes) {
  std::uint8_t changed = 0;
  for (std::uint32_t byte = 0; byte < bytes; ++byte) {
    changed += states[byte] != ByteState::written ? 1 : 0;
    states[byte] = ByteState::written;
  }
  return changed;
}

void mark_written(Region& region, std::uint32_t offset, std::uint32_t bytes) {
  if (region.states == nullptr)
    return region.place.allocation->written.mark(region.first + offset, bytes);
  ByteState* states = region.states + offset;
  constexpr std::uint32_t piece = 64;
  unsigned changed = 0;
  for (; bytes >= piece; bytes -= piece, states += piece) changed += mark_states(states, piece);
  changed += mark_states(states, bytes);
  if (region.place.space == Space::shared) region.undefined_bytes -= changed;
}

void store_tainted(Warp& warp, const Instruction& instruction, Region& region, unsigned lane,
                   std::uint32_t offset, std::uint32_t bytes, TaintLabel label, bool aggregate) {
  mark_written(region, offset, region.states != nullptr ? bytes : 0);
  if (region.states != nullptr) {
    for (ByteState& state : std::span(region.states + offset, bytes)) {
      state = ByteState::tainted;
      warp.block.taint_sources.in_memory[&state] = label;
    }
    region.undefined_bytes += bytes;
    return;
  }
  const TaintSource& source = warp.block.taint_sources[label];
  const bool padding = source.mistake.actor.site == no_site ? aggregate : source.may_be_padding;
  if (padding && !label.computed) return;
  report_taint(warp, instruction, lane, label);
  mark_written(region, offset, bytes);
}

}  // namespace

void check_loaded(Warp& warp, const Instruction& instruction, AccessGroup group,
                  std::span<const Slot> results, bool aggregate) {
  const std::uint32_t bytes = group.bytes() / results.size();
  for_each_lane(maybe_undefined_lanes(group, bytes), [&](unsigned lane) {
    for (std::uint32_t part = 0; part < results.size(); ++part) {
      const auto label = examine(warp, instruction, group.region(), lane,
                                 group.offset(lane) + part * bytes, bytes, aggregate);
      if (label) warp.taint.mark(results[part], lane_bit(lane), *label);
    }
  });
}

void note_stored(Warp& warp, const Instruction& instruction, AccessGroup group,
                 std::span<const Slot> values, bool aggregate) {
  Region& region = group.region();
  LaneMask tainted = 0;
  if (warp.taint.any()) {
    for (const Slot value : values) tainted |= warp.taint.lanes(value) & group.lanes();
  }
  if (tainted == 0) {
    if (may_be_unwritten(region)) note_written(group);
    return;
  }
  const std::uint32_t bytes = group.bytes() / values.size();
  for_each_lane(group.lanes(), [&](unsigned lane) {
    for (std::uint32_t part = 0; part < values.size(); ++part) {
      const std::uint32_t offset = group.offset(lane) + part * bytes;
      if ((warp.taint.lanes(values[part]) & lane_bit(lane)) == 0) {
        mark_written(region, offset, bytes);
      } else {
        store_tainted(warp, instruction, region, lane, offset, bytes,
                      warp.taint.get(values[part], lane), aggregate);
      }
    }
  });
}

void note_written(AccessGroup group) {
  Region& region = group.region();
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    mark_written(region, offset, bytes);
  });
}

void note_unwritten(AccessGroup group) {
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    const std::span states(group.region().states + offset, bytes);
    group.region().undefined_bytes += std::ranges::count(states, ByteState::written);
    std::ranges::fill(states, ByteState::unwritten);
  });
}

void check_used(Warp& warp, const Instruction& instruction, AccessGroup group) {
  if (!may_be_unwritten(group.region())) return;
  for_each_lane(maybe_undefined_lanes(group, group.bytes()), [&](unsigned lane) {
    const auto label =
        examine(warp, instruction, group.region(), lane, group.offset(lane), group.bytes(), false);
    if (label) report_taint(warp, instruction, lane, *label);
  });
}

}  // namespace course::sim
