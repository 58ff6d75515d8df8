/// @file
/// Where the value in a register or a byte of memory came from.
#pragma once

#include <compare>
#include <cstdint>

namespace course::replay {

/// The lane is in the lowest bits, so the origins of a warp's register usually count up by one.
/// The origins of steps compare as the steps' order in time does.
///
///      63  60 59                  13 12     5 4    0
///     +------+----------------------+--------+------+
///     | kind |        index         |  part  | lane |
///     +------+----------------------+--------+------+
struct Origin {
  enum class Kind : std::uint8_t {
    unknown,
    literal,
    argument,   ///< `index` is the kernel's parameter.
    built_in,   ///< `index` is into `built_in_names`.
    step,       ///< `index` is into the StepLog, and `part` is one of the step's values.
    block,      ///< A block that was not followed. `index` counts the blocks of the whole run.
    transfer,   ///< `index` counts the copies and memsets of the run.
    unwritten,  ///< Memory that nothing had written
    host,       ///< Memory that the host wrote directly
    initial,    ///< The value that a variable starts with
  };
  /// Added to the part of an atomic, it stands for the value that the atomic found.
  static constexpr unsigned found = 128;

  static constexpr Origin of(Kind kind, std::uint64_t index = 0, unsigned part = 0,
                             unsigned lane = 0) {
    return {static_cast<std::uint64_t>(kind) << 60 | index << 13 | part << 5 | lane};
  }

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(bits >> 60); }
  [[nodiscard]] std::uint64_t index() const { return bits << 4 >> 17; }
  [[nodiscard]] unsigned part() const { return bits >> 5 & 255; }
  [[nodiscard]] unsigned lane() const { return bits & 31; }

  auto operator<=>(const Origin&) const = default;

  std::uint64_t bits = 0;
};

inline constexpr const char* built_in_names[]{
    "threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x", "blockIdx.y", "blockIdx.z",
    "blockDim.x",  "blockDim.y",  "blockDim.z",  "gridDim.x",  "gridDim.y",  "gridDim.z"};

}  // namespace course::replay
