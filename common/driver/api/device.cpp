// Starting the driver, versions and devices.
#include "device/calls/properties.hpp"
#include "driver/api/call.hpp"

#include <driver_types.h>

#include <string_view>

using namespace course::device;
using namespace course::driver;

namespace {

cudaDeviceProp properties_of(CUdevice device) {
  require_device(device);
  cudaDeviceProp properties;
  describe_device(the_device().settings, properties);
  return properties;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return api(
      __func__, [&] { require(flags == 0, "The flags must be 0."); },
      flags == 0 ? Needs::gpu : Needs::nothing);
}

CUresult cuDriverGetVersion(int* version) {
  return api(
      __func__, [&] { pointee(version) = the_device().settings.driver_version; }, Needs::nothing);
}

CUresult cuDeviceGetCount(int* count) {
  return device_api(__func__, [&] { pointee(count) = 1; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return device_api(__func__, [&] {
    require_device(ordinal);
    pointee(device) = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return device_api(__func__, [&] {
    const cudaDeviceProp properties = properties_of(device);
    require(length > 0, "The buffer has no room.");
    const std::size_t kept = std::string_view(properties.name).copy(&pointee(name), length - 1);
    name[kept] = '\0';
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return device_api(__func__, [&] { pointee(uuid) = properties_of(device).uuid; });
}
EXPORT_AS(cuDeviceGetUuid, cuDeviceGetUuid_v2)

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return device_api(__func__, [&] { pointee(bytes) = properties_of(device).totalGlobalMem; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    pointee(value) = device_attribute(the_device().settings, attribute);
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return device_api(__func__, [&] {
    const cudaDeviceProp properties = properties_of(device);
    pointee(major) = properties.major;
    pointee(minor) = properties.minor;
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  return device_api(__func__, [&] {
    require_device(device);
    write_pci_bus_id(text, length);
  });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return device_api(__func__, [&] {
    require_pci_bus_id(text);
    pointee(device) = 0;
  });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return device_api(__func__, [&] {
    require_device(device);
    require_device(peer);
    pointee(can_access) = 0;
  });
}

// As on a GPU with no profiler attached.
extern "C" CUresult cuProfilerStart() {
  return api(__func__, [] {});
}
extern "C" CUresult cuProfilerStop() {
  return api(__func__, [] {});
}
