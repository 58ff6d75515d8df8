#include "device/memory/buffers.hpp"

#include "device/base/failure.hpp"
#include "device/host/page_watch.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

namespace course::device {
namespace {

constexpr int anonymous_mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr std::size_t max_allocation_bytes = std::size_t{1} << 40;

/// A managed buffer counts as written if it is larger than this, or has been scanned this often.
/// That bounds the time spent scanning for untouched pages.
constexpr std::size_t max_fresh_bytes = 64 << 20;
constexpr unsigned max_scans_of_fresh_buffer = 32;

/// A page becomes resident when it is first touched. Marks the resident pages as written, and
/// returns whether all pages are resident.
bool mark_touched_pages(sim::Allocation& allocation) {
  std::vector<unsigned char> resident((allocation.bytes - 1) / page_bytes() + 1);
  if (mincore(allocation.data, allocation.bytes, resident.data()) != 0) return true;
  if (std::ranges::all_of(resident, [](unsigned char page) { return (page & 1) != 0; }))
    return true;
  for (std::size_t offset = 0; offset < allocation.bytes; offset += page_bytes()) {
    if ((resident[offset / page_bytes()] & 1) == 0) continue;
    allocation.written.mark(offset, std::min(page_bytes(), allocation.bytes - offset));
  }
  return false;
}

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

// A page on either side stays inaccessible, and so do the pages of a freed buffer, so that a stray
// access by the host faults and can be explained.
sim::Allocation* Buffers::map_host_memory(std::size_t bytes, sim::MemoryKind kind,
                                          sim::LazyLocation where) {
  if (bytes > max_allocation_bytes) return nullptr;
  void* const mapping =
      mmap(nullptr, bytes + 2 * page_bytes(), PROT_NONE, anonymous_mapping, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  auto* const data = static_cast<std::byte*>(mapping) + page_bytes();
  if (mprotect(data, bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, bytes + 2 * page_bytes());
    return nullptr;
  }
  ++host_visible_;
  return mapped_[address_of(mapping)] =
             memory_.adopt(address_of(data), data, bytes, kind, std::move(where));
}

Buffer& Buffers::allocate(std::size_t bytes, sim::MemoryKind kind, const char* allocator,
                          const CallSite& site) {
  const bool on_device = kind == sim::MemoryKind::device;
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
  if (kind == sim::MemoryKind::managed && bytes <= max_fresh_bytes) {
    allocation->written.track(bytes);
    fresh_[allocation] = 0;
  }
  return live_[allocation->address] = {allocation, allocator, site};
}

Buffer& Buffers::register_host(void* pointer, std::size_t bytes, const CallSite& site) {
  sim::Allocation* const allocation =
      memory_.adopt(address_of(pointer), static_cast<std::byte*>(pointer), bytes,
                    sim::MemoryKind::registered, site);
  ++host_visible_;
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
  live_.erase(allocation.address);
  fresh_.erase(&allocation);
  hints_.erase(&allocation);
  if (!is_host_visible(allocation)) {
    device_bytes_ -= allocation.bytes;
    return;
  }
  --host_visible_;
  if (allocation.kind != sim::MemoryKind::registered) {
    mmap(pointer_to(allocation.address), allocation.bytes, PROT_NONE, anonymous_mapping | MAP_FIXED,
         -1, 0);
  }
}

void Buffers::release_all(const CallSite& site) {
  while (!live_.empty()) release(*live_.begin()->second.allocation, site);
  for (sim::Allocation* allocation : memory_.live()) {
    if (allocation->kind == sim::MemoryKind::heap) memory_.free(*allocation, site);
  }
}

void Buffers::notice_host_writes() {
  for (auto entry = fresh_.begin(); entry != fresh_.end();) {
    auto& [allocation, scans] = *entry;
    if (++scans < max_scans_of_fresh_buffer && !mark_touched_pages(*allocation)) {
      ++entry;
      continue;
    }
    allocation->written.mark(0, allocation->bytes);
    entry = fresh_.erase(entry);
  }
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
