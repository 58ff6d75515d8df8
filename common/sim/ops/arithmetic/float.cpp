// Single- and double-precision arithmetic, as IEEE 754 defines it but for the bits of a NaN.

#include <array>
#include <cmath>
#include <functional>

#include "sim/checks/non_finite.hpp"
#include "sim/ops/arithmetic/families.hpp"
#include "sim/ops/arithmetic/float_format.hpp"
#include "sim/ops/arithmetic/opcodes.hpp"

namespace course::sim {
namespace arithmetic {
namespace floating {
namespace {

template <class T>
T add(T a, T b) {
  return with_gpu_nan(a + b, b, a);
}
template <class T>
T subtract(T a, T b) {
  return with_gpu_nan(a - b, b, a);
}
template <class T>
T multiply(T a, T b) {
  return with_gpu_nan(a * b, b, a);
}
template <class T>
T multiply_add(T a, T b, T c) {
  return with_gpu_nan(std::fma(a, b, c), b, c, a);
}
template <class T>
T divide(T a, T b) {
  return with_gpu_nan(a / b, a, b);
}
template <class T>
T reciprocal(T a) {
  return with_gpu_nan(1 / a, a);
}
template <class T>
T square_root(T a) {
  return with_gpu_nan(std::sqrt(a), a);
}
template <class T>
T negate(T a) {
  return with_gpu_nan(-a, a);
}
template <class T>
T absolute(T a) {
  return with_gpu_nan(std::abs(a), a);
}
template <class T>
T copy_sign(T a, T b) {
  return std::copysign(b, a);
}

/// A NaN loses to a number, and -0 is less than +0.
template <class T, bool greatest>
T extreme(T a, T b) {
  const Word<T> tie = greatest ? to_word(a) & to_word(b) : to_word(a) | to_word(b);
  const T ordered = (greatest ? a > b : a < b) || std::isnan(b) ? a : b;
  return with_gpu_nan(a == b ? from_word<T>(tie) : ordered, b, a);
}

struct alignas(4) Modes {
  Rounding rounding = Rounding::nearest_even;
  u8 ftz = 0, sat = 0;
};

/// The hardware rounds to 24 digits before it asks whether a result is too small, where the host
/// would round to fewer. Twice the result is large enough to keep them all.
template <auto f32, auto f64, class... Floats>
float with_modes(Floats... operands, Modes modes) {
  const auto twice = static_cast<float>(2 * f64(flush_if(modes.ftz, operands)...));
  float result = f32(flush_if(modes.ftz, operands)...);
  result = flush_if(modes.ftz, twice, 0x1p-125F) == 0
               ? blend(modes.ftz, std::copysign(0.0F, result), result)
               : result;
  return blend(modes.sat, saturate(result), result);
}

template <Handler run>
void rounded(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const HostRounding rounding(std::bit_cast<Modes>(instruction.options).rounding);
  run(instruction, registers, lanes);
}

/// One operation's handlers, each to nearest and then with directed rounding.
struct Handlers {
  std::array<Handler, 2> f32, f32_with_modes, f64;
  unsigned sources;
};

template <auto f32, auto f64, class... Floats>
constexpr Handlers handlers_of(float (* /*signature*/)(Floats...)) {
  constexpr Handler modal =
      lanewise<static_cast<float (*)(Floats..., Modes)>(with_modes<f32, f64, Floats...>)>;
  return {{lanewise<f32>, rounded<lanewise<f32>>},
          {modal, rounded<modal>},
          {lanewise<f64>, rounded<lanewise<f64>>},
          sizeof...(Floats)};
}

Instruction& emit_float(Decoder& decoder, const Handlers& handlers) {
  const Type type = decoder.take_type();
  if (type != Type::f32 && type != Type::f64) decoder.unsupported();
  Modes modes{take_rounding(decoder).value_or(Rounding::nearest_even)};
  const auto* choice = &handlers.f64;
  if (type == Type::f32) {
    modes.ftz = decoder.take("ftz");
    modes.sat = decoder.take("sat");
    choice = modes.ftz || modes.sat ? &handlers.f32_with_modes : &handlers.f32;
  }
  const Handler run = (*choice)[modes.rounding != Rounding::nearest_even];
  Instruction& emitted = emit(decoder, run, type, handlers.sources);
  set_options(emitted, modes);
  return emitted;
}

template <auto f32, auto f64>
void decode(Decoder& decoder) {
  if (decoder.has("approx") || decoder.has("full")) return decode_approximate(decoder);
  static constexpr Handlers handlers = handlers_of<f32, f64>(f32);
  emit_float(decoder, handlers);
}

struct FusedMultiplyAdd {
  template <class T>
  T operator()(T a, T b, T c) const {
    return std::fma(a, b, c);
  }
};

template <class T>
[[gnu::always_inline]] inline bool are_all_finite(const Lanes<Word<T>>& values) {
  // The low word of a double has no part of the exponent.
  constexpr u32 high = sizeof(T) == 4 ? 0x7f800000 : 0x7ff00000, low = sizeof(T) == 4 ? high : 0;
  constexpr U32x8 exponents{low, high, low, high, low, high, low, high};
  U32x8 largest{};
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < warp_size; lane += sizeof(U32x8) / sizeof(T)) {
    const U32x8 exponent = load_u32x8(&values[lane]) & exponents;
    largest = exponent > largest ? exponent : largest;
  }
  return move_mask(largest == high) == 0;
}

template <class T, class Operation, unsigned... source>
[[gnu::always_inline]] inline void compute_on_host(const Instruction& instruction,
                                                   const Registers& registers,
                                                   Lanes<Word<T>>& results) {
  const std::array sources{registers.read<T>(instruction.source(source))...};
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (unsigned lane = 0; lane < warp_size; ++lane)
    results[lane] = to_word(Operation{}(from_word<T>(sources[source][lane])...));
}

/// `exact` is the handler that gives a NaN the GPU's bits.
template <class T, class Operation, Handler exact, unsigned... source>
[[gnu::flatten, gnu::noinline]] void on_any_lanes(const Instruction& instruction,
                                                  Registers& registers, LaneMask lanes) {
  alignas(32) Lanes<Word<T>> results;
  compute_on_host<T, Operation, source...>(instruction, registers, results);
  if (are_all_finite<T>(results)) {
    return registers.assign<Word<T>>(instruction.result(), lanes,
                                     [&](unsigned lane) { return results[lane]; });
  }
  taint_non_finite(instruction, registers, lanes, results.data());
  exact(instruction, registers, lanes);
}

/// The fast path of the commonest arithmetic. While all results are finite, the host's are the
/// GPU's, so the test for that takes the place of the code that fixes the bits of a NaN.
template <class T, class Operation, Handler exact, unsigned... source>
[[gnu::flatten]] void while_finite(const Instruction& instruction, Registers& registers,
                                   LaneMask lanes) {
  if (lanes == all_lanes) [[likely]] {
    Lanes<Word<T>> results;
    compute_on_host<T, Operation, source...>(instruction, registers, results);
    if (are_all_finite<T>(results)) [[likely]] {
      Word<T>* const to = registers.write<T>(instruction.result());
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < warp_size; lane += sizeof(U32x8) / sizeof(T))
        store_u32x8(to + lane, load_u32x8(&results[lane]));
      return;
    }
  }
  on_any_lanes<T, Operation, exact, source...>(instruction, registers, lanes);
}

template <auto f32, auto f64, class Operation, unsigned... source>
void decode_common(Decoder& decoder) {
  static constexpr Handlers handlers = handlers_of<f32, f64>(f32);
  Instruction& emitted = emit_float(decoder, handlers);
  if (sizeof...(source) == 3) emitted.counter = CounterKind::multiply_add;
  if (emitted.run != lanewise<f32> && emitted.run != lanewise<f64>) return;
  emitted.run = emitted.run == lanewise<f32>
                    ? while_finite<float, Operation, lanewise<f32>, source...>
                    : while_finite<double, Operation, lanewise<f64>, source...>;
}

template <bool greatest>
void decode_extreme(Decoder& decoder) {
  if (decoder.has("NaN") || decoder.has("xorsign")) return decode_any_extreme(decoder);
  decode<extreme<float, greatest>, extreme<double, greatest>>(decoder);
}

void decode_copysign(Decoder& decoder) {
  const Type type = decoder.take_type();
  emit(decoder, for_float(decoder, type, []<class T>(T) { return lanewise<copy_sign<T>>; }), type,
       2);
}

}  // namespace
}  // namespace floating

