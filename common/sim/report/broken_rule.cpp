#include "sim/report/broken_rule.hpp"

#include <fmt/format.h>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

struct RuleWords {
  FindingKind kind{};
  std::string message;
  std::string deed;  ///< What follows the name of the thread.
  std::string cure;
};

constexpr const char* fragment_start_cure =
    "Declare the array with alignas(32), and start each tile a multiple of 32 bytes into it.";
constexpr const char* fragment_stride_cure =
    "Pad each row to a multiple of 16 bytes, which is 8 halves or 4 floats, and pass that length "
    "as the stride.";
constexpr const char* shuffle_width_cure =
    "The width must be 1, 2, 4, 8, 16 or 32. Leave it out to shuffle across the whole warp, and "
    "give lanes that have no data a neutral value.";

const char* cure_for_conversion(std::string_view conversion) {
  if (support::contains(conversion, ".*"))
    return "Write the precision in the format itself, as in %.3f.";
  if (conversion.ends_with('b')) return "Print the value in hexadecimal, with %x.";
  if (support::contains(conversion, "hh")) return "Leave out the hh: a char is passed as an int.";
  if (conversion.find_first_of("'$L") != conversion.npos)
    return "A kernel's printf knows the flags #, space, 0, + and -, and the sizes h, l and ll.";
  return "Use the size ll, and cast the value: printf(\"%llu\", (unsigned long long)size).";
}

