/// \file
/// A kernel's PTX or SASS as a list of instructions, each with the source line it came from.
#pragma once

#include "binary/fatbin.hpp"
#include "binary/source_line.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course::binary {

/// One instruction, such as `@P0 LDG.E.128 R4, [R2.64]` or `ld.global.nc.f32 %f1, [%rd1]`.
struct Instruction {
  std::uint64_t address = 0;           ///< SASS: byte offset. PTX: line number in the text
  std::string label;                   ///< The branch target just before it, if any
  std::string predicate;               ///< "@P0", "@!%p1" or empty
  std::string opcode;                  ///< "LDG", "ld"
  std::vector<std::string> modifiers;  ///< {"E", "128"}, {"global", "nc", "f32"}
  std::vector<std::string> operands;
  /// Its line, then each call it was inlined at, outermost last. Empty without -lineinfo.
  std::vector<SourceLine> source;

  /// Whether it has this opcode and at least these modifiers: "LDG", "LDG.128", "ld.global.nc".
  [[nodiscard]] bool is(std::string_view pattern) const;
  [[nodiscard]] std::string mnemonic() const;  ///< "LDG.E.128"
  [[nodiscard]] std::string text() const;      ///< The whole instruction, without the semicolon
  /// The innermost of `source` that is in a file with this name (directories are ignored).
  [[nodiscard]] std::optional<SourceLine> line_in(std::string_view file_name) const;
};

/// The code of one kernel or device function in one image. SASS is without its end padding, and
/// includes the subroutines that ptxas placed with the kernel.
struct Listing {
  std::string symbol;  ///< The mangled name
  bool is_kernel = false;
  std::vector<Instruction> instructions;

  /// The instructions for which Instruction::is(pattern) holds.
  [[nodiscard]] std::vector<Instruction> find(std::string_view pattern) const;
  [[nodiscard]] std::size_t count(std::string_view pattern) const;
};

/// Every function in a PTX or cubin image. A cubin is disassembled by the toolkit's nvdisasm.
std::vector<Listing> list_image(const Image& image);

/// One kernel from the image called `image_name`: SASS for "sm_86", PTX for "compute_75".
/// Throws binary::Error, in words for a learner, if there is no such image or kernel.
Listing list_kernel(const Binary& binary, std::string_view kernel, std::string_view image_name);

/// Reads one PTX or SASS instruction, given without its label or semicolon.
Instruction parse_instruction(std::string_view text);
/// Reads every function that a PTX text defines.
std::vector<Listing> parse_ptx_listing(std::string_view ptx);
/// Reads the output of `nvdisasm --print-code --print-line-info-inline`.
std::vector<Listing> parse_sass_listing(std::string_view nvdisasm_output);

}  // namespace course::binary
