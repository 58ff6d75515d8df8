/// @file
/// The types that a drill's arrays can have. Checks see every element as a double.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

// A drill's checks only pass pointers to these, so they need not wait for CUDA's headers.
struct __half;
struct __nv_bfloat16;

namespace course::grading::drill {

/// As PTX names them. A double holds a 64-bit integer exactly only up to 2^53.
enum class Element : std::uint8_t { s8, u8, s16, u16, s32, u32, s64, u64, f16, bf16, f32, f64 };

template <typename T>
constexpr Element element_of() {
  using enum Element;
  if constexpr (std::is_same_v<T, __half>) {
    return f16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return bf16;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? f32 : f64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 1 ? s8 : sizeof(T) == 2 ? s16 : sizeof(T) == 4 ? s32 : s64;
  } else {
    static_assert(std::is_unsigned_v<T>, "a drill's arrays hold plain numbers");
    return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
  }
}

/// How elements of one type lie in memory.
struct Format {
  std::size_t bytes;
  double (*load)(const void* element);
  void (*store)(void* element, double value);  ///< Rounds a float, and wraps an integer round
  double roundoff;  ///< The most that storing can lose, as a share of the value
  double smallest;  ///< And for a value so small that the type holds fewer digits of it

  [[nodiscard]] double rounded(double value) const;
};

const Format& format_of(Element element);

}  // namespace course::grading::drill
