// cp.async.bulk and cp.reduce.async.bulk, with and without a tensor map; st.async and red.async.

#include <algorithm>
#include <cstring>

#include "sim/compile/function_compiler.hpp"
#include "sim/ops/bulk/box.hpp"
#include "sim/ops/bulk/opcodes.hpp"
#include "sim/ops/bulk/tensor_maps.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {
namespace {

/// Instruction::options of these instructions.
struct BulkOptions {
  bool reduces = false, multicasts = false;
  AtomicOperation operation{};
  ptx::Type type = ptx::Type::b32;

  [[nodiscard]] std::optional<Reduction> reduction() const {
    return reduces ? std::optional(Reduction{operation, type, type == ptx::Type::f32})
                   : std::nullopt;
  }
};

/// The sources of every copy. A tensor copy has its coordinates from `size` on, and `other` is then
/// the address of its map.
enum CopySource : unsigned { tile_source, other_source, barrier_source, mask_source, size_source };

BulkOptions options_of(const Issuer& issuer) {
  return std::bit_cast<BulkOptions>(issuer.instruction.options);
}

Completion completion_of(const Issuer& issuer) {
  Completion completion{static_cast<std::uint32_t>(issuer.source(barrier_source))};
  if (options_of(issuer).multicasts) completion.multicast_mask = issuer.source(mask_source);
  return completion;
}

std::uint32_t size_of_copy(const Issuer& issuer) {
  const auto bytes = static_cast<std::uint32_t>(issuer.source(size_source));
  if (bytes % chunk_bytes != 0) issuer.report({BadBulkCopy::Why::size, bytes});
  return bytes;
}

Transfer plan_plain_copy(Issuer& issuer) {
  using enum BadBulkCopy::Why;
  const std::uint32_t counted = size_of_copy(issuer), bytes = counted - counted % chunk_bytes;
  const Position tile = issuer.in_shared(issuer.source(tile_source), bytes, chunk_bytes);
  const Address start = issuer.source(other_source);
  if (const auto skew = static_cast<std::int64_t>(start % chunk_bytes))
    issuer.fail({global_alignment, skew, chunk_bytes}, Fault::misaligned_address);
  Transfer transfer{
      .tile = tile.region, .counted_bytes = counted, .reduction = options_of(issuer).reduction()};
  if (tile.region == nullptr) return transfer;
  transfer.pieces.reserve(bytes / chunk_bytes);
  for (std::uint32_t done = 0; done < bytes; done += chunk_bytes) {
    const Position other = issuer.in_global(start + done, chunk_bytes);
    if (other.region == nullptr)
      issuer.reject_global(start + done, start, {global_overrun, 0, bytes});
    transfer.pieces.push_back({tile.offset + done, chunk_bytes, other});
  }
  return transfer;
}

Transfer plan_tensor_copy(Issuer& issuer, bool stores) {
  using enum BadBulkCopy::Why;
  const TensorMap map = read_tensor_map(issuer, issuer.source(other_source));
  const unsigned given = issuer.instruction.sources - size_source;
  if (given != map.rank()) issuer.fail({rank, given, map.rank()}, Fault::illegal_instruction);
  Coordinates corner{};
  for (unsigned dimension = 0; dimension < given; ++dimension) {
    corner[dimension] = static_cast<std::int32_t>(issuer.source(size_source + dimension));
    if (stores && corner[dimension] < 0)
      issuer.fail({negative_store, corner[dimension], dimension}, Fault::illegal_instruction);
  }
  Transfer transfer = plan_box(issuer, map, corner, issuer.source(tile_source), stores);
  if (const BulkOptions options = options_of(issuer); options.reduces) {
    transfer.reduction = reduction_of(map, options.operation);
    if (!transfer.reduction) issuer.fail({reduction_type}, Fault::illegal_instruction);
  }
  return transfer;
}

void load_in_bulk(Issuer& issuer) {
  begin_load(issuer, plan_plain_copy(issuer), completion_of(issuer));
}
void store_in_bulk(Issuer& issuer) { begin_store(issuer, plan_plain_copy(issuer)); }
void load_tensor(Issuer& issuer) {
  begin_load(issuer, plan_tensor_copy(issuer, false), completion_of(issuer));
}
void store_tensor(Issuer& issuer) { begin_store(issuer, plan_tensor_copy(issuer, true)); }

void copy_to_peer(Issuer& issuer) {
  const std::uint32_t bytes = size_of_copy(issuer) & -chunk_bytes;
  const Position to = issuer.in_shared(issuer.source(tile_source), bytes, chunk_bytes);
  const Position from = issuer.in_shared(issuer.source(other_source), bytes, chunk_bytes);
  begin_peer_copy(issuer, from, to, bytes, options_of(issuer).reduction(),
                  issuer.source(barrier_source));
}

/// Sources: where to, the values, and the mbarrier.
void store_to_peer(Issuer& issuer) {
  const BulkOptions options = options_of(issuer);
  const std::size_t count = issuer.instruction.sources - 2U, size = ptx::size_of(options.type);
  std::vector<std::byte> values(count * size);
  for (unsigned part = 0; part < count; ++part) {
    const std::uint64_t value = issuer.source(1 + part);
    std::memcpy(&values[part * size], &value, size);
  }
  const Position to = issuer.in_shared(issuer.source(0), values.size(), values.size());
  begin_peer_store(issuer, std::move(values), to, options.reduction(), issuer.source(1 + count));
}

template <void (*Begin)(Issuer&)>
void each_issuer(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    Issuer issuer(warp_of(registers), instruction, lane);
    Begin(issuer);
  });
}

