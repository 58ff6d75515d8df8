#include "sim/compile/dataflow.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/compile/operands.hpp"

namespace course::sim {
namespace {

bool has_result(const ptx::Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands[0].kind == OperandKind::address)
    return false;
  if (is_one_of(instruction.opcode, {"bar", "barrier"})) return has_modifier(instruction, {"red"});
  return !is_one_of(instruction.opcode, {"brx", "call", "nanosleep", "stackrestore"});
}

template <class Visit>
void for_each_result(const ptx::Instruction& instruction, const Visit& visit) {
  if (has_result(instruction)) for_each_of(OperandKind::reg, instruction.operands[0], visit);
}

template <class Visit>
void for_each_source(const ptx::Instruction& instruction, const Visit& visit) {
  if (instruction.guard) for_each_of(OperandKind::reg, *instruction.guard, visit);
  for (std::size_t index = has_result(instruction) ? 1 : 0; index < instruction.operands.size();
       ++index) {
    for_each_of(OperandKind::reg, instruction.operands[index], visit);
  }
}

bool same_operand(const ptx::Operand& left, const ptx::Operand& right) {
  return left.kind == right.kind && left.index == right.index && left.name == right.name;
}

bool same_base(const ptx::Operand& a, const ptx::Operand& b) {
  return same_operand(a.elements[0], b.elements[0]);
}

}  // namespace

const ptx::Operand* address_operand(const ptx::Instruction& instruction) {
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == OperandKind::address && !operand.elements.empty()) return &operand;
  }
  return nullptr;
}

Dataflow::Dataflow(const ptx::Function& function)
    : function_(function),
      writers_(function.registers.size()),
      readers_(function.registers.size()) {
  for (const ptx::Instruction& instruction : function.body) {
    for_each_result(instruction, [&](std::uint32_t reg) { writers_[reg].push_back(&instruction); });
    for_each_source(instruction, [&](std::uint32_t reg) { readers_[reg].push_back(&instruction); });
  }
}

const ptx::Instruction* Dataflow::definition(std::uint32_t reg) const {
  return writers_[reg].size() == 1 ? writers_[reg][0] : nullptr;
}

std::vector<const ptx::Instruction*> Dataflow::users(const ptx::Instruction& instruction) const {
  std::vector<const ptx::Instruction*> found;
  for_each_result(instruction, [&](std::uint32_t reg) {
    found.insert(found.end(), readers_[reg].begin(), readers_[reg].end());
  });
  return found;
}

bool Dataflow::is_read_before_written(const ptx::Instruction& writer) const {
  bool found = false;
  for_each_result(writer, [&](std::uint32_t reg) {
    if (writers_[reg].front() != &writer || readers_[reg].empty()) return;
    const ptx::Instruction* reader = readers_[reg].front();
    found = found || (reader <= &writer && reader->position == writer.position);
  });
  return found;
}

bool Dataflow::result_is_used(const ptx::Instruction& instruction) const {
  bool used = false;
  for_each_result(instruction, [&](std::uint32_t reg) { used = used || !readers_[reg].empty(); });
  return used;
}

bool Dataflow::reaches(const ptx::Instruction& from, const Test& test, int steps) const {
  std::vector<const ptx::Instruction*> found{&from};
  constexpr std::size_t enough = 64;
  for (std::size_t begin = 0; steps > 0 && found.size() < enough; --steps) {
    for (const std::size_t end = found.size(); begin < end; ++begin) {
      if (begin > 0 && address_operand(*found[begin]) != nullptr) continue;
      for_each_result(*found[begin], [&](std::uint32_t reg) {
        found.insert(found.end(), readers_[reg].begin(), readers_[reg].end());
      });
    }
  }
  return std::any_of(found.begin() + 1, found.end(),
                     [&](const ptx::Instruction* reader) { return test(*reader); });
}

bool Dataflow::is_fixed(const ptx::Operand& operand, int steps) const {
  if (operand.kind != OperandKind::reg) return operand.kind != OperandKind::special;
  const ptx::Instruction* writer = definition(operand.index);
  if (steps == 0 || writer == nullptr || !is_one_of(writer->opcode, {"mov", "cvta", "cvt", "add"}))
    return false;
  return std::all_of(writer->operands.begin() + 1, writer->operands.end(),
                     [&](const ptx::Operand& source) {
                       return source.elements.empty() && is_fixed(source, steps - 1);
                     });
}

