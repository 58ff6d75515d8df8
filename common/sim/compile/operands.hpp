/// @file
/// Small questions about a PTX instruction, which the passes over a function share.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "ptx/module.hpp"

namespace course::sim {

using OperandKind = ptx::Operand::Kind;

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline bool has_modifier(const ptx::Instruction& instruction,
                         std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(instruction.modifiers, [&](const std::string& modifier) {
    return is_one_of(modifier, words);
  });
}

/// Calls `visit(index)` for the operand, and each one inside it, that is of this kind.
template <class Operand, class Visit>
void for_each_of(OperandKind kind, Operand& operand, const Visit& visit) {
  if (operand.kind == kind) visit(operand.index);
  for (Operand& element : operand.elements) for_each_of(kind, element, visit);
}

}  // namespace course::sim
