/// @file
/// Turns a function of one lane's operands into a handler for the whole warp.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "ptx/module.hpp"
#include "sim/compile/decoder.hpp"
#include "sim/program/instruction.hpp"

namespace course::sim::arithmetic {

using ptx::Type;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
__extension__ using u128 = unsigned __int128;
__extension__ using s128 = __int128;

template <class T>
inline constexpr unsigned width_of = 8 * sizeof(T);

/// A struct of at most four bytes, which a decoder passes to its handler in Instruction::options.
template <class T>
concept Options = std::is_class_v<T> && sizeof(T) == sizeof(u32);

/// Reads an operation's parameter from a source, or from the options if it is a struct.
template <class T>
class Parameter {
 public:
  Parameter(const Instruction& instruction, const Registers& registers, unsigned index)
      : words_(registers.read<T>(instruction.source(index))) {}
  T operator[](unsigned lane) const { return from_word<T>(words_[lane]); }

 private:
  const Word<T>* words_;
};

template <Options T>
class Parameter<T> {
 public:
  Parameter(const Instruction& instruction, const Registers& /*registers*/, unsigned /*index*/)
      : options_(std::bit_cast<T>(instruction.options)) {}
  T operator[](unsigned /*lane*/) const { return options_; }

 private:
  T options_;
};

template <auto operation, class Signature = decltype(operation)>
struct Lanewise;

template <auto operation, class Result, class... Sources>
struct Lanewise<operation, Result (*)(Sources...)> {
  [[gnu::flatten, gnu::noinline]] static void run(const Instruction& instruction,
                                                  Registers& registers, LaneMask lanes) {
    [&]<unsigned... index>(std::integer_sequence<unsigned, index...>) {
      apply(instruction.result(), registers, lanes,
            Parameter<Sources>(instruction, registers, index)...);
    }(std::make_integer_sequence<unsigned, sizeof...(Sources)>{});
  }

  static void apply(Slot result, Registers& registers, LaneMask lanes,
                    Parameter<Sources>... sources) {
    registers.assign<Result>(result, lanes,
                             [&](unsigned lane) { return operation(sources[lane]...); });
  }
};

/// Vector code for `operation`, whose parameters are the sources and, last, any Options. It runs on
/// idle lanes too, so it must be harmless on any operands.
template <auto operation>
inline constexpr Handler lanewise = &Lanewise<operation>::run;

/// The bits of one lane's sources; the high bits of a narrow one may hold anything.
struct Sources {
  u64 a = 0, b = 0, c = 0, d = 0;
};

void run_each_lane(u64 (*operation)(const Sources&, u32 options), const Instruction& instruction,
                   Registers& registers, LaneMask lanes);

template <class O>
O options_type_of(u64 (*)(const Sources&, O));

/// For rare forms, where compile time matters more than speed: `operation(sources, options)` is
/// called for one active lane at a time. Operands may be of any kind, predicates included.
template <auto operation>
inline constexpr Handler each_lane =
    [](const Instruction& instruction, Registers& registers, LaneMask lanes) {
      const auto call = [](const Sources& sources, u32 options) {
        return operation(sources, std::bit_cast<decltype(options_type_of(operation))>(options));
      };
      run_each_lane(call, instruction, registers, lanes);
    };

/// Emits an instruction whose operands are one result and then sources, of these types.
Instruction& emit(Decoder& decoder, Handler run, Type result, std::initializer_list<Type> sources);
/// Emits an instruction whose result and `count` sources are all of one type.
Instruction& emit(Decoder& decoder, Handler run, Type type, unsigned count);

template <Options O>
void set_options(Instruction& instruction, O options) {
  instruction.options = std::bit_cast<u32>(options);
}

inline unsigned bit_count(Type type) { return 8 * static_cast<unsigned>(ptx::size_of(type)); }

/// The low `width` bits, from 1 to 64, extended to 64.
constexpr s64 extend(u64 bits, unsigned width, bool with_sign) {
  bits <<= 64 - width;
  return with_sign ? static_cast<s64>(bits) >> (64 - width)
                   : static_cast<s64>(bits >> (64 - width));
}

/// The handler that `pick(T{})` gives, for the C++ integer T of 16 to 64 bits that is `type`.
template <class Pick>
Handler for_integer(const Decoder& decoder, Type type, Pick pick) {
  switch (type) {
    case Type::b16:
    case Type::u16:
      return pick(u16{});
    case Type::b32:
    case Type::u32:
      return pick(u32{});
    case Type::b64:
    case Type::u64:
      return pick(u64{});
    case Type::s16:
      return pick(s16{});
    case Type::s32:
      return pick(s32{});
    case Type::s64:
      return pick(s64{});
    default:
      decoder.unsupported();
  }
}

/// Like for_integer(), with T the word that holds `type`. Use it where the sign does not matter.
template <class Pick>
Handler for_word(const Decoder& decoder, Type type, Pick pick) {
  if (type == Type::pred || type == Type::b128) decoder.unsupported();
  return ptx::size_of(type) == sizeof(u64) ? pick(u64{}) : pick(u32{});
}

/// Like for_integer(), with T float or double.
template <class Pick>
Handler for_float(const Decoder& decoder, Type type, Pick pick) {
  if (type != Type::f32 && type != Type::f64) decoder.unsupported();
  return type == Type::f64 ? pick(double{}) : pick(float{});
}

}  // namespace course::sim::arithmetic
