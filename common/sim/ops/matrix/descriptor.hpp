/// @file
/// The matrix descriptor of wgmma, which says where a tile's elements are in shared memory.
#pragma once

#include <cstdint>

#include "sim/program/addresses.hpp"

namespace course::sim::matrix {

/// A tile is read in chunks of this many bytes, which a swizzle moves as a whole.
inline constexpr std::uint32_t chunk_bytes = 16;

/// The start and the two offsets count chunks.
///
///      63  62    51  49    45      32    29       16    13     0
///     +-------+--+------+--+----------+--+-----------+--+--------+
///     |swizzle|  | base |  |  stride  |  |  leading  |  | start  |
///     +-------+--+------+--+----------+--+-----------+--+--------+
class Descriptor {
 public:
  explicit Descriptor(std::uint64_t bits) : bits_(bits) {}

  [[nodiscard]] std::uint32_t start() const { return bytes_at(0); }
  /// In a K-major tile, the bytes from one group of 8 lines to the next.
  [[nodiscard]] std::uint32_t stride() const { return bytes_at(32); }
  /// The width of a swizzled row: 32, 64 or 128. It is 0 if there is no swizzle.
  [[nodiscard]] std::uint32_t swizzle_bytes() const {
    return bits_ >> 62 == 0 ? 0 : 256 >> (bits_ >> 62);
  }
  /// Which 128 bytes of 1024 the swizzle's pattern begins at.
  [[nodiscard]] std::uint32_t base_offset() const { return bits_ >> 49 & 7; }

  /// Whether the leading offset plays a part in the addresses of so many lines.
  [[nodiscard]] bool uses_leading(bool is_mn_major, unsigned lines) const {
    return swizzle_bytes() == 0 || (is_mn_major && 2 * lines > swizzle_bytes());
  }
  /// Whether the start came from a simulated shared address whose high bits were not masked off.
  /// They then lie on the leading offset: see program/addresses.hpp.
  [[nodiscard]] bool has_provenance() const {
    return (bits_ & shared_address::bias / chunk_bytes) != 0;
  }

  /// In a K-major tile, the address of one half of the 32 bytes of a line. A line is a row of A or
  /// a column of B.
  [[nodiscard]] std::uint32_t along_k(unsigned line, unsigned half) const {
    const std::uint32_t group = start() + line / 8 * stride();
    if (swizzle_bytes() == 0) return swizzled(group + line % 8 * chunk_bytes + half * leading());
    return swizzled(group + line % 8 * swizzle_bytes() + half * chunk_bytes);
  }

  /// In an MN-major tile, the address of element `k` of eight lines, from `line` on.
  [[nodiscard]] std::uint32_t across_k(unsigned line, unsigned k) const {
    const std::uint32_t width = swizzle_bytes(), byte = 2 * line;
    if (width == 0)
      return swizzled(start() + line / 8 * stride() + k % 8 * chunk_bytes + k / 8 * leading());
    return swizzled(start() + byte / width * leading() + byte % width + k % 8 * width +
                    k / 8 * stride());
  }

 private:
  static constexpr std::uint32_t field_mask = 0x3fff;

  [[nodiscard]] std::uint32_t bytes_at(unsigned bit) const {
    return (bits_ >> bit & field_mask) * chunk_bytes;
  }
  [[nodiscard]] std::uint32_t leading() const { return bytes_at(16); }

  /// A swizzle flips bits 4 to 6 of an address, or some of them, by its bits 7 to 9.
  [[nodiscard]] std::uint32_t swizzled(std::uint32_t address) const {
    const std::uint32_t flipped = swizzle_bytes() == 0 ? 0 : swizzle_bytes() - chunk_bytes;
    return address ^ (((address >> 7) - base_offset()) << 4 & flipped);
  }

  std::uint64_t bits_;
};

}  // namespace course::sim::matrix
