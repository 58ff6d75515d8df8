#include "sim/ops/arithmetic/opcodes.hpp"
#include "sim/ops/arithmetic/families.hpp"

namespace course::sim {
namespace arithmetic {
namespace {

void decode_by_type(Decoder& decoder) {
  static const OpcodeTable integers = integer_opcodes();
  static const OpcodeTable floats = float_opcodes();
  static const OpcodeTable halves = half_opcodes();

  const OpcodeTable* family = &integers;
  for (const std::string& modifier : decoder.instruction().modifiers) {
    const std::optional<Type> type = ptx::parse_type(modifier);
    if (type && !is_integer(*type)) family = is_half(*type) ? &halves : &floats;
  }
  const auto entry = family->find(decoder.instruction().opcode);
  if (entry == family->end()) decoder.unsupported();
  entry->second(decoder);
}

}  // namespace
}  // namespace arithmetic

void add_arithmetic_opcodes(OpcodeTable& table) {
  using namespace arithmetic;
  for (const auto family : {integer_opcodes, float_opcodes, half_opcodes}) {
    for (const auto& entry : family()) table[entry.first] = decode_by_type;
  }
  for (const auto family : {bit_opcodes, carry_opcodes, compare_opcodes, convert_opcodes,
                            move_opcodes, video_opcodes}) {
    table.merge(family());
  }
}

}  // namespace course::sim
