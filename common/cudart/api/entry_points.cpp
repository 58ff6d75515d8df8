// The driver's functions, for a program that is linked with the runtime alone.
#include "cudart/api/call.hpp"

#include <dlfcn.h>

#include <filesystem>

using namespace course::cudart;
using namespace course::device;

namespace {

using GetProcAddress = int (*)(const char*, void**, int, unsigned long long,
                               cudaDriverEntryPointQueryResult*);

/// Loads the stand-in for the driver, from its folder beside this library. Null if it is not there.
GetProcAddress load_driver() {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(&load_driver), &runtime);
  const auto path =
      std::filesystem::weakly_canonical(runtime.dli_fname).parent_path() / "simulated/libcuda.so.1";
  void* const driver = dlopen(path.c_str(), RTLD_LAZY);
  if (driver == nullptr) return nullptr;
  return reinterpret_cast<GetProcAddress>(dlsym(driver, "cuGetProcAddress_v2"));
}

cudaError_t find_entry_point(const char* name, const char* symbol, void** function,
                             unsigned version, unsigned long long flags,
                             cudaDriverEntryPointQueryResult* status) {
  static const GetProcAddress ask_driver = load_driver();
  const auto check = [&] {
    if (ask_driver == nullptr) unsupported("the driver API without lib/simulated/libcuda.so.1");
    pointee(symbol);
    pointee(function);
    require(version <= unsigned(the_device().settings.driver_version),
            "The version is newer than the driver.");
    require(flags <= (cudaEnableLegacyStream | cudaEnablePerThreadDefaultStream),
            "The flags are not valid.");
  };
  if (const cudaError_t error = api(name, check, Needs::gpu)) return error;
  if (flags == cudaEnableDefault && runtime_thread.per_thread_default_stream)
    flags = cudaEnablePerThreadDefaultStream;
  return cudaError_t(ask_driver(symbol, function, int(version), flags, status));
}

}  // namespace

cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  const int version = std::min(CUDART_VERSION, the_device().settings.driver_version);
  return find_entry_point(__func__, symbol, function, version, flags, status);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* status) {
  return find_entry_point(__func__, symbol, function, version, flags, status);
}
