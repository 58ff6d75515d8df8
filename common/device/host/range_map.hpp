/// \file
/// An interval map: a value for each of some ranges of addresses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>

namespace course::device {

struct AddressRange {
  std::uintptr_t begin = 0, end = 0;

  [[nodiscard]] bool holds(std::uintptr_t address) const { return address - begin < end - begin; }
  auto operator<=>(const AddressRange&) const = default;
};

/// Its segments never overlap. Changing part of one splits it in two, with a value each.
template <class Value>
class RangeMap {
 public:
  /// Calls `visit(part, value)` for the part of each segment that lies in `range`, in order.
  template <class Visit>
  void for_each(AddressRange range, const Visit& visit) const {
    auto next = segments_.upper_bound(range.begin);
    if (next != segments_.begin() && std::prev(next)->second.end > range.begin) --next;
    for (; next != segments_.end() && next->first < range.end; ++next) {
      visit(AddressRange{std::max(next->first, range.begin), std::min(next->second.end, range.end)},
            next->second.value);
    }
  }

  /// Calls `change(value)` for all of `range`, with a new value where there was none. A segment is
  /// kept only if that returns true.
  template <class Change>
  void update(AddressRange range, const Change& change) {
    split_at(range.end);
    auto next = split_at(range.begin);
    for (std::uintptr_t at = range.begin; at < range.end;) {
      if (next == segments_.end() || next->first > at) {
        const auto end = next == segments_.end() ? range.end : std::min(range.end, next->first);
        next = segments_.emplace_hint(next, at, Segment{end, {}});
      }
      at = next->second.end;
      next = change(next->second.value) ? std::next(next) : segments_.erase(next);
    }
  }

  /// As update(), for the segments that there are.
  template <class Change>
  void update_all(const Change& change) {
    for (auto next = segments_.begin(); next != segments_.end();) {
      next = change(next->second.value) ? std::next(next) : segments_.erase(next);
    }
  }

  void assign(AddressRange range, Value value) {
    erase(range);
    segments_.emplace(range.begin, Segment{range.end, std::move(value)});
  }
  void erase(AddressRange range) {
    const auto end = split_at(range.end);
    segments_.erase(split_at(range.begin), end);
  }
  void clear() { segments_.clear(); }

  [[nodiscard]] bool overlaps(AddressRange range) const {
    const auto after = segments_.lower_bound(range.end);
    return after != segments_.begin() && std::prev(after)->second.end > range.begin;
  }
  /// The whole segment that holds an address, or an empty range.
  [[nodiscard]] AddressRange segment_at(std::uintptr_t address) const {
    if (!overlaps({address, address + 1})) return {};
    const auto found = std::prev(segments_.upper_bound(address));
    return {found->first, found->second.end};
  }
  [[nodiscard]] std::size_t size() const { return segments_.size(); }
  [[nodiscard]] bool empty() const { return segments_.empty(); }

 private:
  struct Segment {
    std::uintptr_t end = 0;
    Value value;
  };

  /// Returns the first segment that begins at or after the address.
  auto split_at(std::uintptr_t address) {
    const auto next = segments_.lower_bound(address);
    if (next == segments_.begin() || std::prev(next)->second.end <= address) return next;
    Segment& before = std::prev(next)->second;
    const auto added = segments_.emplace_hint(next, address, before);
    before.end = address;
    return added;
  }

  std::map<std::uintptr_t, Segment> segments_;
};

inline constexpr AddressRange all_addresses{0, UINTPTR_MAX};

}  // namespace course::device
