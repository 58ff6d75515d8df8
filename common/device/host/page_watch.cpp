#include "device/host/page_watch.hpp"

#include <sched.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace course::device {
namespace {

// Single-stepping over one access costs two signals, about 5 microseconds.
constexpr std::size_t steps_until_narrowing = 4096;
constexpr std::size_t max_steps_in_all = 200'000;
/// Once those are spent, each return to the program still gets enough to notice that it polls.
constexpr std::size_t steps_that_are_always_made = PageWatch::max_rereads + 2;
constexpr std::size_t max_logged_changes = 1 << 16;

struct SteppingThread {
  /// The pages that are held open while this thread single-steps one instruction.
  std::array<AddressRange, 4> open_pages;
  std::size_t count = 0;
  unsigned retried_generation = 0;
  std::uint64_t host_function = 0;
};
constinit thread_local SteppingThread stepping_thread;

class SpinLock {
 public:
  explicit SpinLock(std::atomic_flag& flag) : flag_(flag) {
    while (flag_.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  ~SpinLock() { flag_.clear(std::memory_order_release); }

 private:
  std::atomic_flag& flag_;
};

}  // namespace

void PageWatch::change(const WatchedRange& range, int count) {
  const SpinLock lock(busy_);
  if (!range.is_edge) {
    protection_.want(range.bytes, range.reads_too, count);
  } else if ((edges_[range] += count) == 0) {
    edges_.erase(range);
  }
}

void PageWatch::arm() {
  const SpinLock lock(busy_);
  compare_snapshots();
  snapshots_.clear();
  misses_reads_of_edges_ = false;
  for (const auto& [edge, count] : edges_) {
    take_snapshot(edge.bytes);
    if (edge.reads_too) misses_reads_of_edges_ = true;
  }
  if (!protection_.apply()) seen_.incomplete_from.emplace();
  lifted_ = false;
  ++generation_;
}

void PageWatch::lift(AddressRange bytes) {
  const SpinLock lock(busy_);
  compare_snapshots();
  snapshots_.clear();
  protection_.open(bytes == all_addresses ? bytes : pages_of(bytes));
  lifted_ = true;
  ++generation_;
}

HostTouches PageWatch::take() {
  const SpinLock lock(busy_);
  compare_snapshots();
  recent_sites_.clear();
  steps_since_take_ = 0;
  just_narrowed_ = std::exchange(narrowing_, false);
  rereads_ = 0;
  return std::exchange(seen_, {});
}

void PageWatch::set_host_function(std::uint64_t operation) {
  const SpinLock lock(busy_);
  compare_snapshots();
  running_host_functions_ += operation != 0 ? 1 : -1;
  stepping_thread.host_function = operation;
}

void PageWatch::save_steps() {
  const SpinLock lock(busy_);
  steps_in_all_ = std::max(steps_in_all_, max_steps_in_all - steps_until_narrowing);
}

std::size_t PageWatch::protected_runs() {
  const SpinLock lock(busy_);
  return protection_.runs();
}

void PageWatch::take_snapshot(AddressRange bytes) {
  const auto* const first = reinterpret_cast<const std::byte*>(bytes.begin);
  snapshots_.push_back({bytes.begin, {first, first + (bytes.end - bytes.begin)}});
}

void PageWatch::compare_snapshots() {
  for (auto& [begin, bytes] : snapshots_) {
    const auto* const now = reinterpret_cast<const std::byte*>(begin);
    const bool is_page = bytes.size() % page_bytes() == 0;
    if (std::memcmp(bytes.data(), now, bytes.size()) == 0) continue;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const std::size_t first = i;
      for (; i < bytes.size() && bytes[i] != now[i]; ++i) bytes[i] = now[i];
      const AddressRange changed{begin + first, begin + i};
      if (first == i || (is_page && !protection_.is_wanted(changed))) continue;
      // While a host function runs, there is no telling whether a change was its own.
      if (running_host_functions_ == 0 && seen_.touches.size() < max_logged_changes) {
        seen_.touches.push_back({changed, true, Manner::unknown});
      } else if (!seen_.incomplete_from) {
        seen_.incomplete_from.emplace();
      }
    }
  }
}

void PageWatch::log(HostTouch touch) {
  touch.host_function = stepping_thread.host_function;
  const auto recent = std::span(seen_.touches).last(std::min<std::size_t>(seen_.touches.size(), 8));
  const auto repeated = std::ranges::find_if(recent, [&](const HostTouch& old) {
    return old.instruction == touch.instruction && old.bytes == touch.bytes &&
           old.write == touch.write && old.host_function == touch.host_function;
  });
  if (repeated != recent.end()) {
    repeated->repeated = true;
    std::rotate(repeated, repeated + 1, recent.end());  // its last time is the one that counts
    rereads_ = touch.write && touch.manner == Manner::atomic ? 0 : rereads_ + 1;
    return;
  }
  rereads_ = 0;
  const CallSite*& site = recent_sites_[touch.instruction];
  if (site == nullptr || touch.instruction == 0) site = &*all_sites_.insert(CallSite::here()).first;
  touch.site = site;
  seen_.touches.push_back(touch);
}

bool PageWatch::may_step() const {
  return rereads_ < max_rereads && stepping_thread.count < stepping_thread.open_pages.size() &&
         (steps_in_all_ < max_steps_in_all || steps_since_take_ < steps_that_are_always_made);
}

void PageWatch::leave_open(AddressRange pages) {
  if (protection_.traps_reads(pages.begin) && !seen_.incomplete_from) {
    seen_.incomplete_from = CallSite::here();
  }
  protection_.open(pages);
  ++generation_;
  take_snapshot(pages);
}

PageWatch::Fault PageWatch::on_fault(std::uintptr_t address, ucontext_t& context, bool can_narrow) {
  const SpinLock lock(busy_);
  const AddressRange run = protection_.run_at(address);
  if (run.begin == run.end) {
    // Another thread may have opened the page since the fault, so try the access once more.
    const bool retries =
        std::exchange(stepping_thread.retried_generation, generation_) != generation_;
    return retries ? Fault::handled : Fault::not_ours;
  }
  if (lifted_) {
    protection_.open(run);
    ++generation_;
    return Fault::handled;
  }
  const bool is_spent = steps_in_all_ >= max_steps_in_all;
  if (can_narrow && stepping_thread.count == 0 &&
      steps_since_take_ == (is_spent ? steps_that_are_always_made : steps_until_narrowing) &&
      !(is_spent && just_narrowed_)) {
    narrowing_ = true;
    return Fault::needs_narrowing;
  }
  log({{address, address + 1},
       !protection_.traps_reads(address) || faulted_on_write(context),
       manner_of(context),
       instruction_of(context)});

  const AddressRange page = pages_of({address, address + 1});
  const bool steps = may_step() && can_single_step(context);
  if (!protection_.hold_open(page)) {  // too many mappings, which opening the whole run reduces
    leave_open(run);
  } else if (steps) {
    ++steps_since_take_;
    ++steps_in_all_;
    stepping_thread.open_pages[stepping_thread.count++] = page;
    set_stepping(context, true);
    return Fault::handled;
  } else {
    leave_open(page);
  }
  protection_.release(page);
  return Fault::handled;
}

bool PageWatch::on_step(ucontext_t& context) {
  if (stepping_thread.count == 0) return false;
  const SpinLock lock(busy_);
  for (; stepping_thread.count > 0; --stepping_thread.count) {
    protection_.release(stepping_thread.open_pages[stepping_thread.count - 1]);
  }
  set_stepping(context, false);
  return true;
}

void PageWatch::begin_system_call(AddressRange buffer) {
  const SpinLock lock(busy_);
  protection_.hold_open(pages_of(buffer));
}

void PageWatch::end_system_call(AddressRange buffer, std::size_t used, bool wrote) {
  const SpinLock lock(busy_);
  protection_.release(pages_of(buffer));
  const AddressRange touched{buffer.begin, buffer.begin + used};
  if (used != 0 && !lifted_ && protection_.is_wanted(touched)) log({touched, wrote});
}

}  // namespace course::device
