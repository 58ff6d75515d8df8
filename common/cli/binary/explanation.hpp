/// @file
/// What `course explain` shows of one function: its source, PTX and SASS, lined up.
#pragma once

#include <climits>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/cubin.hpp"
#include "binary/listing.hpp"

namespace course::cli {

/// The bytes that ptxas moved between registers and local memory for want of registers.
struct Spills {
  std::size_t stored = 0;
  std::size_t loaded = 0;
};

struct CompiledFunction {
  binary::Listing ptx;
  binary::Listing sass;                              ///< Empty if ptxas merged it into its callers
  std::optional<binary::KernelResources> resources;  ///< Of a kernel
  Spills spills;
};

/// The functions of a fatbin that has one cubin and its PTX. `ptxas_log` is from `-Xptxas -v`.
std::vector<CompiledFunction> compiled_functions(const binary::Fatbin& fatbin,
                                                 std::string_view ptxas_log);

/// Lines of the explained file, with both ends included.
struct LineRange {
  int first = 1, last = INT_MAX;

  /// Reads "12", "12-20", "12-" or "-20". Throws for anything else.
  static LineRange parse(const std::string& text);
};

/// Its name and its resources, and then an empty line.
std::string describe_function(const CompiledFunction& function, std::size_t width);

/// The same, and then how many instructions came from each line of `source`.
std::string summarize_lines(const CompiledFunction& function, const std::filesystem::path& source,
                            std::size_t width);

/// The function with only the instructions that came from these lines of `source`.
CompiledFunction part_in(CompiledFunction function, const std::filesystem::path& source,
                         LineRange lines);

/// Each source line with the PTX and SASS that came from it. Code inlined from other files
/// counts towards the line of `source` that called it.
std::string line_up(const CompiledFunction& function, const std::filesystem::path& source,
                    std::size_t width);

/// How often each opcode occurs in these functions, and what it does.
std::string gloss_opcodes(const std::vector<CompiledFunction>& functions);

}  // namespace course::cli
