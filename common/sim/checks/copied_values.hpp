/// @file
/// Follows unset values through bulk copies, which move bytes without using them.
#pragma once

#include "sim/machine/pending_operations.hpp"

namespace course::sim {

/// Some bytes that a bulk copy moves. A null `from` stands for bytes that it makes up.
struct CopiedBytes {
  const Region* from = nullptr;
  Region* to = nullptr;
  std::uint32_t from_offset = 0, to_offset = 0, bytes = 0;
};

/// Whether all these bytes of global or shared memory have a value that is free of taint.
bool are_set(const Region& region, ByteRange range);

/// Records a copy to shared memory. Bytes that had no value are reported once they are used.
void note_copied_to_shared(Warp& warp, const AsyncOperation& copy, const CopiedBytes& bytes);

/// Records a copy from shared to global memory. That uses each element, unless only a part of it is
/// unset, as a struct's padding is.
void note_copied_to_global(Warp& warp, const AsyncOperation& copy, const CopiedBytes& bytes,
                           std::uint32_t element_bytes);

}  // namespace course::sim
