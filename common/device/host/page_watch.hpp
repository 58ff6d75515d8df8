/// \file
/// Notes which bytes of some ranges host code touches, by protecting their pages.
#pragma once

#include "device/host/call_site.hpp"
#include "device/host/page_protection.hpp"
#include "device/host/processor.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace course::device {

/// Host code read or wrote these bytes. Of an instruction's, only the first is known.
struct HostTouch {
  AddressRange bytes;
  bool write = false;
  Manner manner = Manner::move;
  std::uintptr_t instruction = 0;
  const CallSite* site = nullptr;   ///< Null if its line is not known
  std::uint64_t host_function = 0;  ///< The operation that made it, if it is a host function's
  bool repeated = false;  ///< The instruction made it again and again, as a loop that polls does
};

struct HostTouches {
  std::vector<HostTouch> touches;  ///< In the order in which they were made
  /// Set if some touches went unseen, to the place where that began.
  std::optional<CallSite> incomplete_from;
};

struct WatchedRange {
  AddressRange bytes;
  bool reads_too = false;  ///< Otherwise only writes matter
  /// It lies on a page that also holds other data. So it is not protected but compared with a copy,
  /// which shows writes but not reads.
  bool is_edge = false;

  auto operator<=>(const WatchedRange&) const = default;
};

/// When the host faults on a protected page, the page is unprotected, the instruction is
/// single-stepped, and the page is protected again, so that its other bytes stay watched. That is
/// slow, so the number of steps is limited. Past the limit, and on processors that cannot
/// single-step, a page stays open after its first touch and is compared with a copy. Touches can be
/// missed, but none is ever made up.
///
/// The signal handlers allocate memory. That is safe since only the program's own buffers are
/// protected, and malloc never touches those.
class PageWatch {
 public:
  /// A range is watched until it has been removed as often as added. Both take effect at arm().
  void add(const WatchedRange& range) { change(range, 1); }
  void remove(const WatchedRange& range) { change(range, -1); }
  /// Starts or resumes watching, before host code gets control.
  void arm();
  /// Stops watching until arm(), so that the device can work. Touches seen so far are kept. The
  /// pages of `bytes` are opened at once, and any others when they are first touched.
  void lift(AddressRange bytes = all_addresses);
  /// The touches since the last call.
  HostTouches take();

  /// The calling thread is about to run this host function, or with 0 has returned from one.
  void set_host_function(std::uint64_t operation);
  /// A mistake has been found, so further single steps are hardly worth their time.
  void save_steps();

  /// How many times in a row the host has read only what it had just read: it may be polling.
  [[nodiscard]] unsigned rereads() const { return rereads_; }
  static constexpr unsigned max_rereads = 64;
  [[nodiscard]] bool misses_reads_of_edges() const { return misses_reads_of_edges_; }
  /// How many separate runs of pages are protected.
  [[nodiscard]] std::size_t protected_runs();

  enum class Fault {
    not_ours,
    handled,
    /// The host is touching a great deal. Narrow down what is watched, and let it fault again.
    needs_narrowing,
  };
  /// For the handler of SIGSEGV.
  Fault on_fault(std::uintptr_t address, ucontext_t& context, bool can_narrow);
  /// For the handler of SIGTRAP. True if the signal was ours.
  bool on_step(ucontext_t& context);

  /// A system call cannot use a protected page, so its buffers are held open while it runs.
  void begin_system_call(AddressRange buffer);
  /// `used` is how many bytes from the start of the buffer the call has read or written.
  void end_system_call(AddressRange buffer, std::size_t used, bool wrote);

 private:
  struct Snapshot {
    std::uintptr_t begin;
    std::vector<std::byte> bytes;
  };

  void change(const WatchedRange& range, int count);
  void log(HostTouch touch);
  [[nodiscard]] bool may_step() const;
  void leave_open(AddressRange pages);
  void take_snapshot(AddressRange bytes);
  void compare_snapshots();

  std::atomic<unsigned> rereads_ = 0;
  std::atomic<bool> misses_reads_of_edges_ = false;

  std::atomic_flag busy_;  ///< A spin lock for all that follows, which the signal handlers share
  PageProtection protection_;
  std::map<WatchedRange, int> edges_;
  std::vector<Snapshot> snapshots_;
  HostTouches seen_;
  /// The call site of each instruction in `seen_`, as an element of `all_sites_`.
  std::map<std::uintptr_t, const CallSite*> recent_sites_;
  std::set<CallSite> all_sites_;
  bool lifted_ = true;
  /// Whether the next take(), and whether the last, answers Fault::needs_narrowing.
  bool narrowing_ = false, just_narrowed_ = false;
  unsigned running_host_functions_ = 0;
  unsigned generation_ = 1;  ///< Goes up whenever pages may have been unprotected
  std::size_t steps_since_take_ = 0, steps_in_all_ = 0;
};

}  // namespace course::device
