/// \file
/// Finds out which pages of managed memory the host has written.
#pragma once

#include "sim/memory.hpp"

#include <cstddef>
#include <map>
#include <vector>

namespace course::device {

/// Host code writes managed memory unseen. But a page becomes resident when it is first touched, so
/// each resident page counts as written. A buffer is scanned for those before work uses it, until
/// all its pages are resident.
class UntouchedPages {
 public:
  /// Starts with all of a new buffer unwritten.
  void add(sim::Allocation& buffer);
  void remove(sim::Allocation& buffer);

  /// These mark the resident pages as written. Once scanning has taken too long they mark all the
  /// pages, and return false.
  [[nodiscard]] bool scan(sim::Allocation& buffer);
  [[nodiscard]] bool scan_all();
  /// Marks every page, because the host may write any of them while a kernel runs.
  void assume_written(sim::Allocation& buffer);
  void assume_all_written();

  /// How many buffers still have untouched pages.
  [[nodiscard]] std::size_t size() const { return buffers_.size(); }

 private:
  /// For each buffer, whether each of its pages was resident at the last scan.
  std::map<sim::Allocation*, std::vector<unsigned char>> buffers_;
  std::size_t pages_scanned_ = 0;
};

}  // namespace course::device
