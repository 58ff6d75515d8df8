/// \file
/// One run of a library's routine: how it tells the device what it touches, and what is wrong.
#pragma once

#include "device/execution/kernel_runner.hpp"
#include "device/execution/progress_meter.hpp"
#include "device/host/range_map.hpp"

#include <optional>
#include <vector>

namespace course::device {

class RoutineRun {
 public:
  /// `operation` holds a RoutineTask.
  RoutineRun(Operation& operation, KernelRunner& kernels, ProgressMeter& meter, bool want_footprint)
      : operation_(operation), kernels_(kernels), meter_(meter), want_footprint_(want_footprint) {}

  void run(VirtualClock& clock);

  /// These ranges must lie inside their buffers. Reading gives the first byte that has no value.
  std::optional<sim::Address> note_read(sim::Allocation& buffer, AddressRange range);
  void note_written(sim::Allocation& buffer, AddressRange range);
  void note_multiply_adds(double count) { multiply_adds_ += count; }
  /// Shows that a long routine is not stuck. Any core may call this.
  void note_progress() { meter_.note_finished_transfer(); }

  /// The line of the call goes in front of the finding's own lines.
  void report(sim::Finding finding);
  /// Reports the finding and ends the routine, as an access to such an address ends a kernel.
  [[noreturn]] void fault(sim::Finding finding);

 private:
  struct Fault {
    bool is_misaligned = false;
  };

  Operation& operation_;
  KernelRunner& kernels_;
  ProgressMeter& meter_;
  bool want_footprint_;
  std::vector<Access> accesses_;
  std::uint64_t bytes_ = 0;
  double multiply_adds_ = 0;
};

}  // namespace course::device
