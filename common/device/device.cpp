#include "device/device.hpp"

#include "device/execution/exceptions.hpp"

#include <mutex>

namespace course::device {

void Device::enter(FunctionRef body) {
  const std::lock_guard guard(lock);
  without_exceptions(kernels, report, [&] {
    kernels.cache.forget_contents();
    host_access.collect_touches(queue);
    body();
    executor.return_to_program();
    if (queue.take_host_visible_work()) progress.start();
    progress.note_call();
    clock.leave_device();
  });
}

void Device::reset(const CallSite& site, PoolMemory pool_memory) {
  queue.wait_for(queue.unwaited());
  kernels.report_unseen_fault();
  watch.lift();
  kernels.fault.reset();
  streams.reset();
  leaks.all_handles_destroyed();
  graphs.executables.clear();
  const bool pools_go = pool_memory == PoolMemory::goes;
  buffers.release_if([&](const Buffer& buffer) { return pools_go || buffer.pool == nullptr; },
                     site);
  buffers.release_heap(site);
  if (pools_go) pools.clear();
  arrays.clear();
  texture_objects.release_all(site);
  modules.unload_all_of(nullptr, site);
  contexts.forget_contents();
  libraries.unload_all();
  context = {};
}

void Device::report_leaks(LeakCheck::Held held) {
  // A program whose calls fail cannot be expected to free its memory.
  if (report.damage.any_call || settings.quiet) return;
  // A program can ask an object for the memory under it, so that memory is not lost.
  for (const auto& [handle, object] : texture_objects.live())
    leaks.used(handle_of(object.resource));
  leaks.report_to(report, held);
}

int Device::finish(int status) {
  // The lock is never given back, which keeps the progress thread from running more work.
  if (!this_thread.holds_lock) lock.lock();
  without_exceptions(kernels, report, [&] {
    host_access.collect_touches(queue);
    queue.run_out();
    kernels.end_if_sampled();
    host_access.settle(true);
    kernels.report_unseen_fault();
    report_lost_output(queue, report);
    expected_failures.finish(status);
    host_timing.finish();
    if (!settings.quiet) unmeasured_times.report_to(report);
    // A program that gives up cannot be expected to free its memory.
    if (status == 0 && !kernels.fault) report_leaks(LeakCheck::Held::gets_a_note);
    kernels.publish_profiles();
  });
  return report.close(status);
}

}  // namespace course::device
