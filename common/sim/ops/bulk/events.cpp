#include "sim/ops/bulk/events.hpp"

namespace course::sim {

void show_pieces(const Issuer& issuer, Region* tile, std::span<const Piece> pieces,
                 std::optional<Operation> on_tile, std::optional<Operation> on_other) {
  const ObserverList& observers = issuer.warp.core.observers;
  if (!observers.want_accesses()) return;
  const auto show = [&](AccessPattern& pattern, std::optional<Operation> operation) {
    if (pattern.region == nullptr || !operation) return;
    pattern.analyze();
    const Request request{.space = pattern.region->place.space,
                          .operation = *operation,
                          .bytes = pattern.bytes,
                          .bulk_issuer = static_cast<std::int8_t>(issuer.lane)};
    observers.access(issuer.warp, issuer.instruction, request, {&pattern});
  };
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    AccessPattern own{.offsets = {}, .region = tile, .bytes = piece->bytes};
    AccessPattern other{.offsets = {}, .region = piece->other.region, .bytes = piece->bytes};
    for (unsigned lane = 0; lane < warp_size && piece != pieces.end() &&
                            piece->bytes == own.bytes && piece->other.region == other.region;
         ++lane, ++piece) {
      own.offsets[lane] = piece->offset;
      other.offsets[lane] = piece->other.offset;
      own.lanes = other.lanes |= lane_bit(lane);
    }
    if (on_tile != Operation::load) {
      show(other, on_other);
      show(own, on_tile);
    } else if (other.region != nullptr) {
      show(own, on_tile);
      show(other, on_other);
    }
  }
}

}  // namespace course::sim
