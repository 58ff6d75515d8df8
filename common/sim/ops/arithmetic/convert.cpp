// cvt: vector code for the common forms, and convert_any() for the rest.

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/ops/arithmetic/any_conversion.hpp"
#include "sim/ops/arithmetic/families.hpp"

namespace course::sim::arithmetic {
namespace convert {
namespace {

template <class To, class From>
To cast(From a) {
  return static_cast<To>(a);
}

template <Rounding rounding, class T>
T to_whole(T a) {
  if constexpr (rounding == Rounding::zero) return with_gpu_nan(std::trunc(a), a);
  if constexpr (rounding == Rounding::down) return with_gpu_nan(std::floor(a), a);
  return with_gpu_nan(rounding == Rounding::up ? std::ceil(a) : std::nearbyint(a), a);
}

template <class To, class From, bool nearest>
To to_integer(From a) {
  using Limits = std::numeric_limits<To>;
  constexpr auto least = static_cast<From>(Limits::min());
  constexpr From beyond = static_cast<From>((Limits::max() >> 1) + 1) * 2;
  const From value = nearest ? std::nearbyint(a) : a;
  const From above = value > least ? value : least;
  const auto inside = static_cast<To>(above < beyond ? above : 0);
  const To result = value >= beyond ? Limits::max() : inside;
  return std::isnan(a) ? static_cast<To>(nan_as_integer(width_of<To>, sizeof(From) == 8)) : result;
}

float widen_f16(u16 a) { return canonical(from_f16(a)); }
u32 to_f16_pair(float high, float low) { return to_f16(high) << 16 | to_f16(low); }
u32 to_bf16_pair(float high, float low) { return to_bf16(high) << 16 | to_bf16(low); }

template <class Pick>
Handler for_any_integer(const Decoder& decoder, Type type, Pick pick) {
  if (type == Type::u8 || type == Type::b8) return pick(u8{});
  return type == Type::s8 ? pick(s8{}) : for_integer(decoder, type, pick);
}

Handler between_integers(const Decoder& decoder, Type to, Type from) {
  return for_any_integer(decoder, to, [&]<class To>(To) {
    return for_any_integer(decoder, from, []<class From>(From) {
      // Forms that do the same thing share their code.
      using Source = std::conditional_t<sizeof(From) >= sizeof(To), Word<From>, From>;
      return lanewise<cast<std::conditional_t<sizeof(To) >= 4, Word<To>, To>, Source>>;
    });
  });
}

template <class T>
Handler from_float(const Decoder& decoder, Conversion how) {
  using enum Rounding;
  if (how.to == how.from) {
    if (!how.integral) return lanewise<cast<Word<T>, Word<T>>>;
    if (how.rounding == zero) return lanewise<to_whole<zero, T>>;
    if (how.rounding == down) return lanewise<to_whole<down, T>>;
    return how.rounding == up ? lanewise<to_whole<up, T>> : lanewise<to_whole<nearest_even, T>>;
  }
  if (how.to == Type::s32 && how.rounding == nearest_even)
    return lanewise<to_integer<s32, T, true>>;
  if (is_integer(how.to) && bit_count(how.to) >= 32 && how.rounding == zero) {
    return for_word(decoder, how.to, [&]<class To>(To) {
      return is_signed(how.to) ? lanewise<to_integer<std::make_signed_t<To>, T, false>>
                               : lanewise<to_integer<To, T, false>>;
    });
  }
  if (how.rounding != nearest_even) return nullptr;
  if constexpr (std::is_same_v<T, double>) {
    return how.to == Type::f32 ? lanewise<cast<float, double>> : nullptr;
  }
  if (how.to == Type::f16) return lanewise<to_f16>;
  if (how.to == Type::bf16) return lanewise<to_bf16>;
  if (how.to == Type::f16x2) return lanewise<to_f16_pair>;
  if (how.to == Type::bf16x2) return lanewise<to_bf16_pair>;
  return how.to == Type::f64 ? lanewise<cast<double, float>> : nullptr;
}

/// Null if the form has no vector code.
Handler vector_handler(const Decoder& decoder, Conversion how) {
  if (how.float8 != Float8::none || how.relu || how.finite) return nullptr;
  // Where a subnormal would give 0 anyway, .ftz changes nothing.
  const bool toward_zero = how.rounding == Rounding::zero || how.rounding == Rounding::nearest_even;
  if (how.ftz && !(how.integral && toward_zero)) return nullptr;
  if (how.sat) {
    const bool plain = how.to == Type::f32 && how.from == Type::f32 && !how.integral;
    return plain ? lanewise<saturate<float>> : nullptr;
  }
  if (how.from == Type::f32) return from_float<float>(decoder, how);
  if (how.from == Type::f64) return from_float<double>(decoder, how);
  if (how.from == Type::f16 && how.to == Type::f32) return lanewise<widen_f16>;
  if (how.from == Type::bf16 && how.to == Type::f32) return lanewise<from_bf16>;
  if (!is_integer(how.from) || is_half(how.to) || how.rounding != Rounding::nearest_even)
    return nullptr;
  if (is_integer(how.to)) return between_integers(decoder, how.to, how.from);
  return for_float(decoder, how.to, [&]<class To>(To) {
    return for_any_integer(decoder, how.from,
                           []<class From>(From) { return lanewise<cast<To, From>>; });
  });
}

struct alignas(4) Packing {
  u8 width;
  bool with_sign;
};

u64 pack_saturated(const Sources& in, Packing how) {
  const s32 span = 1 << (how.width - (how.with_sign ? 1 : 0));
  const auto field = [&](u64 bits) -> u64 {
    const s32 value = std::clamp(static_cast<s32>(bits), how.with_sign ? -span : 0, span - 1);
    return extend(value, how.width, false);
  };
  return (in.c << how.width | field(in.a)) << how.width | field(in.b);
}

void decode_pack(Decoder& decoder) {
  const auto kind = decoder.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (!kind || !decoder.take("sat") || !decoder.take("s32")) decoder.unsupported();
  const Packing how{static_cast<u8>(2 << *kind / 2), *kind % 2 == 1};
  set_options(emit(decoder, each_lane<pack_saturated>, Type::b32, decoder.take("b32") ? 3 : 2),
              how);
}

Conversion take_conversion(Decoder& decoder) {
  Conversion how;
  if (const auto float8 = decoder.take_one_of({"e4m3x2", "e5m2x2"})) {
    how.float8 = *float8 == 0 ? Float8::e4m3 : Float8::e5m2;
    // Only the conversion to 8 bits has .satfinite, and it always does.
    const bool narrows = decoder.has("satfinite");
    const Type other = decoder.take_type();
    if (other != Type::f16x2 && !(narrows && other == Type::f32)) decoder.unsupported();
    how.to = narrows ? Type::b16 : other;
    how.from = narrows ? other : Type::b16;
  } else {
    how.to = decoder.take_type();
    how.from = decoder.take_type();
    for (const Type type : {how.to, how.from}) {
      if (type == Type::pred || type == Type::b128) decoder.unsupported();
    }
  }
  if (const auto whole = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"})) {
    how.rounding = static_cast<Rounding>(*whole);
    how.integral = true;
  } else {
    how.rounding = decoder.take("rna") ? Rounding::nearest_away
                                       : take_rounding(decoder).value_or(Rounding::nearest_even);
  }
  how.ftz = decoder.take("ftz");
  how.sat = decoder.take("sat");
  how.relu = decoder.take("relu");
  how.finite = decoder.take("satfinite");
  return how;
}

void decode_cvt(Decoder& decoder) {
  if (decoder.take("pack")) return decode_pack(decoder);
  const Conversion how = take_conversion(decoder);
  Handler run = vector_handler(decoder, how);
  if (run == nullptr) run = each_lane<convert_any>;
  const bool to_pair =
      how.to == Type::f16x2 || how.to == Type::bf16x2 || how.float8 != Float8::none;
  Instruction& emitted = to_pair && how.from == Type::f32
                             ? emit(decoder, run, how.to, {how.from, how.from})
                             : emit(decoder, run, how.to, {how.from});
  set_options(emitted, how);
  if (is_integer(how.to) && is_integer(how.from) && !how.sat) emitted.taint_rule = TaintRule::copy;
}

}  // namespace
}  // namespace convert

OpcodeTable convert_opcodes() { return {{"cvt", convert::decode_cvt}}; }

}  // namespace course::sim::arithmetic
