#include "device/checks/leaks.hpp"

#include "device/base/driver_words.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace course::device {

/// What one line has left behind.
struct LeakCheck::LeakedLine {
  std::string maker;  ///< "cudaMalloc", or the noun of a handle
  std::string cure;   ///< "cudaFree"
  bool is_in_kernel = false;
  std::set<std::uintptr_t> things;
  std::size_t bytes = 0;

  [[nodiscard]] sim::Finding memory_finding(const sim::Location& line) const {
    return {sim::FindingKind::leak,
            things.size() == 1
                ? fmt::format("a {}-byte buffer from {} is never freed", bytes, maker)
                : fmt::format("{} buffers from {}, {} bytes in all, are never freed", things.size(),
                              maker, bytes),
            {line},
            "A program that does this again and again runs out of memory.",
            fmt::format("Call {} after the last use, on every path.", cure)};
  }

  [[nodiscard]] sim::Finding handle_finding(const sim::Location& line) const {
    return {sim::FindingKind::leak,
            fmt::format("this line makes one {} after another, and they are never destroyed",
                        support::lowercase(maker)),
            {line},
            "Each holds memory until the program ends.",
            fmt::format("Call {} after the last use, or make one and use it again.", cure)};
  }

  [[nodiscard]] model::Diagnostic handle_note(const sim::Location& line) const {
    return {sim::FindingKind::leak,
            fmt::format("{} never destroyed",
                        support::counted(things.size(), support::lowercase(maker)) +
                            (things.size() == 1 ? " is" : " are")),
            {line},
            "",
            fmt::format("Call {} after the last use.", cure)};
  }

  [[nodiscard]] bool has_any_of(const std::set<std::uintptr_t>& lost) const {
    return std::ranges::any_of(things, [&](std::uintptr_t thing) { return lost.contains(thing); });
  }
};

namespace {

model::Diagnostic held_until_exit(model::Diagnostic leak) {
  leak.is_only_a_note = true;
  leak.detail = "That does no harm here, since CUDA takes everything back when the program exits.";
  return leak;
}

}  // namespace

LeakCheck::LeakCheck(const sim::Memory& memory, Buffers& buffers, PageWatch& watch,
                     const Settings& settings)
    : memory_(memory),
      buffers_(buffers),
      settings_(settings),
      lost_(memory, watch, [this](std::uintptr_t thing) { return exists(thing); }) {}

bool LeakCheck::exists(std::uintptr_t thing) const {
  const Buffer* const buffer = buffers_.starting_at(pointer_to(thing));
  return buffer != nullptr ? !buffer->free_queued_at : handles_.contains(pointer_to(thing));
}

void LeakCheck::buffer_allocated(const sim::Allocation& allocation, const void* variable,
                                 const CallSite& site) {
  if (!settings_.quiet) lost_.made(allocation.address, variable, site);
}

void LeakCheck::handle_created(const void* handle, const HandleOrigin& origin) {
  handles_[handle] = origin;
  if (!settings_.quiet) lost_.made(address_of(handle), origin.variable, origin.site);
}

void LeakCheck::excuse_existing() {
  handles_.clear();
  for (auto& [address, buffer] : buffers_.live()) buffer.may_leak = false;
  const auto live = memory_.live();
  excused_ = {live.begin(), live.end()};
}

std::map<sim::Location, LeakCheck::LeakedLine> LeakCheck::leaked_memory() const {
  std::map<sim::Location, LeakedLine> lines;
  const auto add = [&](const sim::Allocation& allocation, const char* allocator, const char* cure) {
    const sim::Location line =
        allocation.allocated_at ? allocation.allocated_at() : sim::Location{};
    LeakedLine& leaked =
        lines
            .try_emplace(line, allocator,
                         is_driver_function(allocator) ? in_driver_words(cure) : cure,
                         allocation.kind == sim::MemoryKind::heap)
            .first->second;
    leaked.things.insert(allocation.address);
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
  return lines;
}

std::map<sim::Location, LeakCheck::LeakedLine> LeakCheck::leaked_handles() const {
  std::map<sim::Location, LeakedLine> lines;
  for (const auto& [handle, origin] : handles_) {
    const std::string cure =
        origin.destroyer != nullptr ? origin.destroyer : fmt::format("cuda{}Destroy", origin.noun);
    lines
        .try_emplace(origin.site.location(), origin.noun,
                     origin.is_drivers ? in_driver_words(cure) : cure)
        .first->second.things.insert(address_of(handle));
  }
  return lines;
}

std::vector<sim::Finding> LeakCheck::find() const {
  std::vector<sim::Finding> findings;
  for (const auto& [line, leaked] : leaked_memory())
    findings.push_back(leaked.memory_finding(line));
  for (const auto& [line, leaked] : leaked_handles()) {
    std::set<const void*> variables;
    for (const auto handle : leaked.things)
      variables.insert(handles_.at(pointer_to(handle)).variable);
    if (variables.size() < leaked.things.size()) findings.push_back(leaked.handle_finding(line));
  }
  return findings;
}

void LeakCheck::report_to(Report& report, Held held) const {
  const std::set<std::uintptr_t> lost = lost_.lost_again_and_again();
  for (const auto& [line, leaked] : leaked_memory()) {
    sim::Finding leak = leaked.memory_finding(line);
    if (leaked.is_in_kernel ? lost_.unreachable(leaked.things).size() > 1
                            : leaked.has_any_of(lost)) {
      leak.detail = "This line runs again after the last pointer to what it allocated is gone. " +
                    leak.detail;
      report.add(std::move(leak));
    } else if (held == Held::gets_a_note) {
      report.note(held_until_exit(std::move(leak)));
    }
  }
  for (const auto& [line, leaked] : leaked_handles()) {
    if (leaked.has_any_of(lost)) {
      report.add(leaked.handle_finding(line));
    } else if (held == Held::gets_a_note) {
      report.note(held_until_exit(leaked.handle_note(line)));
    }
  }
}

}  // namespace course::device
