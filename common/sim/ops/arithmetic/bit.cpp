// Logic, shifts, and instructions that count, find or rearrange bits.

#include <algorithm>
#include <array>

#include "sim/compile/function_compiler.hpp"
#include "sim/ops/arithmetic/families.hpp"

namespace course::sim::arithmetic {
namespace bit {
namespace {

template <class T, Logic logic>
T combine(T a, T b) {
  if constexpr (logic == Logic::conjunction) return a & b;
  return logic == Logic::disjunction ? a | b : a ^ b;
}

template <Logic logic>
void combine_predicates(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const LaneMask a = registers.test(instruction.source(0));
  const LaneMask b = registers.test(instruction.source(1));
  registers.set_predicate(instruction.result(), lanes, combine<LaneMask, logic>(a, b));
}

template <class T>
T complement(T a) {
  return ~a;
}
template <class T>
T is_zero(T a) {
  return a == 0;
}

template <class T>
T shift_left(T a, u32 count) {
  const T shifted = a << (count % width_of<T>);
  return count < width_of<T> ? shifted : 0;
}

template <class T>
T shift_right(T a, u32 count) {
  const T shifted = a >> (count < width_of<T> ? count : width_of<T> - 1);
  return std::is_signed_v<T> || count < width_of<T> ? shifted : 0;
}

template <bool left, bool clamps>
u32 funnel_shift(u32 low, u32 high, u32 count) {
  const u32 n = clamps ? (count < 32 ? count : 32) : count % 32;
  return left ? shift_left(high, n) | shift_right(low, 32 - n)
              : shift_right(low, n) | shift_left(high, 32 - n);
}

template <class T>
u32 population(T a) {
  return std::popcount(a);
}
template <class T>
u32 leading_zeros(T a) {
  return std::countl_zero(a);
}

template <class T>
T reverse(T a) {
  T mask = ~T{0};
#pragma GCC unroll 6
  for (unsigned step = width_of<T> / 2; step > 0; step /= 2) {
    mask ^= mask << step;
    a = (a >> step & mask) | (a << step & ~mask);
  }
  return a;
}

template <class T>
T low_bits(u32 count) {
  return ~shift_left(~T{0}, count);
}

/// The 32-bit forms of bfe and bfi read one byte of the position and of the length.
template <class T>
u32 field_bound(u32 value) {
  return sizeof(T) == 4 ? value & 0xff : value;
}

template <class T>
T extract_field(T a, u32 position, u32 length) {
  using Bits = std::make_unsigned_t<T>;
  length = field_bound<T>(length);
  const T shifted = shift_right(a, field_bound<T>(position));
  const Bits mask = low_bits<Bits>(length);
  const bool negative =
      std::is_signed_v<T> && length != 0 && (shift_right(shifted, length - 1) & 1) != 0;
  return negative ? shifted | ~mask : shifted & mask;
}

template <class T>
T insert_field(T field, T base, u32 position, u32 length) {
  position = field_bound<T>(position);
  const T mask = shift_left(low_bits<T>(field_bound<T>(length)), position);
  return (base & ~mask) | (shift_left(field, position) & mask);
}

u32 look_up(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
#pragma GCC unroll 8
  for (unsigned row = 0; row < 8; ++row) {
    result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
  }
  return result;
}

u32 permute(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
#pragma GCC unroll 4
  for (unsigned index = 0; index < 4; ++index) {
    const u32 selector = selectors >> 4 * index;
    const u32 byte = (selector & 4 ? b : a) >> 8 * (selector & 3) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * index;
  }
  return result;
}

struct alignas(4) Variant {
  u8 width = 32;
  bool with_sign = false;
  u8 mode = 0;  ///< The index of the instruction's own modifier.
};

u64 permute_by_mode(const Sources& in, Variant how) {
  static constexpr std::array<std::array<u16, 4>, 6> selectors{{
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  }};
  return permute(in.a, in.b, selectors[how.mode][in.c & 3]);
}

constexpr u32 not_found = 0xffffffff;

u64 find_highest(const Sources& in, Variant how) {
  const s64 value = extend(in.a, how.width, how.with_sign);
  const unsigned length = std::bit_width<u64>(how.with_sign && value < 0 ? ~value : value);
  if (length == 0) return not_found;
  return how.mode != 0 ? how.width - length : length - 1;
}

u64 find_nth(const Sources& in, Variant /*how*/) {
  const auto offset = static_cast<s32>(in.c);
  u32 position = in.b;
  if (offset == 0) return position < 32 && (in.a >> position & 1) != 0 ? position : not_found;
  for (s64 left = std::abs(s64{offset}); position < 32; position += offset > 0 ? 1 : -1) {
    if ((in.a >> position & 1) != 0 && --left == 0) return position;
  }
  return not_found;
}

/// A count of bits under .wrap (mode 0) or .clamp.
u32 bounded(u64 count, Variant how) {
  return how.mode == 0 ? count % 32 : std::min<u32>(static_cast<u32>(count), 32);
}

u64 extend_low_bits(const Sources& in, Variant how) {
  const u32 count = bounded(in.b, how);
  return count == 0 ? 0 : extend(in.a, count, how.with_sign);
}

u64 make_mask(const Sources& in, Variant how) {
  return shift_left(low_bits<u32>(bounded(in.b, how)), bounded(in.a, how));
}

template <Logic logic>
void decode_logic(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type == Type::pred) {
    return emit_logic(decoder, logic, decoder.result(0, type), decoder.source(1, type),
                      decoder.source(2, type));
  }
  const auto pick = []<class T>(T) { return lanewise<combine<T, logic>>; };
  Instruction& emitted = emit(decoder, for_word(decoder, type, pick), type, 2);
  const bool sets_field = decoder.compiler().dataflow().clears_field(decoder.instruction());
  emitted.taint_rule = sets_field ? TaintRule::pack : TaintRule::copy;
}

void decode_not(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type == Type::pred) {
    Slot source = decoder.source(1, type);
    source.negated = !source.negated;
    decoder.emit(copy_handler(decoder, type), {decoder.result(0, type)}, {source});
    return;
  }
  emit(decoder, for_word(decoder, type, []<class T>(T) { return lanewise<complement<T>>; }), type,
       1);
}

void decode_cnot(Decoder& decoder) {
  const Type type = decoder.take_type();
  const auto pick = []<class T>(T) { return lanewise<is_zero<std::make_unsigned_t<T>>>; };
  emit(decoder, for_integer(decoder, type, pick), type, 1);
}

void decode_shl(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = for_word(decoder, type, []<class T>(T) { return lanewise<shift_left<T>>; });
  emit(decoder, run, type, {type, Type::u32}).taint_rule = TaintRule::copy;
}

void decode_shr(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run =
      for_integer(decoder, type, []<class T>(T) { return lanewise<shift_right<T>>; });
  emit(decoder, run, type, {type, Type::u32}).taint_rule = TaintRule::copy;
}

void decode_shf(Decoder& decoder) {
  const bool left = decoder.take_one_of({"r", "l"}) == 1U;
  const bool clamps = decoder.take_one_of({"wrap", "clamp"}) == 1U;
  const Handler to_left =
      clamps ? lanewise<funnel_shift<true, true>> : lanewise<funnel_shift<true, false>>;
  const Handler to_right =
      clamps ? lanewise<funnel_shift<false, true>> : lanewise<funnel_shift<false, false>>;
  if (!decoder.take("b32")) decoder.unsupported();
  emit(decoder, left ? to_left : to_right, Type::b32, 3);
}

void decode_popc(Decoder& decoder) {
  const Type type = decoder.take_type();
  emit(decoder, for_word(decoder, type, []<class T>(T) { return lanewise<population<T>>; }),
       Type::u32, {type});
}

void decode_clz(Decoder& decoder) {
  const Type type = decoder.take_type();
  emit(decoder, for_word(decoder, type, []<class T>(T) { return lanewise<leading_zeros<T>>; }),
       Type::u32, {type});
}

void decode_brev(Decoder& decoder) {
  const Type type = decoder.take_type();
  emit(decoder, for_word(decoder, type, []<class T>(T) { return lanewise<reverse<T>>; }), type, 1);
}

void decode_bfe(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = for_word(decoder, type, [&]<class T>(T) {
    return is_signed(type) ? lanewise<extract_field<std::make_signed_t<T>>>
                           : lanewise<extract_field<T>>;
  });
  emit(decoder, run, type, {type, Type::u32, Type::u32}).taint_rule = TaintRule::copy;
}

void decode_bfi(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = for_word(decoder, type, []<class T>(T) { return lanewise<insert_field<T>>; });
  const auto is_whole_bytes = [&](std::size_t index) {
    const ptx::Operand& bits = decoder.operand(index);
    return bits.kind == ptx::Operand::Kind::integer && bits.bits % 8 == 0;
  };
  const TaintRule rule = is_whole_bytes(3) && is_whole_bytes(4) ? TaintRule::join : TaintRule::pack;
  emit(decoder, run, type, {type, type, Type::u32, Type::u32}).taint_rule = rule;
}

void decode_lop3(Decoder& decoder) {
  if (!decoder.take("b32")) decoder.unsupported();
  emit(decoder, lanewise<look_up>, Type::b32, {Type::b32, Type::b32, Type::b32, Type::b32});
}

void decode_prmt(Decoder& decoder) {
  if (!decoder.take("b32")) decoder.unsupported();
  const auto mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  Instruction& emitted =
      emit(decoder, mode ? each_lane<permute_by_mode> : lanewise<permute>, Type::b32, 3);
  set_options(emitted, Variant{.mode = static_cast<u8>(mode.value_or(0))});
  emitted.taint_rule = TaintRule::join;
}

void decode_bfind(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (bit_count(type) != 32 && bit_count(type) != 64) decoder.unsupported();
  set_options(emit(decoder, each_lane<find_highest>, Type::u32, {type}),
              Variant{static_cast<u8>(bit_count(type)), is_signed(type), decoder.take("shiftamt")});
}

void decode_fns(Decoder& decoder) { emit(decoder, each_lane<find_nth>, decoder.take_type(), 3); }

template <auto operation>
void decode_bounded(Decoder& decoder) {
  const Type type = decoder.take_type();
  const bool clamps = decoder.take_one_of({"wrap", "clamp"}) == 1U;
  set_options(emit(decoder, each_lane<operation>, type, 2), Variant{32, is_signed(type), clamps});
}

}  // namespace
}  // namespace bit

