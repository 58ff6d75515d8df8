#include "device/memory/host_arena.hpp"

#include "device/host/page_protection.hpp"

#include <sys/mman.h>

namespace course::device {
namespace {

constexpr int anonymous_mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr std::size_t wanted_block_bytes = std::size_t{1} << 38;

}  // namespace

bool HostArena::reserve_block(std::size_t at_least) {
  // Sanitizers and `ulimit -v` leave less address space than we would like.
  for (std::size_t wanted = wanted_block_bytes;; wanted /= 16) {
    const std::size_t bytes = std::max(wanted, at_least);
    if (void* const block = mmap(nullptr, bytes, PROT_NONE, anonymous_mapping, -1, 0);
        block != MAP_FAILED) {
      const auto begin = reinterpret_cast<std::uintptr_t>(block);
      unused_ = blocks_.emplace_back(begin, begin + bytes);
      return true;
    }
    if (wanted <= at_least) return false;
  }
}

std::byte* HostArena::allocate(std::size_t bytes) {
  const std::size_t span = pages_of({0, bytes}).end + 2 * page_bytes();
  if (span > unused_.end - unused_.begin && !reserve_block(span)) return nullptr;
  auto* const data = reinterpret_cast<std::byte*>(unused_.begin + page_bytes());
  if (mprotect(data, bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  unused_.begin += span;
  return data;
}

void HostArena::release(void* data, std::size_t bytes) {
  mmap(data, bytes, PROT_NONE, anonymous_mapping | MAP_FIXED, -1, 0);
}

AddressRange HostArena::block_of(std::uintptr_t address) const {
  return *std::ranges::find_if(
      blocks_, [&](AddressRange block) { return block.begin <= address && address < block.end; });
}

}  // namespace course::device
