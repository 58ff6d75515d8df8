/// @file
/// The asm statements that one wrapper compiles to. nvcc marks where each begins and ends in the
/// PTX that it writes, but leaves those marks out of a fatbin, so the wrappers are compiled once
/// more.
#pragma once

#include "grading/grading.hpp"
#include "make_shell.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace inline_ptx {

using namespace course;
using namespace course::grading;

inline constexpr std::string_view wrappers = "wrappers.cuh";

struct AsmStatement {
  std::string text;  ///< With its registers filled in, and without comments
  std::vector<binary::Instruction> instructions;

  [[nodiscard]] bool has(std::string_view pattern) const {
    return std::ranges::any_of(instructions, [&](const auto& one) { return one.is(pattern); });
  }

  /// The line of wrappers.cuh that it comes from, or 0.
  [[nodiscard]] int line() const {
    const auto place = instructions.empty() ? std::nullopt : instructions[0].line_in(wrappers);
    return place ? place->line : 0;
  }

  /// False for a statement in one of the toolkit's headers, which is how most intrinsics are made.
  [[nodiscard]] bool is_own() const {
    return instructions.empty() || instructions[0].source.empty() ||
           std::filesystem::path(instructions[0].source[0].file).filename() == wrappers;
  }
};

// One kernel for each wrapper. clock64() is built into the compiler, and leaves the very same PTX
// as an asm statement, so it is taken away.
inline constexpr std::string_view probe_source = R"(
#define clock64() 0LL
#include "wrappers.cuh"
extern "C" {
__global__ void probe_load_read_only(const float* in, float* out) { *out = load_read_only(in); }
__global__ void probe_read_clock(long long* out) { *out = read_clock(); }
__global__ void probe_prefetch_to_l2(const float* in) { prefetch_to_l2(in); }
__global__ void probe_add_with_carry(unsigned* x) { add_with_carry(x[0], x[1], x[2]); }
__global__ void probe_max_or_nan(float* x) { x[0] = max_or_nan(x[1], x[2]); }
}
)";

inline std::string probe_ptx(const std::string& architecture) {
  const Built built = build_cached({"nvcc", "-std=c++20", "-lineinfo", "-arch=" + architecture,
                                    "-I", course_include_folder(), "-ptx", "probe.cu"},
                                   {{std::string(wrappers), answer_text(wrappers)},
                                    {"kernels.hpp", answer_text("kernels.hpp")},
                                    {"probe.cu", std::string(probe_source)}});
  REQUIRE_OR_SAY(built.outcome.ok(), "wrappers.cuh does not compile by itself for {}.\n{}",
                 architecture, first_lines(built.outcome.out, 4));
  return support::read_file(built.folder / "probe.ptx");
}

/// The statements of one call of a wrapper, when it is compiled for "compute_75", say.
inline std::vector<AsmStatement> asm_statements_of(const std::string& wrapper,
                                                   const std::string& architecture) {
  const std::string ptx = probe_ptx(architecture);
  const auto listings = binary::parse_ptx_listing(ptx);
  const auto kernel = std::ranges::find(listings, "probe_" + wrapper, &binary::Listing::symbol);
  REQUIRE(kernel != listings.end());

  std::vector<AsmStatement> statements;
  bool in_kernel = false;
  bool in_statement = false;
  std::uint64_t number = 0;
  for (const std::string& line : support::lines_of(ptx)) {
    ++number;
    if (support::contains(line, "// end inline asm")) in_statement = false;
    if (in_statement) {
      statements.back().text += line.substr(0, line.find("//")) + '\n';
      std::ranges::copy_if(kernel->instructions, std::back_inserter(statements.back().instructions),
                           [&](const auto& instruction) { return instruction.address == number; });
    }
    if (support::contains(line, ".entry ")) in_kernel = support::contains(line, kernel->symbol);
    if (in_kernel && support::contains(line, "// begin inline asm")) {
      in_statement = true;
      statements.emplace_back();
    }
  }
  return statements;
}

}  // namespace inline_ptx
