#include "sim/ops/bulk/box.hpp"

#include <algorithm>
#include <cstring>

namespace course::sim {
namespace {

constexpr std::uint32_t tile_alignment = 128;

/// A swizzle exchanges the chunks of each 128 bytes, by the number that those have in shared memory.
std::uint32_t swizzled(std::uint32_t address, std::uint32_t swizzle_bytes) {
  return swizzle_bytes == 0 ? address : address ^ (address >> 3 & (swizzle_bytes - chunk_bytes));
}

/// The offset just past the tensor's last element.
std::int64_t extent_of(const TensorMap& map) {
  std::uint64_t bytes = map.size(0) * size_of(map.element);
  for (unsigned dimension = 1; dimension < map.rank(); ++dimension)
    bytes += (map.size(dimension) - 1) * map.strides[dimension - 1];
  return static_cast<std::int64_t>(bytes);
}

/// The address of a row of the box, which are numbered in the order of the tile. Empty if the row
/// lies outside the tensor.
std::optional<Address> address_of_row(const TensorMap& map, const Coordinates& corner,
                                      std::uint32_t row) {
  Address address = map.address;
  for (unsigned dimension = 1; dimension < map.rank(); ++dimension) {
    const std::int64_t at =
        std::int64_t{corner[dimension]} + std::int64_t{row % map.taken(dimension)} * map.steps[dimension];
    if (at < 0 || at >= map.size(dimension)) return std::nullopt;
    address += at * map.strides[dimension - 1];
    row /= map.taken(dimension);
  }
  return address;
}

}  // namespace

Transfer plan_box(Issuer& issuer, const TensorMap& map, const Coordinates& corner, Address tile) {
  using enum BadBulkCopy::Why;
  const std::uint32_t element = size_of(map.element), row_bytes = map.box[0] * element;
  if (map.interleave != 0) throw Unsupported("interleaved tensor maps");
  if (corner[0] * std::int64_t{element} % chunk_bytes != 0)
    issuer.fail({box_alignment, corner[0], element}, Fault::illegal_instruction);
  std::uint64_t rows = 1;
  for (unsigned dimension = 1; dimension < map.rank(); ++dimension) rows *= map.taken(dimension);
  const std::uint32_t pitch = std::max(row_bytes, map.swizzle_bytes());
  const auto tile_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(rows * pitch, 1 << 30));
  const Position start = issuer.in_shared(tile, tile_bytes, tile_alignment);
  Transfer transfer{.tile = start.region,
                    .counted_bytes = static_cast<std::uint32_t>(rows * row_bytes),
                    .map = map};
  if (start.region == nullptr) return transfer;
  if (const std::uint32_t pattern = 8 * map.swizzle_bytes(); pattern != 0 && tile % pattern != 0)
    issuer.report({swizzle_offset, static_cast<std::int64_t>(tile % pattern), pattern});

  transfer.pieces.reserve(transfer.counted_bytes / chunk_bytes);
  const std::int64_t tensor_row_bytes = map.size(0) * element;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::optional<Address> row_address = address_of_row(map, corner, row);
    for (std::uint32_t done = 0, bytes = 0; done < row_bytes; done += bytes) {
      const std::int64_t at = std::int64_t{corner[0]} * element + done;
      const std::int64_t chunk_start = at - done % chunk_bytes;
      const bool is_cut = chunk_start < tensor_row_bytes && tensor_row_bytes < chunk_start + chunk_bytes;
      bytes = is_cut ? element : chunk_bytes;
      const std::uint32_t address = swizzled(tile + row * pitch + done, map.swizzle_bytes());
      Piece& piece = transfer.pieces.emplace_back(address - start.region->address, bytes);
      if (!row_address || at < 0 || at >= tensor_row_bytes) continue;
      piece.other = issuer.in_global(*row_address + at, bytes);
      if (piece.other.region != nullptr) continue;
      const auto reach = static_cast<std::int64_t>(*row_address + at + bytes - 1 - map.address);
      issuer.reject_global(*row_address + at, map.address, {map_overrun, reach, extent_of(map)});
    }
  }
  return transfer;
}

void fill_past_edge(const TensorMap& map, std::span<std::byte> elements) {
  if (map.fills_with_nan == 0) return;
  constexpr std::uint16_t nan = 0x7ff7;
  for (std::size_t at = 0; at + sizeof nan <= elements.size(); at += sizeof nan)
    std::memcpy(&elements[at], &nan, sizeof nan);
}

void convert_loaded(const TensorMap& map, std::span<std::byte> elements) {
  if (map.element < TensorElement::tf32) return;
  for (std::size_t at = 0; at < elements.size(); at += sizeof(float)) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &elements[at], sizeof bits);
    bits = (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU;
    std::memcpy(&elements[at], &bits, sizeof bits);
  }
}

std::optional<Reduction> reduction_of(const TensorMap& map, AtomicOperation operation) {
  using enum ptx::Type;
  constexpr std::array types{u8, u16, u32, s32, u64, s64, f16, f32, f32, f64, bf16, f32, f32};
  const ptx::Type type = types.at(static_cast<std::size_t>(map.element));
  const bool is_wide_integer = type == u32 || type == s32 || type == u64 || type == s64;
  const bool exists = operation == AtomicOperation::add   ? type != u8 && type != u16 && type != s64
                      : operation <= AtomicOperation::max ? is_wide_integer || ptx::is_half(type)
                      : operation >= AtomicOperation::inc ? type == u32
                                                          : is_wide_integer;
  if (!exists) return std::nullopt;
  return Reduction{operation, type, map.element == TensorElement::f32};
}

}  // namespace course::sim
