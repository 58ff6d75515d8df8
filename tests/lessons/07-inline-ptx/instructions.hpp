/// @file
/// Whether a wrapper's instruction is the learner's own asm, reaches the SASS, and does the work.
#pragma once

#include "altered_kernel.hpp"
#include "asm_statements.hpp"

namespace inline_ptx {

inline constexpr auto ptx_images = {"compute_75", "compute_80"};

// The kernel's PTX holds this instruction. One that an intrinsic made has its innermost source line
// in the toolkit's header.
inline void require_in_ptx(std::string_view kernel, std::string_view pattern,
                           std::initializer_list<const char*> images = ptx_images) {
  for (const char* image : images) {
    const auto found = listing_of(kernel, image).find(pattern);
    REQUIRE_OR_SAY(!found.empty(),
                   "The {} PTX of {} has no {}.\nPlain C++ leaves the choice of instruction to the "
                   "compiler. Write it in an asm statement.",
                   image, kernel, pattern);
    for (const binary::Instruction& instruction : found) {
      if (instruction.source.empty()) continue;
      const std::string file = std::filesystem::path(instruction.source.front().file).filename();
      const auto call = instruction.line_in(wrappers);
      if (file == wrappers || !call) continue;
      fail(
          at_line(call->file, call->line,
                  fmt::format("this {} comes from an intrinsic in {}. That is the better choice in "
                              "real code, but here the task is to write the asm yourself.",
                              pattern, file)));
    }
  }
}

inline void require_sass(std::string_view kernel, std::string_view pattern,
                         std::initializer_list<std::string_view> images = {"sm_75", "sm_80"}) {
  for (const std::string_view image : images) {
    REQUIRE_OR_SAY(listing_of(kernel, image).count(pattern) > 0,
                   "The {} SASS of {} has no {}. Is the instruction's result used?", image, kernel,
                   pattern);
  }
}

inline bool mentions(const binary::Listing& listing, std::string_view text) {
  return std::ranges::any_of(listing.instructions, [&](const binary::Instruction& instruction) {
    return support::contains(instruction.text(), text);
  });
}

// A wrapper's statements. Each kernel here calls its wrapper once, which hides a name that a second
// call would declare again.
inline std::vector<AsmStatement> reusable_statements_of(
    const std::string& wrapper, const std::string& architecture = "compute_75") {
  auto statements = asm_statements_of(wrapper, architecture);
  std::ptrdiff_t open_braces = 0;
  for (const AsmStatement& statement : statements) {
    for (std::size_t at = 0; at < statement.text.size(); ++at) {
      const std::string_view rest = std::string_view(statement.text).substr(at);
      if (rest.starts_with('{')) ++open_braces;
      if (rest.starts_with('}')) --open_braces;
      if (open_braces > 0 || !rest.starts_with(".reg")) continue;
      fail(at_line(wrappers, statement.line(),
                   fmt::format("a kernel that called {} twice would declare this scratch register "
                               "twice, which ptxas refuses. Put braces round the text.",
                               wrapper)));
    }
  }
  return statements;
}

inline bool any_has(const std::vector<AsmStatement>& statements, std::string_view pattern) {
  return std::ranges::any_of(statements, [&](const auto& one) { return one.has(pattern); });
}

inline void require_whole_clock(const char* image) {
  constexpr long long cycles = 0x7123456789ABCDEF;
  AlteredKernel kernel("stamp_kernel", image);
  kernel.replace("%clock64", std::to_string(cycles));
  const DeviceBuffer stamps(poisoned<long long>(1));
  kernel.run_one_thread(stamps.data(), 1);
  const long long given = stamps.read()[0];
  REQUIRE_OR_SAY(given == cycles,
                 "When %clock64 holds {:#x}, read_clock gives {:#x}.\n"
                 "Return what the register holds, all 64 bits of it.",
                 cycles, given);
}

inline void require_prefetch_of_its_address(const char* image) {
  constexpr int elements_ahead = 1024;  // As kernels.hpp says
  constexpr unsigned long long line_bytes = 128;
  const DeviceBuffer in(std::vector<float>(2 * elements_ahead)), out(poisoned<float>(1));
  // The first and the last float of a line, so that a step to either side leaves it.
  for (const float* start : {in.data() + 32, in.data() + 63}) {
    const DeviceBuffer distance(std::vector{~0ULL});
    AlteredKernel kernel("twice_kernel", image);
    kernel.record_prefetches(start + elements_ahead, distance.data());
    kernel.run_one_thread(start, out.data(), elements_ahead + 1);
    REQUIRE_OR_SAY(distance.read()[0] < line_bytes,
                   "prefetch_to_l2 does not ask for the 128-byte line that `address` points into.\n"
                   "The operand is the pointer itself: &address is where the pointer is kept, and "
                   "*address is the data.");
  }
}

inline void require_prefetch_without_waiting(const char* image) {
  for (const binary::Instruction& instruction : listing_of("twice_kernel", image).instructions) {
    const auto place = instruction.line_in(wrappers);
    if (!place || !instruction.is("ld") || instruction.is("ld.param")) continue;
    fail(at_line(wrappers, place->line,
                 "this also loads the data. A prefetch only asks for it, and does not wait."));
  }
}

inline void require_carry_in_one_statement() {
  for (const AsmStatement& statement : reusable_statements_of("add_with_carry")) {
    bool sets_carry = false;
    for (const binary::Instruction& instruction : statement.instructions) {
      if (instruction.is("addc") && !sets_carry) {
        fail(at_line(
            wrappers, statement.line(),
            "this addc has no add.cc before it in the same asm statement. The compiler "
            "knows nothing of the carry flag, so it may move or drop one of two statements."));
      }
      sets_carry = sets_carry || instruction.is("add.cc");
    }
  }
}

inline void require_carry_from_addc(const char* image) {
  AlteredKernel kernel("count_kernel", image);
  kernel.replace("addc.", "add.");
  const DeviceBuffer low(std::vector{UINT32_MAX}), high(std::vector{5U}), amount(std::vector{1U});
  kernel.run_one_thread(low.data(), high.data(), amount.data(), 1);
  REQUIRE_OR_SAY(high.read()[0] != 6,
                 "The high half gains its carry even with a plain add in place of your addc.\n"
                 "Let addc do that work, and use its result.");
}

// An add with .X takes a carry in. Where addc only adds zeros, ptxas leaves just the add that gives
// the carry out, in a predicate.
inline void require_carry_in_sass(const char* image) {
  const auto has_carry = [](const binary::Instruction& instruction) {
    return instruction.is("IADD3.X") || instruction.is("IMAD.X") ||
           (instruction.is("IADD3") && instruction.operands.at(1).starts_with('P'));
  };
  REQUIRE_OR_SAY(std::ranges::any_of(listing_of("count_kernel", image).instructions, has_carry),
                 "The {} SASS of count_kernel has no add with .X, which takes in a carry.", image);
}

}  // namespace inline_ptx
