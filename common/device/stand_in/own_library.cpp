// What each of the simulator's shared libraries must do for itself.
#include "device/host/call_site.hpp"

// The linker's names for the start of this library and the end of its code.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start, __etext;

namespace {

__attribute__((constructor)) void keep_out_of_call_sites() {
  course::device::CallSite::skip_code(&__ehdr_start, &__etext);
}

}  // namespace

// Queued work still runs at exit, after static objects would have been destroyed. The linker sends
// this library's registrations of destructors here, so its statics last as long as the process.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
