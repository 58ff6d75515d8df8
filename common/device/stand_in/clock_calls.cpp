// These take the place of the C library's clocks, to tell the device when the program reads one.
// std::chrono's clocks and omp_get_wtime come here too.
#include "device/host/clock_reads.hpp"

#include <dlfcn.h>

namespace {

template <class Function>
Function* next_clock(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// The C library's headers may declare these differently. So ours have other names in C++.
int read_clock(int clock, void* time) __asm__("clock_gettime");
int read_time_of_day(void* time, void* zone) __asm__("gettimeofday");
int read_time_since_epoch(void* time, int base) __asm__("timespec_get");
long read_processor_time() __asm__("clock");

int read_clock(int clock, void* time) {
  static auto* const call = next_clock<decltype(read_clock)>("clock_gettime");
  course::device::log_clock_read(__builtin_return_address(0));
  return call(clock, time);
}

int read_time_of_day(void* time, void* zone) {
  static auto* const call = next_clock<decltype(read_time_of_day)>("gettimeofday");
  course::device::log_clock_read(__builtin_return_address(0));
  return call(time, zone);
}

int read_time_since_epoch(void* time, int base) {
  static auto* const call = next_clock<decltype(read_time_since_epoch)>("timespec_get");
  course::device::log_clock_read(__builtin_return_address(0));
  return call(time, base);
}

long read_processor_time() {
  static auto* const call = next_clock<decltype(read_processor_time)>("clock");
  course::device::log_clock_read(__builtin_return_address(0));
  return call();
}
