/// @file
/// Turns one PTX function into decoded instructions at the end of a Program.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/compile/accumulator_watch.hpp"
#include "sim/compile/dataflow.hpp"
#include "sim/compile/float_watch.hpp"
#include "sim/compile/layout.hpp"
#include "sim/compile/program_builder.hpp"
#include "sim/compile/register_allocator.hpp"
#include "sim/compile/source_lines.hpp"

namespace course::sim {

/// Thrown for an instruction that is not simulated. It then stops the run only if it is reached.
struct CannotDecode {
  std::string what;  ///< Empty if the instruction's own name says it.
};

class FunctionCompiler {
 public:
  FunctionCompiler(ProgramBuilder& builder, const Symbol& function);

  void compile(bool recursive);

  [[nodiscard]] ProgramBuilder& builder() const { return builder_; }
  [[nodiscard]] Program& program() const { return builder_.program(); }
  [[nodiscard]] const ptx::Function& function() const { return *symbol_.function; }
  [[nodiscard]] const ptx::Module& module() const { return *symbol_.module; }
  [[nodiscard]] const Dataflow& dataflow() const { return dataflow_; }
  [[nodiscard]] const SourceLines& lines() const { return lines_; }
  [[nodiscard]] const AccumulatorWatch& accumulator_watch() const { return accumulator_watch_; }
  /// Whether Warp::site of the current instruction is the same whoever called the function.
  [[nodiscard]] bool has_fixed_site() const {
    return function().is_kernel || !program().sites[site_].system;
  }
  [[nodiscard]] bool in_loop() const { return in_loop_; }

  /// The slot of a PTX register. One of 128 bits has two, of which the low half is part 0.
  Slot reg(std::uint32_t index, unsigned part = 0);
  Slot temporary(Slot shape);
  Slot carry();

  /// Makes the result of the current instruction an alias of a slot that never changes, so that no
  /// code is needed. False if that is not possible, as when the register is written elsewhere too.
  bool fold(const ptx::Operand& result, Slot value);

  /// Appends an instruction with the guard and the source line of the current one.
  Instruction& emit(Handler run, const std::vector<Slot>& results,
                    const std::vector<Slot>& sources);

  /// The variable that an operand names, or null.
  [[nodiscard]] const ptx::Variable* variable(const ptx::Operand& operand) const;
  /// The address of a variable or function in its own state space, as a value of that shape.
  Slot address_of(const ptx::Operand& operand, Slot shape);
  /// Where in the kernel's arguments a variable is, if it is one.
  [[nodiscard]] std::optional<std::uint32_t> argument_offset(const ptx::Operand& operand) const;
  [[nodiscard]] FrameRange frame_range(const ptx::Operand& operand) const;

  /// The index of a memory instruction's entry in the pattern cache. The copies of an access in an
  /// unrolled loop share one.
  std::uint32_t pattern_cache_entry(const Instruction& access, Slot address);

  std::uint32_t add_local_object(FrameRange range);

 private:
  void lay_out_frame();
  void find_local_objects(std::uint32_t depot);
  void compile_block(const BasicBlock& block, const BasicBlock* next);
  void compile_instruction(const ptx::Instruction& instruction);
  void decode_and_watch(Decoder& decoder);
  /// Tells the code from `first` on what the checks need to know of its PTX instruction.
  void annotate(std::size_t first, const ptx::Instruction& instruction, const FloatUse& floats);
  void find_shared_names();
  void enter_site(std::uint32_t site);
  void emit_unsupported(std::string what);
  // These two are in debug_map.cpp.
  /// The code since the last call came from this instruction of the function's body.
  void note_origin(std::uint32_t index);
  void add_to_debug_map(const std::vector<Slot>& placed);

  ProgramBuilder& builder_;
  Symbol symbol_;
  Routine& routine_;
  Dataflow dataflow_;
  SourceLines lines_;
  FloatWatch float_watch_;
  AccumulatorWatch accumulator_watch_;
  /// For each access, a bit for each `extern __shared__` array that it may go through.
  std::map<const ptx::Instruction*, std::uint64_t> shared_names_;

  std::vector<Slot> virtuals_;
  std::map<std::pair<std::uint32_t, unsigned>, Slot> registers_;
  std::optional<Slot> carry_;
  std::vector<std::uint32_t> invariant_candidates_;  ///< Indices into the code.

  struct FrameVariable {
    FrameRange range;
    std::uint32_t object = 0;  ///< Index into Program::local_objects.
  };
  std::map<std::uint32_t, FrameVariable> frame_;  ///< By index of the variable.
  /// The additions that take the address of one object in the frame, and what they now add.
  std::map<const ptx::Instruction*, std::uint64_t> object_addresses_;

  /// The entries of the current basic block, keyed by everything that a cached pattern depends on.
  std::map<std::array<std::uint64_t, 4>, std::uint32_t> pattern_cache_entries_;

  std::optional<Slot> guard_;
  std::uint32_t site_ = 0;
  unsigned weight_ = 0;  ///< PTX instructions that no decoded one stands for yet.
  bool in_loop_ = false;
};

}  // namespace course::sim
