/// @file
/// What a block remembers of the asynchronous accesses to its shared memory.
///
/// No barrier ends such an access. So each has a milestone: a made-up epoch, which a thread's
/// vector clock covers once the thread has waited for the access, or comes after a thread that has.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/shadow/async_facts.hpp"
#include "sim/shadow/record.hpp"
#include "sim/shadow/vector_clock.hpp"

namespace course::sim {

/// A milestone's tick counts commit groups, or the copies on one mbarrier. Its block is no real
/// one:
///
///        56   55                  20 19             0
///     +-----+-----------------------+----------------+
///     |  1  | block's turn to start |    counter     |
///     +-----+-----------------------+----------------+
namespace milestone {
constexpr std::uint64_t counter(std::uint64_t turn, std::uint32_t number) {
  return std::uint64_t{1} << 56 | turn << 20 | number;
}
constexpr std::uint64_t of_groups(std::uint64_t turn, AsyncKind kind) {
  return counter(turn, static_cast<std::uint32_t>(kind));
}
/// `offset` counts from the start of the block's shared memory.
constexpr std::uint64_t of_mbarrier(std::uint64_t turn, std::uint32_t offset) {
  return counter(turn, 8 + offset / 8);
}
}  // namespace milestone

struct AsyncAccess {
  Actor actor;
  AsyncKind kind{};
  bool reduces = false;
  std::optional<std::uint8_t> swizzle_bytes;  ///< Of a load through a tensor map. 0 is none.
  std::uint32_t barrier = 0;  ///< The shared address of the mbarrier that it completes on, if any.
  Epoch done;                 ///< Its milestone.
};

class AsyncShadow {
 public:
  /// Names an Entry. 0 stands for none.
  using Index = std::uint32_t;
  /// An access, and the link to the next in a list. Cells share their lists.
  struct Entry {
    AsyncAccess access;
    Index next = 0;
  };
  struct Cell {
    Index write = 0, reads = 0;  ///< The last asynchronous write, and the reads since.
    Record store;                ///< The last ordinary write since, with its thread at offset 0.
  };

  /// Each cell covers 2^shift bytes.
  void cover(std::size_t bytes, unsigned shift) {
    shift_ = shift;
    cells_.resize((bytes >> shift) + 1);
  }
  void clear() {
    cells_.assign(cells_.size(), {});
    entries_.resize(1);
  }

  [[nodiscard]] std::uint32_t cell_bytes() const { return 1U << shift_; }
  /// The cells that hold some bytes of a shared variable.
  std::span<Cell> cells(const Region& region, std::uint32_t offset, std::uint32_t bytes) {
    const std::size_t first = region.first + offset;
    return {&cells_[first >> shift_], ((first + bytes - 1) >> shift_) - (first >> shift_) + 1};
  }

  [[nodiscard]] const Entry& operator[](Index index) const { return entries_[index]; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  Index add(AsyncAccess access, Index next = 0) {
    entries_.push_back({access, next});
    return entries_.size() - 1;
  }

 private:
  unsigned shift_ = 0;
  std::vector<Cell> cells_;
  std::vector<Entry> entries_;
};

}  // namespace course::sim