/// CUTLASS lets a whole warp run each tensor store with the same operands, and ptxas makes one
/// store of that. So a lane that repeats the first is left out. Each reduction has an effect of its
/// own.
template <void (*Begin)(Issuer&)>
void each_distinct_store(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const unsigned first = first_lane(lanes);
  LaneMask distinct =
      std::bit_cast<BulkOptions>(instruction.options).reduces ? lanes : lane_bit(first);
  for_each_lane(lanes & ~distinct, [&](unsigned lane) {
    for (unsigned source = 0; source < instruction.sources; ++source) {
      const Slot slot = instruction.source(source);
      if (registers.get(slot, lane) != registers.get(slot, first)) distinct |= lane_bit(lane);
    }
  });
  each_issuer<Begin>(instruction, registers, distinct);
}

void commit_stores(const Instruction&, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.block.pending.commit(warp, lanes, AsyncKind::bulk_store);
}

void wait_for_stores(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.block.pending.wait(warp, lanes, AsyncKind::bulk_store, instruction.offset);
}

void wait_for_reads(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.block.pending.wait_until_read(warp, lanes, instruction.offset);
}

Slot address_at(Decoder& decoder, std::size_t index, Space space) {
  ptx::Operand address = decoder.operand(index);
  // The coordinates of a tensor copy stand beside the address of its map.
  if (address.elements.size() == 2) address.elements.pop_back();
  return sum_of(decoder, decode_address(decoder, address, space));
}

void emit_async(Decoder& decoder, Handler run, const std::vector<Slot>& sources,
                BulkOptions options) {
  Program& program = decoder.compiler().program();
  program.uses_async_proxy = program.orders_some_threads = true;
  Instruction& instruction = decoder.emit(run, {}, sources);
  instruction.options = std::bit_cast<std::uint32_t>(options);
  instruction.taint_rule = TaintRule::use;
  instruction.target = program.pattern_cache_entries++;
}

/// Takes the operation of a reduction, and the type unless a tensor map gives it.
BulkOptions take_reduction(Decoder& decoder, bool has_type) {
  const std::optional<AtomicOperation> operation = take_atomic_operation(decoder);
  if (!operation || *operation >= AtomicOperation::exch) decoder.unsupported();
  decoder.take("noftz");
  return {.reduces = true,
          .operation = *operation,
          .type = has_type ? decoder.take_type() : ptx::Type::b32};
}

