/// @file
/// Reads from a launch's accesses how large its tiles are, and how its blocks wait for each other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "grading/simulator.hpp"

namespace course::grading {

/// The elements of `in` that a block reads as one unbroken run, in the median. The grid does not
/// tell, since a block may go on from tile to tile. Nothing if the launch does not read `in`.
inline std::optional<std::uint64_t> tile_size_of(const Launch& launch, std::uint64_t in) {
  std::map<std::uint32_t, std::map<std::int64_t, std::int64_t>> reads_by_block;
  for (const sim::Touch& touch : launch.profile.touches) {
    if (touch.buffer != in) continue;
    std::int64_t& end = reads_by_block[touch.block][touch.offset];
    end = std::max(end, touch.offset + touch.bytes);
  }
  std::vector<std::uint64_t> runs;
  for (const auto& [block, reads] : reads_by_block) {
    std::int64_t reached = -1;
    for (const auto& [begin, end] : reads) {
      if (begin > reached) runs.push_back(0);
      runs.back() += std::max<std::int64_t>(end - std::max(begin, reached), 0) / sizeof(int);
      reached = std::max(reached, end);
    }
  }
  if (runs.empty()) return std::nullopt;
  std::ranges::sort(runs);
  return runs[runs.size() / 2];
}

/// What a block did between reading its first tile and writing that tile's totals. A time is a
/// place in the launch's list of accesses.
struct LookBack {
  std::uint32_t block = 0;
  bool published = false;
  bool looked_before_publishing = false;
  bool published_after_looking = false;
  bool wrote_output = false;
  std::optional<std::size_t> first_look, last_look;
  std::map<std::uint32_t, std::size_t> last_look_at;  ///< By the block whose word it read
};

/// The look-backs in the order of their tiles. A word belongs to the first block that writes it.
/// Any access by another block is a look, since `atomicAdd(flag, 0)` is a common way to read. A
/// word that is used before any input has been read is a ticket counter, and belongs to none.
inline std::vector<LookBack> look_backs_of(const Launch& launch, std::uint64_t in,
                                           std::uint64_t out) {
  using Word = std::pair<std::uint64_t, std::int64_t>;
  std::set<Word> counters;
  std::map<Word, std::uint32_t> owners;
  std::map<std::uint32_t, LookBack> by_block;
  std::map<std::uint32_t, std::int64_t> tile_starts;
  for (std::size_t time = 0; time < launch.profile.touches.size(); ++time) {
    const sim::Touch& touch = launch.profile.touches[time];
    const Word word{touch.buffer, touch.offset};
    LookBack& mine = by_block.try_emplace(touch.block, LookBack{touch.block}).first->second;
    const auto owner = owners.find(word);
    if (touch.buffer == in) {
      tile_starts.try_emplace(touch.block, touch.offset);
    } else if (touch.buffer == out) {
      mine.wrote_output = mine.wrote_output || mine.first_look;
    } else if (tile_starts.empty() || counters.contains(word)) {
      counters.insert(word);
    } else if (owner == owners.end() || owner->second == touch.block) {
      if (!touch.write) continue;
      owners[word] = touch.block;
      mine.published = true;
      mine.published_after_looking = mine.first_look.has_value();
    } else if (!mine.wrote_output) {
      mine.looked_before_publishing = mine.looked_before_publishing || !mine.published;
      mine.first_look = mine.first_look.value_or(time);
      mine.last_look = mine.last_look_at[owner->second] = time;
    }
  }
  std::vector<LookBack> in_order;
  for (const auto& [block, start] : tile_starts) in_order.push_back(by_block.at(block));
  std::ranges::sort(in_order, {}, [&](const LookBack& each) { return tile_starts.at(each.block); });
  return in_order;
}

/// Whether every tile held out for what its neighbour learnt by looking back, although some were
/// there sooner. The simulator lets later tiles look first, so a true look-back gets past own sums.
inline bool every_tile_waits_for_the_one_before(const std::vector<LookBack>& tiles) {
  bool some_were_there_sooner = false;
  for (std::size_t t = 2; t < tiles.size(); ++t) {
    const LookBack& before = tiles[t - 1];
    const auto look = tiles[t].last_look_at.find(before.block);
    if (!before.last_look || look == tiles[t].last_look_at.end()) return false;
    if (look->second < *before.last_look) return false;
    some_were_there_sooner = some_were_there_sooner || tiles[t].first_look < before.last_look;
  }
  return some_were_there_sooner;
}

}  // namespace course::grading
