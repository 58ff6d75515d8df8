#include "sim/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

namespace course::sim {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t page_bytes = 4096;
/// From this size on, an allocation is a mapping of its own.
constexpr std::size_t mapped_from = mebibyte;
/// A larger allocation is left as untouched zero pages, so that it costs only what is used.
constexpr std::size_t filled_up_to = 1024 * mebibyte;
/// How far from host memory an address can be and still count as its overrun.
constexpr std::size_t host_reach = page_bytes;

void* map_pages(std::size_t bytes, int protection) {
  void* pages =
      mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

std::byte* obtain(std::size_t bytes, bool sparse) {
  void* data = bytes < mapped_from ? std::aligned_alloc(64, (bytes / 64 + 1) * 64)
                                   : map_pages(bytes, PROT_READ | PROT_WRITE);
  if (data == nullptr) return nullptr;
  if (sparse && bytes >= mapped_from) {
    madvise(data, bytes, MADV_NOHUGEPAGE);
  } else if (sparse) {
    std::memset(data, 0, bytes);
  } else if (bytes <= filled_up_to) {
    if (bytes >= mapped_from) madvise(data, bytes, MADV_HUGEPAGE);
    std::memset(data, std::to_integer<int>(unwritten_byte), bytes);
  }
  return static_cast<std::byte*>(data);
}

void give_up(Allocation& allocation) {
  std::byte* data = std::exchange(allocation.data, nullptr);
  if (data == nullptr || allocation.adopted) return;
  if (allocation.bytes < mapped_from) {
    std::free(data);
  } else {
    munmap(data, allocation.bytes);
  }
}

/// A program that fills a pitched buffer with all its rows back to back uses it as a plain one.
void forget_rows_if_packed(Allocation& allocation, std::size_t offset, std::size_t bytes) {
  if (allocation.rows.has_padding() && offset == 0 && bytes > allocation.rows.width &&
      bytes == allocation.packed_bytes())
    allocation.rows = {};
}

}  // namespace

Memory::Memory() {
  // Sanitizers and `ulimit -v` leave less address space than we would like.
  for (std::size_t bytes = std::size_t{1} << 44; bytes >= 64 * mebibyte; bytes /= 4) {
    if (void* window = map_pages(bytes, PROT_NONE)) {
      window_ = reinterpret_cast<Address>(window);
      next_ = window_ + bytes / 256;  // A negative index stays in the window too.
      window_bytes_ = bytes;
      return;
    }
  }
  throw std::bad_alloc();
}

Memory::~Memory() {
  for (const auto& allocation : allocations_) give_up(*allocation);
  munmap(reinterpret_cast<void*>(window_), window_bytes_);
}

Allocation* Memory::add(Address address, std::byte* data, std::size_t bytes, MemoryKind kind,
                        LazyLocation where) {
  Allocation& allocation = *allocations_.emplace_back(std::make_unique<Allocation>());
  allocation.address = address;
  allocation.bytes = bytes;
  allocation.data = data;
  allocation.kind = kind;
  allocation.allocated_at = std::move(where);
  ++layout_changes_;
  return by_address_[address] = &allocation;
}

Allocation* Memory::allocate(std::size_t bytes, MemoryKind kind, LazyLocation where) {
  const std::unique_lock lock(mutex_);
  const std::size_t left = window_ + window_bytes_ - next_;
  if (bytes > left) return nullptr;
  // A wrong index should land in no other buffer. The gaps close up as addresses run short.
  const std::size_t wanted =
      kind == MemoryKind::heap ? page_bytes : std::max(8 * mebibyte, 2 * bytes);
  const std::size_t gap = (std::min(wanted, left / 4096) / page_bytes + 1) * page_bytes;
  const std::size_t span = (bytes / page_bytes + 1) * page_bytes + 2 * gap;
  std::byte* data = span <= left ? obtain(bytes, sparse_) : nullptr;
  if (data == nullptr) return nullptr;
  Allocation* allocation = add(next_ + gap, data, bytes, kind, std::move(where));
  allocation->written.track(bytes);
  next_ += span;
  if (kind == MemoryKind::heap) heap_in_use_ += bytes;
  return allocation;
}

Allocation* Memory::adopt(Address address, std::byte* data, std::size_t bytes, MemoryKind kind,
                          LazyLocation where) {
  const std::unique_lock lock(mutex_);
  auto other = by_address_.lower_bound(address);
  if (other != by_address_.begin()) --other;
  while (other != by_address_.end() && other->first < address + bytes) {
    const bool stale = other->second->freed && other->first + other->second->bytes > address;
    other = stale ? by_address_.erase(other) : std::next(other);
  }
  Allocation* allocation = add(address, data, bytes, kind, std::move(where));
  allocation->adopted = true;
  return allocation;
}

void Memory::free(Allocation& allocation, LazyLocation where) {
  const std::unique_lock lock(mutex_);
  ++layout_changes_;
  if (allocation.kind == MemoryKind::heap && !allocation.freed) heap_in_use_ -= allocation.bytes;
  allocation.freed = true;
  allocation.freed_at = std::move(where);
  allocation.written.track(0);
  give_up(allocation);
}

Allocation* Memory::find(Address address) const {
  const std::shared_lock lock(mutex_);
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return nullptr;
  Allocation* before = std::prev(after)->second;
  return address - before->address < std::max<std::size_t>(before->bytes, 1) ? before : nullptr;
}

Allocation* Memory::nearest(Address address) const {
  if (Allocation* holder = find(address)) return holder;
  const std::shared_lock lock(mutex_);
  Allocation* best = nullptr;
  std::size_t best_distance = SIZE_MAX;
  const auto consider = [&](Allocation* allocation, std::size_t distance) {
    const bool plausible = allocation->adopted
                               ? distance <= (allocation->kind == MemoryKind::registered
                                                  ? host_reach
                                                  : std::max(host_reach, allocation->bytes))
                               : is_device_address(address);
    if (plausible && distance < best_distance) {
      best = allocation;
      best_distance = distance;
    }
  };
  const auto after = by_address_.upper_bound(address);
  if (after != by_address_.begin()) {
    Allocation* before = std::prev(after)->second;
    consider(before, address - before->address - before->bytes);
  }
  if (after != by_address_.end()) consider(after->second, after->first - address);
  return best;
}

std::vector<Allocation*> Memory::live() const {
  const std::shared_lock lock(mutex_);
  std::vector<Allocation*> live;
  for (const auto& allocation : allocations_) {
    if (!allocation->freed) live.push_back(allocation.get());
  }
  return live;
}

void write(Allocation& to, std::size_t offset, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  forget_rows_if_packed(to, offset, bytes);
  std::memmove(to.data + offset, from, bytes);
  to.written.mark(offset, bytes);
}

void fill(Allocation& to, std::size_t offset, std::byte value, std::size_t bytes) {
  if (bytes == 0) return;
  std::memset(to.data + offset, std::to_integer<int>(value), bytes);
  to.written.mark(offset, bytes);
}

void copy(Allocation& to, std::size_t to_offset, const Allocation& from, std::size_t from_offset,
          std::size_t bytes) {
  std::vector<std::pair<std::size_t, std::size_t>> holes;
  const std::size_t end = from_offset + bytes;
  if (!from.written.all(from_offset, bytes)) {
    for (std::size_t at = from.written.next(from_offset, false); at < end;) {
      const std::size_t stop = std::min(end, from.written.next(at, true));
      holes.emplace_back(at - from_offset, stop - at);
      at = stop < end ? from.written.next(stop, false) : end;
    }
  }
  write(to, to_offset, from.data + from_offset, bytes);
  for (const auto& [start, size] : holes) to.written.unmark(to_offset + start, size);
}

}  // namespace course::sim
