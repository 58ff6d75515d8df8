#include "sim/compile/program_builder.hpp"

#include <algorithm>
#include <set>

#include "sim/compile/dataflow.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/program/addresses.hpp"
#include "sim/program/debug_map.hpp"
#include "sim/shadow/record.hpp"

namespace course::sim {

const ptx::Variable& reserved_shared() {
  static const ptx::Variable variable{.name = "cooperative_groups_scratch",
                                      .space = ptx::Space::shared,
                                      .bytes = 288,
                                      .alignment = 16};
  return variable;
}

Slot slot_for(ptx::Type type) {
  return {.wide = ptx::size_of(type) >= 8, .predicate = type == ptx::Type::pred};
}

std::shared_ptr<const Program> ProgramBuilder::build(const Symbol& entry) {
  if (linker_.wants_debug_map()) program_->debug_map = std::make_shared<DebugMap>();
  discover(entry);
  place_shared();
  program_->routines.resize(functions_.size());
  // Object 0 is empty, so a null pointer names no memory.
  program_->local_objects.emplace_back();
  for (const Symbol& function : functions_) {
    FunctionCompiler(*this, function).compile(is_recursive(function.function));
  }
  program_->needs_stack |= program_->routines.back().frame_bytes != 0 || !program_->calls.empty();
  const ArgumentUses uses = argument_uses(*entry.function, kernel_);
  program_->read_only_arguments = uses.read_only;
  if (functions_.size() == 1) program_->written_arguments = uses.written;
  for (std::size_t index = 0; index < program_->code.size(); ++index) {
    Instruction& instruction = program_->code[index];
    if (instruction.flow == Flow::call) {
      const std::uint32_t site = instruction.site;
      const std::uint32_t twin =
          add_site({.location = program_->sites[site].location, .library = true});
      program_->sites[site].in_library = twin;
    }
    instruction.operands = operands(index).data();
    instruction.is_plain = instruction.flow == Flow::next && !instruction.guarded;
  }
  return program_;
}

void ProgramBuilder::discover(const Symbol& function) {
  if (!callees_.try_emplace(function.function).second) return;
  linker_.optimize(function);
  const auto add_callee = [&](const Symbol& callee) {
    callees_[function.function].push_back(callee.function);
    discover(callee);
  };
  for (const ptx::Instruction& instruction : function.function->body) {
    for (const ptx::Operand& operand : instruction.operands) {
      note_shared(operand, function);
      if (instruction.opcode != "call") continue;
      if (operand.kind == ptx::Operand::Kind::reg) {
        for (const Symbol& callee : linker_.address_taken()) add_callee(callee);
      } else if (operand.kind == ptx::Operand::Kind::symbol) {
        const auto callee = linker_.find(operand.name, function.module);
        if (callee && callee->function != nullptr) add_callee(*callee);
      }
    }
  }
  routines_[function.function] = functions_.size();
  functions_.push_back(function);
}

bool ProgramBuilder::is_recursive(const ptx::Function* function) const {
  std::set<const ptx::Function*> reached;
  std::vector<const ptx::Function*> pending{function};
  while (!pending.empty()) {
    const ptx::Function* caller = pending.back();
    pending.pop_back();
    for (const ptx::Function* callee : callees_.at(caller)) {
      if (reached.insert(callee).second) pending.push_back(callee);
    }
  }
  return reached.contains(function);
}

void ProgramBuilder::note_shared(const ptx::Operand& operand, const Symbol& function) {
  for (const ptx::Operand& element : operand.elements) note_shared(element, function);
  const ptx::Variable* variable = nullptr;
  if (operand.kind == ptx::Operand::Kind::variable) {
    variable = &function.function->variables[operand.index];
  } else if (operand.kind == ptx::Operand::Kind::symbol) {
    if (const auto symbol = linker_.find(operand.name, function.module))
      variable = symbol->variable;
  } else if (operand.name == "%reserved_smem_offset_1") {
    variable = &reserved_shared();
  }
  if (variable != nullptr && variable->space == ptx::Space::shared &&
      std::ranges::find(shared_, variable) == shared_.end()) {
    shared_.push_back(variable);
  }
}

void ProgramBuilder::place_shared() {
  if (shared_.size() > shared_address::max_variables)
    throw Unsupported("thousands of __shared__ variables");
  // ptxas keeps the order of the declarations, which decides how each array is aligned.
  std::ranges::stable_sort(shared_, {}, &ptx::Variable::ptx_line);
  std::ranges::stable_partition(
      shared_, [](const ptx::Variable* variable) { return variable != &reserved_shared(); });
  // All `extern __shared__` arrays are one variable, which comes last.
  const auto dynamic = std::ranges::stable_partition(
      shared_, [](const ptx::Variable* variable) { return variable->bytes != 0; });
  std::size_t end = 0;
  for (auto variable = shared_.begin(); variable != dynamic.begin(); ++variable) {
    const std::size_t offset = align_up(end, (*variable)->alignment);
    end = offset + (*variable)->bytes;
    if (end >= shared_address::bias) throw Unsupported("more shared memory than any GPU has");
    program_->shared.push_back({source_name((*variable)->name), static_cast<std::uint32_t>(offset),
                                static_cast<std::uint32_t>((*variable)->bytes)});
    if (*variable != &reserved_shared()) program_->static_shared_bytes = end;
  }
  if (dynamic.empty()) return;
  for (const ptx::Variable* variable : dynamic) {
    end = align_up(end, std::max<std::size_t>(16, variable->alignment));
    program_->extern_shared_names.push_back(source_name(variable->name));
  }
  program_->shared.push_back(
      {source_name(dynamic.front()->name), static_cast<std::uint32_t>(end), 0, true});
}

std::uint32_t ProgramBuilder::shared_address(const ptx::Variable& variable) const {
  const std::size_t position = std::ranges::find(shared_, &variable) - shared_.begin();
  const std::size_t index = std::min(position, program_->shared.size() - 1);
  return shared_address::make(index, program_->shared[index].offset);
}

std::optional<std::size_t> ProgramBuilder::extern_shared_index(
    const ptx::Variable* variable) const {
  const auto names = std::span(shared_).last(program_->extern_shared_names.size());
  const auto found = std::ranges::find(names, variable);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

Instruction& ProgramBuilder::append(const std::vector<Slot>& results,
                                    const std::vector<Slot>& sources) {
  std::vector<Slot>& all = program_->operands;
  first_operands_.push_back(all.size());
  all.insert(all.end(), results.begin(), results.end());
  all.insert(all.end(), sources.begin(), sources.end());
  Instruction& instruction = program_->code.emplace_back();
  instruction.results = results.size();
  instruction.sources = sources.size();
  return instruction;
}

std::span<Slot> ProgramBuilder::operands(std::size_t instruction) {
  const Instruction& owner = program_->code[instruction];
  return std::span(program_->operands)
      .subspan(first_operands_[instruction], owner.results + owner.sources);
}

Slot ProgramBuilder::add_constant(Slot shape) {
  shape.constant = true;
  shape.offset = program_->constants.size();
  program_->constants.resize(shape.offset + size_of(shape));
  return shape;
}

Slot ProgramBuilder::add_constant(Slot shape, std::uint64_t bits) {
  const Slot slot = add_constant(shape);
  Registers pool;
  pool.attach(program_->constants.data(), nullptr);
  pool.broadcast(slot, bits);
  return slot;
}

Slot ProgramBuilder::constant(std::uint64_t bits, Slot shape) {
  const auto [entry, added] = constants_.try_emplace({bits, shape.wide, shape.predicate});
  if (added) entry->second = add_constant(shape, bits);
  return entry->second;
}

Slot ProgramBuilder::shared_address_constant(std::uint64_t address, Slot shape) {
  const auto [entry, added] = shared_addresses_.try_emplace({address, shape.wide});
  if (added) entry->second = program_->shared_addresses.emplace_back(add_constant(shape, address));
  return entry->second;
}

Slot ProgramBuilder::lane_constant(const Lanes<std::uint32_t>& values) {
  const Slot slot = add_constant({});
  std::memcpy(&program_->constants[slot.offset], values.data(), sizeof values);
  return slot;
}

Slot ProgramBuilder::launch_constant(LaunchConstant wanted) {
  const auto key = [](const LaunchConstant& constant) {
    return std::tuple(constant.slot.wide, constant.argument, constant.is_signed, constant.offset,
                      constant.bytes);
  };
  for (const LaunchConstant& known : program_->launch_constants) {
    if (key(known) == key(wanted)) return known.slot;
  }
  wanted.slot = add_constant(wanted.slot);
  return program_->launch_constants.emplace_back(wanted).slot;
}

std::uint32_t ProgramBuilder::add_site(Site found) {
  // Shadow memory has room for few sites, and the main line matters more than the related ones.
  constexpr std::size_t plenty = 2048;
  if (program_->sites.size() >= plenty) {
    found.related.clear();
    found.caller = {};
  }
  // It remembers all later sites as this one, which so must not name the line of any of them.
  if (program_->sites.size() == Record::max_site) {
    program_->sites.push_back({.system = found.system, .library = found.library});
  }
  const auto [entry, added] = sites_.try_emplace(
      {found.location, found.system, found.library, found.related}, program_->sites.size());
  if (added) program_->sites.push_back(std::move(found));
  return entry->second;
}

}  // namespace course::sim
