#include "sim/observers/request_shape.hpp"

#include <algorithm>
#include <utility>

#include "sim/observers/profiler.hpp"

namespace course::sim {
namespace {

constexpr unsigned word_bytes = 4, words_in_line = cache_line_bytes / word_bytes;
/// L1 looks up this many lines in one pass.
constexpr unsigned tags_per_pass = 4;

/// Puts `key(lane)` of each of the group's lanes into `keys`, in ascending order.
template <class Key>
std::span<std::uint32_t> sorted_keys(AccessGroup group, Lanes<std::uint32_t>& keys, Key key) {
  auto end = keys.begin();
  for_each_lane(group.lanes(), [&](unsigned lane) { *end++ = key(lane); });
  if (!std::is_sorted(keys.begin(), end)) std::sort(keys.begin(), end);
  return {keys.begin(), end};
}

double count_different(std::span<std::uint32_t> sorted) {
  return static_cast<double>(std::ranges::unique(sorted).begin() - sorted.begin());
}

/// The passes that the access would take if each lane used `bytes` from the same address.
double passes_with_width(AccessGroup group, Operation operation, std::uint32_t bytes) {
  AccessPattern wider = *group.pattern;
  wider.bytes = bytes;
  return static_cast<double>(count_traffic({&wider, group.shift}, operation).wavefronts);
}

}  // namespace

void RequestShape::set_global(AccessGroup group, Operation operation) {
  const std::uint32_t phase = (group.region().address + group.begin()) % cache_line_bytes;
  const auto place_of = [&](unsigned lane) { return group.offset(lane) - group.begin() + phase; };
  std::array<std::uint8_t, words_in_line> wanted_from_bank{};
  Lanes<std::uint32_t> places;
  unsigned count = 0;
  std::uint32_t last = ~0U;
  std::uint8_t lanes_at_last = 0;
  for (const std::uint32_t place : sorted_keys(group, places, place_of)) {
    const std::uint32_t number = place / cache_line_bytes, begin = place % cache_line_bytes;
    if (count == 0 || line_storage[count - 1].number != number) line_storage[count++] = {number};
    Line& line = line_storage[count - 1];
    if ((line.words >> begin / word_bytes & 1) == 0) ++wanted_from_bank[begin / word_bytes];
    line.words |= words_between(begin, std::min(begin + group.bytes(), cache_line_bytes));
    if (operation != Operation::atomic) continue;
    lanes_at_last = std::exchange(last, place) == place ? lanes_at_last + 1 : 1;
    std::uint8_t& turns = line.turns[begin * sectors_in_line / cache_line_bytes];
    turns = std::max(turns, lanes_at_last);
  }

  // However the lanes agree, a pass brings each of them only one word.
  const unsigned for_width = std::popcount(group.lanes()) * group.bytes() / cache_line_bytes;
  const unsigned passes = std::max({unsigned{std::ranges::max(wanted_from_bank)}, for_width,
                                    (count + tags_per_pass - 1) / tags_per_pass});
  cost = {.count = 1, .lines = double(count), .passes = double(passes)};
  for (const Line& line : lines()) {
    cost.sectors += std::popcount(sectors_holding(line.words));
    for (const std::uint8_t turns : line.turns) cost.turns += turns;
  }
}

void RequestShape::set_shared(AccessGroup group, Operation operation) {
  cost = {.count = 1, .passes = double(count_traffic(group, operation).wavefronts)};
  std::array<std::uint8_t, words_in_line> lanes_at_bank{};
  std::uint32_t differing_bits = 0;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    ++lanes_at_bank[group.offset(lane) / word_bytes % words_in_line];
    differing_bits |= group.offset(lane) - group.begin();
  });
  if (operation == Operation::atomic) cost.turns = std::ranges::max(lanes_at_bank);
  for (unsigned index = 0; index < cost.merged_passes.size(); ++index) {
    const std::uint32_t bytes = 8 << index;
    const bool can_merge = bytes > group.bytes() && differing_bits % bytes == 0;
    cost.merged_passes[index] =
        can_merge ? passes_with_width(group, operation, bytes) : cost.passes;
  }
}

// A GPU interleaves the stacks of a warp: word n of all its lanes fills line n.
void RequestShape::set_local(AccessGroup group, std::uint32_t stride) {
  constexpr unsigned lanes_in_sector = warp_size / sectors_in_line;
  Lanes<std::uint32_t> keys;
  const auto sectors = sorted_keys(group, keys, [&](unsigned lane) {
    return (group.offset(lane) - lane * stride) / word_bytes * sectors_in_line +
           lane / lanes_in_sector;
  });
  unsigned line_count = 0, sector_count = 0;
  std::uint32_t last = ~0U;
  for (const std::uint32_t sector : sectors) {
    if (sector != last) ++sector_count;
    if (sector / sectors_in_line != last / sectors_in_line) ++line_count;
    last = sector;
  }
  const unsigned words = std::max(group.bytes() / word_bytes, 1U);
  const unsigned passes = (line_count + tags_per_pass - 1) / tags_per_pass;
  cost = {.count = 1,
          .lines = double(words * line_count),
          .sectors = double(words * sector_count),
          .passes = double(words * passes)};
}

void RequestShape::set_constant(AccessGroup group) {
  Lanes<std::uint32_t> keys;
  const auto offset_of = [&](unsigned lane) { return group.offset(lane); };
  cost = {.count = 1, .passes = count_different(sorted_keys(group, keys, offset_of))};
}

}  // namespace course::sim
