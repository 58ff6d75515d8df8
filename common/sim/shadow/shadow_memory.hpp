/// @file
/// What the race check remembers of earlier accesses to a region.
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

/// One access, or a run of them by adjacent threads to adjacent elements. Zero stands for none.
///
/// It holds the thread less the number of the element, which is the same for the whole run. So a
/// warp's coalesced access to 128 bytes is a single record.
struct Record {
  static constexpr unsigned stamp_shift = 28, stamp_bits = 36, max_site = 4095;
  static constexpr std::uint64_t kind_bits = 7 << 12, thread_bits = 0x1fff << 15;
  std::uint64_t bits = 0;

  /// `stamp` joins the block and the time within it: see HappensBefore.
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
  /// Whether both give each byte to the same thread of their blocks.
  [[nodiscard]] bool same_threads(Record other) const {
    return ((bits ^ other.bits) & thread_bits) == 0;
  }
};

struct ShadowPage;
class ShadowMemory;

/// Hands out zeroed records to one core. Any core may use them until the launch ends.
class RecordPool {
 public:
  /// At most one for each byte of a chunk.
  Record* take(std::size_t count);
  void give_back(Record* records, std::size_t count);
  [[nodiscard]] std::int64_t bytes_in_use() const { return in_use_ * std::int64_t{sizeof(Record)}; }

  /// Makes a chunk of global memory one that may be forgotten.
  void note_refined(const ShadowMemory& shadow, ShadowPage& page) {
    refined_.emplace_back(&shadow, &page);
  }
  /// Forgets the oldest of those until no more than `bytes` are in use. No chunk may be locked.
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

/// The records of 4 KiB. One covers 128 bytes at first, and fewer once an access needs that.
struct ShadowPage {
  static constexpr std::uint32_t bytes = 4096, coarsest = 7;
  /// The last write, and two of the reads and atomics that nothing has superseded.
  enum Plane : std::uint8_t { writes, first_reads, second_reads };

  std::array<Record*, 3> planes;  ///< Each is null until it is needed.
  std::uint8_t refinement;
  bool locked;

  [[nodiscard]] unsigned shift() const { return coarsest - refinement; }
  [[nodiscard]] Record get(Plane plane, std::uint32_t cell) const {
    return planes[plane] != nullptr ? planes[plane][cell] : Record{};
  }
};

class ShadowMemory {
 public:
  ShadowMemory(std::uint64_t address, std::uint32_t bytes);

  /// Chunks are aligned as addresses are, so offsets here are those in the region plus this.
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

  /// Bytes that only atomics have touched, and those of two blocks. Whatever races with one more
  /// atomic races with those two, so it need not be entered. Empty for a large region.
  std::optional<WrittenBytes> saturated;

 private:
  [[nodiscard]] std::size_t cells(unsigned shift) const { return page_bytes_ >> shift; }

  std::uint32_t skew_, page_bytes_;
  ZeroedArray<ShadowPage> pages_;
};

}  // namespace course::sim
