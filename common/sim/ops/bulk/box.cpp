#include "sim/ops/bulk/box.hpp"

#include <algorithm>
#include <cstring>

namespace course::sim {
namespace {

constexpr std::uint32_t tile_alignment = 128;

/// A swizzle exchanges the chunks of each 128 bytes, by the number that those have in shared
/// memory.
std::uint32_t swizzled(std::uint32_t address, std::uint32_t swizzle_bytes) {
  return swizzle_bytes == 0 ? address : address ^ (address >> 3 & (swizzle_bytes - chunk_bytes));
}

/// The offset just past the tensor's last element.
std::int64_t extent_of(const TensorMap& map) {
  std::uint64_t bytes = map.size(0) * map.unit_bytes();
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
    const std::int64_t at = std::int64_t{corner[dimension]} +
                            std::int64_t{row % map.taken(dimension)} * map.steps[dimension];
    if (at < 0 || at >= map.size(dimension)) return std::nullopt;
    address += at * map.strides[dimension - 1];
    row /= map.taken(dimension);
  }
  return address;
}

/// Adds the pieces of a box to a transfer, one chunk of the tile after another.
class BoxPlanner {
 public:
  BoxPlanner(Issuer& issuer, Transfer& transfer, bool stores)
      : issuer_(issuer), transfer_(transfer), map_(*transfer.map), stores_(stores) {}

  /// `tile` is the chunk's shared address before the swizzle, and `at` its offset in the row.
  void add_chunk(std::uint32_t tile, const std::optional<Address>& row, std::int64_t at) {
    const std::uint32_t offset = swizzled(tile, map_.swizzle_bytes()) - transfer_.tile->address;
    const std::int64_t left = map_.size(0) * map_.unit_bytes() - at;
    if (!row || at < 0 || left <= 0) return transfer_.pieces.push_back({offset, chunk_bytes});
    if (left >= chunk_bytes) return add_inside(offset, *row + at, chunk_bytes);
    const std::uint32_t element = size_of(map_.element);
    for (std::uint32_t done = 0; done < chunk_bytes; done += element) {
      const Address address = *row + at + done;
      if (done < left) {
        add_inside(offset + done, address, element);
      } else {
        // A GPU stores the whole chunk in which a row ends.
        const Position surplus = stores_ ? issuer_.in_global(address, element) : Position{};
        transfer_.pieces.push_back({offset + done, element, surplus, true});
      }
    }
  }

 private:
  void add_inside(std::uint32_t offset, Address address, std::uint32_t bytes) {
    transfer_.pieces.push_back({offset, bytes, issuer_.in_global(address, bytes)});
    if (transfer_.pieces.back().other.region != nullptr) return;
    const auto reach = static_cast<std::int64_t>(address + bytes - 1 - map_.address);
    issuer_.reject_global(address, map_.address,
                          {BadBulkCopy::Why::map_overrun, reach, extent_of(map_)});
  }

  Issuer& issuer_;
  Transfer& transfer_;
  const TensorMap& map_;
  const bool stores_;
};

}  // namespace

Transfer plan_box(Issuer& issuer, const TensorMap& map, const Coordinates& corner, Address tile,
                  bool stores) {
  using enum BadBulkCopy::Why;
  const std::uint32_t unit = map.unit_bytes(), row_bytes = map.taken(0) * unit;
  const std::int64_t row_start = std::int64_t{corner[0]} * unit;
  if (row_start % chunk_bytes != 0)
    issuer.fail({box_alignment, corner[0], unit}, Fault::illegal_instruction);
  std::uint64_t rows = 1;
  for (unsigned dimension = 1; dimension < map.rank(); ++dimension) rows *= map.taken(dimension);
  // A row that is narrower than its swizzle still takes up that width, unless it is interleaved.
  const std::uint32_t pitch =
      map.interleave != 0 ? row_bytes : std::max(row_bytes, map.swizzle_bytes());
  const std::uint64_t tile_bytes = align_up(rows * pitch, map.swizzle_bytes());
  const Position start =
      issuer.in_shared(tile, std::min<std::uint64_t>(tile_bytes, 1 << 30), tile_alignment);
  Transfer transfer{.tile = start.region,
                    .counted_bytes = static_cast<std::uint32_t>(rows * row_bytes),
                    .map = map};
  if (start.region == nullptr) return transfer;
  if (const std::uint32_t pattern = 8 * map.swizzle_bytes(); pattern != 0 && tile % pattern != 0)
    issuer.report({swizzle_offset, static_cast<std::int64_t>(tile % pattern), pattern});

  transfer.pieces.reserve(transfer.counted_bytes / chunk_bytes);
  BoxPlanner planner(issuer, transfer, stores);
  const std::uint32_t skipped = map.interleave != 0 ? (map.steps[0] - 1) * unit : 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::optional<Address> row_address = address_of_row(map, corner, row);
    for (std::uint32_t done = 0; done < row_bytes; done += chunk_bytes) {
      planner.add_chunk(tile + row * pitch + done, row_address,
                        row_start + done + (skipped == 0 ? 0 : done / unit * skipped));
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
    // It rounds to the nearest tf32, with ties to even.
    bits = (bits & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : bits + 0xfff + (bits >> 13 & 1);
    bits &= ~0x1fffU;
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
                                                          : is_wide_integer && type != s64;
  if (!exists) return std::nullopt;
  return Reduction{operation, type,
                   map.element == TensorElement::f32 || map.element == TensorElement::tf32};
}

}  // namespace course::sim