bool Dataflow::is_surely_used(const ptx::Instruction& load) const {
  constexpr std::size_t longest_search = 256;
  const std::size_t start = &load - function_.body.data();
  const std::size_t end = std::min(function_.body.size(), start + longest_search);
  std::set<std::uint32_t> dependent;  // The registers whose values surely depend on the load
  for_each_result(load, [&](std::uint32_t reg) { dependent.insert(reg); });

  std::size_t skippable_until = 0;
  for (std::size_t index = start + 1; index < end && !dependent.empty(); ++index) {
    const ptx::Instruction& next = function_.body[index];
    const bool is_branch = next.opcode == "bra";
    const bool surely_runs = index >= skippable_until && (is_branch || !next.guard);
    bool depends = false;
    const auto read = [&](std::uint32_t reg) { depends |= surely_runs && dependent.contains(reg); };
    if (next.opcode == "selp") {
      for_each_of(OperandKind::reg, next.operands.back(), read);
    } else if (!is_one_of(next.opcode, {"and", "or"})) {
      for_each_source(next, read);
    }
    if (depends && (is_branch || address_operand(next) != nullptr)) return true;

    if (is_one_of(next.opcode, {"ret", "exit", "trap", "brx"})) return false;
    if (is_branch && !next.operands.empty()) {
      const std::size_t target = next.operands[0].index;
      if (target <= start) return false;
      skippable_until = std::max(skippable_until, target);
    }
    for_each_result(next, [&](std::uint32_t reg) {
      dependent.erase(reg);
      if (depends) dependent.insert(reg);
    });
  }
  return false;
}

bool Dataflow::may_be_speculative(const ptx::Instruction& load) const {
  const ptx::Operand* address = address_operand(load);
  if (address == nullptr || !is_fixed(address->elements[0], 4) || is_surely_used(load))
    return false;
  return reaches(
      load,
      [](const ptx::Instruction& reader) {
        return reader.opcode == "selp" ||
               (is_one_of(reader.opcode, {"and", "or"}) && has_modifier(reader, {"pred"}));
      },
      4);
}

bool Dataflow::decides_branch(const ptx::Instruction& load) const {
  return reaches(
      load,
      [](const ptx::Instruction& reader) {
        return is_one_of(reader.opcode, {"bra", "vote", "bar", "barrier"});
      },
      6);
}

std::pair<const ptx::Operand*, std::int64_t> Dataflow::base_of(const ptx::Operand& address) const {
  const ptx::Operand* base = &address.elements[0];
  std::int64_t offset = address.offset;
  for (int steps = 0; steps < 4 && base->kind == OperandKind::reg; ++steps) {
    const ptx::Instruction* sum = definition(base->index);
    if (sum == nullptr || sum->opcode != "add" || sum->operands.size() != 3 ||
        sum->operands[2].kind != OperandKind::integer)
      break;
    base = &sum->operands[1];
    offset += static_cast<std::int64_t>(sum->operands[2].bits);
  }
  return {base, offset};
}

bool Dataflow::moves_aggregate(const ptx::Instruction& access) const {
  if (has_modifier(access, {"v2", "v4", "v8"})) return true;
  const ptx::Operand* address = address_operand(access);
  if (address == nullptr) return false;
  constexpr std::ptrdiff_t nearby = 8;
  const std::ptrdiff_t index = &access - function_.body.data();
  const std::ptrdiff_t end = std::min(std::ssize(function_.body), index + nearby);
  for (std::ptrdiff_t at = std::max<std::ptrdiff_t>(0, index - nearby); at < end; ++at) {
    const ptx::Instruction& other = function_.body[at];
    const ptx::Operand* beside = address_operand(other);
    if (at == index || other.opcode != access.opcode || beside == nullptr) continue;
    // A struct is copied by a run of loads and then a run of stores. In an unrolled loop over an
    // array, loads and stores would alternate.
    const bool adjacent = at == index - 1 || at == index + 1;
    const auto [base, offset] = base_of(*address);
    const auto [other_base, other_offset] = base_of(*beside);
    if (same_operand(*base, *other_base) && (adjacent || other.position == access.position) &&
        std::abs(offset - other_offset) <= 16) {
      return true;
    }
  }
  return false;
}

