/// @file
/// 256-bit vectors, for the few loops that compilers do not vectorize well by themselves.
#pragma once

#include <cstdint>
#include <cstring>

namespace course::sim {

using U32x8 [[gnu::vector_size(32)]] = std::uint32_t;
using U64x4 [[gnu::vector_size(32)]] = std::uint64_t;
inline constexpr unsigned vector_lanes = 8;

[[gnu::always_inline]] inline U32x8 load_u32x8(const void* from) {
  U32x8 vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

[[gnu::always_inline]] inline void store_u32x8(void* to, U32x8 vector) {
  std::memcpy(to, &vector, sizeof vector);
}

[[gnu::always_inline]] inline U64x4 load_u64x4(const void* from) {
  return reinterpret_cast<U64x4>(load_u32x8(from));
}

/// Loads four 32-bit values, and widens each to 64 bits.
[[gnu::always_inline]] inline U64x4 load_widened(const std::uint32_t* from) {
  return U64x4{from[0], from[1], from[2], from[3]};
}

[[gnu::always_inline]] inline std::uint32_t horizontal_min(U32x8 values) {
  const auto keep_less = [&](U32x8 others) { values = others < values ? others : values; };
  keep_less(__builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3));
  keep_less(__builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5));
  keep_less(__builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6));
  return values[0];
}

/// Packs a vector of comparison results, each all ones or zero, into one bit for each lane.
[[gnu::always_inline]] inline std::uint32_t move_mask(U32x8 truths) {
#ifdef __AVX__
  using Floats [[gnu::vector_size(32)]] = float;
  return __builtin_ia32_movmskps256(reinterpret_cast<Floats>(truths));
#else
  U32x8 bits = truths & U32x8{1, 2, 4, 8, 16, 32, 64, 128};
  bits |= __builtin_shufflevector(bits, bits, 4, 5, 6, 7, 0, 1, 2, 3);
  bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1, 6, 7, 4, 5);
  return bits[0] | bits[1];
#endif
}

[[gnu::always_inline]] inline bool is_zero(U32x8 values) {
#ifdef __AVX__
  using Longs [[gnu::vector_size(32)]] = long long;
  return __builtin_ia32_ptestz256(reinterpret_cast<Longs>(values),
                                  reinterpret_cast<Longs>(values)) != 0;
#else
  return move_mask(values != 0) == 0;
#endif
}

/// The inverse of move_mask(): lane n is all ones if bit n is set, and zero otherwise.
[[gnu::always_inline]] inline U32x8 expand_mask(std::uint32_t bits) {
  return (U32x8{1, 2, 4, 8, 16, 32, 64, 128} & bits) != 0;
}

}  // namespace course::sim
