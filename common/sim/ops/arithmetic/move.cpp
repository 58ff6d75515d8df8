// mov, also between a register and a vector of its parts, and the selections selp and slct.

#include <vector>

#include "sim/ops/arithmetic/families.hpp"
#include "sim/ops/arithmetic/float_format.hpp"

namespace course::sim::arithmetic {
namespace moves {
namespace {

template <class T>
T copy(T a) {
  return a;
}

void copy_predicate(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  registers.set_predicate(instruction.result(), lanes, registers.test(instruction.source(0)));
}

template <class Whole, class Part>
Whole join_2(Part low, Part high) {
  return Whole{low} | Whole{high} << width_of<Part>;
}

template <class Whole, class Part>
Whole join_4(Part a, Part b, Part c, Part d) {
  return join_2<Whole>(a, b) | join_2<Whole>(c, d) << 2 * width_of<Part>;
}

template <class Whole>
void split(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const Lanes<Whole> whole = registers.copy_of<Whole>(instruction.source(0));
  for (unsigned part = 0; part < instruction.results; ++part) {
    const unsigned shift = part * instruction.options;
    const u32 mask = ~u32{0} >> (32 - instruction.options);
    registers.assign<u32>(instruction.result(part), lanes, [&](unsigned lane) {
      return static_cast<u32>(whole[lane] >> shift) & mask;
    });
  }
}

template <class T>
void select(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const T* a = registers.read<T>(instruction.source(0));
  const T* b = registers.read<T>(instruction.source(1));
  const LaneMask chosen = registers.test(instruction.source(2));
  registers.assign<T>(instruction.result(), lanes, [&](unsigned lane) {
    const T first = a[lane], second = b[lane];
    return (chosen & lane_bit(lane)) != 0 ? first : second;
  });
}

struct alignas(4) SignTest {
  bool of_float, ftz;
};

u64 select_by_sign(const Sources& in, SignTest how) {
  const auto bits = static_cast<u32>(in.c);
  const bool first = how.of_float ? flush_if(how.ftz, std::bit_cast<float>(bits)) >= 0
                                  : static_cast<s32>(bits) >= 0;
  return first ? in.a : in.b;
}

Type part_type(const Decoder& decoder, Type whole, std::size_t parts) {
  if (parts != 2 && parts != 4) decoder.unsupported();
  for (const Type part : {Type::b8, Type::b16, Type::b32}) {
    if (ptx::size_of(part) * parts == ptx::size_of(whole)) return part;
  }
  decoder.unsupported();
}

void emit_split(Decoder& decoder, const std::vector<Slot>& parts, Slot whole, Type type) {
  Instruction& emitted = decoder.emit(whole.wide ? split<u64> : split<u32>, parts, {whole});
  emitted.options = bit_count(type);
  emitted.taint_rule = TaintRule::copy;
}

/// The number of parts of a vector operand, or 0 if the operand is not a vector.
std::size_t parts_of(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::Kind::vector ? operand.elements.size() : 0;
}

/// A 128-bit register is two 64-bit slots.
void decode_mov_128(Decoder& decoder) {
  const std::size_t to_parts = parts_of(decoder.operand(0));
  const std::size_t from_parts = parts_of(decoder.operand(1));
  const auto type = [](std::size_t parts) { return parts == 4 ? Type::b32 : Type::b64; };
  const std::vector<Slot> from = decoder.sources(1, type(from_parts));
  const std::vector<Slot> to = decoder.results(0, type(to_parts));
  for (std::size_t half = 0; half < 2; ++half) {
    if (to.size() == 2 && from.size() == 2) {
      decoder.emit(lanewise<copy<u64>>, {to[half]}, {from[half]}).taint_rule = TaintRule::copy;
    } else if (to.size() == 2 && from.size() == 4) {
      emit_join(decoder, to[half], {from[2 * half], from[2 * half + 1]}, Type::b32);
    } else if (to.size() == 4 && from.size() == 2) {
      emit_split(decoder, {to[2 * half], to[2 * half + 1]}, from[half], Type::b32);
    } else {
      decoder.unsupported();
    }
  }
}

void decode_mov(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type == Type::b128) return decode_mov_128(decoder);
  const std::size_t to_parts = parts_of(decoder.operand(0));
  const std::size_t from_parts = parts_of(decoder.operand(1));
  if (to_parts > 1) {
    const Type part = part_type(decoder, type, to_parts);
    emit_split(decoder, decoder.results(0, part), decoder.source(1, type), part);
  } else if (from_parts > 1) {
    const Type part = part_type(decoder, type, from_parts);
    emit_join(decoder, decoder.result(0, type), decoder.sources(1, part), part);
  } else {
    decoder.emit(copy_handler(decoder, type), decoder.results(0, type), decoder.sources(1, type))
        .taint_rule = TaintRule::copy;
  }
}

void decode_selp(Decoder& decoder) {
  const Type type = decoder.take_type();
  emit(decoder, select_handler(decoder, type), type, {type, type, Type::pred}).taint_rule =
      TaintRule::select;
}

void decode_slct(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Type tested = decoder.take_type();
  set_options(emit(decoder, each_lane<select_by_sign>, type, {type, type, tested}),
              SignTest{tested == Type::f32, decoder.take("ftz")});
}

}  // namespace
}  // namespace moves

void emit_join(Decoder& decoder, Slot whole, const std::vector<Slot>& parts, Type type) {
  using namespace moves;
  Handler run = parts.size() == 2 ? lanewise<join_2<u32, u8>> : lanewise<join_4<u32, u8>>;
  if (type == Type::b16)
    run = parts.size() == 2 ? lanewise<join_2<u32, u16>> : lanewise<join_4<u64, u16>>;
  if (type == Type::b32) run = lanewise<join_2<u64, u32>>;
  decoder.emit(run, {whole}, parts).taint_rule = TaintRule::join;
}

Handler copy_handler(const Decoder& decoder, Type type) {
  if (type == Type::pred) return moves::copy_predicate;
  return for_word(decoder, type, []<class T>(T) { return lanewise<moves::copy<T>>; });
}

Handler select_handler(const Decoder& decoder, Type type) {
  return for_word(decoder, type, []<class T>(T) -> Handler { return moves::select<T>; });
}

OpcodeTable move_opcodes() {
  using namespace moves;
  return {{"mov", decode_mov}, {"selp", decode_selp}, {"slct", decode_slct}};
}

}  // namespace course::sim::arithmetic
