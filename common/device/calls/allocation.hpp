/// \file
/// Calls that allocate, register and free memory.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>

namespace course::device {

/// Whether a call is the right one to free this kind of allocation.
using CanFree = bool (*)(const sim::Allocation&);

/// Stores the new pointer in `*result`. A leak's finding names the call by `allocator`.
void allocate_into(ApiCall& call, void** result, std::size_t bytes, sim::MemoryKind kind,
                   const char* allocator, unsigned flags = 0);
/// Pins memory that the program has allocated itself.
void register_host(ApiCall& call, void* pointer, std::size_t bytes, unsigned flags);
void unregister_host(ApiCall& call, void* pointer);
/// Allocates device memory for rows that each start at an aligned address. Returns their pitch.
std::size_t allocate_rows(ApiCall& call, void** result, std::size_t width, std::size_t rows,
                          const char* allocator);
/// The pinned or registered allocation that holds this byte. Throws Failure if there is none.
const sim::Allocation& page_locked_buffer(ApiCall& call, const void* pointer);
/// The flags that such memory, or managed memory, was allocated with.
unsigned host_flags(ApiCall& call, const void* pointer);
/// Waits for the whole GPU first, so that nothing can still be using the memory. It does not wait
/// for memory from a pool: there the program must have waited.
void wait_and_free(ApiCall& call, void* pointer, CanFree can_free);

/// These take effect in stream order.
void allocate_in_stream(ApiCall& call, void** result, std::size_t bytes, PoolHandle pool,
                        StreamHandle handle);
void free_in_stream(ApiCall& call, void* pointer, StreamHandle handle);

}  // namespace course::device
