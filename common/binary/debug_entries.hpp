/// \file
/// Reads the tree of entries in `.debug_info` (DWARF 4 and 5), as far as it tells where variables
/// lie, what their types are, and where functions were inlined.
#pragma once

#include "binary/elf.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace course::binary {

/// The numbers are those of the DWARF 5 standard, section 7.5.3.
enum class DebugTag : std::uint16_t {
  array_type = 0x01,
  class_type = 0x02,
  enumeration_type = 0x04,
  formal_parameter = 0x05,
  lexical_block = 0x0B,
  member = 0x0D,
  pointer_type = 0x0F,
  structure_type = 0x13,
  type_definition = 0x16,
  inheritance = 0x1C,
  inlined_subroutine = 0x1D,
  subrange_type = 0x21,
  base_type = 0x24,
  const_type = 0x26,
  subprogram = 0x2E,
  variable = 0x34,
  volatile_type = 0x35,
  restrict_type = 0x37,
};

/// Addresses of code, as linked.
struct CodeSpan {
  std::uint64_t begin = 0, end = 0;
};

/// Where a function was inlined.
struct InlinedCall {
  std::uint32_t line_unit = 0;  ///< The offset of the unit in `.debug_line` that numbers the file
  std::uint32_t file = 0;
  int line = 0;
};

struct DebugEntry {
  /// Where a variable lies. One in a register, or one that moves about, counts as unknown.
  enum class Storage : std::uint8_t { unknown, frame, fixed };

  std::uint64_t offset = 0;  ///< In the section. Entries refer to each other by this
  std::size_t end = 0;       ///< The index after that of its last descendant
  DebugTag tag{};
  Storage storage = Storage::unknown;
  bool frame_base_is_cfa = false;  ///< A function's locals count from its canonical frame address
  std::string_view name;
  std::uint64_t type = 0;
  std::uint64_t origin = 0;  ///< The entry that has the name and the type, if this one lacks them
  std::uint64_t bytes = 0;
  std::uint64_t count = 0;  ///< The length of one dimension of an array
  /// A variable's address or offset from the frame base, or a member's offset in its record.
  std::optional<std::uint64_t> position;
  std::vector<CodeSpan> code;
  InlinedCall call;
};

/// Each entry is followed by its descendants. Units of other versions are left out. Throws
/// binary::Error if the section is damaged.
std::vector<DebugEntry> read_debug_entries(const Elf& elf);

}  // namespace course::binary
