/// @file
/// A decoded instruction.
#pragma once

#include <cstdint>

#include "sim/program/registers.hpp"

namespace course::sim {

struct Instruction;

/// Executes an instruction for the given lanes, of which there is at least one.
using Handler = void (*)(const Instruction&, Registers&, LaneMask);

/// What the engine does with an instruction besides calling its handler.
enum class Flow : std::uint8_t {
  next,
  converge,  ///< The lanes named by `members` wait for each other, then execute it together.
  branch,
  indexed_branch,
  call,
  ret,
  exit,
  barrier,
  /// Ends the block's time slice after a signal, so that other blocks see it half done.
  pause,
};

/// How taint passes from an instruction's sources to its results: see shadow/taint.hpp.
enum class TaintRule : std::uint8_t {
  compute,      ///< Any tainted source taints the results.
  copy,         ///< Like `compute`, but bits are only moved, split or widened, as padding may be.
  pack,         ///< Joins several sources. The result is tainted only if all are.
  select,       ///< Sources are (a, b, predicate): only the chosen one counts.
  logical_and,  ///< An untainted false predicate decides the result.
  logical_or,   ///< An untainted true predicate decides the result.
  use,          ///< Any tainted source is reported.
  custom,       ///< The instruction's handler propagates the taint itself.
};

/// The profiler's counter that an instruction adds to, besides the count of instructions.
enum class CounterKind : std::uint8_t { none, multiply_add, matrix, shuffle };

/// Instruction::options of a barrier. Its sources are the number, the count of threads (0 for
/// all), and the predicate of a reduction.
struct BarrierOptions {
  enum class Mode : std::uint8_t { sync, arrive, count, all, any };
  Mode mode = Mode::sync;
  bool aligned = false;  ///< As `__syncthreads`: every thread must be at this very instruction.
  std::uint16_t unused = 0;
};

struct alignas(64) Instruction {
  Handler run = nullptr;
  const Slot* operands = nullptr;  ///< The results, then the sources.
  Slot guard;
  Slot members;               ///< The member mask, if the flow is Flow::converge.
  std::uint32_t options = 0;  ///< For the handler: a rounding mode, flags, a size.
  std::uint32_t target = 0;   ///< Where a branch goes, or an index into a table of the Program.
  std::int32_t offset = 0;    ///< Added to an address.
  std::uint32_t site = 0;     ///< Index into Program::sites.
  std::uint8_t results = 0, sources = 0;
  std::uint8_t weight = 0;  ///< How many PTX instructions it stands for.
  bool guarded = false;
  bool is_plain = false;  ///< It has no guard, and Flow::next.
  /// Its lanes meet, but that puts none of their accesses in order: a shuffle or a vote, say.
  bool only_passes_values = false;
  Flow flow = Flow::next;
  TaintRule taint_rule = TaintRule::compute;
  CounterKind counter = CounterKind::none;

  [[nodiscard]] const Slot& result(unsigned index = 0) const { return operands[index]; }
  [[nodiscard]] const Slot& source(unsigned index) const { return (operands + results)[index]; }
};

}  // namespace course::sim
