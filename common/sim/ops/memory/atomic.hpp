/// @file
/// The arithmetic of atomics, which the reductions of bulk copies share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/compile/decoder.hpp"

namespace course::sim {

enum class AtomicOperation : std::uint8_t {
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  inc,
  dec,
  exch,
  cas
};

std::optional<AtomicOperation> take_atomic_operation(Decoder& decoder);

struct Reduction {
  AtomicOperation operation{};
  ptx::Type type = ptx::Type::b32;
  bool keeps_subnormals = false;  ///< It matters only for f32.

  /// Combines each element at `target` with the one at `operands`.
  void apply(std::byte* target, const std::byte* operands, std::uint32_t bytes) const;
};

}  // namespace course::sim
