/// @file
/// A stretch of memory that an access must stay inside.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "sim/program/addresses.hpp"
#include "sim/program/program.hpp"
#include "sim/shadow/shadow_memory.hpp"
#include "sim/shadow/signals.hpp"

namespace course::sim {

class AccessLog;
class AsyncShadow;

/// Names a buffer or a variable. Unlike a Region, it stays valid after its block has ended.
struct Place {
  Space space = Space::global;
  Allocation* allocation = nullptr;
  const SharedVariable* variable = nullptr;
  std::size_t bytes = 0;
  /// The block of the cluster that holds a shared variable. It is empty if the block has no peers.
  std::optional<std::uint8_t> rank;

  [[nodiscard]] const void* identity() const {
    return allocation != nullptr ? static_cast<const void*>(allocation) : variable;
  }
};

/// What is known of one byte of shared or local memory.
enum class ByteState : std::uint8_t { unwritten, written, tainted };

/// A buffer (or 2 GiB of one), a shared variable, or the stacks of a warp's threads.
struct Region {
  Place place;
  Address address = 0;
  std::uint32_t bytes = 0;
  std::size_t first = 0;  ///< Where it starts in its allocation, or in the block's shared memory.
  std::byte* data = nullptr;

  ByteState* states = nullptr;       ///< Shared and local memory only.
  std::int64_t undefined_bytes = 0;  ///< Shared memory: how many states are not `written`.

  /// Null for constant and local memory, where nothing can race.
  std::unique_ptr<ShadowMemory> shadow;
  AccessLog* access_log = nullptr;      ///< Only for shared memory that no peer can reach.
  bool has_async_accesses = false;      ///< Bulk copies or wgmma may reach it.
  AsyncShadow* async_shadow = nullptr;  ///< Set if it is such a region of shared memory.
  /// No store of this launch goes through a pointer to it, so its reads need no race check.
  bool read_only = false;
  bool was_written = false;  ///< Global memory only. Cores set it atomically.
};

inline SignalPlace signal_place(const Region& region, std::uint32_t offset) {
  return {(region.address + offset) / 4, region.place.space == Space::shared};
}

}  // namespace course::sim
