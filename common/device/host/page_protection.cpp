#include "device/host/page_protection.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace course::device {
namespace {

bool set_protection(AddressRange pages, int protection) {
  return pages.begin == pages.end ||
         mprotect(reinterpret_cast<void*>(pages.begin), pages.end - pages.begin, protection) == 0;
}

std::vector<AddressRange> joined_ranges(std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges);
  std::vector<AddressRange> joined;
  for (const AddressRange& range : ranges) {
    if (!joined.empty() && range.begin <= joined.back().end) {
      joined.back().end = std::max(joined.back().end, range.end);
    } else {
      joined.push_back(range);
    }
  }
  return joined;
}

}  // namespace

std::size_t page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

AddressRange pages_of(AddressRange bytes) {
  return {bytes.begin - bytes.begin % page_bytes(), bytes.end + -bytes.end % page_bytes()};
}

void PageProtection::want(AddressRange bytes, bool reads_too, int change) {
  bool matters = false;
  wanted_.update(bytes, [&](Reasons& reasons) {
    int& count = reads_too ? reasons.reads_too : reasons.writes;
    matters = matters || count == 0 || count + change == 0;
    count += change;
    return reasons.writes != 0 || reasons.reads_too != 0;
  });
  if (matters) outdated_.push_back(pages_of(bytes));
}

std::vector<PageProtection::Run> PageProtection::wanted_runs(AddressRange pages) const {
  std::vector<Run> runs;
  wanted_.for_each(pages, [&](AddressRange bytes, const Reasons& reasons) {
    Run run{pages_of(bytes), reasons.reads_too != 0};
    // A page that two segments share gets the stricter protection.
    if (!runs.empty() && runs.back().pages.end > run.pages.begin) {
      if (run.reads_too && !runs.back().reads_too) {
        runs.back().pages.end = run.pages.begin;
        if (runs.back().pages.begin == run.pages.begin) runs.pop_back();
      } else {
        run.pages.begin = runs.back().pages.end;
      }
    }
    if (run.pages.begin == run.pages.end) return;
    if (!runs.empty() && runs.back().pages.end == run.pages.begin &&
        runs.back().reads_too == run.reads_too) {
      runs.back().pages.end = run.pages.end;
    } else {
      runs.push_back(run);
    }
  });
  return runs;
}

bool PageProtection::protect(const Run& run) const {
  const int protection = run.reads_too ? PROT_NONE : PROT_READ;
  bool succeeded = true;
  std::uintptr_t next = run.pages.begin;
  held_open_.for_each(run.pages, [&](AddressRange held, int) {
    succeeded &= set_protection({std::exchange(next, held.end), held.begin}, protection);
  });
  return set_protection({next, run.pages.end}, protection) && succeeded;
}

bool PageProtection::apply() {
  bool succeeded = true;
  for (const AddressRange& pages : joined_ranges(std::exchange(outdated_, {}))) {
    const std::vector<Run> wanted = wanted_runs(pages);
    std::vector<Run> applied;
    applied_.for_each(pages,
                      [&](AddressRange part, bool reads) { applied.push_back({part, reads}); });
    if (wanted == applied) continue;
    for (const Run& run : applied) set_protection(run.pages, PROT_READ | PROT_WRITE);
    applied_.erase(pages);
    for (const Run& run : wanted) {
      applied_.assign(run.pages, run.reads_too);
      succeeded &= protect(run);
    }
  }
  return succeeded;
}

void PageProtection::open(AddressRange pages) {
  applied_.for_each(pages, [&](AddressRange part, bool) {
    set_protection(part, PROT_READ | PROT_WRITE);
    outdated_.push_back(part);
  });
  applied_.erase(pages);
}

bool PageProtection::hold_open(AddressRange pages) {
  held_open_.update(pages, [](int& holders) { return ++holders != 0; });
  bool succeeded = true;
  applied_.for_each(pages, [&](AddressRange part, bool) {
    succeeded &= set_protection(part, PROT_READ | PROT_WRITE);
  });
  return succeeded;
}

void PageProtection::release(AddressRange pages) {
  held_open_.update(pages, [](int& holders) { return --holders != 0; });
  applied_.for_each(pages, [&](AddressRange part, bool reads_too) {
    if (!protect({part, reads_too})) outdated_.push_back(part);
  });
}

bool PageProtection::traps_reads(std::uintptr_t address) const {
  bool traps = false;
  applied_.for_each({address, address + 1}, [&](AddressRange, bool reads) { traps = reads; });
  return traps;
}

}  // namespace course::device
