// ptxas turns a mul into fma if every use of its product is an add or sub in the same basic block,
// directly or through neg and mov, and none of them names a rounding mode. If a factor is a
// constant or an argument of the kernel, the uses may be in any block. Where two products meet, one
// that is used only once goes first, and then the left operand.

#include "sim/compile/fusion.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/compile/operands.hpp"

namespace course::sim {
namespace {

using ptx::Type;

/// Its type, if it is floating-point arithmetic that leaves the rounding to the compiler.
std::optional<Type> contractible_type(const ptx::Instruction& instruction) {
  std::optional<Type> type;
  for (const std::string& modifier : instruction.modifiers) {
    if (modifier == "ftz" || (modifier == "sat" && instruction.opcode != "mul")) continue;
    type = ptx::parse_type(modifier);
    if (!type || is_integer(*type)) return std::nullopt;
  }
  const bool plain =
      instruction.operands.size() == 3 && instruction.operands[0].kind == OperandKind::reg;
  return plain ? type : std::nullopt;
}

/// Correctly rounded division and square root become code with a branch in it.
bool ends_block(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (is_one_of(opcode, {"div", "rcp", "sqrt"})) {
    return !has_modifier(instruction, {"approx", "full"}) &&
           has_modifier(instruction, {"f32", "f64"});
  }
  return is_one_of(opcode, {"bra", "brx", "call", "ret", "exit"});
}

/// A guarded write keeps the old value in some threads, so it counts as a read too.
template <class Read, class Write>
void for_each_read_and_write(const ptx::Instruction& instruction, Read read, Write write) {
  const auto& operands = instruction.operands;
  const bool writes = !operands.empty() && operands[0].kind != OperandKind::address;
  for (std::size_t index = writes && !instruction.guard ? 1 : 0; index < operands.size(); ++index) {
    for_each_of(OperandKind::reg, operands[index], read);
  }
  if (writes) for_each_of(OperandKind::reg, operands[0], write);
}

struct Use {
  std::size_t sum = 0;  ///< Index of the add or sub.
  unsigned side = 0;    ///< 1 or 2: which of its operands is the product.
  bool negated = false;
};

struct Product {
  std::size_t at = 0;
  Type type = Type::f32;
  std::vector<Use> uses;
  std::vector<std::size_t> copies;  ///< The neg and mov that it passes through.
  bool has_constant_factor = false, leaves_block = false, fusible = true;
};

/// What is known of a register over the whole function.
struct Life {
  unsigned writes = 0;
  std::size_t written_at = 0;
  bool crosses_blocks = false;  ///< Some block reads it before writing it.
  bool read_early = false;      ///< The text reads it above its first write.
};

class Fuser {
 public:
  explicit Fuser(ptx::Function& function) : function_(function), body_(function.body) {}

  void run() {
    find_blocks();
    for (std::size_t at = 0; at < body_.size(); ++at) {
      if (starts_block_[at]) leave_block();
      follow(at);
    }
    leave_block();
    choose();
    if (!replacements_.empty()) rebuild();
  }

 private:
  struct Held {
    std::size_t product;
    bool negated;
  };

  void find_blocks() {
    starts_block_.resize(body_.size() + 1);
    for (std::size_t at = 0; at < body_.size(); ++at) {
      if (ends_block(body_[at])) starts_block_[at + 1] = true;
      for (const ptx::Operand& operand : body_[at].operands) {
        for_each_of(OperandKind::label, operand,
                    [&](std::uint32_t target) { starts_block_.at(target) = true; });
      }
    }
    lives_.resize(function_.registers.size());
    std::vector<std::size_t> written_in(function_.registers.size());
    std::size_t block = 1;
    for (std::size_t at = 0; at < body_.size(); ++at) {
      if (starts_block_[at]) ++block;
      for_each_read_and_write(
          body_[at],
          [&](std::uint32_t reg) {
            lives_[reg].crosses_blocks |= written_in[reg] != block;
            lives_[reg].read_early |= lives_[reg].writes == 0;
          },
          [&](std::uint32_t reg) {
            written_in[reg] = block;
            lives_[reg].written_at = at;
            ++lives_[reg].writes;
          });
    }
  }

