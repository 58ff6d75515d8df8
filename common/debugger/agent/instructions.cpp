// Shows PTX instructions and their registers.
#include <algorithm>

#include "debugger/agent/queries.hpp"
#include "debugger/error.hpp"
#include "debugger/values/format.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

const Module& module_at(const KernelCode& code, std::uint32_t pc) {
  return *code.routines[code.steps[pc].routine].module;
}

// A register of 64 bits nearly always holds an address.
std::string natural_text(const Value& value, Context& context) {
  return format_or_error(value, value.type->is_integral() && value.type->size() == 8 ? 'x' : 0,
                         context);
}

std::string numbered(const Module& module, const Spot& spot, bool is_next) {
  return fmt::format("{} {:>5}:  {}", is_next ? "=>" : "  ", spot.ptx_line,
                     module.instruction_at(spot));
}

}  // namespace

std::string describe_operands(const Thread& thread, std::uint32_t pc, bool results) {
  const KernelCode& code = thread.timeline.code;
  const std::uint32_t routine = code.steps[pc].routine;
  const ptx::Function& function = *thread.warp.program.routines[routine].function;
  if (function.body.empty() || routine != thread.step().routine) return "";
  FrameContext context(thread, 0);
  std::vector<std::string> parts;
  const ptx::Instruction& instruction = function.body[thread.warp.program.debug_map->origins[pc]];
  for (const std::string& name : registers_of(function, instruction, results))
    parts.push_back(name + " = " + natural_text(*context.find_register(name), context));
  return support::join(parts, ", ");
}

std::string describe_instruction(const Thread& thread) {
  const std::string line =
      numbered(module_at(thread.timeline.code, thread.pc), *thread.step().spot, true);
  const std::string sources = describe_operands(thread, thread.pc, false);
  return sources.empty() ? line : fmt::format("{:<52} // {}", line, sources);
}

std::string list_registers(const Query& query, const Thread& thread) {
  FrameContext context(thread, query.frame);
  const KernelCode& code = thread.timeline.code;
  std::vector<std::string> names = support::fields_of(query.expression, " ,");
  for (std::string& name : names)
    name = "%" + name.substr(name[0] == '%' || name[0] == '$' ? 1 : 0);
  const bool lists_all = names.empty();
  if (lists_all) {
    const std::uint32_t routine = code.steps[context.activation().pc].routine;
    for (const ptx::Register& each : thread.warp.program.routines[routine].function->registers)
      names.push_back(each.name);
  }
  std::vector<std::string> lines;
  for (const std::string& name : names) {
    const auto value = context.find_register(name);
    if (!value) throw Error("Invalid register `{}'", name);
    if (lists_all && (!value->bytes || !value->bytes->unset.empty())) continue;
    lines.push_back(fmt::format("{:<14} {:<19} {}", name, format_or_error(*value, 'x', context),
                                format_or_error(*value, 0, context)));
  }
  return lines.empty() ? "No register has been set yet." : support::join(lines, "\n");
}

std::string list_instructions(const Query& query, const Thread& thread) {
  const KernelCode& code = thread.timeline.code;
  const std::uint32_t pc = thread.activation(query.frame).pc;
  const Spot& here = *code.steps[pc].spot;
  const Module& module = module_at(code, pc);
  std::string text = fmt::format("PTX of {}:", qualified_name(here.function->name));
  model::Location line;
  for (const Spot& spot : module.spots().at(here.function->name)) {
    if (std::exchange(line, spot.location()) != spot.location())
      text += "\n" + to_string(line) + ":";
    text += "\n" + numbered(module, spot, &spot == &here);
  }
  return text;
}

}  // namespace course::debugger
