#include "sim/ops/bulk/events.hpp"

namespace course::sim {
namespace {

/// Calls `visit(in_tile, in_other)` with the patterns of up to 32 pieces that are alike. The first
/// has no region yet.
template <class Visit>
void for_each_batch(const Issuer& issuer, std::span<const Piece> pieces, Visit visit) {
  if (!issuer.warp.core.observers.want_accesses()) return;
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    AccessPattern in_tile{.offsets = {}, .bytes = piece->bytes};
    AccessPattern in_other{.offsets = {}, .region = piece->other.region, .bytes = piece->bytes};
    for (unsigned lane = 0; lane < warp_size && piece != pieces.end() &&
                            piece->bytes == in_tile.bytes && piece->other.region == in_other.region;
         ++lane, ++piece) {
      in_tile.offsets[lane] = piece->offset;
      in_other.offsets[lane] = piece->other.offset;
      in_tile.lanes = in_other.lanes |= lane_bit(lane);
    }
    in_tile.analyze();
    in_other.analyze();
    visit(in_tile, in_other);
  }
}

void show(const Issuer& issuer, const AccessPattern& pattern, Operation operation,
          bool is_fill = false) {
  const Request request{.space = pattern.region->place.space,
                        .operation = operation,
                        .bytes = pattern.bytes,
                        .bulk_issuer = static_cast<std::int8_t>(issuer.lane),
                        .is_fill = is_fill};
  issuer.warp.core.observers.access(issuer.warp, issuer.instruction, request, {&pattern});
}

}  // namespace

void show_load(const Issuer& issuer, std::span<const Piece> pieces,
               std::span<Region* const> tiles) {
  for_each_batch(issuer, pieces, [&](AccessPattern& in_tile, const AccessPattern& in_other) {
    if (in_other.region != nullptr) show(issuer, in_other, Operation::load);
    for (Region* tile : tiles) {
      in_tile.region = tile;
      show(issuer, in_tile, Operation::store, in_other.region == nullptr);
    }
  });
}

void show_store(const Issuer& issuer, std::span<const Piece> pieces, Region& tile, bool reduces) {
  for_each_batch(issuer, pieces, [&](AccessPattern& in_tile, const AccessPattern& in_other) {
    if (in_other.region == nullptr) return;
    in_tile.region = &tile;
    show(issuer, in_tile, Operation::load);
    show(issuer, in_other, reduces ? Operation::atomic : Operation::store);
  });
}

}  // namespace course::sim
