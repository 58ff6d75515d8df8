/// @file
/// A tensor map: what cuTensorMapEncodeTiled writes, and what a tensor copy reads.
#pragma once

#include <array>
#include <cstdint>

#include "sim/memory.hpp"

namespace course::sim {

/// The numbers are those of PTX's tensormap.replace.
enum class TensorElement : std::uint32_t {
  u8,
  u16,
  u32,
  s32,
  u64,
  s64,
  f16,
  f32,
  f32_ftz,
  f64,
  bf16,
  tf32,
  tf32_ftz,
};

constexpr bool is_float(TensorElement element) { return element >= TensorElement::f16; }
constexpr std::uint32_t size_of(TensorElement element) {
  constexpr std::array<std::uint8_t, 13> sizes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
  return sizes.at(static_cast<std::size_t>(element));
}

/// CUDA leaves the 128 bytes opaque, so this layout is the simulator's own. Each field holds what
/// tensormap.replace is given for it. Dimension 0 is the innermost.
struct TensorMap {
  static constexpr unsigned max_rank = 5, alignment = 64;
  static constexpr std::uint32_t max_box = 256, max_step = 8;
  using PerDimension = std::array<std::uint32_t, max_rank>;

  Address address = 0;
  std::uint64_t unused = 0;  ///< CUTLASS clears a bit here, to work around some drivers.
  std::array<std::uint64_t, max_rank - 1> strides{};  ///< In bytes, from dimension 1 on.
  PerDimension sizes{};                               ///< 0 stands for 2^32.
  PerDimension box{}, steps{};
  std::uint32_t last_dimension = 0;
  TensorElement element{};
  std::uint32_t interleave = 0;  ///< 1 for 16 bytes, and 2 for 32.
  std::uint32_t swizzle = 0;     ///< 1 for 32 bytes, 2 for 64 and 3 for 128.
  std::uint32_t fills_with_nan = 0;

  [[nodiscard]] unsigned rank() const { return last_dimension + 1; }
  [[nodiscard]] std::int64_t size(unsigned dimension) const {
    return std::int64_t{sizes[dimension] - 1} + 1;
  }
  /// How many elements a copy takes along a dimension. Without interleave, dimension 0 has no step.
  /// With it, the last dimension but one counts the groups of channels, of which a copy takes one.
  [[nodiscard]] std::uint32_t taken(unsigned dimension) const {
    if (interleave == 0 && dimension == 0) return box[0];
    if (interleave != 0 && dimension + 1 == last_dimension) return 1;
    return (box[dimension] + steps[dimension] - 1) / steps[dimension];
  }
  /// What one step along dimension 0 moves by: an element, or an interleaved group of them.
  [[nodiscard]] std::uint32_t unit_bytes() const {
    return interleave != 0 ? 8U << interleave : size_of(element);
  }
  [[nodiscard]] std::uint32_t swizzle_bytes() const { return swizzle == 0 ? 0 : 16U << swizzle; }
};

static_assert(sizeof(TensorMap) == 128);

}  // namespace course::sim
