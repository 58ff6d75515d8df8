#include "debugger/kernel/code.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace course::debugger {
namespace {

const Module& module_of(const std::shared_ptr<const std::string>& ptx) {
  static std::map<std::shared_ptr<const std::string>, Module> modules;
  return modules.try_emplace(ptx, *ptx).first->second;
}

void add_registers(const ptx::Function& function, const ptx::Operand& operand,
                   std::vector<std::string>& names) {
  if (operand.kind == ptx::Operand::Kind::reg) {
    const std::string& name = function.registers[operand.index].name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  for (const ptx::Operand& element : operand.elements) add_registers(function, element, names);
}

// Only a store to memory passes an observer, and so only that can be taken back.
std::string lasting_effect_of(const ptx::Instruction& instruction) {
  if (instruction.opcode == "sust" || instruction.opcode == "sured") return "writes to a surface";
  const auto is_runtime_call = [](const ptx::Operand& operand) {
    return operand.name.starts_with("cuda") || operand.name.starts_with("__cudaCDP");
  };
  return instruction.opcode == "call" && std::ranges::any_of(instruction.operands, is_runtime_call)
             ? "calls the CUDA runtime"
             : "";
}

}  // namespace

std::vector<std::string> registers_of(const ptx::Function& function,
                                      const ptx::Instruction& instruction, bool results) {
  std::vector<std::string> names;
  if (instruction.guard && !results) add_registers(function, *instruction.guard, names);
  for (const ptx::Operand& operand : instruction.operands) {
    const bool is_result =
        &operand == instruction.operands.data() && operand.kind != ptx::Operand::Kind::address;
    if (is_result == results) add_registers(function, operand, names);
  }
  return names;
}

const KernelCode& KernelCode::of(const sim::Program& program) {
  static std::map<std::shared_ptr<const sim::DebugMap>, KernelCode> known;
  const auto found = known.find(program.debug_map);
  if (found != known.end()) return found->second;
  return known.emplace(program.debug_map, KernelCode(program)).first->second;
}

KernelCode::KernelCode(const sim::Program& program) : steps(program.code.size()) {
  for (const sim::Site& site : program.sites) sites.push_back(site.location);
  for (std::uint32_t index = 0; index < program.routines.size(); ++index)
    add_routine(program, index);
}

void KernelCode::add_routine(const sim::Program& program, std::uint32_t index) {
  const ptx::Function& function = *program.routines[index].function;
  const Module& module = module_of(program.debug_map->functions[index].ptx);
  if (std::ranges::count(modules, &module) == 0) modules.push_back(&module);
  Routine& routine = routines.emplace_back(&module);
  for (std::uint32_t number = 0; number < function.registers.size(); ++number)
    routine.registers.try_emplace(function.registers[number].name, number, 0);
  for (const ptx::Instruction& instruction : function.body) {
    if (irreversible.empty()) irreversible = lasting_effect_of(instruction);
    calls_free =
        calls_free || std::ranges::count(instruction.operands, "free", &ptx::Operand::name) > 0;
    for (const std::string& name : registers_of(function, instruction, true)) {
      int& first = routine.registers[name].first_written;
      if (first == 0) first = instruction.ptx_line;
    }
  }

  const std::vector<Spot>& spots = module.spots().at(function.name);
  const bool is_last = index + 1 == program.routines.size();
  const std::uint32_t end = is_last ? steps.size() : program.routines[index + 1].entry;
  for (std::uint32_t pc = program.routines[index].entry; pc < end; ++pc) {
    // Without -G the simulator fuses instructions, and their indices no longer match.
    const std::uint32_t origin = program.debug_map->origins[pc];
    const Spot* const spot = function.body.empty() || function.body.size() == spots.size()
                                 ? &spots[origin]
                                 : &*std::ranges::lower_bound(spots, function.body[origin].ptx_line,
                                                              {}, &Spot::ptx_line);
    steps[pc] = {spot, index, pcs_.try_emplace(spot, pc).second};
  }
  for (const Spot& spot : spots) {
    if (const auto pc = pc_of(spot); pc && spot.starts_line) steps[*pc].starts_line = true;
  }
  const Scope* outermost = spots.front().scope;
  while (outermost != nullptr && outermost->parent != nullptr) outermost = outermost->parent;
  if (outermost != nullptr) add_relocations(*outermost, spots);
}

// nvcc gives a variable's homes in the order of the text, as if there were no branches. The true
// one for a lane is that whose start it has passed last.
void KernelCode::add_relocations(const Scope& scope, const std::vector<Spot>& spots) {
  for (const Variable& variable : scope.variables) {
    if (variable.homes.size() < 2 || variable.homes.size() >= UINT16_MAX) continue;
    const std::uint32_t number = moving_.try_emplace(&variable, moving_.size()).first->second;
    for (std::size_t home = 0; home < variable.homes.size(); ++home) {
      const auto first =
          std::ranges::lower_bound(spots, variable.homes[home].range.begin, {}, &Spot::ptx_line);
      if (const auto pc = first != spots.end() ? pc_of(*first) : std::nullopt)
        steps[*pc].relocations.push_back({number, static_cast<std::uint16_t>(home)});
    }
  }
  for (const Scope& child : scope.children) add_relocations(child, spots);
}

std::optional<std::uint32_t> KernelCode::pc_of(const Spot& spot) const {
  const auto found = pcs_.lower_bound(&spot);
  if (found == pcs_.end() || found->first->function != spot.function) return std::nullopt;
  return found->second;
}

std::vector<std::uint32_t> KernelCode::find(const Where& where) const {
  std::vector<std::uint32_t> found;
  for (const Module* module : modules) {
    for (const Spot* spot : find_spots(*module, where)) {
      if (const auto pc = pc_of(*spot)) found.push_back(*pc);
    }
  }
  return found;
}

std::optional<std::uint32_t> KernelCode::moving_variable(const Variable& variable) const {
  const auto found = moving_.find(&variable);
  return found == moving_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace course::debugger
