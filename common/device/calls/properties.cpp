// A device's properties and attributes: two views of one list of facts.
#include "device/calls/properties.hpp"

#include "device/base/failure.hpp"
#include "device/code/clusters.hpp"
#include "device/memory/texture_limits.hpp"

#include <driver_types.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <map>
#include <span>

namespace course::device {
namespace {

constexpr std::string_view pci_bus_id = "0000:01:00.0";

class DeviceFacts {
 public:
  explicit DeviceFacts(const Settings& settings) : gpu_(*settings.gpu) {
    gpu_.full_name.copy(p.name, sizeof p.name - 1);
    std::ranges::fill(p.uuid.bytes, static_cast<char>(gpu_.architecture.number));
    p.totalGlobalMem = settings.memory_bytes();
    add_sizes();
    add_abilities();
    add_texture_sizes();
    add_facts_that_left_the_struct();
  }

  cudaDeviceProp p{};
  std::map<cudaDeviceAttr, int> attributes;  ///< Those that are not here are 0

 private:
  template <class Field>
  void add(cudaDeviceAttr attribute, Field& field, std::size_t value) {
    field = static_cast<Field>(value);
    attributes[attribute] = static_cast<int>(value);
  }

  /// For an array whose attributes have consecutive numbers.
  void add_each(cudaDeviceAttr first, std::span<int> fields, std::array<int, 3> values) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      add(static_cast<cudaDeviceAttr>(first + i), fields[i], values[i]);
    }
  }

  void add_sizes() {
    add(cudaDevAttrComputeCapabilityMajor, p.major, gpu_.architecture.major_version());
    add(cudaDevAttrComputeCapabilityMinor, p.minor, gpu_.architecture.minor_version());
    add(cudaDevAttrMultiProcessorCount, p.multiProcessorCount, gpu_.multiprocessors);
    add(cudaDevAttrWarpSize, p.warpSize, gpu_.warp_size);
    add(cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock, gpu_.max_threads_per_block);
    add_each(cudaDevAttrMaxBlockDimX, p.maxThreadsDim, gpu_.max_block_size);
    add_each(cudaDevAttrMaxGridDimX, p.maxGridSize, gpu_.max_grid_size);
    add(cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor,
        gpu_.max_threads_per_sm);
    add(cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor,
        gpu_.max_blocks_per_sm);
    add(cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock, gpu_.registers_per_block);
    add(cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor, gpu_.registers_per_sm);
    add(cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock, gpu_.shared_bytes_per_block);
    add(cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin,
        gpu_.shared_bytes_per_block_optin);
    add(cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor,
        gpu_.shared_bytes_per_sm);
    add(cudaDevAttrReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock,
        gpu_.reserved_shared_bytes_per_block);
    add(cudaDevAttrTotalConstantMemory, p.totalConstMem, gpu_.constant_bytes);
    add(cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth, gpu_.memory_bus_bits);
    add(cudaDevAttrL2CacheSize, p.l2CacheSize, gpu_.l2_cache_bytes);
    add(cudaDevAttrMaxPitch, p.memPitch, INT_MAX);
    add(cudaDevAttrAsyncEngineCount, p.asyncEngineCount, 2);
    add(cudaDevAttrPciBusId, p.pciBusID, 1);
    if (gpu_.architecture.number < 80) return;
    add(cudaDevAttrMaxPersistingL2CacheSize, p.persistingL2CacheMaxSize,
        max_persisting_l2_bytes(gpu_));
    add(cudaDevAttrMaxAccessPolicyWindowSize, p.accessPolicyMaxWindowSize,
        max_access_policy_window_bytes);
  }

  // Only what is simulated is offered, so that a program which asks first takes a path that works.
  void add_abilities() {
    add(cudaDevAttrCanMapHostMemory, p.canMapHostMemory, 1);
    add(cudaDevAttrConcurrentKernels, p.concurrentKernels, 1);
    add(cudaDevAttrUnifiedAddressing, p.unifiedAddressing, 1);
    add(cudaDevAttrStreamPrioritiesSupported, p.streamPrioritiesSupported, 1);
    add(cudaDevAttrGlobalL1CacheSupported, p.globalL1CacheSupported, 1);
    add(cudaDevAttrLocalL1CacheSupported, p.localL1CacheSupported, 1);
    add(cudaDevAttrManagedMemory, p.managedMemory, 1);
    add(cudaDevAttrConcurrentManagedAccess, p.concurrentManagedAccess, 1);
    add(cudaDevAttrComputePreemptionSupported, p.computePreemptionSupported, 1);
    add(cudaDevAttrCanUseHostPointerForRegisteredMem, p.canUseHostPointerForRegisteredMem, 1);
    add(cudaDevAttrCooperativeLaunch, p.cooperativeLaunch, 1);
    add(cudaDevAttrClusterLaunch, p.clusterLaunch, has_clusters(gpu_) ? 1 : 0);
    add(cudaDevAttrHostRegisterSupported, p.hostRegisterSupported, 1);
    add(cudaDevAttrHostRegisterReadOnlySupported, p.hostRegisterReadOnlySupported, 1);
    add(cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported, 1);
  }

