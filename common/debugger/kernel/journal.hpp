/// @file
/// A record of the stores of kernels, which tells who wrote an address last and lets a launch be
/// undone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/machine/block.hpp"

namespace course::debugger {

struct Writer {
  static constexpr int host = -1;

  int launch = host;
  std::uint32_t site = 0;
  std::uint64_t block = 0;
  std::uint16_t thread = 0;
  bool is_atomic = false;
  bool is_bulk = false;  ///< The thread began a bulk copy, so it stands for all lanes.
};

/// Who wrote the bytes of a page, or of a block's shared memory.
class WriterLog {
 public:
  /// Consecutive threads, from `first` on, write `each` bytes apiece from `origin`. Only the bytes
  /// from `begin` to `end` are in the page.
  struct Run {
    Writer first;
    std::int32_t origin = 0;
    std::uint32_t each = 0, begin = 0, end = 0;
  };

  void add(const Run& run);
  [[nodiscard]] std::optional<Writer> writer_of(std::uint32_t offset) const;

 private:
  void drop_overwritten();

  std::vector<Run> runs_;  ///< The newest is last.
  std::size_t limit_ = 64;
};

/// The stores to global memory, for all launches.
class Journal {
 public:
  /// Call it before the store is made.
  void note_store(const sim::Region& region, sim::AccessGroup group, Writer lane_zero);

  /// Puts back what the launch has overwritten, and what was known of it.
  void undo(int launch);
  void end_launch(int launch);

  [[nodiscard]] std::optional<Writer> writer_of(sim::Allocation& allocation, std::size_t offset);

 private:
  static constexpr std::size_t page_bytes = 4096;
  using Key = std::pair<sim::Allocation*, std::size_t>;  ///< With the offset of the page

  struct Page {
    WriterLog writers;
    /// While a launch has the page open: its bytes before that. Otherwise its bytes after the last
    /// launch, so that a change by the host shows.
    std::vector<std::byte> bytes;
    std::optional<int> open_in;
  };
  struct Undo {
    Key key;
    WriterLog writers;
    std::vector<std::pair<std::size_t, std::size_t>> unwritten;  ///< Offsets and sizes
  };

  Page& open(const Key& key, int launch);
  static void note_host_changes(const Key& key, Page& page);

  std::map<Key, Page> pages_;
  std::map<int, std::vector<Undo>> undo_;
  std::size_t pages_after_sweep_ = 0;
};

}  // namespace course::debugger
