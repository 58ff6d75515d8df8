/// @file
/// libcu++'s atomics on one or two bytes.
///
/// A GPU has no such instructions, so the library loads the enclosing word and swaps it with
/// atom.cas. The rest of that word may be unset, may belong to another thread, or may lie past the
/// end of the buffer. So only the bytes that the program means are checked.
#pragma once

#include "sim/ops/memory/memory_access.hpp"

namespace course::sim {

/// If the `ld` or the `atom.cas` is part of such an atomic, these emit it and return true.
bool try_emit_subword_load(Decoder& decoder, MemoryOptions options);
bool try_emit_subword_swap(Decoder& decoder, MemoryOptions options);

}  // namespace course::sim