  void leave_block() {
    std::erase_if(held_, [&](const auto& entry) {
      const Life& life = lives_[entry.first];
      Product& product = products_[entry.second.product];
      if (!life.crosses_blocks) return true;
      product.leaves_block = true;
      product.fusible &= product.has_constant_factor && life.writes == 1 && !life.read_early;
      return !product.fusible;
    });
  }

  /// Whether SASS can name it in an instruction, without a register.
  [[nodiscard]] bool is_constant(const ptx::Operand& factor) const {
    if (factor.kind != OperandKind::reg) return true;
    if (lives_[factor.index].writes != 1) return false;
    const ptx::Instruction& writer = body_[lives_[factor.index].written_at];
    if (writer.guard || writer.operands.size() != 2) return false;
    const ptx::Operand& source = writer.operands[1];
    if (writer.opcode == "mov")
      return source.kind == OperandKind::float32 || source.kind == OperandKind::float64;
    return writer.opcode == "ld" && source.kind == OperandKind::address &&
           source.elements[0].kind != OperandKind::reg &&
           (has_modifier(writer, {"const"}) ||
            (has_modifier(writer, {"param"}) && function_.is_kernel &&
             is_parameter(source.elements[0])));
  }

  [[nodiscard]] bool is_parameter(const ptx::Operand& variable) const {
    return std::ranges::count(function_.parameters, variable.index) != 0;
  }

  [[nodiscard]] std::optional<Held> product_in(const ptx::Operand& operand) const {
    const auto found = operand.kind == OperandKind::reg ? held_.find(operand.index) : held_.end();
    return found == held_.end() ? std::nullopt : std::optional{found->second};
  }

  void follow_sum(std::size_t at) {
    const ptx::Instruction& sum = body_[at];
    for (const unsigned side : {1U, 2U}) {
      const std::optional<Held> held = product_in(sum.operands[side]);
      if (!held) continue;
      Product& product = products_[held->product];
      const bool both_sides = !product.uses.empty() && product.uses.back().sum == at;
      if (both_sides || contractible_type(sum) != product.type ||
          has_modifier(sum, {"ftz"}) != has_modifier(body_[product.at], {"ftz"})) {
        product.fusible = false;
      }
      product.uses.push_back({at, side, held->negated != (side == 2 && sum.opcode == "sub")});
    }
  }

  void follow(std::size_t at) {
    const ptx::Instruction& instruction = body_[at];
    const std::string& opcode = instruction.opcode;
    const auto& operands = instruction.operands;
    const bool is_sum = (opcode == "add" || opcode == "sub") && operands.size() == 3;
    if (is_sum) follow_sum(at);

    std::optional<Held> result;
    const bool copies =
        opcode == "mov" || (opcode == "neg" && !has_modifier(instruction, {"s16", "s32", "s64"}));
    if (copies && !instruction.guard && operands.size() == 2 &&
        operands[0].kind == OperandKind::reg) {
      result = product_in(operands[1]);
    }
    if (result) {
      result->negated ^= opcode == "neg";
      products_[result->product].copies.push_back(at);
    }

    for_each_read_and_write(
        instruction,
        [&](std::uint32_t reg) {
          const auto found = held_.find(reg);
          const bool followed =
              result || (is_sum && !(instruction.guard && operands[0].index == reg));
          if (found != held_.end() && !followed) products_[found->second.product].fusible = false;
        },
        [&](std::uint32_t reg) { held_.erase(reg); });

    if (opcode == "mul" && !instruction.guard) {
      if (const std::optional<Type> type = contractible_type(instruction)) {
        result = Held{products_.size(), false};
        products_.push_back(
            {.at = at,
             .type = *type,
             .has_constant_factor = is_constant(operands[1]) || is_constant(operands[2])});
      }
    }
    if (result) held_[operands[0].index] = *result;
  }

