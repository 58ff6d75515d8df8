/// \file
/// Notes which bytes of some ranges host code touches, by protecting their pages.
#pragma once

#include "device/host/call_site.hpp"

#include <ucontext.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace course::device {

/// Host code read or wrote this byte.
struct HostTouch {
  std::uintptr_t address = 0;
  bool write = false;
  std::uint16_t site = 0;  ///< An index into HostTouches::sites
};

struct HostTouches {
  std::vector<HostTouch> touches;
  std::vector<CallSite> sites;  ///< The first is empty, for a touch whose line is not known
};

struct WatchedRange {
  std::uintptr_t begin = 0, end = 0;
  bool reads_too = false;  ///< Otherwise only writes matter

  auto operator<=>(const WatchedRange&) const = default;
};

std::size_t page_bytes();

/// When the host faults on a protected page, the page is unprotected, the instruction is
/// single-stepped, and the page is protected again, so that its other bytes stay watched. That is
/// slow, so the number of steps is limited. Past the limit, and on processors that cannot
/// single-step, only the first touch of each page is seen. Touches can be missed, but none is ever
/// made up.
class PageWatch {
 public:
  /// Replaces what is watched. `pages` are protected, whole. `edges` lie on pages that also hold
  /// other data, so they are compared with a copy, which shows writes but not reads.
  void watch(std::vector<WatchedRange> pages, std::vector<WatchedRange> edges);
  /// Watches nothing. Touches seen so far are kept.
  void lift();
  /// The touches since the last call.
  HostTouches take();

  /// False if none of these bytes is on a protected page. It takes no lock.
  static bool may_watch(std::uintptr_t begin, std::size_t bytes);

  /// How many times in a row the host has read only what it had just read: it may be polling.
  [[nodiscard]] unsigned rereads() const { return rereads_; }
  static constexpr unsigned max_rereads = 64;

  /// For the handlers of SIGSEGV and SIGTRAP. True if the signal was ours, and is dealt with.
  bool on_fault(std::uintptr_t address, ucontext_t& context);
  bool on_step(ucontext_t& context);

 private:
  struct Edge {
    std::uintptr_t begin;
    std::vector<std::byte> bytes;
  };
  struct Entry {
    HostTouch touch;
    std::uintptr_t instruction;
  };

  [[nodiscard]] const WatchedRange* find(std::uintptr_t address) const;
  void note(const Entry& entry);
  void compare_edges();

  std::vector<Edge> edges_;
  std::atomic<unsigned> rereads_ = 0;

  // Shared with the signal handlers, which allocate nothing.
  std::atomic_flag busy_;
  std::vector<WatchedRange> ranges_;  ///< Sorted: those with `reads_too` come first
  std::vector<Entry> log_;
  std::vector<CallSite> sites_{1};
  std::vector<std::uintptr_t> site_instructions_{0};
  unsigned generation_ = 1;  ///< Goes up whenever other pages are protected
  bool page_left_open_ = false;
  std::size_t steps_since_take_ = 0, steps_in_all_ = 0;
};

}  // namespace course::device
