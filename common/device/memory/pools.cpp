#include "device/memory/pools.hpp"

#include <algorithm>

namespace course::device {

PoolHandle Pools::create() {
  const auto pool = std::make_shared<Pool>();
  pool->attributes = {{PoolAttribute::reuse_follow_event_dependencies, 1},
                      {PoolAttribute::reuse_allow_opportunistic, 1},
                      {PoolAttribute::reuse_allow_internal_dependencies, 1}};
  return pools_.add(pool);
}

void Pools::destroy(PoolHandle handle) {
  require(handle != default_pool(), "The default pool cannot be destroyed.");
  pools_.remove(handle);
  if (current_ == handle) current_ = nullptr;
}

Pool& Pools::operator[](PoolHandle handle) {
  Pool& pool = pools_[handle];
  const std::uint64_t used = buffers_.bytes_in_pool(handle);
  pool.attributes[PoolAttribute::used_mem_current] = used;
  pool.attributes[PoolAttribute::reserved_mem_current] = used;
  for (const auto high : {PoolAttribute::used_mem_high, PoolAttribute::reserved_mem_high}) {
    pool.attributes[high] = std::max(pool.attributes[high], used);
  }
  return pool;
}

sim::Allocation& Pools::allocate(PoolHandle handle, std::size_t bytes, const char* allocator,
                                 const CallSite& site) {
  Buffer& buffer = buffers_.allocate(bytes, sim::MemoryKind::device, allocator, site);
  buffers_.put_in_pool(buffer, handle);
  (*this)[handle];  // raises its high-water marks
  return *buffer.allocation;
}

PoolHandle Pools::default_pool() {
  if (default_ == nullptr) default_ = create();
  return default_;
}

void Pools::set_current(PoolHandle handle) {
  pools_[handle];  // throws unless it is a pool
  current_ = handle;
}

void Pools::clear() {
  pools_.clear();
  default_ = current_ = nullptr;
}

}  // namespace course::device
