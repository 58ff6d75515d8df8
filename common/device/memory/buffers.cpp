#include "device/memory/buffers.hpp"

#include "device/base/failure.hpp"
#include "device/host/page_protection.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {
namespace {

constexpr std::size_t max_allocation_bytes = std::size_t{1} << 40;

[[noreturn]] void fail_for_memory(std::size_t bytes, const std::string& shortage) {
  if (static_cast<std::ptrdiff_t>(bytes) < 0) {
    fail(Error::memory_allocation,
         fmt::format("The size is {}, which as a size_t is enormous.", std::ptrdiff_t(bytes)),
         "An int may have overflowed. Work sizes out in size_t.");
  }
  fail(Error::memory_allocation,
       fmt::format("It asks for {}, {}.", support::byte_size(bytes), shortage),
       "Check the size, free what is no longer needed, or work in smaller pieces.");
}

}  // namespace

sim::Allocation* Buffers::add_host_visible(sim::Allocation* allocation) {
  numbers_[allocation] = ++last_number_;
  return host_visible_[last_number_] = allocation;
}

sim::Allocation* Buffers::map_host_memory(std::size_t bytes, sim::MemoryKind kind,
                                          sim::LazyLocation where) {
  std::byte* const data = bytes <= max_allocation_bytes ? arena_.allocate(bytes) : nullptr;
  if (data == nullptr) return nullptr;
  return mapped_[address_of(data) - page_bytes()] =
             add_host_visible(memory_.adopt(address_of(data), data, bytes, kind, std::move(where)));
}

AddressRange Buffers::surroundings_of(const sim::Allocation& allocation) const {
  if (allocation.kind != sim::MemoryKind::registered) return arena_.block_of(allocation.address);
  return {allocation.address, allocation.address + allocation.bytes};
}

Buffer& Buffers::allocate(std::size_t bytes, sim::MemoryKind kind, const char* allocator,
                          const CallSite& site) {
  const bool on_device = kind == sim::MemoryKind::device || kind == sim::MemoryKind::array;
  const std::size_t free_bytes = settings_.memory_bytes() - device_bytes_;
  if (on_device && bytes > free_bytes) {
    fail_for_memory(bytes,
                    fmt::format("and the GPU has {} free of {}", support::byte_size(free_bytes),
                                support::byte_size(settings_.memory_bytes())));
  }
  sim::Allocation* const allocation =
      on_device ? memory_.allocate(bytes, kind, site) : map_host_memory(bytes, kind, site);
  if (allocation == nullptr) fail_for_memory(bytes, "which this computer cannot provide");
  if (on_device) device_bytes_ += bytes;
  if (kind == sim::MemoryKind::managed) untouched.add(*allocation);
  return live_[allocation->address] = {allocation, allocator, site};
}

Buffer& Buffers::register_host(void* pointer, std::size_t bytes, const CallSite& site) {
  sim::Allocation* const allocation =
      memory_.adopt(address_of(pointer), static_cast<std::byte*>(pointer), bytes,
                    sim::MemoryKind::registered, site);
  add_host_visible(allocation);
  return live_[allocation->address] = {.allocation = allocation,
                                       .allocator = "cudaHostRegister",
                                       .site = site,
                                       .may_leak = false};
}

sim::Allocation& Buffers::allocate_for_graph(std::size_t bytes, const CallSite& site) {
  Buffer& buffer = allocate(bytes, sim::MemoryKind::device, "a graph", site);
  buffer.owned_by_graph = true;
  buffer.may_leak = false;
  return *buffer.allocation;
}

sim::Allocation& Buffers::allocate_variable(std::size_t bytes, std::string name) {
  sim::Allocation* const allocation = map_host_memory(bytes, sim::MemoryKind::managed, {});
  if (allocation == nullptr) fail_for_memory(bytes, "which this computer cannot provide");
  allocation->name = std::move(name);
  return *variables_.emplace_back(allocation);
}

