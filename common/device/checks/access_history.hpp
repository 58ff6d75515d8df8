/// \file
/// Shadow memory for whole operations: which finished work last read and wrote each byte.
#pragma once

#include "device/checks/use.hpp"
#include "device/host/range_map.hpp"

#include <array>
#include <functional>
#include <map>
#include <vector>

namespace course::device {

/// A byte keeps its last plain write, and the last other access of each kind in each chain. So the
/// history grows with the bytes in use, and not with the number of operations.
class AccessHistory {
 public:
  struct Record {
    const Use* use = nullptr;
    Epoch epoch;
    const sim::Allocation* allocation = nullptr;
  };
  using Visit = std::function<void(const Record&, sim::Address first_byte)>;

  /// Visits the records that an access could race with: at least one of the two writes, and at
  /// least one is not atomic.
  void for_each_conflict(AddressRange bytes, bool write, bool atomic, const Visit& visit) const;
  /// Adds the footprint of an operation that has run.
  void add(const Operation& operation, Uses& uses);
  /// Notes that some accesses of this operation, or of earlier ones in its chain, are missing.
  void add_gap(Epoch epoch);
  /// Whether there is a gap that `is_ordered` does not vouch for. Each is answered for only once.
  bool take_unordered_gap(const std::function<bool(Epoch)>& is_ordered);
  void clear();

 private:
  using Records = std::vector<Record>;

  /// Forgets all but the latest operations, if there are too many separate ranges.
  void limit_size(OperationId latest);
  [[nodiscard]] std::size_t size() const;

  static constexpr std::size_t max_ranges = 1 << 19;

  std::array<RangeMap<Records>, 4> by_kind_;  ///< For each combination of `write` and `atomic`
  std::map<Chain, OperationId> gaps_;
  std::size_t size_limit_ = max_ranges;
};

}  // namespace course::device