OpcodeTable float_opcodes() {
  using namespace floating;
  constexpr auto decode_fma =
      decode_common<multiply_add<float>, multiply_add<double>, FusedMultiplyAdd, 0, 1, 2>;
  return {
      {"abs", decode<absolute<float>, absolute<double>>},
      {"add", decode_common<add<float>, add<double>, std::plus<>, 0, 1>},
      {"copysign", decode_copysign},
      {"cos", decode_approximate},
      {"div", decode<divide<float>, divide<double>>},
      {"ex2", decode_approximate},
      {"fma", decode_fma},
      {"lg2", decode_approximate},
      {"mad", decode_fma},
      {"max", decode_extreme<true>},
      {"min", decode_extreme<false>},
      {"mul", decode_common<multiply<float>, multiply<double>, std::multiplies<>, 0, 1>},
      {"neg", decode<negate<float>, negate<double>>},
      {"rcp", decode<reciprocal<float>, reciprocal<double>>},
      {"rsqrt", decode_approximate},
      {"sin", decode_approximate},
      {"sqrt", decode<square_root<float>, square_root<double>>},
      {"sub", decode_common<subtract<float>, subtract<double>, std::minus<>, 0, 1>},
      {"tanh", decode_approximate},
  };
}

}  // namespace arithmetic

std::uint64_t atomic_float(AtomicFloat operation, ptx::Type type, bool in_shared, std::uint64_t old,
                           std::uint64_t operand) {
  using namespace arithmetic;
  if (type == Type::f32) {
    const auto flush = [&](auto value) { return flush_if(!in_shared, value); };
    return to_word(
        flush(floating::add(flush(from_word<float>(old)), flush(from_word<float>(operand)))));
  }
  if (type != Type::f64) return atomic_half(operation, type, old, operand);
  if (!in_shared && f64_format.is_nan(operand)) return operand;
  if (!in_shared && f64_format.is_nan(old)) return old;
  return to_word(floating::add(from_word<double>(operand), from_word<double>(old)));
}

}  // namespace course::sim
