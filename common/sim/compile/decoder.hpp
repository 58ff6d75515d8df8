/// @file
/// What a family of instructions uses to turn one PTX instruction into decoded ones.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"
#include "sim/program/instruction.hpp"

namespace course::sim {

class FunctionCompiler;

/// Decodes one PTX instruction. The instruction is unsupported if a modifier is left that nothing
/// has taken, or if an operand is not of the kind asked for. The run then stops only if a thread
/// reaches it.
class Decoder {
 public:
  Decoder(FunctionCompiler& compiler, const ptx::Instruction& instruction);

  [[nodiscard]] const ptx::Instruction& instruction() const { return instruction_; }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  [[nodiscard]] std::size_t operand_count() const { return instruction_.operands.size(); }

  /// Takes the modifier if it is there.
  bool take(std::string_view modifier);
  /// Takes the first remaining modifier that is one of these, and gives its index in the list.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  /// Takes the first remaining modifier that is a type.
  ptx::Type take_type();
  /// Whether the modifier is there. It is not taken.
  [[nodiscard]] bool has(std::string_view modifier) const;

  /// An operand as a value of `type`: a register, a literal, a special register or an address.
  /// A 64-bit register that is read as a narrower type is narrowed first.
  Slot source(const ptx::Operand& operand, ptx::Type type);
  Slot source(std::size_t index, ptx::Type type) { return source(operand(index), type); }
  /// A register or `_`. If it is 64 bits wide and `type` is not, it is extended afterwards.
  Slot result(const ptx::Operand& operand, ptx::Type type);
  Slot result(std::size_t index, ptx::Type type) { return result(operand(index), type); }
  /// Each element of a `{...}` operand, or the operand alone.
  std::vector<Slot> sources(std::size_t index, ptx::Type type);
  std::vector<Slot> results(std::size_t index, ptx::Type type);

  Slot constant(std::uint64_t bits, ptx::Type type);
  /// A register for passing a value between the instructions that this decoder emits.
  Slot temporary(ptx::Type type);
  /// The predicate that holds the carry of add.cc and its relatives.
  Slot carry();

  /// Appends an instruction, under the guard of the PTX one. The reference lasts until the next
  /// emit.
  Instruction& emit(Handler run, const std::vector<Slot>& results,
                    const std::vector<Slot>& sources);
  /// Appends an instruction that the lanes in `members` wait for and then execute together.
  Instruction& emit_converged(Handler run, const std::vector<Slot>& results,
                              const std::vector<Slot>& sources, Slot members);

  [[noreturn]] void unsupported() const;

  /// Gives access to the function and the program that are being built.
  [[nodiscard]] FunctionCompiler& compiler() const { return compiler_; }
  /// Emits the extensions of narrow results, and checks that every modifier was taken.
  void finish();

 private:
  struct Extension {
    Slot to, from;
    ptx::Type type;
  };

  FunctionCompiler& compiler_;
  const ptx::Instruction& instruction_;
  std::vector<std::string_view> modifiers_;
  std::vector<Extension> extensions_;
};

/// Makes `result` an alias of `value` where that is safe, and emits a copy otherwise.
void emit_move(Decoder& decoder, const ptx::Operand& result, Slot value);

/// From an opcode, such as "add", to the function that decodes it.
using OpcodeTable = std::map<std::string_view, void (*)(Decoder&)>;

}  // namespace course::sim
