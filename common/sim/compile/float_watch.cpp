#include "sim/compile/float_watch.hpp"

#include <algorithm>
#include <set>

#include "sim/compile/operands.hpp"

namespace course::sim {
namespace {

FloatFormat float_format_of(ptx::Type type) {
  switch (type) {
    case ptx::Type::f16:
      return FloatFormat::f16;
    case ptx::Type::f16x2:
      return FloatFormat::f16x2;
    case ptx::Type::bf16:
      return FloatFormat::bf16;
    case ptx::Type::bf16x2:
      return FloatFormat::bf16x2;
    case ptx::Type::tf32:
    case ptx::Type::f32:
      return FloatFormat::f32;
    case ptx::Type::f64:
      return FloatFormat::f64;
    default:
      return FloatFormat::none;
  }
}

/// The formats that the instruction's types name. The result's comes first.
FloatUse formats_named_by(const ptx::Instruction& instruction) {
  std::vector<FloatFormat> formats;
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto type = ptx::parse_type(modifier)) formats.push_back(float_format_of(*type));
  }
  if (formats.empty() || (instruction.opcode == "cvt" && formats.size() != 2)) return {};
  const bool compares = is_one_of(instruction.opcode, {"setp", "set", "testp"});
  return {.reads = formats.back(), .makes = compares ? FloatFormat::none : formats.front()};
}

FloatOperation operation_of(const ptx::Instruction& instruction, const FloatUse& use) {
  using enum FloatOperation;
  static const std::map<std::string_view, FloatOperation> operations{
      {"add", add},          {"sub", subtract},         {"mul", multiply},
      {"fma", multiply_add}, {"mad", multiply_add},     {"div", divide},
      {"rcp", reciprocal},   {"sqrt", square_root},     {"rsqrt", reciprocal_root},
      {"ex2", power_of_two}, {"lg2", binary_logarithm}, {"cvt", convert}};
  const auto found = operations.find(instruction.opcode);
  if (found == operations.end() || use.makes == FloatFormat::none) return none;
  if (found->second != convert) return found->second;
  const bool narrows = use.reads == FloatFormat::none
                           ? use.makes == FloatFormat::f16
                           : element_bits(use.makes) < element_bits(use.reads);
  return narrows ? convert : none;
}

}  // namespace

FloatWatch::FloatWatch(const ptx::Module& module, const ptx::Function& function,
                       const Dataflow& dataflow)
    : dataflow_(dataflow) {
  // With -G the library's functions are called. They have plain names and no lines.
  if (module.debug && !function.is_kernel && function.positions.empty() &&
      !function.name.starts_with("_Z")) {
    find_own_steps(function);
  } else {
    find_inlined_steps(function);
  }
}

std::optional<std::uint64_t> FloatWatch::literal(const ptx::Operand& operand) const {
  const ptx::Operand* value = &operand;
  if (operand.kind == OperandKind::reg) {
    const ptx::Instruction* writer = dataflow_.definition(operand.index);
    if (writer == nullptr || writer->opcode != "mov" || writer->operands.size() != 2) return {};
    value = &writer->operands[1];
  }
  if (value->kind != OperandKind::float32 && value->kind != OperandKind::float64) return {};
  return value->bits;
}

// An exponential begins by scaling its argument to a power of two, and a logarithm by scaling a
// subnormal one up.
std::optional<FloatWatch::LibraryStep> FloatWatch::function_opened_by(
    const ptx::Instruction& first) const {
  if (!is_one_of(first.opcode, {"fma", "mul"}) || first.operands.size() < 3) return {};
  const std::uint64_t factor = literal(first.operands[2]).value_or(0);
  LibraryStep step;
  if (first.opcode == "fma" && (factor == 0x3bbb989d || factor == 0x3ff71547652b82fe)) {
    step.function = FloatOperation::exponential;
  } else if (first.opcode == "mul" && (factor == 0x4b000000 || factor == 0x4350000000000000)) {
    step.function = FloatOperation::logarithm;
  } else {
    return {};
  }
  const ptx::Operand& argument = first.operands[1];
  if (argument.kind != OperandKind::reg) return step;
  const bool in_place = argument.index == first.operands[0].index;
  if (in_place && factor == 0x4350000000000000) step.function = FloatOperation::scaled_logarithm;
  if (step.function == FloatOperation::scaled_logarithm ||
      dataflow_.definition(argument.index) != nullptr)
    step.arguments = {argument};
  return step;
}

bool FloatWatch::gives_special_value(const ptx::Instruction& instruction) const {
  const FloatFormat format = formats_named_by(instruction).makes;
  if (format == FloatFormat::none || instruction.operands.size() < 2 ||
      !is_one_of(instruction.opcode, {"mov", "selp", "add", "mul", "fma"}))
    return false;
  // A logarithm chooses -inf where its argument equals 0. Any other -inf is taken for a mask.
  const auto tests_for_zero = [&] {
    const ptx::Operand& condition = instruction.operands.back();
    const ptx::Instruction* test =
        condition.kind == OperandKind::reg ? dataflow_.definition(condition.index) : nullptr;
    return instruction.opcode == "selp" && test != nullptr && has_modifier(*test, {"eq"}) &&
           test->operands.size() == 3 && test->operands[2].kind != OperandKind::reg &&
           test->operands[2].bits == 0;
  };
  return std::any_of(instruction.operands.begin() + 1, instruction.operands.end(),
                     [&](const ptx::Operand& operand) {
                       const auto bits = literal(operand);
                       if (!bits || !is_non_finite(*bits, format)) return false;
                       return !(float_value(*bits, format) < 0) || tests_for_zero();
                     });
}

