#include "sim/compile/register_allocator.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace course::sim {
namespace {

bool is_virtual(Slot slot) { return !slot.constant && slot.offset >= virtual_offset; }

struct Lifetime {
  std::uint32_t first = ~0U, last = 0;
  bool live_on_entry = false;

  void cover(std::uint32_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
};

/// Calls `visit(slot, is_result)` for the sources of an instruction, and then for its results.
template <class Visit>
void for_each_virtual(ProgramBuilder& builder, std::uint32_t position, Visit visit) {
  Instruction& instruction = builder.program().code[position];
  const std::span<Slot> operands = builder.operands(position);
  for (Slot* slot : {&instruction.guard, &instruction.members}) {
    if (is_virtual(*slot)) visit(*slot, false);
  }
  for (std::size_t index = operands.size(); index-- > 0;) {
    if (is_virtual(operands[index])) visit(operands[index], index < instruction.results);
  }
}

std::vector<Lifetime> lifetimes(ProgramBuilder& builder, const std::vector<CodeBlock>& blocks,
                                std::size_t count) {
  std::vector<Lifetime> lives(count);
  std::vector<std::vector<std::uint32_t>> predecessors(blocks.size()), read_in(count),
      written_in(count);
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (const std::uint32_t successor : blocks[block].successors)
      predecessors[successor].push_back(block);
    for (std::uint32_t position = blocks[block].begin; position < blocks[block].end; ++position) {
      const bool guarded = builder.program().code[position].guarded;
      for_each_virtual(builder, position, [&](Slot slot, bool is_result) {
        const std::uint32_t reg = slot.offset - virtual_offset;
        lives[reg].cover(position);
        if (!written_in[reg].empty() && written_in[reg].back() == block) return;
        if (!is_result) read_in[reg].push_back(block);
        if (is_result && !guarded) written_in[reg].push_back(block);
      });
    }
  }
  // Walk back from each read to the writes that it may see.
  std::vector<std::uint32_t> entered_by(blocks.size(), ~0U);
  for (std::uint32_t reg = 0; reg < count; ++reg) {
    for (std::vector<std::uint32_t>& pending = read_in[reg]; !pending.empty();) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (std::exchange(entered_by[block], reg) == reg) continue;
      lives[reg].cover(blocks[block].begin);
      if (block == 0) lives[reg].live_on_entry = true;
      for (const std::uint32_t before : predecessors[block]) {
        lives[reg].cover(blocks[before].end);
        if (!std::ranges::binary_search(written_in[reg], before)) pending.push_back(before);
      }
    }
  }
  return lives;
}

}  // namespace

PlacedRegisters allocate_registers(ProgramBuilder& builder, const std::vector<CodeBlock>& blocks,
                                   std::vector<Slot> registers, const std::vector<Slot>& kept) {
  std::vector<Lifetime> lives = lifetimes(builder, blocks, registers.size());
  for (const Slot slot : kept) {
    lives[slot.offset - virtual_offset].cover(blocks.front().begin);
    lives[slot.offset - virtual_offset].cover(blocks.back().end);
  }
  std::vector<std::uint32_t> order(registers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t reg) { return lives[reg].first; });

  PlacedRegisters placed;
  std::map<std::uint32_t, std::vector<std::uint32_t>> vacant;  // Offsets, by the size of the slot.
  std::multimap<std::uint32_t, Slot> taken_until;
  for (const std::uint32_t reg : order) {
    if (lives[reg].first > lives[reg].last) break;
    // A result never takes the place of a source of its own instruction.
    while (!taken_until.empty() && taken_until.begin()->first < lives[reg].first) {
      const Slot freed = taken_until.begin()->second;
      vacant[size_of(freed)].push_back(freed.offset);
      taken_until.erase(taken_until.begin());
    }
    Slot& slot = registers[reg];
    if (std::vector<std::uint32_t>& offsets = vacant[size_of(slot)]; !offsets.empty()) {
      slot.offset = offsets.back();
      offsets.pop_back();
    } else {
      slot.offset = builder.program().register_bytes;
      builder.program().register_bytes += size_of(slot);
      placed.all.push_back(slot);
    }
    if (!builder.program().debug_map) taken_until.emplace(lives[reg].last, slot);
    if (lives[reg].live_on_entry) placed.unset.push_back(slot);
  }
  for (std::uint32_t position = blocks.front().begin; position < blocks.back().end; ++position) {
    for_each_virtual(builder, position, [&](Slot& slot, bool) {
      slot.offset = registers[slot.offset - virtual_offset].offset;
    });
  }
  placed.each = std::move(registers);
  return placed;
}

}  // namespace course::sim
