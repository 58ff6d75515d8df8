// Instructions for which PTX gives only a bound on the error. These give the nearest value.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "sim/ops/arithmetic/families.hpp"
#include "sim/ops/arithmetic/float_format.hpp"

namespace course::sim::arithmetic {
namespace approximate {
namespace {

/// Every expf() comes here, so it is a series that becomes vector code and not a library call.
double power_of_two(double x) {
  constexpr double limit = 200;
  constexpr double shifter = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  const double bounded = x < -limit ? -limit : x > limit ? limit : x;
  const double shifted = bounded + shifter;
  const double y = (bounded - (shifted - shifter)) * std::numbers::ln2;
  constexpr std::array factorials{1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880};
  double sum = 1.0 / factorials.back();
#pragma GCC unroll 9
  for (int term = factorials.size() - 2; term >= 0; --term)
    sum = std::fma(sum, y, 1.0 / factorials[term]);
  return sum * std::bit_cast<double>((std::bit_cast<u64>(shifted) + f64_format.bias()) << 52);
}

double logarithm(double x) { return std::log2(x); }
double sine(double x) { return std::sin(x); }
double cosine(double x) { return std::cos(x); }
double hyperbolic_tangent(double x) { return std::tanh(x); }
double reciprocal(double x) { return 1 / x; }
double square_root(double x) { return std::sqrt(x); }
double reciprocal_root(double x) { return 1 / std::sqrt(x); }

struct alignas(4) Modes {
  Type type;
  bool ftz;
};

template <auto function>
float on_f32(float a, Modes modes) {
  return canonical(flush_if(modes.ftz, static_cast<float>(function(flush_if(modes.ftz, a)))));
}

template <auto function>
u64 on_other(const Sources& in, Modes modes) {
  if (modes.type == Type::f64) {
    const auto a = std::bit_cast<double>(in.a);
    if (!modes.ftz) return to_word(with_gpu_nan(function(a), a));
    // These forms read and write only the upper word.
    constexpr u64 upper = ~u64{0} << 32;
    const double result =
        flush_if(true, function(flush_if(true, std::bit_cast<double>(in.a & upper))));
    return (std::isnan(result) ? f64_format.nan() : to_word(result)) & upper;
  }
  const Format& format = format_of(modes.type);
  const auto flush = [&](u64 bits) { return modes.ftz ? format.flush(bits) : bits; };
  const auto on_one = [&](u64 bits) {
    return flush(format.round(function(format.value(flush(bits)))));
  };
  return on_one(in.a) | on_one(in.a >> 16) << 16;
}

float divide_full(float a, float b, Modes modes) {
  return canonical(flush_if(modes.ftz, flush_if(modes.ftz, a) / flush_if(modes.ftz, b)));
}

/// div.approx multiplies by a reciprocal, which is 0 where it would be subnormal.
float divide_fast(float a, float b, Modes modes) {
  const float infinity = std::copysign(std::numeric_limits<float>::infinity(), b);
  return divide_full(a, std::abs(b) > 0x1p126F ? infinity : b, modes);
}

struct Form {
  std::string_view opcode;
  Handler f32, other;
};

template <auto function>
constexpr Form form(std::string_view opcode) {
  return {opcode, lanewise<on_f32<function>>, each_lane<on_other<function>>};
}

constexpr std::array forms{
    form<cosine>("cos"),       form<power_of_two>("ex2"),        form<logarithm>("lg2"),
    form<reciprocal>("rcp"),   form<reciprocal_root>("rsqrt"),   form<sine>("sin"),
    form<square_root>("sqrt"), form<hyperbolic_tangent>("tanh"),
};

}  // namespace
}  // namespace approximate

void decode_approximate(Decoder& decoder) {
  using namespace approximate;
  const std::string& opcode = decoder.instruction().opcode;
  const bool full = decoder.take_one_of({"approx", "full"}) == 1U;
  const Type type = decoder.take_type();
  const Modes modes{type, decoder.take("ftz")};
  if (opcode == "div" && type == Type::f32) {
    return set_options(emit(decoder, full ? lanewise<divide_full> : lanewise<divide_fast>, type, 2),
                       modes);
  }
  const auto* found = std::ranges::find(forms, opcode, &Form::opcode);
  if (found == forms.end()) decoder.unsupported();
  set_options(emit(decoder, type == Type::f32 ? found->f32 : found->other, type, 1), modes);
}

}  // namespace course::sim::arithmetic
