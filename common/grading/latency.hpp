/// @file
/// Reads from a kernel's SASS how much arithmetic can run while its loads are under way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "binary/listing.hpp"

namespace course::grading {

/// A load from global memory, and what a warp can do between asking for the data and needing it.
struct LoadInFlight {
  binary::Instruction load;
  std::optional<binary::Instruction> wait;  ///< The first instruction that needs the data
  std::size_t work = 0;                     ///< Instructions of arithmetic that can come before
};

namespace latency {

using Code = std::vector<binary::Instruction>;

/// The instructions that can follow the one at `index`.
inline std::vector<std::size_t> successors(const Code& code, std::size_t index) {
  const binary::Instruction& here = code[index];
  std::vector<std::size_t> next;
  const bool branch = here.opcode == "BRA" && !here.operands.empty();
  if (branch) {
    const auto target = std::ranges::find_if(code, [&](const binary::Instruction& other) {
      const std::string& name = here.operands.back();
      return !other.label.empty() && (name == other.label || name.ends_with(other.label + ")"));
    });
    if (target != code.end()) next.push_back(target - code.begin());
  }
  const bool always = here.predicate.empty() && here.operands.size() <= 1;
  const bool leaves = always && (branch || here.opcode == "EXIT");
  if (!leaves && index + 1 < code.size()) next.push_back(index + 1);
  return next;
}

/// The number of the first general register in an operand, or -1.
inline int register_in(const std::string& operand) {
  for (std::size_t i = 0; i + 1 < operand.size(); ++i) {
    const bool uniform = i > 0 && operand[i - 1] == 'U';
    if (operand[i] == 'R' && !uniform && operand[i + 1] >= '0' && operand[i + 1] <= '9') {
      return std::stoi(operand.substr(i + 1));
    }
  }
  return -1;
}

inline int words_of(const binary::Instruction& load) {
  return load.is(load.opcode + ".128") ? 4 : load.is(load.opcode + ".64") ? 2 : 1;
}

/// Whether `later` needs what `load` asked for. An asynchronous copy is needed by a wait that
/// leaves fewer groups pending than have been committed since.
inline bool needs(const binary::Instruction& later, const binary::Instruction& load, int commits) {
  if (load.opcode == "LDGSTS") {
    return later.is("DEPBAR.LE") && later.operands.size() >= 2 && later.operands[0] == "SB0" &&
           commits > std::stoi(later.operands[1], nullptr, 0);
  }
  const int first = register_in(load.operands.front());
  for (std::size_t i = 0; i < later.operands.size(); ++i) {
    const bool written = i == 0 && later.operands[i].find('[') == std::string::npos;
    const int number = register_in(later.operands[i]);
    if (!written && number >= first && number < first + words_of(load)) return true;
  }
  return false;
}

/// The instructions that can run after the one at `start`. `stop(index, commits)` ends a path.
template <typename Stop>
std::set<std::size_t> reachable(const Code& code, std::size_t start, Stop stop) {
  constexpr int most_commits = 9;  // Bounds the search; no pipeline is this deep.
  std::set<std::size_t> reached;
  std::set<std::pair<std::size_t, int>> seen;
  std::vector<std::pair<std::size_t, int>> open = {{start, 0}};
  while (!open.empty()) {
    const auto [index, before] = open.back();
    open.pop_back();
    const int commits = std::min(before + (code[index].opcode == "LDGDEPBAR"), most_commits);
    for (const std::size_t next : successors(code, index)) {
      if (!seen.emplace(next, commits).second || stop(next, commits)) continue;
      reached.insert(next);
      open.emplace_back(next, commits);
    }
  }
  return reached;
}

inline bool is_global_load(const binary::Instruction& instruction) {
  return instruction.opcode == "LDG" || instruction.opcode == "LDGSTS";
}

/// The first and last instruction of each innermost loop that has both global loads and
/// `arithmetic`. A block that goes from tile to tile has an outer loop too, whose first load has
/// nothing to hide behind.
inline std::vector<std::pair<std::size_t, std::size_t>> main_loops(const Code& code,
                                                                   std::string_view arithmetic) {
  std::vector<std::pair<std::size_t, std::size_t>> loops;
  for (std::size_t last = 0; last < code.size(); ++last) {
    for (const std::size_t first : successors(code, last)) {
      if (first > last) continue;
      const std::span body(&code[first], last - first + 1);
      const bool has_inner_loop =
          std::ranges::any_of(loops, [&](const auto& earlier) { return earlier.first >= first; });
      if (!has_inner_loop && std::ranges::any_of(body, is_global_load) &&
          std::ranges::count(body, arithmetic, &binary::Instruction::opcode) > 0) {
        loops.emplace_back(first, last);
      }
    }
  }
  return loops;
}

}  // namespace latency

/// Of the widest global loads that share a main loop with `arithmetic` ("FFMA"), the one that has
/// the least of it to hide behind. Narrower loads are taken to serve the edges. Every branch is
/// taken to go either way, so any doubt favours the kernel. Nothing if no loop has both.
inline std::optional<LoadInFlight> least_hidden_load(const binary::Listing& kernel,
                                                     std::string_view arithmetic) {
  const latency::Code& code = kernel.instructions;
  const auto is_work = [&](std::size_t i) { return code[i].opcode == arithmetic; };
  const auto never = [](std::size_t, int) { return false; };
  const auto loops = latency::main_loops(code, arithmetic);
  std::optional<LoadInFlight> worst;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const binary::Instruction& load = code[index];
    const auto holds_it = [&](const auto& loop) {
      return loop.first <= index && index <= loop.second;
    };
    if (!latency::is_global_load(load) || std::ranges::none_of(loops, holds_it)) continue;
    const auto ahead = latency::reachable(code, index, never);
    const auto work = std::ranges::find_if(ahead, is_work);
    if (work == ahead.end() || !latency::reachable(code, *work, never).contains(index)) continue;

    LoadInFlight flight{.load = load, .wait = {}};
    const auto meanwhile = latency::reachable(code, index, [&](std::size_t i, int commits) {
      if (!latency::needs(code[i], load, commits)) return false;
      if (!flight.wait) flight.wait = code[i];
      return true;
    });
    flight.work = std::ranges::count_if(meanwhile, is_work);
    const auto rank = [](const LoadInFlight& f) {
      return std::pair(-latency::words_of(f.load), f.work);
    };
    if (!worst || rank(flight) < rank(*worst)) worst = flight;
  }
  return worst;
}

}  // namespace course::grading
