/// \file
/// The calls of the stream-ordered allocator.
#pragma once

#include "device/calls/api_call.hpp"
#include "device/calls/hints.hpp"

#include <algorithm>
#include <cstddef>

namespace course::device {

/// What matters of a cudaMemPoolProps or a CUmemPoolProps.
struct PoolProperties {
  unsigned allocation_type = 0, handle_types = 0;
  Place place;
  std::size_t max_bytes = 0;
  bool has_reserved_bytes = false;  ///< Some are not 0
};
PoolProperties pool_properties(const auto& given) {
  return {unsigned(given.allocType), unsigned(given.handleTypes), place_of(given.location),
          given.maxSize, std::ranges::count(given.reserved, 0) != std::ssize(given.reserved)};
}

/// Fails unless these describe memory on the machine's one GPU that is not shared with others.
void check_pool_properties(const PoolProperties& properties);
void create_pool(ApiCall& call, PoolHandle* pool, const PoolProperties& properties);
void trim_pool(ApiCall& call, PoolHandle pool);

void allocate_from_pool(ApiCall& call, void** pointer, std::size_t bytes, PoolHandle handle,
                        StreamHandle stream);
void free_to_pool(ApiCall& call, void* pointer, StreamHandle handle);

/// `value` points to an int or to 64 bits, as the attribute demands.
void set_pool_attribute(ApiCall& call, PoolHandle pool, PoolAttribute attribute, const void* value);
void read_pool_attribute(ApiCall& call, PoolHandle pool, PoolAttribute attribute, void* value);
/// A pool's own GPU can always use it, and there is no other. So this only checks the request.
void check_pool_access(Place place, unsigned flags);

}  // namespace course::device
