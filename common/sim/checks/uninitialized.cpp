#include "sim/checks/uninitialized.hpp"

#include <algorithm>
#include <optional>

#include "sim/checks/non_finite.hpp"
#include "sim/checks/taint_propagation.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

bool are_all_written(std::span<const ByteState> states) {
  std::uint8_t differences = 0;
  for (const ByteState state : states) differences |= state != ByteState::written ? 1 : 0;
  return differences == 0;
}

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
  // In an array that is only partly in use, a warp mostly reads a short stretch of the used part.
  constexpr std::uint32_t short_stretch = 512;
  if (const std::span states(region.states + group.begin(), group.end() - group.begin());
      states.size() <= short_stretch && are_all_written(states))
    return 0;
  for (std::uint32_t part = 0; part < group.bytes(); part += element_bytes) {
    maybe_undefined |= lanes_where([&](unsigned lane) {
      const ByteState* element = region.states + group.offset(lane) + part;
      return element[0] != ByteState::written || element[element_bytes - 1] != ByteState::written;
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

bool is_written(const Region& region, std::uint32_t offset) {
  return region.states != nullptr ? region.states[offset] == ByteState::written
                                  : region.place.allocation->written.all(region.first + offset, 1);
}

/// Whether the unwritten bytes at `offset` could be a hole that each struct of an array has. If so,
/// there is another hole nearby, or the region has room for only a few structs.
bool may_recur(const Region& region, std::uint32_t offset) {
  constexpr std::int64_t few_structs = 64, largest_struct = 256;
  if (region.bytes <= few_structs || region.place.space == Space::local) return true;
  for (const std::int64_t direction : {1, -1}) {
    bool left_the_hole = false;
    for (std::int64_t distance = 1; distance <= largest_struct; ++distance) {
      const std::int64_t at = offset + direction * distance;
      if (at < 0 || at >= region.bytes) break;
      if (is_written(region, at)) {
        left_the_hole = true;
      } else if (left_the_hole) {
        return true;
      }
    }
  }
  return false;
}

/// Whether a load of an element that is wholly unwritten may only be copying a struct's padding, or
/// a member that is not in use. Compilers move padding as integers, beside the other members. A
/// program may also copy structs word by word, or a buffer in vectors that reach past its data.
bool may_copy_padding(const Warp& warp, const Instruction& load, const Region& region,
                      std::uint32_t offset, bool aggregate) {
  const bool in_global = region.states == nullptr;
  if (in_global ? !is_near_written(*region.place.allocation, region.first + offset) : !aggregate)
    return false;
  const bool is_float = load.reads != FloatFormat::none;
  if (warp.program.sites[load.site].library || (aggregate && (in_global || !is_float))) return true;
  return (aggregate || !is_float) && may_recur(region, offset);
}

std::uint32_t pending_copy_to(const Block& block, const Region& region, std::uint32_t offset) {
  for (const auto& operation : block.pending.all()) {
    if (operation->will_write(region, offset)) return operation->access.actor.site;
  }
  return no_site;
}

/// What memory knows about the bytes of one element.
struct ElementState {
  std::uint32_t set_bytes = 0;  ///< One bit for each byte.
  std::optional<TaintLabel> tainted, non_finite;
};

ElementState state_of(const Warp& warp, const Region& region, std::uint32_t offset,
                      std::uint32_t bytes) {
  ElementState state;
  if (region.states == nullptr &&
      region.place.allocation->written.count(region.first + offset, bytes) == 0)
    return state;
  const auto& in_memory = warp.block.taint_sources.in_memory;
  for (std::uint32_t byte = 0; byte < bytes; ++byte) {
    bool set = is_written(region, offset + byte);
    if (region.states != nullptr && region.states[offset + byte] == ByteState::tainted) {
      const auto found = in_memory.find(&region.states[offset + byte]);
      set = found == in_memory.end() || found->second.is_non_finite();
      std::optional<TaintLabel>& label = set ? state.non_finite : state.tainted;
      if (found != in_memory.end() && !label) label = found->second;
    }
    state.set_bytes |= std::uint32_t{set} << byte;
  }
  return state;
}

/// The taint of one element in memory, if it has any. Unless `by_bytes` is set, an element counts
/// as set if any of its bytes is.
std::optional<TaintLabel> examine(Warp& warp, const Instruction& instruction, const Region& region,
                                  unsigned lane, std::uint32_t offset, std::uint32_t bytes,
                                  bool aggregate, bool by_bytes) {
  const ElementState state = state_of(warp, region, offset, bytes);
  const bool in_library = warp.program.sites[instruction.site].library;
  const bool partly_set = state.set_bytes != 0;
  if (std::popcount(state.set_bytes) == static_cast<int>(bytes) ||
      (partly_set && (!by_bytes || in_library)))
    return state.non_finite;

  TaintLabel label;
  if (state.tainted) {
    label = *state.tainted;
  } else {
    Unwritten facts{
        .place = region.place, .offset = offset, .bytes = bytes, .partly_set = partly_set};
    if (region.states == nullptr) {
      facts.offset += region.first;
      facts.in_argument = holds_arguments(*region.place.allocation);
    } else {
      // Libraries move whole tiles, of which they use a part.
      if (in_library) return std::nullopt;
      facts.copied_at = pending_copy_to(warp.block, region, offset);
    }
    const bool may_be_padding =
        partly_set ||
        (facts.in_argument ? aggregate
                           : may_copy_padding(warp, instruction, region, offset, aggregate));
    label = warp.block.taint_sources.add({{warp.actor(instruction, lane), facts}, may_be_padding});
  }
  label.set_bytes = partly_set ? (state.set_bytes | 0xffU << bytes) & 0xff : 0;
  return label;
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
  constexpr std::uint32_t piece = 64, word = 4;
  unsigned changed = 0;
  for (; bytes >= piece; bytes -= piece, states += piece) changed += mark_states(states, piece);
  for (; bytes >= word; bytes -= word, states += word) changed += mark_states(states, word);
  if (bytes != 0) changed += mark_states(states, bytes);
  if (region.place.space == Space::shared) region.undefined_bytes -= changed;
}

/// Whether a store to global memory may only be copying padding, and so does not use the value.
bool may_store_padding(const Warp& warp, const Instruction& store, TaintLabel label,
                       bool aggregate) {
  const TaintSource& source = warp.block.taint_sources[label];
  if (label.computed || !source.may_be_padding) return false;
  if (aggregate || label.set_bytes != 0) return true;
  const bool was_loaded = source.mistake.actor.site != no_site;
  return was_loaded && (store.reads == FloatFormat::none || warp.program.sites[store.site].library);
}

void store_tainted(Warp& warp, const Instruction& instruction, Region& region, unsigned lane,
                   std::uint32_t offset, std::uint32_t bytes, Slot value, bool aggregate) {
  TaintLabel label = label_at_use(warp, instruction, value, lane);
  const auto is_set = [&](std::uint32_t byte) { return (label.set_bytes >> byte & 1) != 0; };
  if (static_cast<std::uint32_t>(std::countr_one(std::uint32_t{label.set_bytes})) >= bytes)
    return mark_written(region, offset, bytes);

  if (region.states != nullptr) {
    // An unset register that is stored on its own is a variable, wherever it goes from there.
    const Mistake& origin = warp.block.taint_sources[label].mistake;
    if (!aggregate && label.set_bytes == 0 && origin.actor.site == no_site &&
        std::get<Unwritten>(origin.facts).in_register)
      label.computed = 1;
    mark_written(region, offset, bytes);
    for (std::uint32_t byte = 0; byte < bytes; ++byte) {
      if (is_set(byte)) continue;
      ByteState& state = region.states[offset + byte] = ByteState::tainted;
      warp.block.taint_sources.in_memory[&state] = label;
      ++region.undefined_bytes;
    }
  } else if (label.is_non_finite()) {
    check_stored_float(warp, instruction, lane, label, warp.get(value, lane), bytes);
    mark_written(region, offset, bytes);
  } else if (may_store_padding(warp, instruction, label, aggregate)) {
    for (std::uint32_t byte = 0; byte < bytes; ++byte) {
      if (is_set(byte)) mark_written(region, offset + byte, 1);
    }
  } else {
    report_taint(warp, instruction, lane, label);
    mark_written(region, offset, bytes);
  }
}

}  // namespace

void check_loaded(Warp& warp, const Instruction& instruction, AccessGroup group,
                  std::span<const Slot> results, bool aggregate) {
  const std::uint32_t bytes = group.bytes() / results.size();
  for_each_lane(maybe_undefined_lanes(group, bytes), [&](unsigned lane) {
    for (std::uint32_t part = 0; part < results.size(); ++part) {
      const auto label =
          examine(warp, instruction, group.region(), lane, group.offset(lane) + part * bytes, bytes,
                  aggregate, !warp.program.uses_whole_words);
      if (label) warp.taint.mark(results[part], lane_bit(lane), *label);
    }
  });
}

void check_argument(Warp& warp, Slot result, LaneMask lanes, std::uint32_t offset,
                    std::uint32_t bytes) {
  const std::vector<std::size_t>& unset = warp.core.grid.launch.unset_argument_words;
  for (std::size_t at = offset; at < offset + bytes; at += Launch::argument_word_bytes) {
    if (!std::ranges::binary_search(unset, at - at % Launch::argument_word_bytes)) return;
  }
  const Unwritten facts{.offset = offset, .bytes = bytes, .in_argument = true};
  // The load has the line of the kernel's head, so the line of the value's use is the one to name.
  warp.taint.mark(result, lanes, warp.block.taint_sources.add({{{.site = no_site}, facts}, true}));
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
        store_tainted(warp, instruction, region, lane, offset, bytes, values[part], aggregate);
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

void note_written(Region& region, std::uint32_t offset, std::uint32_t bytes) {
  if (may_be_unwritten(region)) mark_written(region, offset, bytes);
}

void note_unwritten(AccessGroup group) {
  group.for_each_run([&](unsigned, std::uint32_t offset, std::uint32_t bytes) {
    const std::span states(group.region().states + offset, bytes);
    group.region().undefined_bytes += std::ranges::count(states, ByteState::written);
    std::ranges::fill(states, ByteState::unwritten);
  });
}

std::optional<TaintLabel> taint_of_element(Warp& warp, const Instruction& instruction,
                                           unsigned lane, const Region& region,
                                           std::uint32_t offset, std::uint32_t bytes) {
  const auto label = examine(warp, instruction, region, lane, offset, bytes, false, false);
  return label && label->is_non_finite() ? std::nullopt : label;
}

void check_used(Warp& warp, const Instruction& instruction, AccessGroup group) {
  if (!may_be_unwritten(group.region())) return;
  for_each_lane(maybe_undefined_lanes(group, group.bytes()), [&](unsigned lane) {
    const auto label = examine(warp, instruction, group.region(), lane, group.offset(lane),
                               group.bytes(), false, false);
    if (label) report_taint(warp, instruction, lane, *label);
  });
}

}  // namespace course::sim
