#include "sim/ops/bulk/transfer.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>

#include "sim/checks/async_access.hpp"
#include "sim/checks/async_global.hpp"
#include "sim/checks/copied_values.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/ops/bulk/box.hpp"
#include "sim/ops/bulk/events.hpp"
#include "sim/ops/memory/mbarrier.hpp"
#include "sim/shadow/spin_lock.hpp"

namespace course::sim {
namespace {

using Image = std::shared_ptr<const std::vector<std::byte>>;

/// Bytes on their way to shared memory. They land when a thread waits for their mbarrier.
struct Delivery final : AsyncOperation {
  using AsyncOperation::AsyncOperation;

  void complete(Warp& /*waiter*/, LaneMask /*due*/) override {
    for (const ByteRange range : ranges) {
      const std::byte* from = image->data() + (range.offset - ranges.front().offset);
      if (reduction) {
        reduction->apply(to->data + range.offset, from, range.bytes);
      } else {
        std::memcpy(to->data + range.offset, from, range.bytes);
      }
    }
  }

  Region* to = nullptr;
  std::vector<ByteRange> ranges;  ///< In ascending order.
  Image image;                    ///< It starts where the first range does.
  std::optional<Reduction> reduction;
};

/// Makes the race detector count a store's bytes as written by its thread, at this moment. With no
/// `source`, it leaves the bytes as they are.
void write_checked(Warp& warp, const AsyncOperation& store, Region& region, ByteRange range,
                   const std::byte* source) {
  const unsigned lane = store.access.actor.thread % warp_size;
  HappensBefore& happens_before = warp.block.happens_before;
  if (region.shadow == nullptr || happens_before.exhausted()) {
    if (source != nullptr) std::memcpy(region.data + range.offset, source, range.bytes);
    return;
  }
  std::array<std::byte, std::size_t{warp_size} << ShadowPage::coarsest> values;
  for_each_aligned_piece(region, lane, range, [&](AccessGroup group) {
    const std::uint32_t offset = group.offset(lane);
    std::memcpy(&values[std::size_t{lane} * group.bytes()],
                source != nullptr ? source + (offset - range.offset) : region.data + offset,
                group.bytes());
    check_in_shadow(warp, group,
                    Record::make(happens_before.stamp(), std::countr_zero(group.bytes()),
                                 AccessKind::async_write, store.access.actor.site),
                    values.data());
  });
}

/// A store to global memory. Its bytes are there from the start, but other threads may count on
/// that only after its own has waited for it.
struct BulkStore final : AsyncOperation {
  using AsyncOperation::AsyncOperation;

