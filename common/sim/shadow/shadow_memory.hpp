/// @file
/// The race detector's shadow memory, which remembers the earlier accesses to each byte of a
/// region.
///
/// docs/race-detector.md explains how it is used.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/shadow/access_kind.hpp"
#include "sim/written_bytes.hpp"
#include "sim/zeroed_array.hpp"

namespace course::sim {

/// One shadow word: an access, or a run of accesses by adjacent threads to adjacent elements. Zero
/// stands for none.
///
///      63              28 27               18 17    15 14  12 11     0
///     +------------------+-------------------+--------+------+--------+
///     |      stamp       | thread - element  |  size  | kind |  site  |
///     +------------------+-------------------+--------+------+--------+
///
/// `size` is the base-2 logarithm of the bytes that each thread accesses, and `element` is the
/// offset divided by those bytes. The thread minus the element, modulo 1024, is the same for a
/// whole run. So a warp's coalesced access to 128 bytes is a single record.
struct Record {
  static constexpr unsigned stamp_shift = 28, stamp_bits = 36, max_site = 4095;
  static constexpr std::uint64_t kind_bits = 7 << 12, thread_bits = 0x1fff << 15;
  std::uint64_t bits = 0;

  /// A record without its thread, which by() adds. HappensBefore::stamp has the stamp's layout.
  static Record make(std::uint64_t stamp, unsigned size_log, AccessKind kind, std::uint32_t site) {
    return {stamp << stamp_shift | size_log << 15 | static_cast<unsigned>(kind) << 12 |
            (site < max_site ? site : max_site)};
  }
  [[nodiscard]] Record by(unsigned thread, std::uint32_t offset) const {
    return {bits | ((thread - (offset >> size_log())) & 1023) << 18};
  }
  [[nodiscard]] Record as(AccessKind kind) const {
    return {(bits & ~kind_bits) | static_cast<unsigned>(kind) << 12};
  }

  [[nodiscard]] std::uint64_t stamp() const { return bits >> stamp_shift; }
  [[nodiscard]] unsigned size_log() const { return bits >> 15 & 7; }
  [[nodiscard]] AccessKind kind() const { return static_cast<AccessKind>(bits >> 12 & 7); }
  [[nodiscard]] std::uint32_t site() const { return bits & max_site; }
  [[nodiscard]] unsigned thread(std::uint32_t offset) const {
    return ((bits >> 18) + (offset >> size_log())) & 1023;
  }
  /// Whether the two records assign each byte to the same thread index. Their blocks may differ.
  [[nodiscard]] bool same_threads(Record other) const {
    return ((bits ^ other.bits) & thread_bits) == 0;
  }
};

struct ShadowPage;
class ShadowMemory;

/// Hands out zeroed records to one core. Any core may use them until the launch ends.
class RecordPool {
 public:
  /// Gives `count` records, which must be no more than a page has bytes.
  Record* take(std::size_t count);
  void give_back(Record* records, std::size_t count);
  [[nodiscard]] std::int64_t bytes_in_use() const { return in_use_ * std::int64_t{sizeof(Record)}; }

  /// Notes a page of global memory whose cells have been split, so that shrink_to() may drop it.
  void note_refined(const ShadowMemory& shadow, ShadowPage& page) {
    refined_.emplace_back(&shadow, &page);
  }
  /// Drops the oldest such pages until no more than `bytes` are in use. No page may be locked.
  void shrink_to(std::int64_t bytes);

 private:
  void add_slab();

  std::vector<std::unique_ptr<Record, Free>> slabs_;
  Record* next_ = nullptr;
  std::size_t left_ = 0;
  std::int64_t in_use_ = 0;
  std::map<std::size_t, std::vector<Record*>> returned_;  ///< By count.
  std::deque<std::pair<const ShadowMemory*, ShadowPage*>> refined_;
};

/// The shadow of 4 KiB of memory, divided into equal cells. A cell covers 128 bytes at first. All
/// the page's cells are split when an access covers only a part of one.
struct ShadowPage {
  static constexpr std::uint32_t bytes = 4096, coarsest = 7;
  /// Each cell has one record in each plane: its last write, and two of its reads or atomics.
  enum Plane : std::uint8_t { writes, first_reads, second_reads };

  std::array<Record*, 3> planes;  ///< Each is null until it is needed.
  std::uint8_t refinement;        ///< How many times the cells have been halved.
  bool locked;

  [[nodiscard]] unsigned shift() const { return coarsest - refinement; }
  [[nodiscard]] Record get(Plane plane, std::uint32_t cell) const {
    return planes[plane] != nullptr ? planes[plane][cell] : Record{};
  }
};

class ShadowMemory {
 public:
  ShadowMemory(std::uint64_t address, std::uint32_t bytes);

  /// Cells are aligned as addresses are, so an offset in the shadow is that in the region plus
  /// this.
  [[nodiscard]] std::uint32_t skew() const { return skew_; }
  [[nodiscard]] ShadowPage& page(std::uint32_t offset) const {
    return pages_[offset / ShadowPage::bytes];
  }

  Record* plane(ShadowPage& page, ShadowPage::Plane which, RecordPool& pool) const {
    if (page.planes[which] == nullptr) page.planes[which] = pool.take(cells(page.shift()));
    return page.planes[which];
  }
  /// Makes each record cover 2^shift bytes.
  void refine(ShadowPage& page, unsigned shift, RecordPool& pool) const;
  void forget(ShadowPage& page, RecordPool& pool) const;

  /// Marks the bytes that only atomics have accessed, and whose two records come from different
  /// blocks. Any access that races with a further atomic there also races with one of those two, so
  /// further atomics need no record. Large regions, and kernels whose blocks signal each other, go
  /// without this bitmap.
  std::optional<WrittenBytes> saturated;

 private:
  [[nodiscard]] std::size_t cells(unsigned shift) const { return page_bytes_ >> shift; }

  std::uint32_t skew_, page_bytes_;
  ZeroedArray<ShadowPage> pages_;
};

}  // namespace course::sim
