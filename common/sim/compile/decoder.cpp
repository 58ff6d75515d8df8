#include "sim/compile/decoder.hpp"

#include <algorithm>
#include <bit>

#include "sim/compile/function_compiler.hpp"
#include "sim/program/moves.hpp"

namespace course::sim {
namespace {

/// The bits of a literal as a value of `type`.
std::uint64_t literal_bits(const ptx::Operand& literal, ptx::Type type) {
  using enum ptx::Operand::Kind;
  if (type != ptx::Type::f32 && type != ptx::Type::f64) return literal.bits;
  if (literal.kind == (type == ptx::Type::f32 ? float32 : float64)) return literal.bits;
  auto value = static_cast<double>(static_cast<std::int64_t>(literal.bits));
  if (literal.kind == float32) value = from_word<float>(literal.bits);
  if (literal.kind == float64) value = from_word<double>(literal.bits);
  return type == ptx::Type::f32 ? to_word(static_cast<float>(value)) : to_word(value);
}

bool is_quad(const ptx::Function& function, const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::Kind::reg &&
         function.registers[operand.index].type == ptx::Type::b128;
}

}  // namespace

Decoder::Decoder(FunctionCompiler& compiler, const ptx::Instruction& instruction)
    : compiler_(compiler),
      instruction_(instruction),
      modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

void Decoder::unsupported() const { throw CannotDecode{}; }

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) unsupported();
  return instruction_.operands[index];
}

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier) != modifiers_.end();
}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  const auto found = std::ranges::find_first_of(modifiers_, modifiers);
  if (found == modifiers_.end()) return std::nullopt;
  const unsigned index = std::ranges::find(modifiers, *found) - modifiers.begin();
  modifiers_.erase(found);
  return index;
}

ptx::Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = ptx::parse_type(modifier)) {
      take(modifier);
      return *type;
    }
  }
  unsupported();
}

Slot Decoder::source(const ptx::Operand& operand, ptx::Type type) {
  using enum ptx::Operand::Kind;
  const Slot shape = slot_for(type);
  Slot slot;
  switch (operand.kind) {
    case reg:
      slot = compiler_.reg(operand.index);
      break;
    case special:
      slot = compiler_.builder().instruction_set().special_register(*this, operand.name);
      break;
    case integer:
    case float32:
    case float64:
      return constant(literal_bits(operand, type), type);
    case variable:
    case symbol:
      return compiler_.address_of(operand, shape);
    default:
      unsupported();
  }
  if (slot.predicate != shape.predicate) unsupported();
  if (operand.negated) slot.negated = !slot.negated;
  if (slot.wide == shape.wide) return slot;
  const Slot resized = temporary(type);
  emit(shape.wide ? widen_unsigned : narrow_word, {resized}, {slot}).taint_rule = TaintRule::copy;
  return resized;
}

Slot Decoder::result(const ptx::Operand& operand, ptx::Type type) {
  if (operand.kind == ptx::Operand::Kind::sink) return temporary(type);
  if (operand.kind != ptx::Operand::Kind::reg) unsupported();
  const Slot slot = compiler_.reg(operand.index), shape = slot_for(type);
  if (slot.offset < virtual_offset || slot.predicate != shape.predicate ||
      (shape.wide && !slot.wide))
    unsupported();
  if (slot.wide == shape.wide) return slot;
  return extensions_.emplace_back(Extension{slot, temporary(type), type}).from;
}

std::vector<Slot> Decoder::sources(std::size_t index, ptx::Type type) {
  const ptx::Operand& whole = operand(index);
  if (is_quad(compiler_.function(), whole))
    return {compiler_.reg(whole.index, 0), compiler_.reg(whole.index, 1)};
  if (whole.kind != ptx::Operand::Kind::vector) return {source(whole, type)};
  std::vector<Slot> slots;
  for (const ptx::Operand& element : whole.elements) slots.push_back(source(element, type));
  return slots;
}

std::vector<Slot> Decoder::results(std::size_t index, ptx::Type type) {
  const ptx::Operand& whole = operand(index);
  if (is_quad(compiler_.function(), whole)) return sources(index, type);
  if (whole.kind != ptx::Operand::Kind::vector) return {result(whole, type)};
  std::vector<Slot> slots;
  for (const ptx::Operand& element : whole.elements) slots.push_back(result(element, type));
  return slots;
}

Slot Decoder::constant(std::uint64_t bits, ptx::Type type) {
  return compiler_.builder().constant(bits, slot_for(type));
}

Slot Decoder::temporary(ptx::Type type) { return compiler_.temporary(slot_for(type)); }

Slot Decoder::carry() { return compiler_.carry(); }

Instruction& Decoder::emit(Handler run, const std::vector<Slot>& results,
                           const std::vector<Slot>& sources) {
  return compiler_.emit(run, results, sources);
}

Instruction& Decoder::emit_converged(Handler run, const std::vector<Slot>& results,
                                     const std::vector<Slot>& sources, Slot members) {
  Instruction& instruction = emit(run, results, sources);
  instruction.flow = Flow::converge;
  instruction.members = members;
  return instruction;
}

void Decoder::finish() {
  if (!modifiers_.empty()) unsupported();
  for (const Extension& extension : extensions_) {
    emit(is_signed(extension.type) ? widen_signed : widen_unsigned, {extension.to},
         {extension.from})
        .taint_rule = TaintRule::copy;
  }
}

void emit_move(Decoder& decoder, const ptx::Operand& result, Slot value) {
  if (decoder.compiler().fold(result, value)) return;
  const Slot to = decoder.result(result, value.wide ? ptx::Type::b64 : ptx::Type::b32);
  decoder.emit(value.wide ? copy_wide : copy_narrow, {to}, {value}).taint_rule = TaintRule::copy;
}

}  // namespace course::sim
