#include "device/checks/access_history.hpp"

#include <algorithm>

namespace course::device {
namespace {

using Record = AccessHistory::Record;

constexpr unsigned writes_bit = 1, atomic_bit = 2;
constexpr OperationId operations_always_kept = 1024;

unsigned kind_of(bool write, bool atomic) {
  return (write ? writes_bit : 0) | (atomic ? atomic_bit : 0);
}

/// A record replaces those of the same kind that come before it. Looking for them takes as long as
/// there are streams, so most are left until the list has doubled.
void append(std::vector<Record>& records, const Record& record, const VectorClock& clock) {
  if (!records.empty() && clock.covers(records.back().epoch)) records.pop_back();
  if (records.size() < records.capacity()) return records.push_back(record);
  std::erase_if(records, [&](const Record& old) { return clock.covers(old.epoch); });
  std::ranges::sort(records, std::greater{}, &Record::epoch);
  const auto chain_of = [](const Record& old) { return old.epoch.chain; };
  records.erase(std::ranges::unique(records, {}, chain_of).begin(), records.end());
  records.reserve(2 * records.size() + 1);
  records.push_back(record);
}

}  // namespace

void AccessHistory::for_each_conflict(AddressRange bytes, bool write, bool atomic,
                                      const Visit& visit) const {
  for (unsigned kind = 0; kind < by_kind_.size(); ++kind) {
    if ((!write && (kind & writes_bit) == 0) || (atomic && (kind & atomic_bit) != 0)) continue;
    by_kind_[kind].for_each(bytes, [&](AddressRange part, const Records& records) {
      for (const Record& record : records) visit(record, part.begin);
    });
  }
}

void AccessHistory::add(const Operation& operation, Uses& uses) {
  for (const auto& list : operation.footprint.lists()) {
    for (const Access& access : list) {
      const AddressRange bytes{access.begin, access.end};
      const Record record{&uses.of(operation, access), operation.epoch(), access.allocation};
      // What a plain write replaces either comes before it, or has just been reported.
      if (access.write && !access.atomic) {
        for (auto& records : by_kind_) records.erase(bytes);
      }
      by_kind_[kind_of(access.write, access.atomic)].update(bytes, [&](Records& records) {
        append(records, record, operation.clock);
        return true;
      });
    }
  }
  limit_size(operation.id);
}

std::size_t AccessHistory::size() const {
  std::size_t ranges = 0;
  for (const auto& records : by_kind_) ranges += records.size();
  return ranges;
}

void AccessHistory::limit_size(OperationId latest) {
  if (size() <= size_limit_) return;
  const auto forget_if_old = [&](const Record& record) {
    if (record.epoch.id + operations_always_kept > latest) return false;
    add_gap(record.epoch);
    return true;
  };
  for (auto& ranges : by_kind_) {
    ranges.update_all([&](Records& records) {
      std::erase_if(records, forget_if_old);
      return !records.empty();
    });
  }
  size_limit_ = std::max(max_ranges, 2 * size());
}

void AccessHistory::add_gap(Epoch epoch) {
  gaps_[epoch.chain] = std::max(gaps_[epoch.chain], epoch.id);
}

bool AccessHistory::take_unordered_gap(const std::function<bool(Epoch)>& is_ordered) {
  return std::erase_if(gaps_,
                       [&](const auto& gap) { return !is_ordered({gap.first, gap.second}); }) != 0;
}

void AccessHistory::clear() {
  for (auto& records : by_kind_) records.clear();
  gaps_.clear();
  size_limit_ = max_ranges;
}

}  // namespace course::device
