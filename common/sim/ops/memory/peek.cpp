#include "sim/ops/memory/peek.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "sim/compile/operands.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

/// An atomic instruction or, with -G, the call that nvcc emits in its place.
struct LaterAtomic {
  const ptx::Operand* address = nullptr;  ///< Null if it is hidden in an object, as by atomic_ref.
  bool compares = false;
  /// Running it needlessly changes memory, so the program must look at its result.
  bool counts = false;
  bool result_used = false;
};

bool names_any(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return support::contains(name, part); });
}

bool is_atomic_function(const std::string& name) { return names_any(name, {"atomic", "Atomic"}); }

std::optional<LaterAtomic> as_atomic_call(const FunctionCompiler& compiler,
                                          const ptx::Instruction& call) {
  const auto callee = std::ranges::find(call.operands, OperandKind::symbol, &ptx::Operand::kind);
  if (callee == call.operands.end() || !is_atomic_function(callee->name) ||
      callee + 1 == call.operands.end() || callee[1].elements.empty())
    return std::nullopt;
  const std::string& name = callee->name;
  LaterAtomic atomic{
      .compares = names_any(name, {"CAS", "compare_exchange"}),
      .counts = names_any(name, {"Add", "Sub", "Inc", "Dec", "Xor", "_add", "_sub", "_xor"})};
  const std::vector<ptx::Instruction>& body = compiler.function().body;
  if (const ptx::Instruction* next = &call + 1; next != body.data() + body.size())
    atomic.result_used = next->opcode == "ld" && compiler.dataflow().result_is_used(*next);
  if (name.starts_with("_ZN") && names_any(name, {"4cuda"})) return atomic;
  for (const ptx::Instruction* store = &call; store != body.data() && (--store)->opcode == "st";) {
    const ptx::Operand* to = address_operand(*store);
    if (to != nullptr && to->elements[0].kind == OperandKind::variable &&
        to->elements[0].index == callee[1].elements[0].index)
      atomic.address = &store->operands.back();
  }
  return atomic;
}

std::optional<LaterAtomic> as_atomic(const FunctionCompiler& compiler,
                                     const ptx::Instruction& instruction) {
  if (instruction.opcode == "call") return as_atomic_call(compiler, instruction);
  if (!is_one_of(instruction.opcode, {"atom", "red"})) return std::nullopt;
  const ptx::Operand* address = address_operand(instruction);
  if (address == nullptr) return std::nullopt;
  return LaterAtomic{address, has_modifier(instruction, {"cas"}),
                     has_modifier(instruction, {"add", "inc", "dec", "xor"}),
                     compiler.dataflow().result_is_used(instruction)};
}

/// Evaluates an address with made-up values for whatever it is computed from. The compiler often
/// computes one address twice in different ways, and the two then give the same number.
class TrialEvaluation {
 public:
  TrialEvaluation(const Dataflow& dataflow, std::uint64_t seed)
      : dataflow_(dataflow), seed_(seed) {}

  std::uint64_t value_of(const ptx::Operand& operand, int depth = 16) {
    if (operand.kind == OperandKind::integer) return operand.bits;
    if (operand.kind == OperandKind::address && !operand.elements.empty())
      return value_of(operand.elements[0], depth) + operand.offset;
    const ptx::Instruction* definition =
        operand.kind == OperandKind::reg ? dataflow_.definition(operand.index) : nullptr;
    if (definition == nullptr || depth == 0 || definition->operands[0].kind != OperandKind::reg) {
      return made_up(fmt::format("{} {} {}", static_cast<int>(operand.kind), operand.index,
                                 operand.name)) +
             operand.offset;
    }
    if (const auto known = values_.find(operand.index); known != values_.end())
      return known->second;
    std::vector<std::uint64_t> sources;
    for (const ptx::Operand& source : std::span(definition->operands).subspan(1))
      sources.push_back(value_of(source, depth - 1));
    return values_[operand.index] = apply(definition->opcode, sources);
  }

 private:
  /// Small enough that types and overflow make no difference.
  [[nodiscard]] std::uint64_t made_up(const std::string& name) const {
    return std::hash<std::string>()(name + std::to_string(seed_)) % 4096;
  }

  [[nodiscard]] std::uint64_t apply(const std::string& opcode,
                                    const std::vector<std::uint64_t>& x) const {
    if (x.size() == 1 && is_one_of(opcode, {"mov", "cvt", "cvta"})) return x[0];
    if (x.size() == 3 && opcode == "mad") return x[0] * x[1] + x[2];
    if (x.size() == 2) {
      if (opcode == "add") return x[0] + x[1];
      if (opcode == "sub") return x[0] - x[1];
      if (opcode == "mul") return x[0] * x[1];
      if (opcode == "and") return x[0] & x[1];
      if (opcode == "or") return x[0] | x[1];
      if (opcode == "xor") return x[0] ^ x[1];
      if (opcode == "shl") return x[0] << x[1] % 64;
      if (opcode == "shr") return x[0] >> x[1] % 64;
    }
    return made_up(fmt::format("{} {}", opcode, fmt::join(x, " ")));
  }

