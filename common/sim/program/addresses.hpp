/// @file
/// The formats of addresses in shared memory, in local memory and of functions.
///
/// Each address carries its provenance, the variable that it was derived from, so that an overrun
/// from one array into the next is still an overrun. Its low bits hold the true offset, which keeps
/// alignment and banks right. That offset is biased, so a negative index does not borrow from the
/// fields above it.
///
/// The top four bits of a generic address name its window: 1 is local memory, 2 is shared memory
/// and 3 is a function. Any other address is global.
#pragma once

#include <cstdint>

#include "sim/memory.hpp"

namespace course::sim {

/// Where an instruction looks for an address. `param` is a call's argument in a local frame.
enum class Space : std::uint8_t { generic, global, shared, local, param };

inline constexpr Address local_window = Address{1} << 60;
inline constexpr Address shared_window = Address{2} << 60;
inline constexpr Address function_window = Address{3} << 60;

/// The largest stack holds no more return addresses than this.
inline constexpr std::size_t max_call_depth = 65536;

constexpr std::size_t align_up(std::size_t value, std::size_t alignment) {
  return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

constexpr Space space_of(Address generic) {
  if (generic >> 60 == local_window >> 60) return Space::local;
  return generic >> 60 == shared_window >> 60 ? Space::shared : Space::global;
}

/// A shared address has 32 bits. Its offset counts from the start of the block's shared memory.
///
///      31            20 19                    0
///     +----------------+-----------------------+
///     |  variable + 1  |     offset + bias     |
///     +----------------+-----------------------+
///
/// In a kernel that works with clusters, the top five bits are the rank of the block that owns the
/// variable. So an address means the same bytes in every block of the cluster, as on a GPU.
namespace shared_address {
inline constexpr std::uint32_t bias = 1 << 19, max_variables = 4094;
constexpr std::uint32_t make(std::uint32_t variable, std::uint32_t offset) {
  return ((variable + 1) << 20) + bias + offset;
}
constexpr std::uint32_t variable(Address address) {
  return (static_cast<std::uint32_t>(address) >> 20) - 1;
}

inline constexpr std::uint32_t rank_shift = 27, max_variables_in_cluster = 127;
/// No cluster has this rank. It stands for any greater one too.
inline constexpr std::uint32_t last_rank = 31;
constexpr std::uint32_t rank(Address address) {
  return static_cast<std::uint32_t>(address) >> rank_shift;
}
/// The same place in the block of that rank. The address may be generic.
constexpr Address in_rank(Address address, std::uint32_t owner) {
  return (address & ~(Address{last_rank} << rank_shift)) |
         Address{owner < last_rank ? owner : last_rank} << rank_shift;
}
}  // namespace shared_address

/// A local address is the sum of `make` and `frame_pointer`. The object is an index into
/// Program::local_objects. The frame's start and the offset count from the base of the thread's
/// stack.
///
///      63  60 59        46 45             26 25                0
///     +------+------------+-----------------+-------------------+
///     | 0001 |   object   |  frame's start  |   offset + bias   |
///     +------+------------+-----------------+-------------------+
namespace local_address {
inline constexpr std::uint32_t bias = 1 << 25, max_objects = 1 << 14, max_stack_bytes = 512 << 10;
constexpr Address make(std::uint32_t object, std::uint32_t offset_in_frame) {
  return local_window + (Address{object} << 46) + bias + offset_in_frame;
}
constexpr Address frame_pointer(std::uint32_t frame) { return (Address{frame} << 26) + frame; }
constexpr std::uint32_t object(Address address) { return address >> 46 & (max_objects - 1); }
constexpr std::uint32_t frame(Address address) { return address >> 26 & 0xfffff; }
constexpr std::int64_t offset(Address address) {
  return static_cast<std::int64_t>(address & (2 * bias - 1)) - bias;
}
}  // namespace local_address

}  // namespace course::sim
