/// @file
/// Shadow memory that lasts from a launch by the host until its last descendant has ended.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/memory.hpp"

namespace course::sim {

class FamilyShadow {
 public:
  /// The index of a warp's access in its owner's table, times 32, plus the lane. 0 stands for none.
  using Mark = std::uint32_t;
  /// The last write to some bytes, and the first and the latest read or atomic since.
  struct Cell {
    Mark write = 0, first_read = 0, last_read = 0;
  };

  /// Calls `visit(cell, address, bytes)` for the cells that make up a range.
  template <class Visit>
  void for_each_cell(Address address, std::size_t bytes, Visit visit) {
    const bool whole_words = (address | bytes) % word_bytes == 0;
    for (const Address end = address + bytes; address < end;) {
      const std::span<Cell> cells = page_of(address, whole_words);
      const std::uint32_t step = cells.size() == page_bytes ? 1 : word_bytes;
      const Address stop = std::min(end, (address / page_bytes + 1) * page_bytes);
      for (Cell* cell = &cells[address % page_bytes / step]; address < stop; address += step)
        visit(*cell++, address, step);
    }
  }

  void clear() { *this = {}; }

 private:
  static constexpr std::uint32_t page_bytes = 512, word_bytes = 4;

  /// A page has a cell for each word, until an access covers a part of one. Then it has one for
  /// each byte.
  std::span<Cell> page_of(Address address, bool whole_words) {
    if (last_page_ == nullptr || address / page_bytes != last_number_) {
      last_number_ = address / page_bytes;
      last_page_ = &pages_.try_emplace(last_number_, page_bytes / word_bytes).first->second;
    }
    std::vector<Cell>& cells = *last_page_;
    if (!whole_words && cells.size() != page_bytes) {
      cells.resize(page_bytes);
      for (std::uint32_t byte = page_bytes - 1; byte > 0; --byte)
        cells[byte] = cells[byte / word_bytes];
    }
    return cells;
  }

  std::unordered_map<Address, std::vector<Cell>> pages_;
  Address last_number_ = 0;
  std::vector<Cell>* last_page_ = nullptr;
};

}  // namespace course::sim
