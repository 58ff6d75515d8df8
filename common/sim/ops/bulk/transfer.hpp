/// @file
/// Begins a bulk copy, once it is known which bytes go where.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ops/bulk/issuer.hpp"
#include "sim/ops/memory/atomic.hpp"
#include "sim/tensor_map.hpp"

namespace course::sim {

/// A chunk or one element of a tile in shared memory, and its counterpart.
struct Piece {
  std::uint32_t offset = 0, bytes = 0;  ///< In the tile's variable.
  Position other;           ///< It has no region past the edge of a tensor, or after a bad address.
  bool is_surplus = false;  ///< A store writes it only because it shares a chunk with the edge.
};

struct Transfer {
  Region* tile = nullptr;  ///< Null if the tile does not fit. Its bytes are then only counted.
  std::vector<Piece> pieces;
  std::uint32_t counted_bytes = 0;
  std::optional<TensorMap> map;
  std::optional<Reduction> reduction;
};

/// Where a copy into shared memory completes.
struct Completion {
  std::uint32_t barrier = 0;  ///< A shared address.
  std::optional<std::uint16_t> multicast_mask;
};

void begin_load(const Issuer& issuer, const Transfer& transfer, const Completion& completion);
void begin_store(const Issuer& issuer, const Transfer& transfer);

/// Begins a copy or a reduction of adjacent bytes from the block's own shared memory.
void begin_peer_copy(const Issuer& issuer, Position from, Position to, std::uint32_t bytes,
                     const std::optional<Reduction>& reduction, std::uint32_t barrier);
/// Begins st.async or red.async.
void begin_peer_store(const Issuer& issuer, std::vector<std::byte> values, Position to,
                      const std::optional<Reduction>& reduction, std::uint32_t barrier);

}  // namespace course::sim
