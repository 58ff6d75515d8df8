#include "device/work/trace.hpp"

#include <algorithm>

namespace course::device {

Call& Origin::entry() const {
  static Call unread;
  return traced ? *traced : unread;
}

void Trace::restart() {
  kept_ = true;
  entries_.clear();
  entry_of_.clear();
}

std::shared_ptr<Call> Trace::add(std::string_view name, const CallSite& site, double now_us) {
  constexpr std::size_t max_entries = 200'000;  // an endless loop must not use up the memory
  if (!kept_ || entries_.size() == max_entries) return nullptr;
  auto call = std::make_shared<Call>();
  call->name = name;
  call->called_us = now_us;
  entries_.push_back({call, site});
  return call;
}

void Trace::link(const Operation& operation) {
  if (!operation.traced) return;
  order_after(*operation.traced, operation.after);
  entry_of_[operation.id] = entries_.size() - 1;
}

void Trace::order_after(Call& call, const std::vector<OperationId>& operations) const {
  for (const OperationId id : operations) {
    const auto entry = entry_of_.find(id);
    if (entry != entry_of_.end() && entries_[entry->second].call.get() != &call &&
        std::ranges::count(call.after, entry->second) == 0) {
      call.after.push_back(entry->second);
    }
  }
}

std::vector<Call> Trace::calls() const {
  std::vector<Call> calls;
  for (const auto& [call, site] : entries_) {
    sim::Location location = site.location();
    calls.push_back(*call);
    calls.back().file = std::move(location.file);
    calls.back().line = location.line;
  }
  return calls;
}

}  // namespace course::device
