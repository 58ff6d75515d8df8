/// \file
/// What can be learnt about ordinary host memory, of which the device keeps no record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace course::device {

/// The space from an address to the end of the heap block, stack frame or variable that holds it.
/// It may be larger than what the program asked for.
struct Room {
  std::size_t bytes = 0;
  std::string what;  ///< "block from malloc, new or a std::vector"
};

/// The room at `address`, if that is known to be less than `wanted`.
std::optional<Room> room_if_less_than(std::uintptr_t address, std::size_t wanted);

/// Whether the page of this address belongs to the process.
bool is_mapped(std::uintptr_t address);

/// Copies from an address that may be wild. False if it is.
bool read_if_readable(std::uintptr_t address, void* to, std::size_t bytes);

}  // namespace course::device
