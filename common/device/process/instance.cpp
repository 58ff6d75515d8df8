#include "device/process/instance.hpp"

#include "device/host/clock_reads.hpp"
#include "device/process/signals.hpp"
#include "model/exit_code.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace course::device {
namespace {

/// The process that has made the device. The library is also loaded into programs that never do,
/// and a forked child must not report its parent's findings.
std::atomic<int> owning_process = 0;

Device* start_device() {
  try {
    auto* const device = new Device(Settings::from_environment());
    owning_process = getpid();
    start_handling_signals(*device);
    start_logging_clock_reads();
    return device;
  } catch (const std::exception& error) {
    Report::print(std::string("The simulator cannot start: ") + error.what() + "\n");
    _exit(status_of(model::ExitCode::usage));
  }
}

void end_program(int status, void*) {
  if (owning_process != getpid()) return;
  const int verdict = process_device().finish(status);
  if (verdict == status) return;
  std::fflush(nullptr);
  _exit(verdict);
}

// Exit handlers run in reverse order, so this one runs after the program's static destructors.
__attribute__((constructor)) void watch_for_exit() { on_exit(end_program, nullptr); }

}  // namespace

Device& process_device() {
  static Device* const device = start_device();
  return *device;
}

}  // namespace course::device
