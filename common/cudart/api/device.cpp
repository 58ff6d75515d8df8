// Device management and versions.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/context_calls.hpp"
#include "device/calls/limits.hpp"
#include "device/calls/properties.hpp"
#include "device/calls/synchronization.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

void set_device_flags(unsigned flags) {
  require_context_flags(flags);
  constexpr unsigned kept =
      cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops;
  the_device().contexts.settings_of_thread().flags = (flags & kept) | cudaDeviceMapHost;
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
  return device_api(__func__, [&] {
    require_device(device);
    the_device().contexts.make_primary_current();
  });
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

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return device_api(__func__, [&] {
    require_device(device);
    describe_device(the_device().settings, pointee(properties));
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return device_api(__func__, [&] {
    require_device(device);
    pointee(value) = device_attribute(the_device().settings, attribute);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return device_api(__func__, [&] {
    require_device(device);
    write_pci_bus_id(text, length);
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return device_api(__func__, [&] {
    require_pci_bus_id(text);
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
  return device_api(__func__, [&] {
    pointee(flags) = the_device().contexts.settings_of_thread().flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api(__func__, [] { synchronize_device(this_call()); });
}

cudaError_t cudaDeviceReset() {
  return device_api(__func__, [] { reset_device(this_call()); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&] { pointee(value) = context_limit(this_call(), limit); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&] { set_context_limit(this_call(), limit, value); });
}

// Caches and banks are not simulated, so these settings are only kept.
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return api(__func__, [&] { pointee(config) = cudaFuncCache(the_device().context.cache_config); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return api(__func__, [&] { set_cache_preference(this_call(), config); });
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