  void add_texture_sizes() {
    using namespace texture_limits;
    const auto without_height = [](Size size) { return Size{size[0], size[2]}; };
    add(cudaDevAttrTextureAlignment, p.textureAlignment, start_alignment);
    add(cudaDevAttrTexturePitchAlignment, p.texturePitchAlignment, texture_limits::pitch_alignment);
    add(cudaDevAttrSurfaceAlignment, p.surfaceAlignment, start_alignment);
    add(cudaDevAttrMaxTexture1DWidth, p.maxTexture1D, line[0]);
    add(cudaDevAttrMaxTexture1DMipmappedWidth, p.maxTexture1DMipmap, mipmapped_line[0]);
    add(cudaDevAttrMaxTextureCubemapWidth, p.maxTextureCubemap, cube[0]);
    add_each(cudaDevAttrMaxTexture2DWidth, p.maxTexture2D, plane);
    add_each(cudaDevAttrMaxTexture2DMipmappedWidth, p.maxTexture2DMipmap, mipmapped_plane);
    add_each(cudaDevAttrMaxTexture2DLinearWidth, p.maxTexture2DLinear, pitched);
    add_each(cudaDevAttrMaxTexture2DGatherWidth, p.maxTexture2DGather, gathered_plane);
    add_each(cudaDevAttrMaxTexture3DWidth, p.maxTexture3D, volume);
    add_each(cudaDevAttrMaxTexture3DWidthAlt, p.maxTexture3DAlt, deep_volume);
    add_each(cudaDevAttrMaxTexture1DLayeredWidth, p.maxTexture1DLayered,
             without_height(layered_line));
    add_each(cudaDevAttrMaxTexture2DLayeredWidth, p.maxTexture2DLayered, layered_plane);
    add_each(cudaDevAttrMaxTextureCubemapLayeredWidth, p.maxTextureCubemapLayered,
             without_height(layered_cube));
    add(cudaDevAttrMaxSurface1DWidth, p.maxSurface1D, surface_line[0]);
    add(cudaDevAttrMaxSurfaceCubemapWidth, p.maxSurfaceCubemap, cube[0]);
    add_each(cudaDevAttrMaxSurface2DWidth, p.maxSurface2D, plane);
    add_each(cudaDevAttrMaxSurface3DWidth, p.maxSurface3D, volume);
    add_each(cudaDevAttrMaxSurface1DLayeredWidth, p.maxSurface1DLayered,
             without_height(layered_line));
    add_each(cudaDevAttrMaxSurface2DLayeredWidth, p.maxSurface2DLayered, layered_plane);
    add_each(cudaDevAttrMaxSurfaceCubemapLayeredWidth, p.maxSurfaceCubemapLayered,
             without_height(layered_cube));
    attributes[cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28;
  }

  void add_facts_that_left_the_struct() {
    attributes[cudaDevAttrClockRate] = gpu_.clock_khz;
    attributes[cudaDevAttrMemoryClockRate] = gpu_.memory_clock_khz;
    attributes[cudaDevAttrSingleToDoublePrecisionPerfRatio] = gpu_.single_to_double_ratio;
    attributes[cudaDevAttrGpuOverlap] = 1;
#if COURSE_TOOLKIT_VERSION < 13000
    p.clockRate = gpu_.clock_khz;
    p.memoryClockRate = gpu_.memory_clock_khz;
    p.singleToDoublePrecisionPerfRatio = gpu_.single_to_double_ratio;
    p.deviceOverlap = 1;
#endif
  }

  const binary::Gpu& gpu_;
};

}  // namespace

void describe_device(const Settings& settings, cudaDeviceProp& properties) {
  properties = DeviceFacts(settings).p;
}

std::optional<int> find_device_attribute(const Settings& settings, int attribute) {
  if (attribute <= 0 || attribute >= cudaDevAttrMax) return std::nullopt;
  return DeviceFacts(settings).attributes[cudaDeviceAttr(attribute)];
}

int device_attribute(const Settings& settings, int attribute) {
  const std::optional<int> found = find_device_attribute(settings, attribute);
  require(found.has_value(), "There is no such attribute.");
  return *found;
}

void write_pci_bus_id(char* text, int length) {
  require(length > 0, "The buffer has no room.");
  std::snprintf(&pointee(text), length, "%s", pci_bus_id.data());
  require(std::size_t(length) > pci_bus_id.size(), "The buffer needs 13 characters.");
}

void require_pci_bus_id(const char* text) {
  require(text != nullptr && *text != '\0', "The text is empty.");
  require(std::string_view(text).find(':') != std::string_view::npos,
          "The text is not of the form domain:bus:device.function.");
  require(pci_bus_id.ends_with(text), "No GPU has that place on the bus.", Error::invalid_device);
}

}  // namespace course::device
