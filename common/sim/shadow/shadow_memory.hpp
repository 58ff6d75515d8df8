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

#include "sim/shadow/summary.hpp"
#include "sim/written_bytes.hpp"
#include "sim/zeroed_array.hpp"

namespace course::sim {

struct SpilledReads;
struct ShadowPage;
class ShadowMemory;

/// Hands out zeroed records to one core. Any core may use them until the launch ends.
class RecordPool {
 public:
  /// Gives `count` records, which must be no more than a page has bytes.
  Record* take(std::size_t count);
  void give_back(Record* records, std::size_t count);
  [[nodiscard]] std::int64_t bytes_in_use() const { return in_use_ * std::int64_t{sizeof(Record)}; }

  /// Notes a page of global memory whose cells have been split, for shrink_to().
  void note_refined(ShadowMemory& shadow, ShadowPage& page) {
    refined_.emplace_back(&shadow, &page);
  }
  /// Summarizes the oldest such pages until no more than `bytes` are in use. No page may be locked.
  /// False if a summary has had to leave out an access.
  bool shrink_to(std::int64_t bytes, unsigned tick_bits);

 private:
  void add_slab();

  std::vector<std::unique_ptr<Record, Free>> slabs_;
  Record* next_ = nullptr;
  std::size_t left_ = 0;
  std::int64_t in_use_ = 0;
  std::map<std::size_t, std::vector<Record*>> returned_;  ///< By count.
  std::deque<std::pair<ShadowMemory*, ShadowPage*>> refined_;
};

/// The shadow of 4 KiB of memory, divided into equal cells. A cell covers 128 bytes at first. All
/// the page's cells are split when an access covers only a part of one.
struct ShadowPage {
  static constexpr std::uint32_t bytes = 4096, coarsest = 7;
  /// Each cell has one record in each plane: its last write, and two of its reads or atomics.
  enum Plane : std::uint8_t { writes, first_reads, second_reads };

  std::array<Record*, 3> planes;  ///< Each is null until it is needed.
  Summary* summaries;  ///< If it is set, it has an entry for each cell, in place of the planes.
  SpilledReads* spilled;
  std::uint8_t refinement;  ///< How many times the cells have been halved.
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
  /// Replaces the page's records with summaries. False if one has had to leave out an access.
  bool summarize(ShadowPage& page, RecordPool& pool, unsigned tick_bits);
  /// Forgets every access to a shared variable of that many bytes, and keeps the room.
  void clear(std::uint32_t bytes);

  Palette palette;

  /// Marks the bytes that only atomics have accessed, and whose two records come from different
  /// blocks. Any access that races with a further atomic there also races with one of those two, so
  /// further atomics need no record. Large regions, and kernels whose blocks signal each other, go
  /// without this bitmap.
  std::optional<WrittenBytes> saturated;

 private:
  [[nodiscard]] std::size_t cells(unsigned shift) const { return page_bytes_ >> shift; }

  /// How many records' room the summaries of a page take.
  [[nodiscard]] std::size_t summary_room(unsigned shift) const {
    return (cells(shift) * sizeof(Summary) + sizeof(Record) - 1) / sizeof(Record);
  }

  std::uint32_t skew_, page_bytes_;
  ZeroedArray<ShadowPage> pages_;
};

}  // namespace course::sim
