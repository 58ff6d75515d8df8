// How a name is looked up.
#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/values/value.hpp"

namespace course::debugger {
namespace {

/// The scope around this one, unless that belongs to a caller.
const Scope* enclosing(const Scope& scope) {
  return scope.kind == Scope::Kind::block ? scope.parent : nullptr;
}

}  // namespace

std::optional<Value> Context::find(std::string_view name) {
  if (name.starts_with('%')) return find_register(name);
  if (const Variable* local = find_local(name)) return value_of(*local);
  if (name == "threadIdx" || name == "blockIdx" || name == "blockDim" || name == "gridDim")
    return built_in(name);
  if (name == "warpSize") return make_value(*builtin_type("int"), 32);
  if (const Variable* self = find_local("this"); self != nullptr && self->type->plain().target) {
    Value object{.type = self->type->plain().target};
    if (find_member(object, name, *this)) {
      const Value pointer = value_of(*self);
      if (!pointer.is_optimized_out()) object.address = bits_of(pointer, *this);
      return find_member(object, name, *this);
    }
  }
  const std::string_view last_name = name.substr(name.rfind(':') + 1);
  for (const Module* module : modules_) {
    const DebugInfo& info = module->info();
    const auto global = std::ranges::find_if(info.globals, [&](const Variable& variable) {
      return variable.name.find(last_name) != name.npos && is_named(variable.name, name);
    });
    if (global != info.globals.end()) return value_of(*global);
    for (const std::string_view wanted : {name, last_name}) {
      const auto found = info.enumerators.find(wanted);
      if (found == info.enumerators.end()) continue;
      for (const auto& [enumerator, number] : found->second->enumerators) {
        if (enumerator == wanted) return make_value(*found->second, number);
      }
    }
  }
  return std::nullopt;
}

const Type* Context::find_type(std::string_view name) const {
  if (find_local(name) != nullptr) return nullptr;
  for (const Module* module : modules_) {
    const auto& types = module->info().types;
    if (const auto found = types.find(name); found != types.end()) return found->second;
  }
  return builtin_type(name);
}

const Variable* Context::find_local(std::string_view name) const {
  for (const Scope* scope = scope_; scope != nullptr; scope = enclosing(*scope)) {
    const auto found = std::ranges::find(scope->variables, name, &Variable::name);
    if (found != scope->variables.end()) return &*found;
  }
  return nullptr;
}

std::vector<const Variable*> Context::variables(bool parameters) const {
  std::vector<const Variable*> found;
  for (const Scope* scope = scope_; scope != nullptr; scope = enclosing(*scope)) {
    for (const Variable& variable : scope->variables) {
      if (variable.is_parameter == parameters && !variable.name.empty()) found.push_back(&variable);
    }
  }
  return found;
}

Value Context::value_of(const Variable& variable) {
  if (scope_ == nullptr) return {.type = variable.type, .address = 0};
  return {.type = variable.type, .name = variable.name};
}

Bytes Context::read(Address /*address*/, std::size_t /*bytes*/) {
  throw Error("The GPU's memory can be read only while a kernel is stopped.");
}

Value Context::built_in(std::string_view name) {
  if (scope_ == nullptr) throw Error("{} has a value only while a kernel is stopped.", name);
  return {.type = builtin_type("uint3")};
}

std::optional<Value> Context::find_register(std::string_view name) {
  if (scope_ == nullptr) throw Error("No registers.");
  return Value{.type = builtin_type("int"), .name = std::string(name)};
}

}  // namespace course::debugger
