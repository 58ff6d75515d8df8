/// @file
/// The reads and atomics for which a cell of shadow memory had no room.
///
/// Two records stand for all of a cell's reads as long as threads meet as whole warps or blocks. If
/// a kernel orders only some of its threads, a write may follow those two and still race with a
/// third, so such a kernel keeps the others here.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "sim/shadow/shadow_memory.hpp"

namespace course::sim {

struct SpilledRead {
  Record record;
  std::uint32_t begin = 0;
  std::uint8_t bytes = 0;
  std::uint8_t repeats = 0;  ///< So many threads after the record's own made the same access.
};

/// The spilled reads of one page, for each 128 bytes.
struct SpilledReads {
  struct Line {
    std::vector<SpilledRead> reads;
    unsigned kinds = 0;
  };
  std::array<Line, (ShadowPage::bytes >> ShadowPage::coarsest)> lines;

  Line& line_at(std::uint32_t offset) {
    return lines[offset % ShadowPage::bytes >> ShadowPage::coarsest];
  }
};

/// Owns what one core has spilled, and limits the memory and the time that this takes.
class SpillPool {
 public:
  /// False if there is no room left.
  bool add(ShadowPage& page, const SpilledRead& read, std::uint64_t block_bits);
  /// Accounts for a pass over a line. False if too much time has gone into such passes, compared
  /// with the `instructions` that the core has run.
  bool may_compare(const SpilledReads::Line& line, std::uint64_t instructions);

  /// Some read has been dropped, or has not been compared.
  [[nodiscard]] bool is_incomplete() const { return incomplete_; }

 private:
  std::deque<SpilledReads> pages_;
  std::size_t bytes_ = 0;
  std::uint64_t comparisons_ = 0;
  bool incomplete_ = false;
};

}  // namespace course::sim
