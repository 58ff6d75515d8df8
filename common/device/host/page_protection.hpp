/// \file
/// Keeps pages protected for as long as some of their bytes are wanted so.
#pragma once

#include "device/host/range_map.hpp"

#include <vector>

namespace course::device {

std::size_t page_bytes();
/// The whole pages that hold a range.
AddressRange pages_of(AddressRange bytes);

/// The cost of each change follows the size of that change, however much else is protected. It is
/// not thread-safe.
class PageProtection {
 public:
  /// Counts one more reason to trap writes to these bytes, or with `change` -1 one fewer. Nothing
  /// happens to their pages until apply().
  void want(AddressRange bytes, bool reads_too, int change);
  /// Protects what is wanted, and nothing else. False if the system refused some of it.
  bool apply();
  /// Unprotects the pages until the next apply().
  void open(AddressRange pages);

  /// Unprotects the pages until the matching release(), whatever apply() does meanwhile. False if
  /// the system refused.
  bool hold_open(AddressRange pages);
  void release(AddressRange pages);

  [[nodiscard]] bool is_wanted(AddressRange bytes) const { return wanted_.overlaps(bytes); }
  /// The run of protected pages that holds the address, or an empty range.
  [[nodiscard]] AddressRange run_at(std::uintptr_t address) const {
    return applied_.segment_at(address);
  }
  [[nodiscard]] bool traps_reads(std::uintptr_t address) const;
  [[nodiscard]] std::size_t runs() const { return applied_.size(); }

 private:
  struct Reasons {
    int writes = 0, reads_too = 0;
  };
  struct Run {
    AddressRange pages;
    bool reads_too = false;

    bool operator==(const Run&) const = default;
  };

  [[nodiscard]] std::vector<Run> wanted_runs(AddressRange pages) const;
  [[nodiscard]] bool protect(const Run& run) const;

  RangeMap<Reasons> wanted_;
  RangeMap<bool> applied_;  ///< The protected pages, and whether reads are trapped too
  RangeMap<int> held_open_;
  std::vector<AddressRange> outdated_;  ///< Pages on which `applied_` may differ from `wanted_`
};

}  // namespace course::device
