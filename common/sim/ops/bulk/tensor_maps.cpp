#include "sim/ops/bulk/tensor_maps.hpp"

#include <cstddef>
#include <cstring>

#include "sim/checks/async_access.hpp"
#include "sim/checks/async_global.hpp"
#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/ops/bulk/events.hpp"
#include "sim/ops/bulk/opcodes.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {
namespace {

bool is_valid(const TensorMap& map) {
  if (map.last_dimension >= TensorMap::max_rank || map.element > TensorElement::tf32_ftz ||
      map.interleave > 2 || map.swizzle > 3 || map.fills_with_nan > 1 ||
      map.address % chunk_bytes != 0)
    return false;
  for (unsigned dimension = 0; dimension < map.rank(); ++dimension) {
    if (map.box[dimension] - 1 >= TensorMap::max_box ||
        map.steps[dimension] - 1 >= TensorMap::max_step ||
        (dimension > 0 && map.strides[dimension - 1] % chunk_bytes != 0))
      return false;
  }
  const std::uint32_t row_bytes = map.box[0] * size_of(map.element);
  if (map.interleave != 0) return map.rank() >= 3;
  return row_bytes % chunk_bytes == 0 && (map.swizzle == 0 || row_bytes <= map.swizzle_bytes());
}

/// tensormap.replace, which is a store to one field.
void decode_replace(Decoder& decoder) {
  struct Field {
    std::string_view name;
    std::size_t offset, count;
  };
  static constexpr std::array<Field, 10> fields{{
      {"global_address", offsetof(TensorMap, address), 1},
      {"global_stride", offsetof(TensorMap, strides), TensorMap::max_rank - 1},
      {"global_dim", offsetof(TensorMap, sizes), TensorMap::max_rank},
      {"box_dim", offsetof(TensorMap, box), TensorMap::max_rank},
      {"element_stride", offsetof(TensorMap, steps), TensorMap::max_rank},
      {"rank", offsetof(TensorMap, last_dimension), 1},
      {"elemtype", offsetof(TensorMap, element), 1},
      {"interleave_layout", offsetof(TensorMap, interleave), 1},
      {"swizzle_mode", offsetof(TensorMap, swizzle), 1},
      {"fill_mode", offsetof(TensorMap, fills_with_nan), 1},
  }};
  const auto* field =
      std::ranges::find_if(fields, [&](const Field& each) { return decoder.take(each.name); });
  if (field == fields.end() || !decoder.take("tile") || !decoder.take("b1024"))
    decoder.unsupported();
  const ptx::Type type = decoder.take_type();
  const std::uint64_t index = field->count > 1 ? decoder.operand(1).bits : 0;
  if (index >= field->count) decoder.unsupported();
  Pointer to = decode_pointer(decoder, 0);
  const auto offset = static_cast<std::int32_t>(field->offset + index * ptx::size_of(type));
  to.address = sum_of(decoder, {to.address, offset});
  emit_store(decoder, {decoder.source(decoder.operand_count() - 1, type)}, type, to);
}

/// Sources: where to, and where from. The first lane copies the map for its warp.
void publish_map(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const unsigned lane = first_lane(lanes);
  std::array<std::byte, std::size_t{chunk_bytes} * warp_size> bytes{};
  for (std::uint32_t done = 0; done < sizeof(TensorMap); done += chunk_bytes) {
    const auto locate = [&](Address address, Operation operation) {
      return AddressResolver(
          warp, instruction,
          request_for_library(warp, lane, address + done, operation, chunk_bytes), lane_bit(lane));
    };
    const auto shared = static_cast<std::uint32_t>(warp.get(instruction.source(1), lane));
    AddressResolver from = locate(shared_window + shared, Operation::load);
    if (!from.next()) return;
    check_access(warp, instruction, from.group, AccessKind::read);
    std::memcpy(&bytes[std::size_t{lane} * chunk_bytes],
                from.group.region().data + from.group.offset(lane), chunk_bytes);
    AddressResolver to = locate(warp.get(instruction.source(0), lane), Operation::store);
    if (!to.next()) return;
    store_checked(warp, instruction, to.group, AccessKind::write, bytes.data());
    note_written(to.group);
  }
  ++warp.core.changes;
  warp.block.happens_before.sync_warp(warp.index, lanes, warp.alive);
  warp.block.happens_before.release_fence(warp.index, lanes, memory_options(instruction).scope);
}

void decode_tensormap(Decoder& decoder) {
  if (decoder.take("replace")) return decode_replace(decoder);
  for (const char* modifier :
       {"cp_fenceproxy", "global", "shared::cta", "tensormap::generic", "sync", "aligned"}) {
    if (!decoder.take(modifier)) decoder.unsupported();
  }
  const MemoryOptions options = take_memory_modifiers(decoder);
  const Slot to = sum_of(decoder, decode_address(decoder, decoder.operand(0), Space::global));
  const Slot from = sum_of(decoder, decode_address(decoder, decoder.operand(1), Space::shared));
  Instruction& copy = decoder.emit_converged(publish_map, {}, {to, from},
                                             decoder.constant(all_lanes, ptx::Type::b32));
  copy.options = std::bit_cast<std::uint32_t>(options);
  copy.taint_rule = TaintRule::use;
  copy.target = decoder.compiler().program().pattern_cache_entries++;
}

}  // namespace

TensorMap read_tensor_map(Issuer& issuer, Address address) {
  using enum BadBulkCopy::Why;
  if (space_of(address) != Space::global) issuer.fail({map_copied}, Fault::illegal_address);
  const auto [region, offset] = issuer.in_global(address, sizeof(TensorMap));
  if (region == nullptr)
    issuer.fail({map_not_in_gpu_memory, static_cast<std::int64_t>(address)},
                Fault::illegal_address);
  if (const auto skew = static_cast<std::int64_t>(address % TensorMap::alignment))
    issuer.fail({map_alignment, skew}, Fault::misaligned_address);

  Warp& warp = issuer.warp;
  const ByteRange range{offset, sizeof(TensorMap)};
  if (!holds_arguments(*region->place.allocation)) {
    if (!warp.program.proxies.fences_tensor_maps && was_stored_to(warp, *region, range))
      issuer.report({map_unfenced});
    for_each_aligned_piece(*region, issuer.lane, range, [&](AccessGroup group) {
      check_access(warp, issuer.instruction, group, AccessKind::read);
    });
    std::array<Piece, sizeof(TensorMap) / chunk_bytes> pieces;
    for (std::uint32_t chunk = 0; chunk < pieces.size(); ++chunk)
      pieces[chunk] = {0, chunk_bytes, {region, offset + chunk * chunk_bytes}};
    show_load(issuer, pieces, {});
  }

  TensorMap map;
  std::memcpy(&map, region->data + offset, sizeof map);
  if (!is_valid(map))
    issuer.fail({map_invalid, offset, 0, region->place}, Fault::illegal_instruction);
  return map;
}

void add_tensor_map_opcodes(OpcodeTable& table) { table["tensormap"] = decode_tensormap; }

}  // namespace course::sim
