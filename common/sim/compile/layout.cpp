#include "sim/compile/layout.hpp"

#include <algorithm>
#include <map>

#include "sim/compile/operands.hpp"

namespace course::sim {
namespace {

using Indices = std::vector<std::uint32_t>;

Indices branch_targets(const ptx::Instruction& instruction) {
  Indices targets;
  for (const ptx::Operand& operand : instruction.operands)
    for_each_of(OperandKind::label, operand,
                [&](std::uint32_t label) { targets.push_back(label); });
  return targets;
}

bool leaves_block(const ptx::Instruction& instruction) {
  return is_one_of(instruction.opcode, {"bra", "brx", "ret", "exit", "trap"});
}

std::vector<BasicBlock> cut(const std::vector<ptx::Instruction>& body) {
  const auto size = static_cast<std::uint32_t>(body.size());
  std::map<std::uint32_t, std::uint32_t> starting_at{{0, 0}, {size, 0}};
  for (std::uint32_t index = 0; index < size; ++index) {
    if (leaves_block(body[index])) starting_at[index + 1];
    for (const std::uint32_t target : branch_targets(body[index])) starting_at[target];
  }
  std::vector<BasicBlock> blocks;
  for (auto& [begin, index] : starting_at) {
    if (!blocks.empty()) blocks.back().end = begin;
    index = blocks.size();
    blocks.push_back({begin, begin});
  }
  for (BasicBlock& block : blocks) {
    if (block.begin == block.end) continue;
    const ptx::Instruction& last = body[block.end - 1];
    for (const std::uint32_t target : branch_targets(last))
      block.successors.push_back(starting_at[target]);
    block.falls_through = !leaves_block(last) || last.guard;
    if (block.falls_through) block.successors.push_back(starting_at[block.end]);
    // Later blocks first: the search below then keeps the compiler's order where it may.
    std::ranges::sort(block.successors, std::greater());
  }
  return blocks;
}

/// Orders the strongly connected components, and then each of them without its head.
class Arranger {
 public:
  explicit Arranger(std::vector<BasicBlock>& blocks) : blocks_(blocks), number_(blocks.size()) {}

  Indices arrange() {
    search(0);
    std::ranges::reverse(reversed_);
    return reversed_;
  }

 private:
  static constexpr std::uint32_t placed = ~0U;

  struct Visit {
    std::uint32_t block = 0, lowest = 0;
    std::size_t next = 0;
    bool cyclic = false;
  };

  // Tarjan's algorithm, with a stack of its own: unrolled code has thousands of blocks in a row.
  void search(std::uint32_t root) {
    std::vector<Visit> visits;
    Indices open;
    const auto enter = [&](std::uint32_t block) {
      visits.push_back({block, number_[block] = ++count_});
      open.push_back(block);
    };
    if (number_[root] == 0) enter(root);
    while (!visits.empty()) {
      Visit& visit = visits.back();
      const Indices& successors = blocks_[visit.block].successors;
      if (visit.next < successors.size()) {
        const std::uint32_t successor = successors[visit.next++];
        if (number_[successor] == 0) {
          enter(successor);
        } else {
          visit.cyclic = visit.cyclic || number_[successor] <= visit.lowest;
          visit.lowest = std::min(visit.lowest, number_[successor]);
        }
        continue;
      }
      const Visit done = visit;
      visits.pop_back();
      if (done.lowest < number_[done.block]) {
        visits.back().cyclic = true;
        visits.back().lowest = std::min(visits.back().lowest, done.lowest);
      } else {
        place(done, open);
      }
    }
  }

  void place(const Visit& head, Indices& open) {
    for (; open.back() != head.block; open.pop_back()) {
      number_[open.back()] = 0;
      blocks_[open.back()].in_loop = true;
    }
    open.pop_back();
    number_[head.block] = placed;
    if (head.cyclic) {
      blocks_[head.block].in_loop = true;
      for (const std::uint32_t successor : blocks_[head.block].successors) search(successor);
    }
    reversed_.push_back(head.block);
  }

  std::vector<BasicBlock>& blocks_;
  Indices number_, reversed_;
  std::uint32_t count_ = 0;
};

}  // namespace

std::vector<BasicBlock> lay_out(const ptx::Function& function) {
  std::vector<BasicBlock> blocks = cut(function.body);
  const Indices order = Arranger(blocks).arrange();
  Indices position(blocks.size());
  for (std::uint32_t index = 0; index < order.size(); ++index) position[order[index]] = index;
  std::vector<BasicBlock> ordered;
  for (const std::uint32_t index : order) {
    for (std::uint32_t& successor : blocks[index].successors) successor = position[successor];
    ordered.push_back(std::move(blocks[index]));
  }
  return ordered;
}

}  // namespace course::sim
