// A program that opens NVRTC with dlopen, as Python's do, asks that library itself for its
// functions. It would go around those of ours that stand in front of them.
#include "device/host/call_site.hpp"

#include <dlfcn.h>

#include <atomic>
#include <string_view>

namespace {

using Dlsym = void* (*)(void*, const char*) noexcept;

#ifdef __x86_64__
constexpr const char* first_glibc_version = "GLIBC_2.2.5";
#else
constexpr const char* first_glibc_version = "GLIBC_2.17";
#endif

Dlsym real_dlsym() {
  static constinit std::atomic<Dlsym> real = nullptr;
  if (real == nullptr) {
    real = reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", first_glibc_version));
  }
  return real;
}

bool stands_in_front(std::string_view name) {
  return name == "nvrtcCreateProgram" || name == "nvrtcCompileProgram";
}

}  // namespace

extern "C" void* dlsym(void* library, const char* name) noexcept {
  const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  if (library != RTLD_NEXT && stands_in_front(name) &&
      !course::device::CallSite::is_own_code(caller) && real_dlsym()(library, name) != nullptr) {
    library = RTLD_DEFAULT;
  }
  // RTLD_NEXT starts from the caller's library, so this must be a tail call: see StandIn.cmake.
  return real_dlsym()(library, name);
}
