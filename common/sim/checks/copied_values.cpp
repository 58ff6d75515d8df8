#include "sim/checks/copied_values.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include "sim/checks/non_finite.hpp"
#include "sim/checks/taint_propagation.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

std::optional<TaintLabel> label_in_shared(const Warp& warp, const Region& region,
                                          std::uint32_t offset) {
  const auto& labels = warp.block.taint_sources.in_memory;
  const auto found = labels.find(&region.states[offset]);
  if (region.states[offset] != ByteState::tainted || found == labels.end()) return std::nullopt;
  return found->second;
}

TaintLabel label_of_unset(Warp& warp, const AsyncOperation& copy, const Region& from,
                          ByteRange range) {
  // A plain copy does not say what its elements are, and words are the likeliest.
  constexpr std::uint32_t word = 4;
  Unwritten facts{
      .place = from.place, .offset = range.offset, .bytes = std::min(range.bytes, word)};
  while (facts.offset + word < range.end() &&
         are_set(from, {static_cast<std::uint32_t>(facts.offset), word}))
    facts.offset += word;
  bool may_be_padding = false;
  if (from.states == nullptr) {
    facts.offset += from.first;
    may_be_padding =
        from.place.allocation->written.count(from.first + range.offset, range.bytes) != 0;
  }
  return warp.block.taint_sources.add({{copy.access.actor, facts}, may_be_padding});
}

/// CUB copies whole tiles, of which it uses a part.
bool is_library_kernel(const Warp& warp, const AsyncOperation& copy) {
  return warp.program.sites[copy.access.actor.site].system;
}

}  // namespace

bool are_set(const Region& region, ByteRange range) {
  if (!may_be_unwritten(region)) return true;
  if (region.states == nullptr)
    return region.place.allocation->written.all(region.first + range.offset, range.bytes);
  return std::ranges::count(std::span(region.states + range.offset, range.bytes),
                            ByteState::written) == range.bytes;
}

void note_copied_to_shared(Warp& warp, const AsyncOperation& copy, const CopiedBytes& bytes) {
  Region& to = *bytes.to;
  note_written(to, bytes.to_offset, bytes.bytes);
  if (bytes.from == nullptr || are_set(*bytes.from, {bytes.from_offset, bytes.bytes})) return;
  const Region& from = *bytes.from;
  if (is_library_kernel(warp, copy) && from.states == nullptr &&
      !from.place.allocation->written.untouched())
    return;
  const TaintLabel unset = label_of_unset(warp, copy, from, {bytes.from_offset, bytes.bytes});
  if (is_library_kernel(warp, copy))
    return report_taint(warp, copy.instruction, first_lane(copy.lanes), unset);
  for (std::uint32_t byte = 0; byte < bytes.bytes; ++byte) {
    const std::uint32_t offset = bytes.from_offset + byte;
    if (are_set(from, {offset, 1})) continue;
    ByteState& state = to.states[bytes.to_offset + byte] = ByteState::tainted;
    ++to.undefined_bytes;
    warp.block.taint_sources.in_memory[&state] =
        from.states == nullptr ? unset : label_in_shared(warp, from, offset).value_or(unset);
  }
}

void note_copied_to_global(Warp& warp, const AsyncOperation& copy, const CopiedBytes& bytes,
                           std::uint32_t element_bytes) {
  const Region& from = *bytes.from;
  if (are_set(from, {bytes.from_offset, bytes.bytes}) || is_library_kernel(warp, copy))
    return note_written(*bytes.to, bytes.to_offset, bytes.bytes);
  const unsigned lane = first_lane(copy.lanes);
  for (std::uint32_t element = 0; element < bytes.bytes; element += element_bytes) {
    const std::uint32_t start = bytes.from_offset + element;
    bool some_are_set = false;
    for (std::uint32_t byte = 0; byte < element_bytes; ++byte) {
      const std::optional<TaintLabel> label = label_in_shared(warp, from, start + byte);
      if (!are_set(from, {start + byte, 1}) && !(label && label->is_non_finite())) continue;
      some_are_set = true;
      note_written(*bytes.to, bytes.to_offset + element + byte, 1);
      if (!label || byte != 0 || element_bytes > sizeof(std::uint64_t)) continue;
      std::uint64_t bits = 0;
      std::memcpy(&bits, from.data + start, element_bytes);
      check_stored_float(warp, copy.instruction, lane, *label, bits, element_bytes);
    }
    if (some_are_set) continue;
    const std::optional<TaintLabel> label = label_in_shared(warp, from, start);
    report_taint(warp, copy.instruction, lane,
                 label ? *label : label_of_unset(warp, copy, from, {start, element_bytes}));
    note_written(*bytes.to, bytes.to_offset + element, element_bytes);
  }
}

}  // namespace course::sim
