/// @file
/// The types of the numbers in registers and arrays, and their values as text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ptx/module.hpp"

namespace course::replay {

struct ElementType {
  ptx::Type number = ptx::Type::b32;
  unsigned components = 1;  ///< 4 for float4

  [[nodiscard]] std::size_t bytes() const { return ptx::size_of(number) * components; }
};

/// The type that C++ text such as "const unsigned char" names. Empty for a struct or an alias.
std::optional<ElementType> type_named(std::string_view text);

/// The type of so many bits that says nothing of their meaning.
ptx::Type untyped(std::size_t bytes);
constexpr bool is_untyped(ptx::Type type) {
  return type >= ptx::Type::b8 && type <= ptx::Type::b128;
}
constexpr bool is_float(ptx::Type type) { return type >= ptx::Type::f16; }
/// The type of one half of a pair, and any other type itself.
ptx::Type single(ptx::Type type);

std::string_view ptx_name(ptx::Type type);
std::string_view cpp_name(ptx::Type type);

/// The low `bytes` of `bits`, as one number of the type or as several side by side.
struct Number {
  std::uint64_t bits = 0;
  ptx::Type type = ptx::Type::b32;
  std::size_t bytes = 4;

  /// "1.5", or "{1.5, 2}" for several. A float has the fewest digits that tell it from any other.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool has_nan() const;
  [[nodiscard]] bool has_infinity() const;
};

}  // namespace course::replay