void FloatWatch::find_own_steps(const ptx::Function& library_function) {
  // One that only wraps an instruction, as sqrtf does, is best described by that.
  constexpr std::size_t wrapper = 8;
  if (library_function.body.size() <= wrapper) return;
  const std::string& name = library_function.name;
  LibraryStep step{is_one_of(name, {"exp", "expf"}) ? FloatOperation::exponential
                   : is_one_of(name, {"log", "logf", "log2", "log2f", "log10", "log10f"})
                       ? FloatOperation::logarithm
                       : FloatOperation::other_function};
  FloatFormat format = FloatFormat::none;
  for (const ptx::Instruction& instruction : library_function.body) {
    if (instruction.opcode != "ld" || !has_modifier(instruction, {"param"})) break;
    if (!has_modifier(instruction, {"f32", "f64"}) || instruction.operands.size() != 2 ||
        instruction.operands[0].kind != OperandKind::reg)
      continue;
    format = formats_named_by(instruction).makes;
    step.arguments.push_back(instruction.operands[0]);
  }
  // Only the value that it returns counts, and not how it came by that.
  for (const ptx::Instruction& instruction : library_function.body) {
    if (step.arguments.empty() || instruction.opcode != "st" || instruction.operands.size() != 2 ||
        !has_modifier(instruction, {"param"}) || formats_named_by(instruction).makes != format)
      continue;
    const ptx::Operand *to = address_operand(instruction), &value = instruction.operands[1];
    if (to == nullptr || value.kind != OperandKind::reg ||
        std::ranges::count(library_function.results, to->elements[0].index) == 0)
      continue;
    for (const ptx::Instruction* writer : dataflow_.writers(value.index)) {
      if (address_operand(*writer) == nullptr && formats_named_by(*writer).makes == format)
        library_steps_[writer] = step;
    }
  }
}

void FloatWatch::find_inlined_steps(const ptx::Function& function) {
  constexpr unsigned terms_of_a_polynomial = 5;
  std::map<int, unsigned> terms;  // By line.
  // The state of the current statement, which is a run of instructions from one line.
  int line = 0;
  LibraryStep open;
  std::set<std::uint32_t> from_argument;  // Where one of these is read, the argument has a value.
  const ptx::Instruction* power = nullptr;
  for (const ptx::Instruction& instruction : function.body) {
    const int here = instruction.position < 0 ? 0 : function.positions[instruction.position].line;
    if (here != 0 && std::exchange(line, here) != here) {
      open = {};
      from_argument.clear();
    }
    const std::vector<ptx::Operand>& operands = instruction.operands;
    if (operands.size() < 2 || address_operand(instruction) != nullptr) continue;
    if (const auto opened = function_opened_by(instruction)) {
      open = *opened;
      from_argument.clear();
      for (const ptx::Operand& argument : open.arguments) from_argument.insert(argument.index);
    }
    bool has_argument = false, scales_power = false;
    for (std::size_t index = 1; index < operands.size(); ++index) {
      for_each_of(OperandKind::reg, operands[index], [&](std::uint32_t reg) {
        has_argument = has_argument || from_argument.contains(reg);
        scales_power = scales_power || (power != nullptr && dataflow_.definition(reg) == power);
      });
    }
    for_each_of(OperandKind::reg, operands[0], [&](std::uint32_t reg) {
      if (has_argument && dataflow_.definition(reg) != nullptr) from_argument.insert(reg);
    });
    if (instruction.opcode == "fma" && literal(operands.back())) ++terms[line];

    // expf has no special cases. It overflows in its ex2, or in the product that scales that.
    const bool is_power =
        open.function == FloatOperation::exponential && has_argument && instruction.opcode == "ex2";
    if (is_power) power = &instruction;
    if (is_power || (scales_power && has_argument) ||
        ((terms[line] >= terms_of_a_polynomial ||
          (has_argument && open.function == FloatOperation::scaled_logarithm)) &&
         gives_special_value(instruction))) {
      library_steps_[&instruction] = has_argument ? open : LibraryStep{};
    }
    if (scales_power) open = {};
  }
}

FloatUse FloatWatch::use_of(const ptx::Instruction& instruction) const {
  FloatUse use = formats_named_by(instruction);
  if (instruction.operands.size() < 2 || instruction.operands[0].kind != OperandKind::reg)
    return use;
  const auto step = library_steps_.find(&instruction);
  if (step == library_steps_.end()) {
    use.operation = operation_of(instruction, use);
    if (use.operation != FloatOperation::none && use.reads != FloatFormat::none)
      use.operands.assign(instruction.operands.begin() + 1, instruction.operands.end());
    return use;
  }
  if (!step->second.arguments.empty()) {
    use.operation = step->second.function;
    use.operands = step->second.arguments;
    use.reads = use.makes;
    return use;
  }
  use.operation = FloatOperation::unknown_function;
  const auto end = instruction.operands.end() - (instruction.opcode == "selp" ? 1 : 0);
  std::copy_if(instruction.operands.begin() + 1, end, std::back_inserter(use.operands),
               [&](const ptx::Operand& operand) { return !literal(operand); });
  return use;
}

}  // namespace course::sim
