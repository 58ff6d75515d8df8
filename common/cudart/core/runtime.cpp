#include "cudart/core/runtime.hpp"

#include "cudart/checks/host_access.hpp"
#include "cudart/checks/leaks.hpp"
#include "cudart/core/signals.hpp"
#include "cudart/scope.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace course::cudart {
namespace {

/// The process that has used the runtime. The library is also loaded into programs that never do.
std::atomic<int> cuda_process = 0;

void refuse_closed_libraries(Report& report) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* state) {
        if (const auto name = closed_library(object->dlpi_name)) {
          static_cast<Report*>(state)->end_unsupported(std::string(*name));
        }
        return 0;
      },
      &report);
}

Runtime* start_runtime() {
  constexpr int exit_usage = 2;
  try {
    auto* const state = new Runtime(Settings::from_environment());
    cuda_process = getpid();
    refuse_closed_libraries(state->report);
    start_handling_signals(*state);
    return state;
  } catch (const std::exception& error) {
    Report::print(std::string("The simulator cannot start: ") + error.what() + "\n");
    _exit(exit_usage);
  }
}

void end_program(int status, void*) {
  if (cuda_process != getpid()) return;
  Runtime& state = runtime();
  if (!this_thread.holds_lock) state.lock.lock();  // for good, which stops the background thread
  without_exceptions([&] {
    collect_host_touches();
    state.queue.run_ahead(false);
    state.executor.report_unseen_fault();
    report_lost_output();
    if (!state.settings.quiet) state.unmeasured_times.report();
    // A program that gives up, or whose calls fail, cannot be expected to free its memory.
    if (status == 0 && !state.executor.fault && !state.report.damage.any_call &&
        !state.settings.quiet) {
      for (sim::Finding& leak : find_leaks()) state.report.add(std::move(leak));
    }
    state.profile_totals.print();
  });
  const int verdict = state.report.close(status);
  if (verdict == status) return;
  std::fflush(nullptr);
  _exit(verdict);
}

// Exit handlers run in reverse order, so this one runs after the program's static destructors.
__attribute__((constructor)) void watch_for_exit() { on_exit(end_program, nullptr); }

}  // namespace

Runtime& runtime() {
  static Runtime* const state = start_runtime();
  return *state;
}

cudaError_t Runtime::take_injected(std::string_view function) {
  cudaError_t error = cudaSuccess;
  for (Injection& injection : injections) {
    if (injection.function == function && --injection.calls_left == 0) error = injection.error;
  }
  std::erase_if(injections, [](const Injection& injection) { return injection.calls_left <= 0; });
  return error;
}

void Runtime::reset_device(const CallSite& site) {
  queue.wait_for(queue.unwaited());
  executor.report_unseen_fault();
  watch.lift();
  executor.fault.reset();
  streams.reset();
  handle_origins.clear();
  graphs.executables.clear();
  buffers.release_all(site);
  pools.clear();
  modules.unload_all();
  device = {};
  ++resets;
}

}  // namespace course::cudart

// Queued work still runs at exit, after the destructors of statics would have. The linker sends
// this library's registrations of them here, so that its statics last as long as the process.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