RuleWords words_of(const BrokenRule& facts) {
  using enum FindingKind;
  const auto& [rule, value, limit, text] = facts;
  switch (rule) {
    case Rule::fragment_start:
      return {
          misaligned,
          fmt::format("a matrix fragment starts at an address that is not a multiple of {}", limit),
          fmt::format("passed a pointer that is {} past one.", support::counted(value, "byte")),
          fragment_start_cure};
    case Rule::fragment_stride:
    case Rule::fragment_stride_rounded:
      return {misaligned, "the stride of a matrix fragment is not a multiple of 16 bytes",
              fmt::format("passed a stride of {} bytes. {}", value,
                          rule == Rule::fragment_stride
                              ? "A GPU faults on it."
                              : "A GPU gives no error, and uses the wrong elements."),
              fragment_stride_cure};
    case Rule::fragment_start_tolerated:
      return {api_misuse, "a matrix fragment starts at an address that is not a multiple of 16",
              "passed one. CUDA forbids that, though it works here. With halves in shared memory "
              "a GPU faults.",
              fragment_start_cure};
    case Rule::fragment_stride_tolerated:
      return {api_misuse, "the stride of a matrix fragment is not a multiple of 16 bytes",
              fmt::format("passed {} bytes. CUDA forbids that, though it works here. With halves "
                          "in shared memory a GPU faults.",
                          value),
              fragment_stride_cure};
    case Rule::matrix_row:
      return {misaligned,
              "a row of ldmatrix or stmatrix starts at an address that is not a multiple of 16",
              fmt::format("gave an address that is {} past one.", support::counted(value, "byte")),
              "Declare the array with alignas(16), and make its rows and any padding a multiple of "
              "8 halves long."};
    case Rule::matrix_row_not_shared:
      return {invalid_pointer, "a row of ldmatrix or stmatrix is not in shared memory",
              "gave the address of other memory.",
              "Copy the tile to a __shared__ array first, and give addresses in that."};
    case Rule::shuffle_width:
      return {sync, "the width of a shuffle is not a power of two from 1 to 32",
              fmt::format("passed the width {}. A GPU gives no error, and reads the wrong lanes.",
                          value),
              shuffle_width_cure};
    case Rule::shuffle_width_tolerated:
      return {
          api_misuse, "the width of a shuffle is not from 1 to 32",
          fmt::format("passed the width {}, which acts as 32: no value leaves its warp.", value),
          shuffle_width_cure};
    case Rule::barrier_number:
      return {api_misuse, "a block has only the barriers 0 to 15",
              fmt::format("named barrier {}, which acts as barrier {}.", value, value % 16),
              "Use a number from 1 to 15, since __syncthreads() uses 0."};
    case Rule::barrier_threads:
      return {sync, "a barrier's count of threads is not a positive multiple of 32",
              fmt::format("passed the count {}.", value),
              "A barrier counts whole warps. Pass 32 times the number of warps that take part."};
    case Rule::copy_source_size:
      return {out_of_bounds, "cp.async is told to read more bytes than it copies",
              fmt::format("gave a source size of {} for a copy of {} bytes.", value, limit),
              fmt::format("Keep the source size from 0 to {}, with min and max.", limit)};
    case Rule::copy_source_start:
      return {misaligned,
              fmt::format("cp.async reads from an address that is not a multiple of {}", limit),
              fmt::format("gave an address that is {} past one.", support::counted(value, "byte")),
              "Both addresses must be multiples of the copy's size, even if fewer bytes are read. "
              "Use a smaller copy, or pad the rows."};
    case Rule::mbarrier_count:
      return {sync, fmt::format("an mbarrier can expect from 1 to {} arrivals", limit),
              fmt::format("initialized one with {}.", value),
              "Pass the number of threads that arrive in each phase."};
    case Rule::mbarrier_bytes:
      return {sync, fmt::format("an mbarrier can wait for at most {} bytes", limit),
              fmt::format("gave it {}.", value),
              "Pass the number of bytes that this phase's copies bring."};
    case Rule::vector_atomic_not_global:
      return {invalid_pointer, "an atomic on a vector is not in global memory",
              "gave the address of shared or local memory. A GPU gives no error, and a wrong "
              "result.",
              "Use one atomic for each element."};
    case Rule::printf_conversion:
      return {api_error, fmt::format("printf in a kernel does not know {}", text),
              "used it. A GPU prints it as text or as a wrong value, and the arguments after it "
              "wrongly too.",
              cure_for_conversion(text)};
    case Rule::printf_arguments:
      return {api_error, fmt::format("printf in a kernel takes at most {} arguments", limit),
              fmt::format("passed {}. A GPU prints wrong values for the rest.", value),
              "Split it into several calls."};
    case Rule::stack_size:
      return {out_of_bounds, "stack overflow",
              fmt::format("was {} deep, and needed more than its stack of {} bytes.",
                          support::counted(value, "call"), limit),
              "Check that any recursion ends. If it does, or the memory is from alloca, ask for a "
              "larger stack before the launch: cudaDeviceSetLimit(cudaLimitStackSize, bytes)."};
    case Rule::heap_nearly_full:
      break;
  }
  return {api_misuse, "malloc in a kernel may return null on a GPU",
          fmt::format("brought the use of the heap of {} to more than two fifths. A GPU's "
                      "allocator can run out from there on.",
                      support::byte_size(limit)),
          "Before the first launch, ask for three times what the kernels hold at once, with "
          "cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes)."};
}

}  // namespace

void report_broken_rules(const BrokenRules& rules, const Launch& launch, LaunchResult& result) {
  std::vector<Finding> findings;
  for (const auto& [key, example] : rules.examples()) {
    RuleWords words = words_of(example.facts);
    Draft draft(example.actor, 1, launch);
    draft.say(draft.who() + ' ' + words.deed);
    Finding diagnostic = draft.finish(words.kind, std::move(words.message), std::move(words.cure));
    (diagnostic.severity() == model::Severity::finding ? findings : result.notes)
        .push_back(std::move(diagnostic));
  }
  // An operand that nothing has set, or that a bad access gave, breaks rules as an after-effect.
  const bool has_earlier_cause = !result.findings.empty() &&
                                 result.findings.front().kind != FindingKind::sync &&
                                 result.findings.front().kind != FindingKind::race;
  result.findings.insert(has_earlier_cause ? result.findings.end() : result.findings.begin(),
                         findings.begin(), findings.end());
}

}  // namespace course::sim