void emit_logic(Decoder& decoder, Logic logic, Slot result, Slot a, Slot b) {
  constexpr std::array<std::pair<Handler, TaintRule>, 3> forms{{
      {bit::combine_predicates<Logic::conjunction>, TaintRule::logical_and},
      {bit::combine_predicates<Logic::disjunction>, TaintRule::logical_or},
      {bit::combine_predicates<Logic::difference>, TaintRule::compute},
  }};
  const auto [run, taint_rule] = forms[static_cast<unsigned>(logic)];
  decoder.emit(run, {result}, {a, b}).taint_rule = taint_rule;
}

OpcodeTable bit_opcodes() {
  using namespace bit;
  return {
      {"and", decode_logic<Logic::conjunction>},
      {"bfe", decode_bfe},
      {"bfi", decode_bfi},
      {"bfind", decode_bfind},
      {"bmsk", decode_bounded<make_mask>},
      {"brev", decode_brev},
      {"clz", decode_clz},
      {"cnot", decode_cnot},
      {"fns", decode_fns},
      {"lop3", decode_lop3},
      {"not", decode_not},
      {"or", decode_logic<Logic::disjunction>},
      {"popc", decode_popc},
      {"prmt", decode_prmt},
      {"shf", decode_shf},
      {"shl", decode_shl},
      {"shr", decode_shr},
      {"szext", decode_bounded<extend_low_bits>},
      {"xor", decode_logic<Logic::difference>},
  };
}

}  // namespace course::sim::arithmetic
