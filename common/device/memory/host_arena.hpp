/// \file
/// The addresses of pinned and managed memory.
#pragma once

#include "device/host/range_map.hpp"

#include <cstddef>
#include <vector>

namespace course::device {

/// Takes buffers from a few large blocks of reserved addresses, so that one filter can tell which
/// system calls are given such a buffer. No address is handed out twice.
class HostArena {
 public:
  /// A page on either side stays inaccessible, so that a stray access by the host faults and can be
  /// explained. Null if this computer cannot provide the memory.
  std::byte* allocate(std::size_t bytes);
  /// Gives the memory back, and makes its pages inaccessible too.
  static void release(void* data, std::size_t bytes);

  /// The block that a buffer was taken from.
  [[nodiscard]] AddressRange block_of(std::uintptr_t address) const;

 private:
  bool reserve_block(std::size_t at_least);

  std::vector<AddressRange> blocks_;
  AddressRange unused_;  ///< The rest of the last block
};

}  // namespace course::device
