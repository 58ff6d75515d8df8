/// @file
/// Tells the observers of accesses about a bulk copy. They see it as a warp would make it: each
/// lane loads one piece, and then stores it.
#pragma once

#include <span>

#include "sim/ops/bulk/transfer.hpp"

namespace course::sim {

/// A copy into the same place of each of `tiles`.
void show_load(const Issuer& issuer, std::span<const Piece> pieces, std::span<Region* const> tiles);
/// A copy or a reduction out of a tile.
void show_store(const Issuer& issuer, std::span<const Piece> pieces, Region& tile, bool reduces);

}  // namespace course::sim
