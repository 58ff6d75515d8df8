/// @file
/// A decoded instruction.
#pragma once

#include <cstdint>

#include "sim/program/floats.hpp"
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
  warpgroup,  ///< Threads of a warpgroup wait for each other: see machine/warpgroup.hpp.
  /// Ends the block's time slice after a signal, so that other blocks see it half done.
  pause,
};

/// How taint passes from an instruction's sources to its results: see shadow/taint.hpp.
enum class TaintRule : std::uint8_t {
  compute,      ///< Any tainted source taints the results.
  copy,         ///< Like `compute`, but bits are only moved, split or widened, as padding may be.
  join,         ///< Puts bytes of several sources side by side. Each byte keeps its own taint.
  pack,         ///< Sets a bit-field. The result is tainted only if all sources are.
  select,       ///< Sources are (a, b, predicate): only the chosen one counts.
  logical_and,  ///< An untainted false predicate decides the result.
  logical_or,   ///< An untainted true predicate decides the result.
  use,          ///< Any tainted source is reported.
  custom,       ///< The instruction's handler propagates the taint itself.
};

/// The profiler's counter that an instruction adds to, besides the count of instructions.
/// The accesses of a `library_call`, such as printf's reads of its format, are not counted.
enum class CounterKind : std::uint8_t { none, library_call, multiply_add, matrix, shuffle };

/// Instruction::options of a barrier. Its sources are the number, the count of threads (0 for
/// all), and the predicate of a reduction.
struct BarrierOptions {
  enum class Mode : std::uint8_t {
    sync,
    arrive,
    count,
    all,
    any,
    cluster_arrive,
    cluster_arrive_relaxed,
    cluster_wait
  };
  Mode mode = Mode::sync;
  bool aligned = false;  ///< As `__syncthreads`: every thread must be at this very instruction.
  std::uint16_t unused = 0;

  [[nodiscard]] bool is_for_cluster() const { return mode >= Mode::cluster_arrive; }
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

  // What the checks need to know of the PTX instruction that it came from.
  FloatFormat reads : 3 = FloatFormat::none, makes : 3 = FloatFormat::none;
  bool has_short_results : 1 = false;  ///< They have 16 bits.
  bool is_read_only : 1 = false;       ///< It is ld.global.nc.
  FloatOperation float_operation : 5 = FloatOperation::none;
  /// It writes an output of an `asm` statement, whose earlier value matters too.
  bool needs_old_result : 1 = false;
  bool reads_texels : 1 = false;  ///< It is tex, tld4 or suld.
  /// The array that its address comes from, as 1 plus an index into Program::extern_shared_names.
  /// It is 0 if that is not known.
  std::uint8_t shared_name = 0;
  bool stays_in_block = false;  ///< It cannot reach the shared memory of another block.

  [[nodiscard]] const Slot& result(unsigned index = 0) const { return operands[index]; }
  [[nodiscard]] const Slot& source(unsigned index) const { return (operands + results)[index]; }
};

}  // namespace course::sim
