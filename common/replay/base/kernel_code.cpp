#include "replay/base/kernel_code.hpp"

#include <fmt/format.h>

#include <map>

#include "binary/names.hpp"
#include "replay/base/declarations.hpp"
#include "sim/program/debug_map.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::replay {
namespace {

Opcode opcode_of(const ptx::Instruction& instruction) {
  Opcode opcode{instruction.opcode, instruction.modifiers};
  std::vector<ptx::Type> types;
  for (const std::string& modifier : opcode.modifiers) {
    if (const auto type = ptx::parse_type(modifier)) types.push_back(*type);
  }
  if (types.empty()) return opcode;
  opcode.source = types.back();
  opcode.result = opcode.is({"setp", "testp"}) ? ptx::Type::pred : types.front();
  if (opcode.has("wide") && opcode.result != ptx::Type::b32)
    opcode.result = static_cast<ptx::Type>(static_cast<int>(opcode.result) + 1);
  return opcode;
}

/// A `setp` is decoded as a comparison, whose operands may have changed places, and then perhaps as
/// a logical operation.
void describe_comparison(const ptx::Instruction& written, const sim::Instruction& decoded,
                         const sim::DebugMap::Function& function, Opcode& opcode) {
  if (decoded.sources != 2) return;
  if (decoded.source(0).predicate) {
    opcode.name = opcode.has("and") ? "and" : opcode.has("or") ? "or" : "xor";
    return;
  }
  const auto is_at = [&](std::size_t operand, unsigned source) {
    const ptx::Operand& named = written.operands[operand];
    return named.kind == ptx::Operand::Kind::reg &&
           function.registers[named.index] == decoded.source(source);
  };
  opcode.is_swapped = is_at(1, 1) || is_at(2, 0);
}

/// They have plain names and no lines. One that only wraps an instruction is best shown as that.
bool is_from_math_library(const ptx::Function& function) {
  constexpr std::size_t wrapper = 8;
  return !function.is_kernel && function.positions.empty() && !function.name.starts_with("_Z") &&
         function.body.size() > wrapper;
}

std::vector<Opcode> opcodes_of(const sim::Program& program) {
  std::vector<Opcode> opcodes(program.code.size());
  auto routine = program.routines.begin();
  for (std::size_t pc = 0; pc < opcodes.size(); ++pc) {
    while (routine + 1 != program.routines.end() && routine[1].entry <= pc) ++routine;
    const std::vector<ptx::Instruction>& body = routine->function->body;
    const std::uint32_t index = program.debug_map->origins[pc];
    if (index >= body.size()) continue;
    opcodes[pc] = opcode_of(body[index]);
    if (is_from_math_library(*routine->function))
      opcodes[pc].library_function = routine->function->name;
    if (opcodes[pc].name != "setp") continue;
    describe_comparison(body[index], program.code[pc],
                        program.debug_map->functions[routine - program.routines.begin()],
                        opcodes[pc]);
  }
  return opcodes;
}

model::Location definition_of(const sim::Program& program) {
  const sim::Routine& kernel = program.routines.back();
  return program.sites[program.code[kernel.entry].site].location;
}

/// The parameters' types as the symbol spells them, which resolves templates and aliases.
std::vector<std::string> mangled_types(const std::string& symbol) {
  const std::string signature = binary::demangle(symbol);
  int depth = 0;
  for (std::size_t at = signature.size(); signature.ends_with(')') && at-- > 0;) {
    depth += signature[at] == ')' ? 1 : signature[at] == '(' ? -1 : 0;
    if (depth == 0) return split_parameters(signature.substr(at + 1, signature.size() - at - 2));
  }
  return {};
}

std::vector<ParameterName> name_parameters(const sim::Kernel& kernel, const model::Location& near) {
  const std::size_t count = kernel.parameters.size();
  const std::vector<std::string> written =
      parameters_of(binary::plain_name(kernel.symbol), count, near);
  std::vector<std::string> types = mangled_types(kernel.symbol);
  if (types.size() != count) types = written;
  std::vector<ParameterName> names(count);
  for (std::size_t index = 0; index < count; ++index) {
    ParameterName& parameter = names[index];
    if (!written.empty()) parameter.name = declared_name(written[index]);
    if (parameter.name.empty()) parameter.name = fmt::format("argument{}", index + 1);
    if (types.empty() || !support::contains(types[index], "*")) continue;
    const std::string_view pointee = support::before_any(types[index], "(<");
    parameter.is_const = support::contains(pointee, "const");
    parameter.pointee = std::ranges::count(types[index], '*') > 1 ? ElementType{ptx::Type::u64}
                                                                  : type_named(pointee);
  }
  return names;
}

}  // namespace

const KernelCode& KernelCode::of(const sim::Kernel& kernel) {
  // Each entry keeps its program alive, so no other can come to have that address.
  static std::map<const sim::Program*, KernelCode> known;
  const auto [entry, is_new] = known.try_emplace(kernel.program.get());
  if (is_new) {
    const model::Location place = definition_of(*kernel.program);
    entry->second = {kernel, place, opcodes_of(*kernel.program), name_parameters(kernel, place)};
  }
  return entry->second;
}

}  // namespace course::replay
