#include "sim/observers/shared_layout_check.hpp"

#include <algorithm>

#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

/// Calls `visit(offset, lane)` for each word, or narrower element, of an access.
template <class Visit>
void for_each_word_of(AccessGroup group, Visit visit) {
  for_each_lane(group.lanes(), [&](unsigned lane) {
    for (std::uint32_t byte = 0; byte < group.bytes(); byte += 4)
      visit(group.offset(lane) + byte, lane);
  });
}

}  // namespace

void SharedLayoutCheck::on_block_start(const Block& block) {
  if (watched_ != nullptr) return;
  watched_ = &block;
  block_index_ = block.index;
}

void SharedLayoutCheck::on_block_end(const Block& block, BlockEnding /*ending*/) {
  finished_ = finished_ || &block == watched_;
}

void SharedLayoutCheck::on_access(const Warp& warp, const Instruction& instruction,
                                  const Request& request, AccessGroup group) {
  const Place& place = group.region().place;
  if (finished_ || place.variable == nullptr || !place.variable->dynamic ||
      &warp.block.owner_of(group.region()) != watched_)
    return;
  place_ = place;
  cells_.resize(place.bytes);
  if (request.is_bulk())
    return for_each_word_of(group, [&](std::uint32_t offset, unsigned) { cells_[offset] = {}; });
  if (request.operation == Operation::store) return note_store(warp, instruction, group);
  note_read(warp, instruction, group, request.operation == Operation::atomic);
}

void SharedLayoutCheck::note_read(const Warp& warp, const Instruction& instruction,
                                  AccessGroup group, bool atomic) {
  Loads& loads = loads_[&instruction];
  loads.site = warp.site(instruction, first_lane(group.lanes()));
  loads.atomic = atomic;
  loads.span.cover(group);
  for_each_word_of(group, [&](std::uint32_t offset, unsigned lane) {
    Cell& cell = cells_[offset];
    cell.read = true;
    if (atomic && instruction.shared_name != 0) {
      // Two sums that are kept under two names mix, though neither is overwritten.
      if (cell.last.atomic && cell.last.name != instruction.shared_name) cell.lost = cell.last;
      cell.last = {.site = loads.site,
                   .thread = static_cast<std::uint16_t>(warp.thread(lane)),
                   .name = instruction.shared_name,
                   .atomic = true};
    } else if (cell.lost.site != no_site) {
      losses_.try_emplace({cell.last.site, cell.lost.site, cell.last.name}, cell.last, cell.lost)
          .first->second.readers.insert(&instruction);
    }
  });
}

void SharedLayoutCheck::note_store(const Warp& warp, const Instruction& instruction,
                                   AccessGroup group) {
  const std::uint32_t site = warp.site(instruction, first_lane(group.lanes()));
  // Libraries lay out their own storage, and reuse it.
  if (warp.program.sites[site].library || instruction.sources < 2)
    return for_each_word_of(group, [&](std::uint32_t offset, unsigned) { cells_[offset] = {}; });
  StoringLine& line = stores_[site];
  bool is_first = line.span.end == 0;
  line.span.cover(group);
  const std::uint32_t mask = ~0U >> (32 - 8 * std::min(group.bytes(), 4U));
  for_each_word_of(group, [&](std::uint32_t offset, unsigned lane) {
    const Store store{site,
                      static_cast<std::uint32_t>(warp.get(instruction.source(1), lane)) & mask,
                      static_cast<std::uint16_t>(warp.thread(lane)), instruction.shared_name,
                      static_cast<std::uint8_t>(group.bytes())};
    if (std::exchange(is_first, false)) line.first_value = store.value;
    line.varies = line.varies || store.value != line.first_value;
    Cell& cell = cells_[offset];
    const bool loses = !cell.read && cell.last.value != store.value &&
                       (cell.last.site != site || cell.last.name != store.name);
    cell = {store, loses ? cell.last : Store{}};
  });
}