bool Dataflow::clears_field(const ptx::Instruction& instruction) const {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (instruction.opcode != "and" || operands[1].kind != OperandKind::reg ||
      operands[2].kind != OperandKind::integer)
    return false;
  const ptx::Instruction* load = definition(operands[1].index);
  const ptx::Operand* from = load != nullptr ? address_operand(*load) : nullptr;
  const auto stores_back = [&](const ptx::Instruction& store) {
    const ptx::Operand* to = store.opcode == "st" ? address_operand(store) : nullptr;
    return to != nullptr && same_base(*from, *to) && from->offset == to->offset;
  };
  return from != nullptr && reaches(instruction, stores_back, 4);
}

ArgumentUses argument_uses(const ptx::Function& function, const Kernel& kernel) {
  constexpr std::uint64_t anything = ~std::uint64_t{0};
  const auto argument_bits = [&](const ptx::Instruction& load) {
    const ptx::Operand& address = *address_operand(load);
    const ptx::Operand& base = address.elements[0];
    const auto found = std::ranges::find(function.parameters, base.index);
    if (base.kind != OperandKind::variable || found == function.parameters.end()) return anything;
    const std::size_t word = (kernel.parameters[found - function.parameters.begin()].offset +
                              base.offset + address.offset) /
                             8;
    if (word >= 60) return anything;
    return std::uint64_t{has_modifier(load, {"v2", "v4"}) ? 15U : 1U} << word;
  };

  // The arguments that each 64-bit register may be derived from.
  std::vector<std::uint64_t> origins(function.registers.size());
  ArgumentUses uses;
  for (bool changed = true; changed;) {
    changed = false;
    for (const ptx::Instruction& instruction : function.body) {
      const ptx::Operand* address = address_operand(instruction);
      std::uint64_t origin = 0;
      if (address == nullptr) {
        for_each_source(instruction, [&](std::uint32_t reg) { origin |= origins[reg]; });
        const bool joins_halves = instruction.opcode == "mov" && instruction.operands.size() == 2 &&
                                  !instruction.operands.back().elements.empty();
        if (joins_halves) origin = anything;
      } else {
        const bool is_load =
            is_one_of(instruction.opcode, {"ld", "ldu", "prefetch", "ldmatrix", "cp"}) ||
            is_one_of(instruction.opcode, {"tex", "tld4", "txq", "suld", "suq"}) ||
            has_modifier(instruction, {"load"});
        origin =
            is_load && has_modifier(instruction, {"param"}) ? argument_bits(instruction) : anything;
        const bool copies_out = has_modifier(instruction, {"bulk_group", "cp_fenceproxy"});
        if (copies_out && has_modifier(instruction, {"tensor"})) {
          uses.written = anything;
        } else if (copies_out || (!is_load && !has_modifier(instruction, {"shared", "shared::cta",
                                                                          "shared::cluster",
                                                                          "local", "param"}))) {
          for_each_of(OperandKind::reg, *address,
                      [&](std::uint32_t reg) { uses.written |= origins[reg]; });
        } else if (has_modifier(instruction, {"nc"})) {
          for_each_of(OperandKind::reg, *address, [&](std::uint32_t reg) {
            if (origins[reg] != anything) uses.read_only |= origins[reg];
          });
        }
      }
      for_each_result(instruction, [&](std::uint32_t reg) {
        if (ptx::size_of(function.registers[reg].type) < 8 ||
            (origins[reg] | origin) == origins[reg])
          return;
        origins[reg] |= origin;
        changed = true;
      });
    }
  }
  return uses;
}

std::map<const ptx::Instruction*, std::uint64_t> variables_accessed(
    const ptx::Function& function,
    const std::function<std::uint64_t(const ptx::Operand&)>& bit_of) {
  std::vector<std::uint64_t> origins(function.registers.size());
  const auto origin_of = [&](const ptx::Operand& operand) {
    return operand.kind == OperandKind::reg ? origins[operand.index] : bit_of(operand);
  };
  std::map<const ptx::Instruction*, std::uint64_t> accessed;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const ptx::Instruction& instruction : function.body) {
      if (const ptx::Operand* address = address_operand(instruction)) {
        accessed[&instruction] = origin_of(address->elements[0]);
        continue;
      }
      std::uint64_t origin = 0;
      for (std::size_t index = 1; index < instruction.operands.size(); ++index)
        origin |= origin_of(instruction.operands[index]);
      for_each_result(instruction, [&](std::uint32_t reg) {
        changed = changed || (origin & ~origins[reg]) != 0;
        origins[reg] |= origin;
      });
    }
  }
  return accessed;
}

}  // namespace course::sim
