/// \file
/// The memory pools of the stream-ordered allocator.
#pragma once

#include "device/base/handles.hpp"
#include "device/memory/buffers.hpp"

#include <cstdint>
#include <map>

namespace course::device {

/// Numbered as in CUDA's runtime and driver.
enum class PoolAttribute {
  reuse_follow_event_dependencies = 1,
  reuse_allow_opportunistic,
  reuse_allow_internal_dependencies,
  release_threshold,
  reserved_mem_current,
  reserved_mem_high,
  used_mem_current,
  used_mem_high,
};

struct Pool {
  std::map<PoolAttribute, std::uint64_t> attributes;
  std::size_t max_bytes = 0;  ///< 0 for no limit
};

/// A pool keeps no memory back for later, so it reserves just what is in use.
class Pools {
 public:
  explicit Pools(Buffers& buffers) : buffers_(buffers) {}

  PoolHandle create();
  void destroy(PoolHandle handle);
  /// Brings the pool's figures up to date first. Throws Failure for a handle that is not a pool.
  Pool& operator[](PoolHandle handle);
  sim::Allocation& allocate(PoolHandle handle, std::size_t bytes, const char* allocator,
                            const CallSite& site);

  PoolHandle default_pool();
  /// The pool that an allocation comes from if it names none.
  PoolHandle current() { return current_ != nullptr ? current_ : default_pool(); }
  void set_current(PoolHandle handle);

  /// Destroys every pool, as a reset of the device does.
  void clear();

 private:
  Buffers& buffers_;
  Handles<PoolHandle, Pool> pools_{"memory pool", Error::invalid_value};
  PoolHandle default_ = nullptr, current_ = nullptr;
};

}  // namespace course::device
