/// @file
/// The cache lines and the banks that one request of a warp needs.
#pragma once

#include <span>

#include "sim/activity.hpp"
#include "sim/shadow/access_group.hpp"

namespace course::sim {

struct RequestShape {
  /// One line of a request to global memory.
  struct Line {
    std::uint32_t number = 0;  ///< Counted from the line in which the request begins.
    std::uint32_t words = 0;   ///< A bit for each 4 bytes that it uses.
    std::array<std::uint8_t, sectors_in_line> turns{};  ///< Only for an atomic.
  };

  Requests cost;
  Lanes<Line> line_storage;

  [[nodiscard]] std::span<const Line> lines() const {
    return std::span(line_storage).first(static_cast<std::size_t>(cost.lines));
  }

  void set_global(AccessGroup group, Operation operation);
  void set_shared(AccessGroup group, Operation operation);
  /// The stack of lane n starts at n times `stride`.
  void set_local(AccessGroup group, std::uint32_t stride);
  void set_constant(AccessGroup group);
};

/// The bits for the words of a line from byte `begin` up to byte `end`.
constexpr std::uint32_t words_between(std::uint32_t begin, std::uint32_t end) {
  return ~0U << begin / 4 & ~0U >> (31 - (end - 1) / 4);
}

}  // namespace course::sim
