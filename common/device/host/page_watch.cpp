#include "device/host/page_watch.hpp"

#include "device/host/arm_stepping.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace course::device {
namespace {

// Single-stepping over one access costs two signals, about 5 microseconds.
constexpr std::size_t max_steps_between_calls = 4096;
constexpr std::size_t max_steps_in_all = 200'000;
constexpr std::size_t max_logged_touches = 16384;
constexpr std::size_t max_logged_sites = 64;

/// The pages that are unprotected while this thread single-steps one instruction.
struct OpenPages {
  std::array<std::uintptr_t, 4> pages;
  std::size_t count;
  unsigned retried_generation;
};
thread_local OpenPages open_pages;

/// The bounds of all protected pages. Page protection belongs to the process, and so do these.
constinit std::atomic<std::uintptr_t> lowest_watched = 0, highest_watched = 0;

class SpinLock {
 public:
  explicit SpinLock(std::atomic_flag& flag) : flag_(flag) {
    while (flag_.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  ~SpinLock() { flag_.clear(std::memory_order_release); }

 private:
  std::atomic_flag& flag_;
};

#if defined(__x86_64__)
bool can_step(const ucontext_t&) { return true; }
std::uintptr_t instruction_of(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP];
}
bool faulted_on_write(const ucontext_t& context) {
  return (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
}
void set_stepping(ucontext_t& context, bool on) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = on ? flags | trap_flag : flags & ~trap_flag;
}
#else
bool can_step(const ucontext_t& context) { return arm::can_step(context.uc_mcontext.pc); }
std::uintptr_t instruction_of(const ucontext_t& context) {
  return arm::original_of(context.uc_mcontext.pc);
}
// Linux puts the exception syndrome register in a list of records after the general registers.
bool faulted_on_write(const ucontext_t& context) {
  constexpr std::uint32_t syndrome_magic = 0x45535201;
  constexpr std::uint64_t write_not_read = 1 << 6;
  struct {
    std::uint32_t magic, bytes;
    std::uint64_t syndrome;
  } record{};
  const auto& records = context.uc_mcontext.__reserved;
  for (std::size_t at = 0; at + sizeof record <= sizeof records; at += record.bytes) {
    std::memcpy(&record, &records[at], sizeof record);
    if (record.magic == syndrome_magic) return (record.syndrome & write_not_read) != 0;
    if (record.bytes == 0) break;
  }
  return false;
}
using arm::set_stepping;
#endif

bool protect(std::uintptr_t begin, std::uintptr_t end, int protection) {
  return mprotect(reinterpret_cast<void*>(begin), end - begin, protection) == 0;
}
int protection_of(const WatchedRange& range) { return range.reads_too ? PROT_NONE : PROT_READ; }

/// Joins ranges of one kind that touch, and puts those with `reads_too` first.
std::vector<WatchedRange> joined_ranges(std::vector<WatchedRange> ranges) {
  std::ranges::sort(ranges, {}, [](const auto& r) { return std::pair(!r.reads_too, r.begin); });
  std::vector<WatchedRange> result;
  for (const WatchedRange& range : ranges) {
    if (!result.empty() && result.back().reads_too == range.reads_too &&
        range.begin <= result.back().end) {
      result.back().end = std::max(result.back().end, range.end);
    } else {
      result.push_back(range);
    }
  }
  return result;
}

}  // namespace

std::size_t page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

void PageWatch::watch(std::vector<WatchedRange> pages, std::vector<WatchedRange> edges) {
  compare_edges();
  edges_.clear();
  for (const WatchedRange& edge : joined_ranges(std::move(edges))) {
    const auto* bytes = reinterpret_cast<const std::byte*>(edge.begin);
    edges_.push_back({edge.begin, {bytes, bytes + (edge.end - edge.begin)}});
  }

  for (WatchedRange& range : pages) {
    range.begin -= range.begin % page_bytes();
    range.end += -range.end % page_bytes();
  }
  pages = joined_ranges(std::move(pages));
  const SpinLock lock(busy_);
  if (pages == ranges_ && !page_left_open_) return;
  log_.reserve(max_logged_touches);
  sites_.reserve(max_logged_sites);
  site_instructions_.reserve(max_logged_sites);
  for (const WatchedRange& old : ranges_) protect(old.begin, old.end, PROT_READ | PROT_WRITE);
  ranges_ = std::move(pages);
  lowest_watched = ranges_.empty() ? 0 : std::ranges::min(ranges_, {}, &WatchedRange::begin).begin;
  highest_watched = ranges_.empty() ? 0 : std::ranges::max(ranges_, {}, &WatchedRange::end).end;
  for (auto range = ranges_.rbegin(); range != ranges_.rend(); ++range) {
    protect(range->begin, range->end, protection_of(*range));
  }
  page_left_open_ = false;
  ++generation_;
}

bool PageWatch::may_watch(std::uintptr_t begin, std::size_t bytes) {
  return begin < highest_watched && begin + bytes > lowest_watched;
}

void PageWatch::lift() { watch({}, {}); }

HostTouches PageWatch::take() {
  compare_edges();
  HostTouches seen;
  const SpinLock lock(busy_);
  if (log_.empty()) return seen;
  for (const Entry& entry : log_) seen.touches.push_back(entry.touch);
  seen.sites = sites_;
  log_.clear();
  sites_.resize(1);
  site_instructions_.resize(1);
  steps_since_take_ = 0;
  rereads_ = 0;
  return seen;
}

void PageWatch::compare_edges() {
  for (Edge& edge : edges_) {
    const auto* now = reinterpret_cast<const std::byte*>(edge.begin);
    for (std::size_t i = 0; i < edge.bytes.size(); ++i) {
      if (edge.bytes[i] == now[i]) continue;
      edge.bytes[i] = now[i];
      const SpinLock lock(busy_);
      if (log_.size() < max_logged_touches) log_.push_back({{edge.begin + i, true, 0}, 0});
    }
  }
}

const WatchedRange* PageWatch::find(std::uintptr_t address) const {
  const auto range = std::ranges::find_if(
      ranges_, [&](const WatchedRange& r) { return r.begin <= address && address < r.end; });
  return range == ranges_.end() ? nullptr : &*range;
}

void PageWatch::note(const Entry& entry) {
  const auto recent = std::span(log_).last(std::min<std::size_t>(log_.size(), 8));
  if (std::ranges::any_of(recent, [&](const Entry& old) {
        return old.instruction == entry.instruction && old.touch.address == entry.touch.address;
      })) {
    ++rereads_;
    return;
  }
  rereads_ = 0;
  if (log_.size() == max_logged_touches) return;

  std::size_t site =
      std::ranges::find(site_instructions_, entry.instruction) - site_instructions_.begin();
  if (site == max_logged_sites) {
    site = 0;
  } else if (site == sites_.size()) {
    sites_.push_back(CallSite::here());
    site_instructions_.push_back(entry.instruction);
  }
  log_.push_back(entry);
  log_.back().touch.site = static_cast<std::uint16_t>(site);
}

bool PageWatch::on_fault(std::uintptr_t address, ucontext_t& context) {
  const SpinLock lock(busy_);
  const WatchedRange* range = find(address);
  if (range == nullptr) {
    // Another thread may have lifted the watch since the fault, so try the access once more.
    return std::exchange(open_pages.retried_generation, generation_) != generation_;
  }
  note({{address, !range->reads_too || faulted_on_write(context)}, instruction_of(context)});

  const std::uintptr_t page = address - address % page_bytes();
  if (!protect(page, page + page_bytes(), PROT_READ | PROT_WRITE)) {  // too many mappings
    protect(range->begin, range->end, PROT_READ | PROT_WRITE);
    page_left_open_ = true;
  } else if (can_step(context) && steps_since_take_ < max_steps_between_calls &&
             (steps_in_all_ < max_steps_in_all || steps_since_take_ <= max_rereads) &&
             rereads_ < max_rereads && open_pages.count < open_pages.pages.size()) {
    ++steps_since_take_;
    ++steps_in_all_;
    open_pages.pages[open_pages.count++] = page;
    set_stepping(context, true);
  } else {
    page_left_open_ = true;
  }
  return true;
}

bool PageWatch::on_step(ucontext_t& context) {
  if (open_pages.count == 0) return false;
  const SpinLock lock(busy_);
  for (const std::uintptr_t page : std::span(open_pages.pages).first(open_pages.count)) {
    if (const auto* range = find(page)) protect(page, page + page_bytes(), protection_of(*range));
  }
  open_pages.count = 0;
  set_stepping(context, false);
  return true;
}

}  // namespace course::device