  void complete(Warp& waiter, LaneMask /*due*/) override {
    // No thread can tell that a store ended late, unless blocks signal each other.
    const bool was_waited_for = waiter.alive != 0 && !source_is_read;
    if (access.reduces || (!was_waited_for && !waiter.program.communicates)) return;
    for (const auto& [region, ranges] : in_global) {
      if (region->place.allocation->freed) continue;
      for (const ByteRange range : ranges) write_checked(waiter, *this, *region, range, nullptr);
    }
  }
};

void extend(std::vector<ByteRange>& ranges, ByteRange next) {
  if (!ranges.empty() && next.offset - ranges.back().offset <= ranges.back().bytes) {
    ranges.back().bytes = std::max(ranges.back().end(), next.end()) - ranges.back().offset;
  } else {
    ranges.push_back(next);
  }
}

/// The chunks of shared memory that a transfer reads or writes, in ascending order.
std::vector<ByteRange> ranges_in_tile(const Transfer& transfer, bool with_fill) {
  if (transfer.pieces.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(transfer.pieces, {}, &Piece::offset);
  std::vector<std::uint8_t> is_used((highest.offset - lowest.offset) / chunk_bytes + 1);
  for (const Piece& piece : transfer.pieces) {
    if (with_fill || piece.other.region != nullptr)
      is_used[(piece.offset - lowest.offset) / chunk_bytes] = 1;
  }
  std::vector<ByteRange> ranges;
  for (std::uint32_t chunk = 0; chunk < is_used.size(); ++chunk) {
    if (is_used[chunk] != 0) extend(ranges, {lowest.offset + chunk * chunk_bytes, chunk_bytes});
  }
  return ranges;
}

std::vector<GlobalRanges> ranges_in_global(const Transfer& transfer) {
  std::vector<GlobalRanges> parts;
  for (const Piece& piece : transfer.pieces) {
    if (piece.other.region == nullptr) continue;
    if (parts.empty() || parts.back().region != piece.other.region)
      parts.push_back({piece.other.region});
    extend(parts.back().ranges, {piece.other.offset, piece.bytes});
  }
  for (GlobalRanges& part : parts) {
    std::ranges::sort(part.ranges, {}, &ByteRange::offset);
    for (const ByteRange range : std::exchange(part.ranges, {})) extend(part.ranges, range);
  }
  return parts;
}

void count_bytes_moved(const Issuer& issuer, const AsyncOperation& operation, Operation how) {
  Core& core = issuer.warp.core;
  for (const auto& [region, ranges] : operation.in_global) {
    if (how != Operation::load)
      std::atomic_ref(region->was_written).store(true, std::memory_order_relaxed);
    for (const ByteRange range : ranges) {
      core.global_bytes += range.bytes;
      core.observers.bulk_copy(issuer.warp, issuer.instruction, how, region->address + range.offset,
                               range.bytes);
    }
  }
}

Image image_of_load(const Transfer& transfer, const std::vector<ByteRange>& ranges) {
  if (ranges.empty()) return nullptr;
  std::vector<std::byte> image(ranges.back().end() - ranges.front().offset);
  for (const auto& [offset, bytes, from, is_surplus] : transfer.pieces) {
    const std::span to(&image[offset - ranges.front().offset], bytes);
    if (from.region != nullptr) {
      std::memcpy(to.data(), from.region->data + from.offset, bytes);
      if (transfer.map) convert_loaded(*transfer.map, to);
    } else if (transfer.map) {
      fill_past_edge(*transfer.map, to);
    }
  }
  return std::make_shared<const std::vector<std::byte>>(std::move(image));
}

/// Checks the mbarrier and the destination, and hands the delivery to the block that has both.
/// `reads` are bytes of the issuer's own shared memory that it comes from.
bool send(const Issuer& issuer, Delivery delivery, std::uint32_t barrier, Position reads = {}) {
  Warp& warp = issuer.warp;
  if (!attach_to_mbarrier(warp, delivery, barrier)) return false;
  Block& receiver = warp.block.owner_of(*warp.block.shared(barrier));
  if (reads.region != nullptr) {
    const ByteRange range{reads.offset, delivery.counted_bytes};
    check_async_read(warp, delivery, *reads.region, {&range, 1});
  }
  if (delivery.to != nullptr) {
    if (&warp.block.owner_of(*delivery.to) != &receiver)
      issuer.fail({BadBulkCopy::Why::barrier_elsewhere}, Fault::illegal_instruction);
    check_async_write(warp, delivery, *delivery.to, delivery.ranges);
  }
  delivery.past = warp.block.happens_before.past_of(warp.index, delivery.lanes);
  receiver.pending.add(std::make_unique<Delivery>(std::move(delivery)));
  ++warp.core.changes;
  return true;
}

void note_loaded(Warp& warp, const Delivery& load, const Transfer& transfer) {
  const bool all_are_set = std::ranges::all_of(load.in_global, [](const GlobalRanges& part) {
    return std::ranges::all_of(part.ranges,
                               [&](ByteRange range) { return are_set(*part.region, range); });
  });
  for (const ByteRange range : load.ranges) note_written(*load.to, range.offset, range.bytes);
  if (all_are_set) return;
  for (const auto& [offset, bytes, from, is_surplus] : transfer.pieces)
    note_copied_to_shared(warp, load, {from.region, load.to, from.offset, offset, bytes});
}

void reduce_in_global(Warp& warp, const AsyncOperation& store, const Transfer& transfer) {
  for (const auto& [offset, bytes, to, is_surplus] : transfer.pieces) {
    if (to.region == nullptr) continue;
    if (!is_surplus && !are_set(*to.region, {to.offset, bytes})) {
      const auto element = static_cast<std::uint32_t>(ptx::size_of(transfer.reduction->type));
      warp.core.checks.mistakes.add(
          {store.access.actor, Unwritten{.place = to.region->place,
                                         .offset = to.region->first + to.offset,
                                         .bytes = element,
                                         .used_at = store.access.actor.site}});
    }
    Grid& grid = warp.core.grid;
    const SpinLock lock(grid.atomic_lock(to.region->address + to.offset), grid.parallel);
    transfer.reduction->apply(to.region->data + to.offset, transfer.tile->data + offset, bytes);
  }
}

/// The bytes of global memory to which a store gives new values, in whole pieces.
std::vector<GlobalRanges> changed_by(Transfer store) {
  std::erase_if(store.pieces, [&](const Piece& piece) {
    const auto& [region, offset] = piece.other;
    return !store.reduction && region != nullptr &&
           std::memcmp(region->data + offset, store.tile->data + piece.offset, piece.bytes) == 0;
  });
  return ranges_in_global(store);
}

bool overlaps(const std::vector<GlobalRanges>& parts, const Region& region, ByteRange range) {
  return std::ranges::any_of(parts, [&](const GlobalRanges& part) {
    const auto next = std::ranges::upper_bound(part.ranges, range.offset, {}, &ByteRange::end);
    return part.region == &region && next != part.ranges.end() && next->offset < range.end();
  });
}

/// Stores the pieces, a run of adjacent ones in global memory at a time.
void store_in_global(Warp& warp, const AsyncOperation& store, const Transfer& transfer) {
  std::vector<std::byte> run;
  Position start;
  const auto flush = [&] {
    if (run.empty()) return;
    write_checked(warp, store, *start.region,
                  {start.offset, static_cast<std::uint32_t>(run.size())}, run.data());
    run.clear();
  };
  for (const auto& [offset, bytes, to, is_surplus] : transfer.pieces) {
    if (to.region == nullptr) continue;
    if (to.region != start.region || to.offset != start.offset + run.size()) flush();
    if (run.empty()) start = to;
    run.insert(run.end(), transfer.tile->data + offset, transfer.tile->data + offset + bytes);
  }
  flush();
}

void note_stored(Warp& warp, const AsyncOperation& store, const Transfer& transfer,
                 const std::vector<ByteRange>& ranges) {
  if (std::ranges::all_of(ranges,
                          [&](ByteRange range) { return are_set(*transfer.tile, range); })) {
    for (const auto& [region, rows] : store.in_global) {
      for (const ByteRange row : rows) note_written(*region, row.offset, row.bytes);
    }
    return;
  }
  // Only a map of wider elements than bytes says what the data is.
  const std::uint32_t element = transfer.map ? size_of(transfer.map->element) : 1;
  for (const auto& [offset, bytes, to, is_surplus] : transfer.pieces) {
    if (to.region == nullptr || is_surplus) continue;
    note_copied_to_global(warp, store, {transfer.tile, to.region, offset, to.offset, bytes},
                          element == 1 ? bytes : element);
  }
}

Delivery delivery_to(const Issuer& issuer, AsyncKind kind, Position to,
                     std::vector<std::byte> values, const std::optional<Reduction>& reduction) {
  Delivery delivery(kind, issuer.warp, issuer.instruction, lane_bit(issuer.lane));
  delivery.counted_bytes = values.size();
  delivery.access.reduces = reduction.has_value();
  delivery.reduction = reduction;
  delivery.to = to.region;
  if (to.region == nullptr || values.empty()) return delivery;
  delivery.ranges = {{to.offset, delivery.counted_bytes}};
  delivery.image = std::make_shared<const std::vector<std::byte>>(std::move(values));
  if (reduction && !are_set(*to.region, delivery.ranges.front())) {
    issuer.warp.report(issuer.instruction, issuer.lane,
                       Unwritten{.place = to.region->place,
                                 .offset = to.offset,
                                 .bytes = delivery.counted_bytes,
                                 .used_at = delivery.access.actor.site});
  }
  return delivery;
}

}  // namespace

void begin_load(const Issuer& issuer, const Transfer& transfer, const Completion& completion) {
  Warp& warp = issuer.warp;
  Delivery load(AsyncKind::bulk_load, warp, issuer.instruction, lane_bit(issuer.lane));
  load.counted_bytes = transfer.counted_bytes;
  if (transfer.map) load.access.swizzle_bytes = transfer.map->swizzle_bytes();
  load.ranges = ranges_in_tile(transfer, true);
  load.in_global = ranges_in_global(transfer);
  check_bulk_in_global(warp, load);
  count_bytes_moved(issuer, load, Operation::load);
  load.image = image_of_load(transfer, load.ranges);

  const unsigned blocks = warp.block.cluster.size();
  if (completion.multicast_mask && *completion.multicast_mask >> blocks != 0) {
    issuer.fail({BadBulkCopy::Why::multicast_mask, *completion.multicast_mask, blocks},
                Fault::illegal_instruction);
  }
  std::vector<Region*> tiles;
  for_each_lane(completion.multicast_mask.value_or(1), [&](unsigned rank) {
    const auto at_receiver = [&](Address address) -> std::uint32_t {
      return completion.multicast_mask && blocks > 1 ? shared_address::in_rank(address, rank)
                                                     : address;
    };
    if (transfer.tile != nullptr) load.to = warp.block.shared(at_receiver(transfer.tile->address));
    if (!send(issuer, load, at_receiver(completion.barrier)) || load.to == nullptr) return;
    tiles.push_back(load.to);
    note_loaded(warp, load, transfer);
  });
  show_load(issuer, transfer.pieces, tiles);
}

void begin_store(const Issuer& issuer, const Transfer& transfer) {
  if (transfer.tile == nullptr) return;
  Warp& warp = issuer.warp;
  auto store = std::make_unique<BulkStore>(AsyncKind::bulk_store, warp, issuer.instruction,
                                           lane_bit(issuer.lane));
  store->access.reduces = transfer.reduction.has_value();
  store->in_global = ranges_in_global(transfer);
  for (const GlobalRanges& part : store->in_global) {
    if (part.region->place.allocation->kind != MemoryKind::constant) continue;
    warp.report(issuer.instruction, issuer.lane,
                BadAccess{.why = BadAccess::Why::constant, .place = part.region->place});
    throw Abort{Fault::illegal_address};
  }
  const std::vector<ByteRange> ranges = ranges_in_tile(transfer, false);
  check_async_read(warp, *store, *transfer.tile, ranges);
  std::optional<std::vector<GlobalRanges>> changed;  // Few stores clash, so it is found on demand.
  check_bulk_in_global(warp, *store, [&](const Region& region, ByteRange range) {
    if (!changed) changed = changed_by(transfer);
    return overlaps(*changed, region, range);
  });

  count_bytes_moved(issuer, *store, store->access.reduces ? Operation::atomic : Operation::store);
  show_store(issuer, transfer.pieces, *transfer.tile, store->access.reduces);
  (transfer.reduction ? reduce_in_global : store_in_global)(warp, *store, transfer);
  note_stored(warp, *store, transfer, ranges);
  warp.block.pending.add(std::move(store));
  ++warp.core.changes;
}

void begin_peer_copy(const Issuer& issuer, Position from, Position to, std::uint32_t bytes,
                     const std::optional<Reduction>& reduction, std::uint32_t barrier) {
  if (from.region == nullptr || bytes == 0) from = to = {};
  std::vector<std::byte> values(bytes);
  if (from.region != nullptr) std::memcpy(values.data(), from.region->data + from.offset, bytes);
  const Delivery copy = delivery_to(issuer, AsyncKind::peer_copy, to, std::move(values), reduction);
  if (!send(issuer, copy, barrier, from) || to.region == nullptr) return;
  std::vector<Piece> pieces;
  for (std::uint32_t done = 0; done < bytes; done += chunk_bytes) {
    pieces.push_back({from.offset + done, chunk_bytes, {to.region, to.offset + done}});
    note_copied_to_shared(
        issuer.warp, copy,
        {from.region, to.region, from.offset + done, to.offset + done, chunk_bytes});
  }
  show_store(issuer, pieces, *from.region, reduction.has_value());
}

void begin_peer_store(const Issuer& issuer, std::vector<std::byte> values, Position to,
                      const std::optional<Reduction>& reduction, std::uint32_t barrier) {
  const auto bytes = static_cast<std::uint32_t>(values.size());
  if (!send(issuer, delivery_to(issuer, AsyncKind::peer_store, to, std::move(values), reduction),
            barrier) ||
      to.region == nullptr)
    return;
  note_written(*to.region, to.offset, bytes);
  for_each_aligned_piece(*to.region, issuer.lane, {to.offset, bytes}, [&](AccessGroup group) {
    const Request request{.space = Space::shared,
                          .operation = reduction ? Operation::atomic : Operation::store,
                          .bytes = bytes};
    issuer.warp.core.observers.access(issuer.warp, issuer.instruction, request, group);
  });
}

}  // namespace course::sim