// A second view of one buffer reads what the first has written. Here each name is read back as if
// it still held its own values.
void SharedLayoutCheck::add_if_two_names(const Loss& loss, MistakeLog& mistakes) const {
  // A wider view may clear the buffer first.
  if (loss.lost.bytes > loss.last.bytes && !stores_.at(loss.lost.site).varies) return;
  const auto reader_of = [&](const Store& store) {
    return std::ranges::find(loss.readers, store.name, &Instruction::shared_name);
  };
  const auto misled = reader_of(loss.lost);
  if (misled == loss.readers.end() || reader_of(loss.last) == loss.readers.end()) return;
  mistakes.add({{block_index_, loss.last.thread, loss.last.site},
                SharedOverlap{.why = SharedOverlap::Why::two_names,
                              .place = place_,
                              .other_site = loss.lost.site,
                              .read_at = loads_.at(*misled).site,
                              .name = loss.last.name,
                              .other_name = loss.lost.name}});
}

void SharedLayoutCheck::add_if_overrun(const Loss& loss, MistakeLog& mistakes) const {
  const bool lower_wins = stores_.at(loss.last.site).span.end < stores_.at(loss.lost.site).span.end;
  const Store &lower = lower_wins ? loss.last : loss.lost,
              &upper = lower_wins ? loss.lost : loss.last;
  Span low = stores_.at(lower.site).span;
  const Span high = stores_.at(upper.site).span;
  // A line may store only the last elements of the lower array, such as its halo. Then the loads
  // show where that array begins.
  const bool stores_only_the_end = low.begin >= high.begin;
  for (const Instruction* reader : loss.readers) {
    const Span& span = loads_.at(reader).span;
    if (stores_only_the_end && span.end <= low.end) low.begin = std::min(low.begin, span.begin);
  }
  if (low.begin >= high.begin || low.end >= high.end) return;

  const auto reads_lower = [&](const Span& span) { return span.begin < high.begin; };
  const auto reads_upper = [&](const Span& span) { return span.end > low.end; };
  bool lower_is_read = false, upper_is_read = false;
  for (const auto& [instruction, loads] : loads_) {
    // A load that ranges over both shows that they are parts of one array.
    if (reads_lower(loads.span) && reads_upper(loads.span)) return;
    lower_is_read = lower_is_read || reads_lower(loads.span);
    upper_is_read = upper_is_read || reads_upper(loads.span);
  }
  const auto reader_where = [&](const auto& reads) {
    const auto found = std::ranges::find_if(
        loss.readers, [&](const Instruction* reader) { return reads(loads_.at(reader).span); });
    return found == loss.readers.end() ? nullptr : &loads_.at(*found);
  };
  const Loads *from_below = reader_where(reads_lower), *from_above = reader_where(reads_upper);
  const Loads* misled = lower_wins ? from_above : from_below;
  const bool both_read_there = from_below != nullptr && from_above != nullptr;
  if (misled == nullptr || !lower_is_read || !upper_is_read ||
      (stores_only_the_end && !both_read_there))
    return;

  const std::uint32_t shorter = std::min(low.end - low.begin, high.end - high.begin);
  const bool small = 2 * (low.end - high.begin) <= shorter;
  // A default is there to be overwritten, unless it starts a sum or both arrays read it.
  if (!stores_.at(loss.lost.site).varies && !(small && (both_read_there || misled->atomic))) return;
  mistakes.add(
      {{block_index_, lower.thread, lower.site},
       SharedOverlap{.why = small ? SharedOverlap::Why::overrun : SharedOverlap::Why::large,
                     .place = place_,
                     .other_site = upper.site,
                     .read_at = misled->site,
                     .begin = high.begin,
                     .end = low.end}});
}

void SharedLayoutCheck::add_to(MistakeLog& mistakes) const {
  for (const auto& [key, loss] : losses_) {
    if (loss.last.name != loss.lost.name && loss.last.name != 0 && loss.lost.name != 0) {
      add_if_two_names(loss, mistakes);
    } else if (finished_ && !loss.last.atomic && !loss.lost.atomic) {
      add_if_overrun(loss, mistakes);
    }
  }
}

}  // namespace course::sim
