/// @file
/// Places in a program: a line of its source, and a position in a grid or a block.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace course::model {

/// A line of the program's own source. `line` is 0 when it is not known.
struct Location {
  std::string file;
  int line = 0;

  auto operator<=>(const Location&) const = default;
};

/// "file.cu:12", without the folders.
inline std::string to_string(const Location& location) {
  if (location.line == 0) return "an unknown line";
  return location.file.substr(location.file.rfind('/') + 1) + ':' + std::to_string(location.line);
}

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  /// The position of the n-th element, counted along x, then y, then z.
  [[nodiscard]] Dim3 position(std::uint64_t n) const {
    return {static_cast<std::uint32_t>(n % x), static_cast<std::uint32_t>(n / x % y),
            static_cast<std::uint32_t>(n / x / y)};
  }
  bool operator==(const Dim3&) const = default;
};

}  // namespace course::model