void Buffers::release(sim::Allocation& allocation, const CallSite& site) {
  if (allocation.freed) return;
  memory_.free(allocation, site);
  ++releases_;
  if (const auto buffer = live_.extract(allocation.address)) take_from_pool(buffer.mapped());
  untouched.remove(allocation);
  hints_.erase(&allocation);
  if (!is_host_visible(allocation)) {
    device_bytes_ -= allocation.bytes;
    return;
  }
  host_visible_.erase(numbers_.extract(&allocation).mapped());
  if (allocation.kind != sim::MemoryKind::registered) {
    HostArena::release(pointer_to(allocation.address), allocation.bytes);
  }
}

void Buffers::release_variable(sim::Allocation& variable, const CallSite& site) {
  std::erase(variables_, &variable);
  release(variable, site);
}

void Buffers::release_if(const std::function<bool(const Buffer&)>& goes, const CallSite& site) {
  for (auto next = live_.begin(); next != live_.end();) {
    const Buffer& buffer = next++->second;
    if (goes(buffer)) release(*buffer.allocation, site);
  }
}

void Buffers::release_heap(const CallSite& site) {
  for (sim::Allocation* allocation : memory_.live()) {
    if (allocation->kind == sim::MemoryKind::heap) memory_.free(*allocation, site);
  }
}

void Buffers::put_in_pool(Buffer& buffer, PoolHandle pool) {
  buffer.pool = pool;
  pool_bytes_[pool] += buffer.allocation->bytes;
}

void Buffers::take_from_pool(const Buffer& buffer) {
  if (buffer.pool != nullptr && !buffer.free_queued_at)
    pool_bytes_[buffer.pool] -= buffer.allocation->bytes;
}

void Buffers::note_queued_free(Buffer& buffer, const CallSite& site) {
  take_from_pool(buffer);
  buffer.free_queued_at = site;
}

std::size_t Buffers::bytes_in_pool(PoolHandle pool) const {
  const auto found = pool_bytes_.find(pool);
  return found == pool_bytes_.end() ? 0 : found->second;
}

sim::Allocation* Buffers::holding(const void* pointer) const {
  sim::Allocation* const allocation = memory_.find(address_of(pointer));
  const bool pageable_again =
      allocation != nullptr && allocation->freed && allocation->kind == sim::MemoryKind::registered;
  return pageable_again ? nullptr : allocation;
}

Buffer* Buffers::starting_at(const void* pointer) {
  const auto found = live_.find(address_of(pointer));
  return found == live_.end() ? nullptr : &found->second;
}

sim::Allocation* Buffers::mapped_near(sim::Address address) const {
  const auto after = mapped_.upper_bound(address);
  if (after == mapped_.begin()) return nullptr;
  sim::Allocation* const allocation = std::prev(after)->second;
  const std::size_t whole_pages = allocation->bytes + -allocation->bytes % page_bytes();
  return address < allocation->address + whole_pages + page_bytes() ? allocation : nullptr;
}

std::span<PageHints> Buffers::hints_for(const void* pointer, std::size_t bytes) {
  const sim::Allocation* buffer = holding(pointer);
  require(buffer != nullptr && !buffer->freed && buffer->kind == sim::MemoryKind::managed,
          "The pointer is not to memory from cudaMallocManaged.");
  if (!buffer->contains(address_of(pointer), bytes)) {
    fail(Cause::size, fmt::format("{} bytes go past the end of {}.", bytes, describe(*buffer)), "");
  }
  std::vector<PageHints>& pages = hints_[buffer];
  pages.resize(buffer->bytes / page_bytes() + 1);
  const std::size_t offset = address_of(pointer) - buffer->address;
  const std::size_t first = offset / page_bytes();
  return std::span(pages).subspan(first,
                                  bytes == 0 ? 0 : (offset + bytes - 1) / page_bytes() + 1 - first);
}

}  // namespace course::device
