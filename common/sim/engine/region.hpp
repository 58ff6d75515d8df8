/// @file
/// A stretch of memory that an access must stay inside.
#pragma once

#include <cstdint>
#include <memory>

#include "sim/checks/shadow.hpp"
#include "sim/engine/addresses.hpp"
#include "sim/engine/program.hpp"

namespace course::sim {

class Backlog;

/// Which buffer or variable, in a form that outlasts the block that met it.
struct Place {
  Space space = Space::global;
  Allocation* allocation = nullptr;
  const SharedVariable* variable = nullptr;
  std::size_t bytes = 0;

  [[nodiscard]] const void* identity() const {
    return allocation != nullptr ? static_cast<const void*>(allocation) : variable;
  }
};

/// What is known of one byte of shared or local memory.
enum class ByteState : std::uint8_t { unwritten, written, suspect };

/// A buffer (or 2 GiB of one), a shared variable, or the stacks of a warp's threads.
struct Region {
  Place place;
  Address address = 0;
  std::uint32_t bytes = 0;
  std::size_t first = 0;  ///< Where it starts in its allocation, or in the block's shared memory.
  std::byte* data = nullptr;

  ByteState* states = nullptr;  ///< Shared and local memory only.
  std::int64_t unclean = 0;     ///< Shared memory: how many states are not `written`.

  std::unique_ptr<Shadow> shadow;  ///< Null if nothing can race here.
  Backlog* backlog = nullptr;      ///< Shared memory only.
  bool read_only = false;          ///< No store of this launch is aimed at it.
};

}  // namespace course::sim
