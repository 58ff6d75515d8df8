// Arithmetic on f16 and bf16. A single value is worked on as a pair whose high half is unused.

#include <cmath>

#include "sim/ops/arithmetic/families.hpp"
#include "sim/ops/arithmetic/float_format.hpp"

namespace course::sim::arithmetic {
namespace half {
namespace {

/// Rounds `sum + error` to a float whose last bit is set if anything was lost. Rounding that again,
/// to fewer bits, gives what one rounding would have.
float round_to_odd(double sum, double error) {
  const auto nearest = static_cast<float>(sum);
  const double lost = (sum - nearest) + error;
  const u32 bits = std::bit_cast<u32>(nearest);
  const u32 toward_zero = bits - ((lost < 0) != (bits >> 31 != 0) ? 1 : 0);
  return std::bit_cast<float>(std::abs(lost) > 0 ? toward_zero | 1 : bits);
}

float multiply_add(float a, float b, float c) {
  const double product = double{a} * b;  // Exact.
  const double sum = product + c;
  const double part = sum - product;
  return round_to_odd(sum, (product - (sum - part)) + (c - part));
}

// A float has more than twice the digits of these types, so double rounding changes no result.
float add(float a, float b) { return a + b; }
float subtract(float a, float b) { return a - b; }
float multiply(float a, float b) { return a * b; }
float negate(float a) { return -a; }
float absolute(float a) { return std::abs(a); }

struct alignas(4) Modes {
  u8 ftz = 0, sat = 0, relu = 0;
};

template <bool brain, auto operation, class... Halves>
u32 on_one(Modes modes, Halves... operands) {
  float result = brain ? operation(from_bf16(operands)...)
                       : operation(flush_if(modes.ftz, from_f16(operands), 0x1p-14F)...);
  result = blend(modes.sat, saturate(result), result);
  result = blend(modes.relu, result <= 0 ? 0 : result, result);
  // The hardware rounds to 11 digits before it asks whether the result is too small.
  return brain ? to_bf16(result) : to_f16(flush_if(modes.ftz, result, 0x1.ffep-15F));
}

template <bool brain, auto operation, class... Pairs>
u32 on_pair(Pairs... operands, Modes modes) {
  return on_one<brain, operation>(modes, static_cast<u16>(operands)...) |
         on_one<brain, operation>(modes, static_cast<u16>(operands >> 16)...) << 16;
}

template <class>
using Pair = u32;

template <bool brain, auto operation, class... Floats>
constexpr Handler handler_of(float (* /*signature*/)(Floats...)) {
  return lanewise<static_cast<u32 (*)(Pair<Floats>..., Modes)>(
      on_pair<brain, operation, Pair<Floats>...>)>;
}

bool is_brain(Type type) { return type == Type::bf16 || type == Type::bf16x2; }

template <auto operation, unsigned sources>
void decode(Decoder& decoder) {
  const Type type = decoder.take_type();
  decoder.take("rn");
  const Handler run = is_brain(type) ? handler_of<true, operation>(operation)
                                     : handler_of<false, operation>(operation);
  Instruction& emitted = emit(decoder, run, type, sources);
  set_options(emitted, Modes{decoder.take("ftz"), decoder.take("sat"), decoder.take("relu")});
  if (sources == 3) emitted.counter = CounterKind::multiply_add;
}

struct alignas(4) Extreme {
  Type type;
  bool greatest = false;
  bool ftz : 1 = false, nan_wins : 1 = false, by_magnitude : 1 = false;
};

u64 extreme_of(const Format& format, u64 a, u64 b, Extreme how) {
  if (how.ftz) {
    a = format.flush(a);
    b = format.flush(b);
  }
  const u64 sign = how.by_magnitude ? (a ^ b) & format.sign() : 0;
  const u64 kept = how.by_magnitude ? format.nan() : format.nan() | format.sign();
  a &= kept;
  b &= kept;
  const int nans = int{format.is_nan(a)} + int{format.is_nan(b)};
  if (nans == 2 || (nans == 1 && how.nan_wins)) return format.nan();
  if (nans == 1) return sign | (format.is_nan(a) ? b : a);
  const auto rank = [&](u64 bits) {
    return static_cast<s64>((bits & format.sign()) != 0 ? ~(bits & format.nan()) : bits);
  };
  return sign | ((rank(a) > rank(b)) == how.greatest ? a : b);
}

u64 extreme(const Sources& in, Extreme how) {
  const Format& format = format_of(how.type);
  const u64 low = extreme_of(format, in.a, in.b, how);
  return how.type == Type::f32 ? low : low | extreme_of(format, in.a >> 16, in.b >> 16, how) << 16;
}

}  // namespace
}  // namespace half

void decode_any_extreme(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type != Type::f32 && !is_half(type)) decoder.unsupported();
  set_options(emit(decoder, each_lane<half::extreme>, type, 2),
              half::Extreme{type, decoder.instruction().opcode == "max", decoder.take("ftz"),
                            decoder.take("NaN"), decoder.take("xorsign") && decoder.take("abs")});
}

u64 atomic_half(AtomicFloat operation, Type type, u64 a, u64 b) {
  using namespace half;
  u64 pair = 0;
  if (operation != AtomicFloat::add) {
    pair = extreme({a, b}, {type, operation == AtomicFloat::max});
  } else if (is_brain(type)) {
    pair = on_pair<true, add, u32, u32>(a, b, {});
  } else {
    pair = on_pair<false, add, u32, u32>(a, b, {});
  }
  return extend(pair, bit_count(type), false);
}

OpcodeTable half_opcodes() {
  using namespace half;
  return {
      {"abs", decode<absolute, 1>},     {"add", decode<add, 2>},     {"ex2", decode_approximate},
      {"fma", decode<multiply_add, 3>}, {"max", decode_any_extreme}, {"min", decode_any_extreme},
      {"mul", decode<multiply, 2>},     {"neg", decode<negate, 1>},  {"sub", decode<subtract, 2>},
      {"tanh", decode_approximate},
  };
}

}  // namespace course::sim::arithmetic
