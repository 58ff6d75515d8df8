/// \file
/// Keeps the page watch on the pinned and managed bytes of all work that the host has not waited
/// for.
#pragma once

#include "device/checks/missing_waits.hpp"
#include "device/host/page_watch.hpp"
#include "device/memory/buffers.hpp"
#include "device/work/operation.hpp"

#include <map>
#include <vector>

namespace course::device {

class WatchedWork {
 public:
  WatchedWork(Buffers& buffers, PageWatch& watch, MissingWaits& missing_waits)
      : buffers_(buffers), watch_(watch), missing_waits_(missing_waits) {}

  /// Works out what a new operation may use, notes that in it, and watches it. What a kernel uses
  /// is not known until it has run. So it is taken to use every buffer that is one of its
  /// arguments, or every buffer that there is if it loads pointers.
  void add_queued(Operation& operation);
  /// From now on, watches only the operation's footprint.
  void note_done(Operation& operation);
  /// Stops watching a chain up to this operation.
  void note_wait(Epoch last);

  [[nodiscard]] bool empty() const {
    return queued_.empty() && any_buffer_.empty() && done_.empty();
  }

 private:
  using Ranges = std::vector<WatchedRange>;

  void find_reach(Operation& operation, const KernelTask& launch);
  void find_reach(Operation& operation, const RoutineTask& routine);
  void reach_every_buffer(Operation& operation);
  /// False if there are too many buffers to do that for each launch.
  bool watch_every_buffer();
  /// Appends the ranges by which an access is watched.
  void add_ranges(const Access& access, Ranges& ranges);
  void watch_done(Epoch epoch, const WatchedRange& range);

  Buffers& buffers_;
  PageWatch& watch_;
  MissingWaits& missing_waits_;

  std::map<OperationId, Ranges> queued_;

  /// Shared by the queued kernels that may use any buffer.
  Ranges any_buffer_;
  std::size_t kernels_using_any_ = 0;
  std::uint64_t last_buffer_watched_ = 0;
  std::size_t buffer_allowance_ = 200'000;  ///< Bounds the time spent on watching every buffer

  /// A range that a chain uses again and again is kept once, for its last operation.
  using DoneRanges = std::multimap<Epoch, WatchedRange>;
  DoneRanges done_;
  std::map<std::pair<Chain, WatchedRange>, DoneRanges::iterator> done_by_range_;
};

}  // namespace course::device
