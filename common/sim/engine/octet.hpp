/// @file
/// Eight lanes in one vector, for the few loops that compilers do not vectorize well by themselves.
#pragma once

#include <cstdint>
#include <cstring>

namespace course::sim {

using Octet [[gnu::vector_size(32)]] = std::uint32_t;
using Quartet [[gnu::vector_size(32)]] = std::uint64_t;
inline constexpr unsigned octet_lanes = 8;

[[gnu::always_inline]] inline Octet load_octet(const void* from) {
  Octet octet;
  std::memcpy(&octet, from, sizeof octet);
  return octet;
}

[[gnu::always_inline]] inline void store_octet(void* to, Octet octet) {
  std::memcpy(to, &octet, sizeof octet);
}

[[gnu::always_inline]] inline Quartet load_quartet(const void* from) {
  return reinterpret_cast<Quartet>(load_octet(from));
}

[[gnu::always_inline]] inline Quartet widen_four(const std::uint32_t* from) {
  return Quartet{from[0], from[1], from[2], from[3]};
}

[[gnu::always_inline]] inline std::uint32_t least(Octet values) {
  const auto keep_less = [&](Octet others) { values = others < values ? others : values; };
  keep_less(__builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3));
  keep_less(__builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5));
  keep_less(__builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6));
  return values[0];
}

/// A bit for each lane that is all ones. The others must be zero.
[[gnu::always_inline]] inline std::uint32_t to_bits(Octet truths) {
#ifdef __AVX__
  using Floats [[gnu::vector_size(32)]] = float;
  return __builtin_ia32_movmskps256(reinterpret_cast<Floats>(truths));
#else
  Octet bits = truths & Octet{1, 2, 4, 8, 16, 32, 64, 128};
  bits |= __builtin_shufflevector(bits, bits, 4, 5, 6, 7, 0, 1, 2, 3);
  bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1, 6, 7, 4, 5);
  return bits[0] | bits[1];
#endif
}

[[gnu::always_inline]] inline bool is_zero(Octet values) {
#ifdef __AVX__
  using Longs [[gnu::vector_size(32)]] = long long;
  return __builtin_ia32_ptestz256(reinterpret_cast<Longs>(values),
                                  reinterpret_cast<Longs>(values)) != 0;
#else
  return to_bits(values != 0) == 0;
#endif
}

/// All ones in each lane whose bit is set among the low eight.
[[gnu::always_inline]] inline Octet from_bits(std::uint32_t bits) {
  return (Octet{1, 2, 4, 8, 16, 32, 64, 128} & bits) != 0;
}

}  // namespace course::sim
