#include "device/host/clock_reads.hpp"

#include "device/host/lock.hpp"

#include <sys/resource.h>

#include <atomic>
#include <ctime>

namespace course::device {
namespace {

constinit std::atomic<bool> logs_clock_reads = false;
constinit thread_local ClockReads reads_of_this_thread;

}  // namespace

HostEffort HostEffort::now() {
  timespec time{};
  rusage usage{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  getrusage(RUSAGE_THREAD, &usage);
  // A thread also gives up its core while a page of its code comes from the disk.
  return {time.tv_sec * 1'000'000'000 + time.tv_nsec, usage.ru_nvcsw - usage.ru_majflt};
}

bool HostEffort::is_much_more_than(const HostEffort& earlier) const {
  constexpr std::int64_t a_few_prints_ns = 300'000;
  return sleeps > earlier.sleeps || processor_ns - earlier.processor_ns > a_few_prints_ns;
}

void start_logging_clock_reads() { logs_clock_reads = true; }

void log_clock_read(const void* caller) {
  if (!logs_clock_reads || CallSite::is_own_code(reinterpret_cast<std::uintptr_t>(caller)) ||
      this_thread.holds_lock || this_thread.in_host_function) {
    return;
  }
  ClockReads& reads = reads_of_this_thread;
  const std::size_t index = reads.count++;
  if (index == 0) reads.at_first = HostEffort::now();
  if (index < reads.sites.size()) reads.sites[index] = CallSite::here();
}

ClockReads& clock_reads() { return reads_of_this_thread; }

}  // namespace course::device
