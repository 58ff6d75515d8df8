/// @file
/// Tells the observers of accesses about a bulk copy.
#pragma once

#include <span>

#include "sim/ops/bulk/transfer.hpp"

namespace course::sim {

/// Shows the pieces as a warp would copy them: each lane loads one, and then stores it. `on_tile`
/// and `on_other` say what is done to each side. A side that has none is left out.
void show_pieces(const Issuer& issuer, Region* tile, std::span<const Piece> pieces,
                 std::optional<Operation> on_tile, std::optional<Operation> on_other);

}  // namespace course::sim