  const Dataflow& dataflow_;
  std::uint64_t seed_;
  std::map<std::uint32_t, std::uint64_t> values_;  ///< By register.
};

bool is_same_address(const Dataflow& dataflow, const ptx::Operand& a, const ptx::Operand& b) {
  return std::ranges::all_of(std::array{1U, 2U, 3U}, [&](unsigned seed) {
    TrialEvaluation trial(dataflow, seed);
    return trial.value_of(a) == trial.value_of(b);
  });
}

/// The instructions where a result ends up: those that compare it or that access memory with it,
/// after any arithmetic.
std::vector<const ptx::Instruction*> final_uses(const Dataflow& dataflow,
                                                const ptx::Instruction& source) {
  std::set<const ptx::Instruction*> seen;
  std::vector<const ptx::Instruction*> pending{&source}, uses;
  while (!pending.empty()) {
    const ptx::Instruction& user = *pending.back();
    pending.pop_back();
    if (!seen.insert(&user).second || user.operands.empty()) continue;
    if (&user != &source && (user.opcode == "setp" || address_operand(user) != nullptr)) {
      uses.push_back(&user);
      continue;
    }
    for_each_of(OperandKind::reg, user.operands[0], [&](std::uint32_t reg) {
      pending.insert(pending.end(), dataflow.readers(reg).begin(), dataflow.readers(reg).end());
    });
  }
  return uses;
}

/// Whether the loaded value is compared with something, and is neither stored nor used as an index.
bool is_only_tested(const Dataflow& dataflow, const ptx::Instruction& load) {
  const auto is_harmless = [&](const ptx::Instruction* use) {
    if (use->opcode == "setp" || has_modifier(*use, {"min", "max"})) return true;
    // With -G, even fminf and __float_as_int are calls, whose arguments are stored.
    const ptx::Operand& value = use->operands.back();
    const ptx::Instruction* made_by =
        value.kind == OperandKind::reg ? dataflow.definition(value.index) : nullptr;
    const bool is_pointer =
        made_by != nullptr && made_by->opcode == "add" && has_modifier(*made_by, {"s64"});
    return has_modifier(*use, {"param", "local"}) && !is_pointer;
  };
  const std::vector<const ptx::Instruction*> uses = final_uses(dataflow, load);
  return !uses.empty() && std::ranges::all_of(uses, is_harmless);
}

/// A value that is stored, other than to global memory, may be compared by whoever loads it.
bool may_be_compared(const Dataflow& dataflow, const ptx::Instruction& source) {
  return std::ranges::any_of(final_uses(dataflow, source), [](const ptx::Instruction* use) {
    return use->opcode == "setp" || (use->opcode == "st" && !has_modifier(*use, {"global"}));
  });
}

/// With -G: whether a function may compare the result of an atomic that it calls.
bool tests_atomic_call(const ptx::Function& function) {
  std::optional<Dataflow> dataflow;
  for (std::size_t index = 1; index < function.body.size(); ++index) {
    const ptx::Instruction &call = function.body[index - 1], &result = function.body[index];
    if (call.opcode != "call" || result.opcode != "ld" ||
        std::ranges::none_of(call.operands, is_atomic_function, &ptx::Operand::name))
      continue;
    if (!dataflow) dataflow.emplace(function);
    if (may_be_compared(*dataflow, result)) return true;
  }
  return false;
}

}  // namespace

bool may_test_result(const FunctionCompiler& compiler, const ptx::Instruction& atomic) {
  const auto is_wrapper = [](const ptx::Function& function) {
    return !function.is_kernel && is_atomic_function(function.name);
  };
  if (!compiler.module().debug || !is_wrapper(compiler.function()))
    return may_be_compared(compiler.dataflow(), atomic);
  return std::ranges::any_of(compiler.builder().functions(), [&](const Symbol& caller) {
    return !is_wrapper(*caller.function) && tests_atomic_call(*caller.function);
  });
}

bool is_peek(const FunctionCompiler& compiler, const ptx::Instruction& load) {
  const ptx::Operand* address = address_operand(load);
  if (address == nullptr || has_modifier(load, {"param", "local", "const"})) return false;
  const Dataflow& dataflow = compiler.dataflow();
  const std::vector<ptx::Instruction>& body = compiler.function().body;
  // The bound keeps the time to decode a kernel linear in its length.
  constexpr std::ptrdiff_t nearby = 512;
  const std::ptrdiff_t after = body.data() + body.size() - &load - 1;
  for (const ptx::Instruction& later : std::span(&load + 1, std::min(after, nearby))) {
    if (later.opcode.starts_with("bar") && !has_modifier(later, {"warp"})) break;
    const std::optional<LaterAtomic> atomic = as_atomic(compiler, later);
    if (!atomic || (atomic->counts && !atomic->result_used)) continue;
    if (atomic->address == nullptr) {
      if (is_only_tested(dataflow, load)) return true;
    } else if (is_same_address(dataflow, *address, *atomic->address)) {
      return atomic->compares || is_only_tested(dataflow, load);
    }
  }
  return false;
}

}  // namespace course::sim
