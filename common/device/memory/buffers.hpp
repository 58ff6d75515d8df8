/// \file
/// The memory that a program has allocated or registered.
#pragma once

#include "device/base/handles.hpp"
#include "device/base/settings.hpp"
#include "device/host/call_site.hpp"
#include "device/memory/host_arena.hpp"
#include "device/memory/untouched_pages.hpp"
#include "sim/memory.hpp"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace course::device {

inline sim::Address address_of(const void* pointer) {
  return reinterpret_cast<sim::Address>(pointer);
}
inline void* pointer_to(sim::Address address) { return reinterpret_cast<void*>(address); }

/// Whether host code, as well as kernels, may use the allocation's address.
inline bool is_host_visible(const sim::Allocation& allocation) {
  using enum sim::MemoryKind;
  return allocation.kind == managed || allocation.kind == pinned || allocation.kind == registered;
}
inline bool is_page_locked(const sim::Allocation& allocation) {
  return is_host_visible(allocation) && allocation.kind != sim::MemoryKind::managed;
}

/// What the device knows about a live allocation, beyond what kernels need.
struct Buffer {
  sim::Allocation* allocation = nullptr;
  const char* allocator = "";  ///< The function that a leak's finding names: "cudaMalloc"
  CallSite site;
  unsigned flags = 0;
  PoolHandle pool = nullptr;
  std::optional<CallSite> free_queued_at;  ///< The cudaFreeAsync that will free it
  bool owned_by_graph = false;
  bool freed_by_own_graph = false;
  bool awaits_free = false;  ///< A graph's launch has allocated it, and nothing has freed it since
  bool may_leak = true;
  ContextHandle context = nullptr;  ///< Null for the memory of a pool or a graph
};

/// What a program has said about one page of managed memory, by advice and by prefetches.
struct PageHints {
  static constexpr int no_device = -2;

  int read_mostly = 0, accessed_by_gpu = 0, accessed_by_host = 0;
  int preferred = no_device, prefetched_to = no_device;
};

class Buffers {
 public:
  Buffers(sim::Memory& memory, const Settings& settings) : memory_(memory), settings_(settings) {}

  /// Device, pinned or managed memory. Throws Failure if there is not enough.
  Buffer& allocate(std::size_t bytes, sim::MemoryKind kind, const char* allocator,
                   const CallSite& site);
  Buffer& register_host(void* pointer, std::size_t bytes, const CallSite& site);
  /// Memory that a graph allocates. It keeps its address from launch to launch.
  sim::Allocation& allocate_for_graph(std::size_t bytes, const CallSite& site);
  /// The memory of a `__managed__` variable, which lasts as long as the program.
  sim::Allocation& allocate_variable(std::size_t bytes, std::string name);

  void release(sim::Allocation& allocation, const CallSite& site);
  void release_variable(sim::Allocation& variable, const CallSite& site);
  void release_if(const std::function<bool(const Buffer&)>& goes, const CallSite& site);
  /// Frees what kernels have allocated.
  void release_heap(const CallSite& site);

  void put_in_pool(Buffer& buffer, PoolHandle pool);
  /// Notes the cudaFreeAsync that will free a buffer, whose bytes its pool then has back.
  void note_queued_free(Buffer& buffer, const CallSite& site);
  [[nodiscard]] std::size_t bytes_in_pool(PoolHandle pool) const;

  /// The allocation, live or freed, that holds this byte. Null for pageable memory.
  [[nodiscard]] sim::Allocation* holding(const void* pointer) const;
  /// The live buffer that starts here, or null.
  Buffer* starting_at(const void* pointer);
  /// The pinned or managed allocation, live or freed, that is on this page or next to it.
  [[nodiscard]] sim::Allocation* mapped_near(sim::Address address) const;

  std::map<sim::Address, Buffer>& live() { return live_; }
  [[nodiscard]] std::size_t device_bytes_used() const { return device_bytes_; }
  /// The live pinned, managed and registered allocations, numbered in the order of their making.
  [[nodiscard]] const std::map<std::uint64_t, sim::Allocation*>& host_visible() const {
    return host_visible_;
  }
  /// A range round such an allocation that holds nothing but CUDA's memory.
  [[nodiscard]] AddressRange surroundings_of(const sim::Allocation& allocation) const;
  /// How many allocations have been freed so far.
  [[nodiscard]] std::uint64_t releases() const { return releases_; }
  [[nodiscard]] const std::vector<sim::Allocation*>& managed_variables() const {
    return variables_;
  }

  /// The hints of the pages that a range touches. Throws Failure unless it is managed memory.
  std::span<PageHints> hints_for(const void* pointer, std::size_t bytes);

  UntouchedPages untouched;

 private:
  sim::Allocation* add_host_visible(sim::Allocation* allocation);
  void take_from_pool(const Buffer& buffer);
  sim::Allocation* map_host_memory(std::size_t bytes, sim::MemoryKind kind,
                                   sim::LazyLocation where);

  sim::Memory& memory_;
  const Settings& settings_;
  std::map<sim::Address, Buffer> live_;
  std::map<sim::Address, sim::Allocation*> mapped_;
  std::vector<sim::Allocation*> variables_;
  std::map<const sim::Allocation*, std::vector<PageHints>> hints_;
  HostArena arena_;
  std::map<std::uint64_t, sim::Allocation*> host_visible_;
  std::map<const sim::Allocation*, std::uint64_t> numbers_;  ///< The keys of `host_visible_`
  std::map<PoolHandle, std::size_t> pool_bytes_;
  std::uint64_t last_number_ = 0, releases_ = 0;
  std::size_t device_bytes_ = 0;
};

}  // namespace course::device
