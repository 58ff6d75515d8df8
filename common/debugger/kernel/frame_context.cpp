// Finds the value of a variable in a thread's registers and memory.
#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/kernel/thread.hpp"

namespace course::debugger {
namespace {

Value not_set_yet(const Type& type) {
  return {.type = &type,
          .bytes = Bytes{std::string(type.size(), '\0'), std::string(type.size(), '\1')}};
}

const Type& type_of_register(ptx::Type type) {
  if (type == ptx::Type::pred) return *builtin_type("bool");
  if (type == ptx::Type::f16) return *builtin_type("half");
  if (type == ptx::Type::f32 || type == ptx::Type::f64)
    return *builtin_type(type == ptx::Type::f32 ? "float" : "double");
  return integer_type(ptx::size_of(type), type < ptx::Type::u8 || type > ptx::Type::u64);
}

}  // namespace

FrameContext::FrameContext(const Thread& thread, Activation activation)
    : Context(thread.timeline.code.modules, activation.scope),
      thread_(thread),
      activation_(std::move(activation)),
      step_(thread.timeline.code.steps[activation_.pc]) {}

Bytes FrameContext::read(Address address, std::size_t bytes) {
  depends_on_thread_ = depends_on_thread_ || sim::space_of(address) == sim::Space::local;
  return thread_.read(address, bytes);
}

Value FrameContext::built_in(std::string_view name) {
  const sim::Launch& launch = thread_.timeline.launch;
  depends_on_thread_ = depends_on_thread_ || name == "threadIdx";
  const model::Dim3 value = name == "threadIdx"  ? launch.block.position(thread_.id.thread)
                            : name == "blockIdx" ? thread_.warp.block.position
                            : name == "blockDim" ? launch.block
                                                 : launch.grid;
  return {.type = builtin_type("uint3"),
          .bytes = Bytes{{reinterpret_cast<const char*>(&value), sizeof value}}};
}

// A recursive function puts its registers aside at each call.
std::uint64_t FrameContext::contents_of(sim::Slot slot) const {
  const sim::Warp& warp = thread_.warp;
  const std::vector<sim::Slot>& saved = warp.program.routines[step_.routine].saved;
  if (saved.empty()) return warp.get(slot, thread_.lane);
  const std::vector<std::uint32_t> calls = warp.stacks.calls(thread_.lane);
  if (activation_.calls == calls.size()) return warp.get(slot, thread_.lane);
  std::size_t index = std::ranges::find(saved, slot.offset, &sim::Slot::offset) - saved.begin();
  for (const std::uint32_t call : std::span(calls).first(activation_.calls))
    index += warp.program.routines[thread_.timeline.code.steps[call].routine].saved.size();
  return warp.stacks.saved(thread_.lane).at(index);
}

std::optional<Value> FrameContext::find_register(std::string_view name) {
  const auto& registers = thread_.timeline.code.routines[step_.routine].registers;
  const auto found = registers.find(name);
  if (found == registers.end()) return std::nullopt;
  depends_on_thread_ = true;
  const sim::Program& program = thread_.warp.program;
  const auto& [index, first_written] = found->second;
  const Type& type =
      type_of_register(program.routines[step_.routine].function->registers[index].type);
  const auto slot = program.debug_map->functions[step_.routine].registers[index];
  Value value = !slot                                   ? Value{.type = &type}
                : step_.spot->ptx_line <= first_written ? not_set_yet(type)
                                                        : make_value(type, contents_of(*slot));
  value.name = name;
  return value;
}

std::optional<Address> FrameContext::address_of(const std::string& symbol) const {
  const std::optional<Address> address = address_in_first_rank(symbol);
  const sim::Block& block = thread_.warp.block;
  if (!address || !block.has_peers() || sim::space_of(*address) != sim::Space::shared)
    return address;
  return sim::shared_address::in_rank(*address, block.rank);
}

std::optional<Address> FrameContext::address_in_first_rank(const std::string& symbol) const {
  const sim::DebugMap& map = *thread_.warp.program.debug_map;
  const auto& own = map.functions[step_.routine].variables;
  if (const auto found = own.find(symbol); found != own.end()) {
    using enum sim::DebugMap::Variable::Base;
    const auto& [base, address] = found->second;
    if (base != frame) return base == arguments ? argument_window + address : address;
    const sim::Stacks& stacks = thread_.warp.stacks;
    return address + (activation_.calls == stacks.calls(thread_.lane).size()
                          ? thread_.warp.get(sim::fixed::frame_pointer, thread_.lane)
                          : sim::local_address::frame_pointer(
                                stacks.caller_frame(thread_.lane, activation_.calls)));
  }
  const auto& nearest = map.module_variables.at(map.functions[step_.routine].ptx.get());
  if (const auto found = nearest.find(symbol); found != nearest.end()) return found->second.address;
  for (const auto& [text, variables] : map.module_variables) {
    if (const auto found = variables.find(symbol); found != variables.end())
      return found->second.address;
  }
  return std::nullopt;
}

/// Null if the variable has had no home yet.
const Variable::Home* FrameContext::home_of(const Variable& variable) const {
  const auto number = thread_.timeline.code.moving_variable(variable);
  // The past of a thread does not tell one call of a recursive function from another.
  if (!number || thread_.warp.program.routines[step_.routine].recursive) {
    const auto found = std::ranges::find_if(variable.homes, [&](const Variable::Home& home) {
      return home.range.contains(step_.spot->ptx_line);
    });
    return found == variable.homes.end() ? nullptr : &*found;
  }
  std::size_t home = thread_.timeline.past_of(thread_.warp).homes[*number][thread_.lane];
  for (const auto& relocation : step_.relocations) {
    if (relocation.variable == *number) home = relocation.home + 1;
  }
  return home == 0 ? nullptr : &variable.homes[home - 1];
}

Value FrameContext::locate(const Type& type, std::span<const LocationStep> steps) {
  Address top = 0;
  for (const auto& [kind, number, name] : steps) {
    using Step = LocationStep::Kind;
    if (kind == Step::in_register || kind == Step::register_plus) {
      const auto held = find_register(name);
      if (!held || !held->bytes) return {.type = &type};
      if (!held->bytes->unset.empty()) return not_set_yet(type);
      top = bits_of(*held, *this) + number;
      if (kind == Step::in_register && steps.size() == 1) return make_value(type, top);
    } else if (kind == Step::address_of) {
      const auto address = address_of(name);
      if (!address) return {.type = &type};
      top = *address;
    } else if (kind == Step::load) {
      const Value pointer = loaded({.type = &integer_type(8, false), .address = top}, *this);
      if (!pointer.bytes->unset.empty()) return not_set_yet(type);
      top = bits_of(pointer, *this);
    } else if (kind == Step::is_value) {
      return make_value(type, top);
    } else {
      top = kind == Step::plus ? top + number : number;
    }
  }
  return steps.empty() ? Value{.type = &type} : Value{.type = &type, .address = top};
}

Value FrameContext::value_of(const Variable& variable) {
  const Type& type = *variable.type;
  const Variable::Home* const home = home_of(variable);
  Value value{.type = &type};
  if (home == nullptr) {
    const bool comes_later =
        thread_.timeline.code.moving_variable(variable) ||
        (!variable.homes.empty() && step_.spot->ptx_line < variable.homes[0].range.begin);
    if (comes_later) value = not_set_yet(type);
  } else {
    value = locate(type, home->steps);
  }
  // The size of an `extern __shared__` array comes with the launch.
  if (type.is(Type::Kind::array) && type.size() == 0 && value.address &&
      sim::space_of(*value.address) == sim::Space::shared) {
    const Type& element = *type.plain().target;
    const std::size_t bytes = thread_.timeline.launch.dynamic_shared_bytes;
    value.type = &array_of(element, bytes / std::max<std::size_t>(element.size(), 1));
  }
  depends_on_thread_ = depends_on_thread_ || !value.address;
  value.name = variable.name;
  return value;
}

}  // namespace course::debugger
