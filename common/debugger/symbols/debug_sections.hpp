/// @file
/// nvcc -G writes DWARF into PTX as `.section` directives full of numbers and names. This turns
/// them into an ELF file that libdw can read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace course::debugger {

/// The address of a label is the number of its line in the PTX. That of a variable is this plus an
/// index into DebugSections::variables.
inline constexpr std::uint64_t first_variable_address = std::uint64_t{1} << 40;

struct DebugSections {
  std::string elf;  ///< Empty if the PTX has no `.debug_info`
  std::vector<std::string> variables;
};

/// Throws ptx::ParseError.
DebugSections assemble_debug_sections(std::string_view ptx);

}  // namespace course::debugger
