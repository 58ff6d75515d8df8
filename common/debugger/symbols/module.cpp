#include "debugger/symbols/module.hpp"

#include <algorithm>
#include <filesystem>

#include "binary/names.hpp"
#include "ptx/parser.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolchain/headers.hpp"

namespace course::debugger {
namespace {

const Scope* innermost_scope(const Scope& scope, int ptx_line) {
  // The ranges of siblings can overlap, and the narrowest is then the true one.
  const Scope* best = nullptr;
  for (const Scope& child : scope.children) {
    if (child.range.contains(ptx_line) &&
        (best == nullptr || child.range.begin > best->range.begin))
      best = &child;
  }
  return best != nullptr ? innermost_scope(*best, ptx_line) : &scope;
}

/// The last place before `end` that holds `wanted` and is not inside brackets.
std::size_t find_outside_brackets(std::string_view text, std::size_t end, char wanted) {
  for (int depth = 0; end-- > 0;) {
    if (text[end] == ')' || text[end] == '>') ++depth;
    if (text[end] == '(' || text[end] == '<') --depth;
    if (depth == 0 && text[end] == wanted) return end;
  }
  return text.npos;
}

std::string without_template_arguments(std::string name) {
  for (std::size_t close = 0; (close = name.rfind('>')) != name.npos;) {
    const std::size_t open = find_outside_brackets(name, close + 1, '<');
    if (open == name.npos) break;
    name.erase(open, close + 1 - open);
  }
  return name;
}

}  // namespace

Module::Module(std::string text)
    : text_(std::move(text)), lines_(support::split_views(text_, '\n')), ptx_(ptx::parse(text_)) {
  for (std::string& file : ptx_.files) {
    system_files_.push_back(file.empty() || toolchain::is_system_header(file));
    file = std::filesystem::path(file).lexically_normal();
  }
  info_ = read_debug_info(text_, ptx_.files);
  std::map<std::string_view, const Scope*> scopes;
  for (const Scope& scope : info_.functions) scopes[scope.symbol] = &scope;
  for (const ptx::Function& function : ptx_.functions) {
    if (function.defined) spots_[function.name] = spots_of(function, scopes[function.name]);
  }
}

std::vector<Spot> Module::spots_of(const ptx::Function& function, const Scope* scope) const {
  static const std::string no_file;
  std::vector<Spot> spots;
  Spot spot{.function = &function, .file = &no_file, .is_system = true};
  int last_position = -1;
  for (const ptx::Instruction& instruction : function.body) {
    spot.ptx_line = instruction.ptx_line;
    spot.starts_line = function.is_kernel && instruction.opcode == "ret";
    if (instruction.position != last_position) {
      const ptx::SourcePosition* position = &function.positions[instruction.position];
      while (system_files_[position->file] && position->inlined_at >= 0)
        position = &function.positions[position->inlined_at];
      // Code that the compiler made up has line 0, and belongs to the line before it.
      if (position->line != 0) {
        spot.file = &ptx_.files[position->file];
        spot.line = position->line;
        spot.is_system = system_files_[position->file];
        spot.in_prologue =
            scope != nullptr && position->column == 0 && (spots.empty() || spot.in_prologue);
        spot.starts_line = !spot.in_prologue;
      }
      last_position = instruction.position;
    }
    spot.scope = scope != nullptr ? innermost_scope(*scope, spot.ptx_line) : nullptr;
    spot.inlined_depth = 0;
    for (const Scope* outer = spot.scope; outer != nullptr; outer = outer->parent)
      spot.inlined_depth += outer->kind == Scope::Kind::inlined ? 1 : 0;
    spots.push_back(spot);
  }
  // A function without a body may have no instruction to stop at.
  if (spots.empty()) spots.push_back(spot);
  return spots;
}

std::string Module::instruction_at(const Spot& spot) const {
  std::string text;
  for (int line = spot.ptx_line; line > 0 && line <= std::ssize(lines_); ++line) {
    text += std::string(lines_[line - 1]) + " ";
    if (support::contains(text, ";")) break;
  }
  return support::single_spaced(text.substr(0, text.rfind(';') + 1));
}

std::string qualified_name(std::string_view symbol) {
  std::string name = binary::demangle(symbol);
  if (const auto close = name.rfind(')'); close != name.npos && name.find("::", close) == name.npos)
    name.resize(std::min(name.size(), find_outside_brackets(name, close + 1, '(')));
  // Only a template has its return type in its symbol.
  if (name.ends_with('>')) name.erase(0, find_outside_brackets(name, name.size(), ' ') + 1);
  // nvcc puts what is static into a namespace of its own.
  if (name.starts_with("_INTERNAL_")) name = std::string(support::after(name, "::"));
  return support::replace_all(name, "(anonymous namespace)::", "");
}

bool is_named(std::string_view symbol, std::string_view wanted) {
  if (symbol == wanted) return true;
  const std::string name = "::" + qualified_name(symbol), ending = "::" + std::string(wanted);
  return name.ends_with(ending) || without_template_arguments(name).ends_with(ending) ||
         binary::demangle(symbol) == wanted;
}

}  // namespace course::debugger