void decode_copy_in_bulk(Decoder& decoder) {
  const auto take_space = [&] {
    const auto space = decoder.take_one_of({"global", "shared::cta", "shared::cluster"});
    if (!space) decoder.unsupported();
    return *space == 0 ? Space::global : Space::shared;
  };
  const Space to = take_space(), from = take_space();
  const bool stores = to == Space::global, is_tensor = decoder.take("tensor");
  if (!decoder.take(stores ? "bulk_group" : "mbarrier::complete_tx::bytes")) decoder.unsupported();
  BulkOptions options =
      decoder.take("reduce") ? take_reduction(decoder, !is_tensor) : BulkOptions{};
  options.multicasts = decoder.take("multicast::cluster");
  decoder.take("L2::cache_hint");

  const std::size_t other = stores ? 0 : 1, barrier = is_tensor ? 2 : 3;
  const Slot none = decoder.constant(0, ptx::Type::u32);
  std::vector<Slot> sources{
      address_at(decoder, 1 - other, Space::shared),
      address_at(decoder, other,
                 is_tensor ? Space::generic
                 : stores  ? to
                           : from),
      stores ? none : address_at(decoder, barrier, Space::shared),
      options.multicasts ? decoder.source(barrier + 1, ptx::Type::u16) : none};
  if (!is_tensor) {
    sources.push_back(decoder.source(2, ptx::Type::u32));
    return emit_async(decoder,
                      stores                  ? each_distinct_store<store_in_bulk>
                      : from == Space::global ? each_issuer<load_in_bulk>
                                              : each_issuer<copy_to_peer>,
                      sources, options);
  }
  decoder.take("tile");
  const auto last_dimension = decoder.take_one_of({"1d", "2d", "3d", "4d", "5d"});
  const std::vector<ptx::Operand>& parts = decoder.operand(other).elements;
  if (!last_dimension || parts.size() != 2 || parts[1].elements.size() != *last_dimension + 1)
    decoder.unsupported();
  for (const ptx::Operand& coordinate : parts[1].elements)
    sources.push_back(decoder.source(coordinate, ptx::Type::s32));
  emit_async(decoder, stores ? each_distinct_store<store_tensor> : each_issuer<load_tensor>,
             sources, options);
}

void decode_store_to_peer(Decoder& decoder) {
  if (!decoder.take("mbarrier::complete_tx::bytes")) decoder.unsupported();
  const Space space = take_memory_modifiers(decoder).space;
  decoder.take_one_of({"v2", "v4"});
  const BulkOptions options = decoder.instruction().opcode == "red"
                                  ? take_reduction(decoder, true)
                                  : BulkOptions{.type = decoder.take_type()};
  std::vector<Slot> sources = decoder.sources(1, options.type);
  const std::size_t size = ptx::size_of(options.type), bytes = sources.size() * size;
  if (size < 4 || size > 8 || !std::has_single_bit(bytes)) decoder.unsupported();
  sources.insert(sources.begin(), address_at(decoder, 0, space));
  sources.push_back(address_at(decoder, 2, space));
  decoder.compiler().program().proxies.stores_words = true;
  emit_async(decoder, each_issuer<store_to_peer>, sources, options);
}

}  // namespace

bool try_decode_bulk(Decoder& decoder) {
  const std::string_view opcode = decoder.instruction().opcode;
  if ((opcode == "st" || opcode == "red") && decoder.take("async")) {
    decode_store_to_peer(decoder);
    return true;
  }
  if (opcode != "cp" || !decoder.take("bulk")) return false;
  decoder.take("async");
  if (decoder.take("commit_group")) {
    decoder.emit(commit_stores, {}, {});
  } else if (decoder.take("wait_group")) {
    decoder.emit(decoder.take("read") ? wait_for_reads : wait_for_stores, {}, {}).offset =
        static_cast<std::int32_t>(decoder.operand(0).bits);
  } else if (decoder.has("prefetch")) {
    for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
  } else {
    decode_copy_in_bulk(decoder);
  }
  return true;
}

}  // namespace course::sim
