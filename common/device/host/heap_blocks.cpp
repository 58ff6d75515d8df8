// Every malloc and free comes through here, so the table takes no lock and never calls malloc.
//
// Blocks are sorted into levels by size. A level cuts the address space into cells that are no
// larger than its blocks, so at most one of them starts in a cell. The cell's word describes it:
//
//   bit 63    62 ............ 38   37 ............ 0
//   followed  offset in cell / 16  size in bytes + 1
//
// A block is at most 256 cells long, so a short walk back from any of its bytes finds its start.
#include "device/host/heap_blocks.hpp"

#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <map>
#include <mutex>

namespace course::device::heap_blocks {
namespace {

using Cell = std::atomic<std::uint64_t>;

constexpr unsigned levels = 4;
constexpr unsigned smallest_cell_bits = 5;  // glibc's blocks lie at least 32 bytes apart
constexpr unsigned bits_between_levels = 8, size_bits = 38, alignment = 16;
constexpr std::uint64_t followed_bit = std::uint64_t{1} << 63;
constexpr std::uint64_t size_mask = (std::uint64_t{1} << size_bits) - 1;

/// Cells are mapped in sheets, which a hash table finds. It has room for 128 GiB of small blocks.
constexpr unsigned sheet_bits = 18, directory_bits = 14;
struct Sheet {
  std::atomic<std::uint64_t> key = 0;
  std::atomic<Cell*> cells = nullptr;
};
constinit std::array<Sheet, 1 << directory_bits> directory;
constinit std::atomic<bool> any_added = false;

constexpr unsigned cell_bits(unsigned level) {
  return smallest_cell_bits + level * bits_between_levels;
}

Cell* map_sheet(Sheet& sheet) {
  constexpr std::size_t bytes = sizeof(Cell) << sheet_bits;
  const int saved_errno = errno;
  void* const mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping != MAP_FAILED) {
    madvise(mapping, bytes, MADV_NOHUGEPAGE);  // most sheets are nearly empty
    Cell* none = nullptr;
    if (!sheet.cells.compare_exchange_strong(none, static_cast<Cell*>(mapping))) {
      munmap(mapping, bytes);
    }
  }
  errno = saved_errno;
  return sheet.cells;
}

/// Null if its sheet does not exist, and is not to be made or cannot be.
Cell* cell_at(unsigned level, std::uintptr_t index, bool makes_sheet) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  constexpr unsigned max_probes = 64;
  const std::uint64_t key = (index >> sheet_bits) * levels + level + 1;
  const std::uint64_t first = key * golden_ratio >> (64 - directory_bits);
  for (unsigned probe = 0; probe < max_probes; ++probe) {
    Sheet& sheet = directory[(first + probe) % directory.size()];
    std::uint64_t found = sheet.key;
    if (found == 0 && !makes_sheet) return nullptr;
    if (found == 0 && sheet.key.compare_exchange_strong(found, key)) found = key;
    if (found != key) continue;
    Cell* cells = sheet.cells;
    if (cells == nullptr && makes_sheet) cells = map_sheet(sheet);
    return cells == nullptr ? nullptr : cells + index % (1U << sheet_bits);
  }
  return nullptr;
}

HeapBlock block_in(std::uint64_t word, unsigned level, std::uintptr_t index) {
  const std::uint64_t offset = ((word & ~followed_bit) >> size_bits) * alignment;
  return {(index << cell_bits(level)) + offset, (word & size_mask) - 1};
}

/// The cell of the block that starts here, or null.
Cell* cell_of(std::uintptr_t start) {
  for (unsigned level = 0; level < levels; ++level) {
    const std::uintptr_t index = start >> cell_bits(level);
    Cell* const cell = cell_at(level, index, false);
    const std::uint64_t word = cell == nullptr ? 0 : cell->load(std::memory_order_relaxed);
    if (word != 0 && block_in(word, level, index).start == start) return cell;
  }
  return nullptr;
}

/// Empties a cell, and returns what it held.
std::uint64_t take(Cell* cell) {
  if (cell == nullptr) return 0;
  const std::uint64_t word = cell->load(std::memory_order_relaxed);
  cell->store(0, std::memory_order_relaxed);
  return word;
}

struct Followed {
  std::mutex mutex;
  std::map<std::uintptr_t, std::shared_ptr<BlockFate>> fates;
};
Followed& followed() {
  static Followed all;
  return all;
}

void mark_freed(std::uintptr_t start) {
  const std::lock_guard lock(followed().mutex);
  const auto entry = followed().fates.extract(start);
  if (entry.empty()) return;
  entry.mapped()->freed_at = CallSite::here();
  entry.mapped()->freed = true;
}

}  // namespace

void add(const void* start, std::size_t bytes, const void* caller) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  if (address == 0 || address % alignment != 0 ||
      CallSite::is_own_code(reinterpret_cast<std::uintptr_t>(caller))) {
    return;
  }
  unsigned level = 0;
  while (level < levels && bytes >> cell_bits(level + 1) != 0) ++level;
  Cell* const cell = level < levels ? cell_at(level, address >> cell_bits(level), true) : nullptr;
  if (cell == nullptr) return;
  const std::uint64_t offset = address & ((std::uint64_t{1} << cell_bits(level)) - 1);
  cell->store(offset / alignment << size_bits | (bytes + 1), std::memory_order_relaxed);
  if (!any_added) any_added = true;
}

void remove(const void* start) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  if (address != 0 && (take(cell_of(address)) & followed_bit) != 0) mark_freed(address);
}

void* resize(void* start, std::size_t bytes, const void* caller,
             void* (*reallocate)(void*, std::size_t)) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  Cell* const cell = cell_of(address);
  const std::uint64_t word = take(cell);
  void* const resized = reallocate(start, bytes);
  if (resized == nullptr && bytes != 0) {
    if (cell != nullptr) *cell = word;
    return nullptr;
  }
  add(resized, bytes, caller);
  if ((word & followed_bit) == 0) return resized;
  if (reinterpret_cast<std::uintptr_t>(resized) != address) {
    mark_freed(address);
  } else if (Cell* const same = cell_of(address)) {
    *same |= followed_bit;
  }
  return resized;
}

bool are_known() { return any_added; }

std::optional<HeapBlock> holding(std::uintptr_t address) {
  constexpr std::uintptr_t longest_block = 1 << bits_between_levels;
  for (unsigned level = 0; level < levels; ++level) {
    const std::uintptr_t last = address >> cell_bits(level);
    const Cell* cell = nullptr;
    for (std::uintptr_t back = 0; back <= longest_block && back <= last; ++back) {
      const std::uintptr_t index = last - back;
      if (back == 0 || (index + 1) % (1U << sheet_bits) == 0) {
        cell = cell_at(level, index, false);
      } else if (cell != nullptr) {
        --cell;
      } else {
        back += index % (1U << sheet_bits);  // to the start of the sheet that does not exist
      }
      const std::uint64_t word = cell == nullptr ? 0 : cell->load(std::memory_order_relaxed);
      if (word == 0) continue;
      const HeapBlock block = block_in(word, level, index);
      if (block.start > address) continue;
      if (address == block.start || address - block.start < block.bytes) return block;
      break;
    }
  }
  return std::nullopt;
}

std::shared_ptr<const BlockFate> follow(const HeapBlock& block) {
  const std::lock_guard lock(followed().mutex);
  std::shared_ptr<BlockFate>& fate = followed().fates[block.start];
  if (!fate) fate = std::make_shared<BlockFate>();
  if (Cell* const cell = cell_of(block.start)) *cell |= followed_bit;
  return fate;
}

}  // namespace course::device::heap_blocks
