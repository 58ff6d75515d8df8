/// @file
/// The summary that replaces a cell's 24 bytes of records when shadow memory runs short.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "sim/shadow/record.hpp"

namespace course::sim {

/// The access to a cell that most others would race with, and roughly which block made it. That is
/// enough to find a race with any other block.
struct Summary {
  /// The tag of a cell that more than one block has accessed.
  static constexpr unsigned several_blocks = 4095;
  /// The modulus is prime, so that blocks a power of two apart get different tags.
  static unsigned tag_of(std::uint64_t block) { return block % 4093; }

  std::uint16_t access : 4;  ///< A number from the region's Palette, or 0 for none.
  std::uint16_t block_tag : 12;
};

/// Numbers the pairs of site and kind in a region's summaries. Several cores may use it at once.
class Palette {
 public:
  /// A record with only the site and the kind.
  [[nodiscard]] Record access_of(Summary summary) const {
    return {accesses_[summary.access].load(std::memory_order_relaxed) & Record::access_bits};
  }

  /// Adds an access by a block to a summary. False if the result cannot stand for both.
  bool add(Summary& summary, Record access, std::uint64_t block);

 private:
  /// 0 if all the numbers are taken.
  unsigned number_of(Record access);

  std::array<std::atomic<std::uint32_t>, 16> accesses_{};
};

}  // namespace course::sim
