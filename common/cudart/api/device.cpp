// Device management and versions.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "cudart/api/properties.hpp"
#include "device/calls/synchronization.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

constexpr std::string_view pci_bus_id = "0000:01:00.0";

std::size_t& device_limit(cudaLimit limit) {
  auto& limits = the_device().context.limits;
  require(unsigned(limit) < limits.size(), "There is no such limit.");
  require(
      limit != cudaLimitDevRuntimeSyncDepth || the_device().settings.gpu->architecture.number < 90,
      "This GPU has no such limit.", Error::unsupported_limit);
  return limits[limit];
}

void set_device_flags(unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0, "The flags are not valid.");
  require(std::popcount(flags & cudaDeviceScheduleMask) <= 1, "Give only one way of scheduling.");
  constexpr unsigned kept =
      cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops;
  the_device().context.flags = (flags & kept) | cudaDeviceMapHost;
}

void require_unused(bool is_used, const char* why) {
  if (is_used) fail(Error::invalid_value, why, "Set the limit before the first launch.");
}

/// What the driver sets a limit to, if it is asked for `value`.
std::size_t granted_limit(cudaLimit limit, std::size_t value) {
  const binary::Gpu& gpu = *the_device().settings.gpu;
  const Context& context = the_device().context;
  const auto rounded_up = [&](std::size_t unit) { return value + -value % unit; };
  switch (limit) {
    case cudaLimitStackSize:
      require(value < gpu.max_local_bytes_per_thread,
              "A thread's stack must be smaller than 512 KiB.");
      return rounded_up(16);
    case cudaLimitPrintfFifoSize:
      require_unused(context.has_printf_buffer,
                     "A kernel with printf or assert has been launched.");
      return std::max<std::size_t>(rounded_up(256), 512 << 10);
    case cudaLimitMallocHeapSize:
      require_unused(context.has_heap, "A kernel with malloc or free has been launched.");
      return std::max<std::size_t>(rounded_up(64 << 10), 4 << 20);
    case cudaLimitDevRuntimePendingLaunchCount:
      return std::max<std::size_t>(value, 32);
    case cudaLimitMaxL2FetchGranularity:
      require(value <= 128, "The granularity is at most 128 bytes.");
      return value;
    case cudaLimitPersistingL2CacheSize:
      require(value <= std::size_t(max_persisting_l2_bytes(gpu)),
              "It is more than cudaDevAttrMaxPersistingL2CacheSize.");
      return value;
    default:
      return value;
  }
}

/// For the calls that work even after a kernel has failed.
cudaError_t device_api(const char* name, FunctionRef body) { return api(name, body, Needs::gpu); }

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return device_api(__func__, [&] { pointee(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return device_api(__func__, [&] { pointee(device) = 0; });
}

cudaError_t cudaSetDevice(int device) {
  return device_api(__func__, [&] { require_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return device_api(__func__, [&] {
    require_device(device);
    if (flags == cudaInitDeviceFlagsAreValid) set_device_flags(device_flags);
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return device_api(__func__, [&] {
    require(count >= 0, "The count is negative.");
    for (int i = 0; i < count; ++i) require_device(pointee(devices + i));
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return device_api(__func__, [&] {
    pointee(wanted);
    pointee(device) = 0;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return device_api(__func__, [&] {
    require_device(device);
    require(length > 0, "The buffer has no room.");
    std::snprintf(&pointee(text), length, "%s", pci_bus_id.data());
    require(std::size_t(length) > pci_bus_id.size(), "The buffer needs 13 characters.");
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return device_api(__func__, [&] {
    require(text != nullptr && *text != '\0', "The text is empty.");
    require(std::string_view(text).find(':') != std::string_view::npos,
            "The text is not of the form domain:bus:device.function.");
    require(pci_bus_id.ends_with(text), "No GPU has that place on the bus.", Error::invalid_device);
    pointee(device) = 0;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return device_api(__func__, [&] {
    require_device(device);
    require_device(peer);
    pointee(can_access) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api(__func__, [&] {
    require_device(peer);
    require(flags == 0, "The flags must be 0.");
    fail(Error::peer_access_unsupported, "A GPU cannot be its own peer.",
         "Ask cudaDeviceCanAccessPeer first.");
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api(__func__, [&] {
    require_device(peer);
    fail(Error::peer_access_not_enabled, "Access to that GPU has not been enabled.");
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return device_api(__func__, [&] { set_device_flags(flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return device_api(__func__, [&] { pointee(flags) = the_device().context.flags; });
}

cudaError_t cudaDeviceSynchronize() {
  return api(__func__, [] { synchronize_device(this_call()); });
}

cudaError_t cudaDeviceReset() {
  return device_api(__func__, [] { reset_device(this_call()); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&] { pointee(value) = device_limit(limit); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&] {
    the_device().streams.forbid_unsafe_call();
    const std::size_t granted = granted_limit(limit, value);
    this_call().block_on(the_device().queue.unwaited());
    device_limit(limit) = granted;
  });
}

// Caches and banks are not simulated, so these settings are only kept.
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return api(__func__, [&] { pointee(config) = cudaFuncCache(the_device().context.cache_config); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return api(__func__, [&] {
    require(unsigned(config) <= cudaFuncCachePreferEqual, "That is not a cudaFuncCache.");
    the_device().streams.forbid_unsafe_call();
    the_device().context.cache_config = config;
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return api(__func__, [&] { pointee(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) {
  return api(__func__, [] {});
}
cudaError_t cudaCtxResetPersistingL2Cache() {
  return api(__func__, [] {});
}

// As on a GPU with no profiler attached.
extern "C" cudaError_t cudaProfilerStart() {
  return api(__func__, [] {});
}
extern "C" cudaError_t cudaProfilerStop() {
  return api(__func__, [] {});
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api(
      __func__, [&] { pointee(version) = the_device().settings.driver_version; }, Needs::nothing);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api(__func__, [&] { pointee(version) = CUDART_VERSION; }, Needs::nothing);
}
