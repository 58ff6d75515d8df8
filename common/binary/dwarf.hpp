/// \file
/// Runs DWARF line-number programs (versions 2 to 5), with NVIDIA's extension for inlined calls.
#pragma once

#include "binary/elf.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace course::binary {

struct LineRow {
  std::uint64_t address = 0;
  std::size_t file = 0;  ///< An index into LineTable::files
  int line = 0;
  std::size_t inlined_at = 0;  ///< One more than the index of an earlier row of its sequence, or 0
};

/// The rows of one unbroken run of code, by rising address.
struct LineSequence {
  std::uint32_t symbol = 0;  ///< In a cubin: the function from which addresses count
  std::uint64_t end = 0;
  std::vector<LineRow> rows;
};

struct LineTable {
  std::vector<std::string> files{""};  ///< The first stands for a file that has no name
  std::vector<LineSequence> sequences;
  /// For the unit at each offset of the section, the index in `files` of its file number 0.
  std::map<std::uint64_t, std::size_t> first_files;
};

/// Reads `.debug_line`, or another section in its format.
LineTable read_line_table(const Elf& elf, std::string_view section);

}  // namespace course::binary
