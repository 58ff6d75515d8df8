/// @file
/// The box of a tensor copy: which elements of the tensor go where in the tile.
#pragma once

#include <span>

#include "sim/ops/bulk/transfer.hpp"

namespace course::sim {

using Coordinates = std::array<std::int32_t, TensorMap::max_rank>;

/// The pieces of the box that starts at `corner`, for a tile at the shared address `tile`.
Transfer plan_box(Issuer& issuer, const TensorMap& map, const Coordinates& corner, Address tile,
                  bool stores);

/// What a load gives for elements that lie outside the tensor.
void fill_past_edge(const TensorMap& map, std::span<std::byte> elements);
/// What a load does to the elements that it has read.
void convert_loaded(const TensorMap& map, std::span<std::byte> elements);

/// The reduction for the map's type of element. Empty if the hardware has none.
std::optional<Reduction> reduction_of(const TensorMap& map, AtomicOperation operation);

}  // namespace course::sim
