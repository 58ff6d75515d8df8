#include "device/checks/leaks.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

namespace course::device {
namespace {

struct LeakedLine {
  std::string allocator, cure;
  std::size_t buffers = 0, bytes = 0;
};

sim::Finding leak_finding(const sim::Location& line, const LeakedLine& leaked) {
  return {sim::FindingKind::leak,
          leaked.buffers == 1 ? fmt::format("a {}-byte buffer from {} is never freed", leaked.bytes,
                                            leaked.allocator)
                              : fmt::format("{} buffers from {}, {} bytes in all, are never freed",
                                            leaked.buffers, leaked.allocator, leaked.bytes),
          {line},
          "A program that does this again and again runs out of memory.",
          fmt::format("Call {} after the last use, on every path.", leaked.cure)};
}

/// A handle that is kept until the program ends does no harm. But if one line has stored two live
/// handles in the same variable, the first of them is lost.
void add_lost_handles(const std::map<const void*, HandleOrigin>& handles,
                      std::vector<sim::Finding>& findings) {
  std::map<std::pair<sim::Location, const void*>, unsigned> made;
  std::set<sim::Location> named;
  for (const auto& [handle, origin] : handles) {
    const sim::Location line = origin.site.location();
    if (++made[{line, origin.variable}] < 2 || !named.insert(line).second) continue;
    findings.push_back(
        {sim::FindingKind::leak,
         fmt::format("this line makes one {} after another, and they are never destroyed",
                     support::lowercase(origin.noun)),
         {line},
         "Each holds memory until the program ends.",
         fmt::format("Call cuda{}Destroy after the last use, or make one and use it again.",
                     origin.noun)});
  }
}

}  // namespace

void LeakCheck::excuse_existing() {
  handles_.clear();
  for (auto& [address, buffer] : buffers_.live()) buffer.may_leak = false;
  const auto live = memory_.live();
  excused_ = {live.begin(), live.end()};
}

std::vector<sim::Finding> LeakCheck::find() const {
  std::map<sim::Location, LeakedLine> lines;
  const auto add = [&](const sim::Allocation& allocation, const char* allocator, const char* cure) {
    const sim::Location line =
        allocation.allocated_at ? allocation.allocated_at() : sim::Location{};
    LeakedLine& leaked = lines.try_emplace(line, allocator, cure).first->second;
    ++leaked.buffers;
    leaked.bytes += allocation.bytes;
  };
  for (const auto& [address, buffer] : buffers_.live()) {
    if (!buffer.may_leak || buffer.free_queued_at) continue;
    add(*buffer.allocation, buffer.allocator,
        is_page_locked(*buffer.allocation) ? "cudaFreeHost"
        : buffer.pool != nullptr           ? "cudaFreeAsync"
                                           : "cudaFree");
  }
  for (const sim::Allocation* allocation : memory_.live()) {
    if (allocation->kind == sim::MemoryKind::heap && !excused_.contains(allocation)) {
      add(*allocation, "malloc or new in a kernel", "free or delete in a kernel");
    }
  }
  std::vector<sim::Finding> findings;
  for (const auto& [line, leaked] : lines) findings.push_back(leak_finding(line, leaked));
  add_lost_handles(handles_, findings);
  return findings;
}

}  // namespace course::device
