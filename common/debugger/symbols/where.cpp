#include "debugger/symbols/where.hpp"

#include <climits>
#include <set>

#include "toolchain/headers.hpp"

namespace course::debugger {
namespace {

/// Tells one copy of a function's code from another.
const void* copy_of(const Spot& spot) {
  return spot.scope != nullptr ? static_cast<const void*>(&spot.scope->function()) : spot.function;
}

/// The first spot in each copy that passes the test.
template <class Test>
std::vector<const Spot*> first_spots(const Module& module, Test test) {
  std::vector<const Spot*> found;
  std::set<const void*> copies;
  for (const auto& [symbol, spots] : module.spots()) {
    for (const Spot& spot : spots) {
      if (!spot.in_prologue && test(spot) && copies.insert(copy_of(spot)).second)
        found.push_back(&spot);
    }
  }
  return found;
}

std::vector<const Spot*> spots_of_function(const Module& module, std::string_view wanted) {
  std::set<const void*> seen;
  return first_spots(module, [&](const Spot& spot) {
    // A function can begin with an inlined call, so the functions around that count too.
    for (const Scope* scope = spot.scope; scope != nullptr; scope = scope->parent) {
      if (scope->kind == Scope::Kind::block) continue;
      if (spot.is_system && !toolchain::is_system_header(scope->declared_at.file)) continue;
      if (!seen.insert(scope).second) continue;
      if (is_named(scope->symbol, wanted)) return true;
    }
    return spot.scope == nullptr && seen.insert(spot.function).second &&
           is_named(spot.function->name, wanted);
  });
}

int first_line_of_function(const Module& module, const Spot& spot) {
  if (spot.scope != nullptr) return spot.scope->function().declared_at.line;
  return module.spots().at(spot.function->name).front().line;
}

}  // namespace

bool is_same_file(std::string_view path, std::string_view wanted) {
  return path == wanted || (path.ends_with(wanted) && path[path.size() - wanted.size() - 1] == '/');
}

std::vector<const Spot*> find_spots(const Module& module, const Where& where) {
  if (where.function == any_kernel) {
    return first_spots(module, [](const Spot& spot) {
      return spot.function->is_kernel && spot.inlined_depth == 0 && !spot.is_system;
    });
  }
  if (!where.function.empty()) return spots_of_function(module, where.function);
  const auto is_candidate = [&](const Spot& spot) {
    return spot.line >= where.line && is_same_file(*spot.file, where.file) &&
           (spot.line == where.line || first_line_of_function(module, spot) <= where.line);
  };
  int line = INT_MAX;
  for (const auto& [symbol, spots] : module.spots()) {
    for (const Spot& spot : spots) {
      if (!spot.in_prologue && spot.line < line && is_candidate(spot)) line = spot.line;
    }
  }
  return first_spots(module,
                     [&](const Spot& spot) { return spot.line == line && is_candidate(spot); });
}

}  // namespace course::debugger