  void choose() {
    std::vector<const Product*> order;
    for (const Product& product : products_) {
      if (product.fusible && !product.uses.empty()) order.push_back(&product);
    }
    std::ranges::sort(order, {}, [](const Product* product) {
      return std::tuple{product->uses.size() > 1, product->uses[0].sum, product->uses[0].side};
    });
    for (const Product* product : order) {
      const auto taken = [&](const Use& use) { return replacements_.contains(use.sum); };
      if (std::ranges::none_of(product->uses, taken)) fuse(*product);
    }
  }

  /// Appends `opcode new, source` to what replaces the instruction `at`, and gives the new
  /// register.
  ptx::Operand derive(std::size_t at, const char* opcode, const std::string& type,
                      const ptx::Operand& source) {
    const ptx::Operand result{.kind = OperandKind::reg,
                              .index = static_cast<std::uint32_t>(function_.registers.size())};
    function_.registers.push_back({"%fused", *ptx::parse_type(type)});
    replacements_[at].push_back(
        {opcode, {type}, {}, {result, source}, body_[at].position, body_[at].ptx_line});
    return result;
  }

  [[nodiscard]] bool overwritten(const ptx::Operand& factor, const Product& product) const {
    if (product.leaves_block) return !is_constant(factor);
    bool found = false;
    for (std::size_t at = product.at;
         factor.kind == OperandKind::reg && at < product.uses.back().sum; ++at) {
      for_each_read_and_write(
          body_[at], [](std::uint32_t) {},
          [&](std::uint32_t reg) { found |= reg == factor.index; });
    }
    return found;
  }

  void fuse(const Product& product) {
    const ptx::Instruction& mul = body_[product.at];
    const std::string type = *std::ranges::find_if(
        mul.modifiers, [](const std::string& modifier) { return modifier != "ftz"; });
    replacements_[product.at];
    for (const std::size_t copy : product.copies) replacements_[copy];
    const auto factor = [&](const ptx::Operand& operand) {
      return overwritten(operand, product) ? derive(product.at, "mov", type, operand) : operand;
    };
    const ptx::Operand a = factor(mul.operands[1]);
    const ptx::Operand b = factor(mul.operands[2]);

    for (const Use& use : product.uses) {
      ptx::Instruction fma = body_[use.sum];
      const auto with_sign = [&](const ptx::Operand& operand, bool negated) {
        return negated ? derive(use.sum, "neg", type, operand) : operand;
      };
      fma.operands = {fma.operands[0], with_sign(a, use.negated), b,
                      with_sign(fma.operands[3 - use.side], use.side == 1 && fma.opcode == "sub")};
      fma.opcode = "fma";
      fma.modifiers.emplace_back("rn");
      replacements_[use.sum].push_back(std::move(fma));
    }
  }

  void rebuild() {
    std::vector<ptx::Instruction> body;
    std::vector<std::uint32_t> moved_to;
    for (std::size_t at = 0; at < body_.size(); ++at) {
      moved_to.push_back(static_cast<std::uint32_t>(body.size()));
      if (const auto found = replacements_.find(at); found != replacements_.end()) {
        for (ptx::Instruction& instruction : found->second) body.push_back(std::move(instruction));
      } else {
        body.push_back(std::move(body_[at]));
      }
    }
    moved_to.push_back(static_cast<std::uint32_t>(body.size()));
    for (ptx::Instruction& instruction : body) {
      for (ptx::Operand& operand : instruction.operands) {
        for_each_of(OperandKind::label, operand,
                    [&](std::uint32_t& target) { target = moved_to[target]; });
      }
    }
    body_ = std::move(body);
  }

  ptx::Function& function_;
  std::vector<ptx::Instruction>& body_;
  std::vector<bool> starts_block_;
  std::vector<Life> lives_;
  std::vector<Product> products_;
  std::map<std::uint32_t, Held> held_;  ///< The registers that hold a product at this point.
  std::map<std::size_t, std::vector<ptx::Instruction>> replacements_;
};

}  // namespace

void fuse_multiply_add(ptx::Function& function) { Fuser(function).run(); }

}  // namespace course::sim
