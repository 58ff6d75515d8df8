#include "sim/replay/purity.hpp"

#include <algorithm>
#include <set>
#include <string_view>

#include "ptx/module.hpp"
#include "sim/program/program.hpp"

namespace course::sim {
namespace {

using Names = std::set<std::string_view>;

bool is_pure_opcode(std::string_view opcode) {
  static const Names pure{
      // Arithmetic
      "abs", "add", "addc", "and", "bfe", "bfi", "bfind", "bmsk", "brev", "clz", "cnot", "copysign",
      "cos", "cvt", "div", "dp2a", "dp4a", "ex2", "fma", "fns", "lg2", "lop3", "mad", "mad24",
      "madc", "max", "min", "mov", "mul", "mul24", "neg", "not", "or", "popc", "prmt", "rcp", "rem",
      "rsqrt", "sad", "selp", "set", "setp", "shf", "shl", "shr", "sin", "slct", "sqrt", "sub",
      "subc", "szext", "tanh", "testp", "xor",
      // Memory
      "alloca", "atom", "cp", "cvta", "fence", "isspacep", "ld", "ldu", "mbarrier", "membar",
      "prefetch", "red", "st", "stackrestore", "stacksave", "tensormap",
      // Textures and surfaces. An object never changes, and each use of it is an access.
      "suld", "suq", "sust", "tex", "tld4", "txq",
      // Clusters
      "getctarank", "mapa",
      // Warps and matrices
      "activemask", "elect", "ldmatrix", "match", "mma", "movmatrix", "redux", "shfl", "stmatrix",
      "setmaxnreg", "vote", "wgmma", "wmma",
      // Control
      "bar", "barrier", "bra", "brx", "call", "exit", "nanosleep", "ret", "trap"};
  return pure.contains(opcode);
}

/// The clocks are not among them.
bool is_pure_register(std::string_view name) {
  static constexpr std::array prefixes{
      "%tid",           "%ntid",    "%ctaid",        "%nctaid",
      "%lane",          "%warpid",  "%smid",         "%nsmid",
      "%envreg",        "%nwarpid", "%dynamic_smem", "%total_smem",
      "%reserved_smem", "%cluster", "%nclusterid",   "%is_explicit_cluster"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

bool is_pure_operand(const ptx::Operand& operand) {
  return (operand.kind != ptx::Operand::Kind::special || is_pure_register(operand.name)) &&
         std::ranges::all_of(operand.elements, is_pure_operand);
}

bool is_pure_instruction(const ptx::Instruction& instruction, const Names& pure_functions) {
  const auto is_impure_callee = [&](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::symbol && !pure_functions.contains(operand.name);
  };
  return is_pure_opcode(instruction.opcode) &&
         std::ranges::all_of(instruction.operands, is_pure_operand) &&
         (instruction.opcode != "call" ||
          std::ranges::none_of(instruction.operands, is_impure_callee));
}

}  // namespace

bool is_pure(const Program& program) {
  if (program.calls_runtime) return false;
  // What these two print is part of the launch's result. The routines are judged in their turn.
  Names pure_functions{"vprintf", "__assertfail"};
  for (const Routine& routine : program.routines) pure_functions.insert(routine.function->name);
  return std::ranges::all_of(program.routines, [&](const Routine& routine) {
    return std::ranges::all_of(routine.function->body, [&](const ptx::Instruction& instruction) {
      return is_pure_instruction(instruction, pure_functions);
    });
  });
}

}  // namespace course::sim
