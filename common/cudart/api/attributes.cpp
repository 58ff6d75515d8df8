#include "cudart/api/attributes.hpp"

#include "cudart/api/call.hpp"
#include "cudart/api/properties.hpp"

namespace course::cudart {

using namespace device;

namespace {

void check_window(const cudaAccessPolicyWindow& window) {
  require(window.hitRatio >= 0 && window.hitRatio <= 1, "hitRatio must be from 0 to 1.");
  require(window.missProp != cudaAccessPropertyPersisting, "missProp cannot be persisting.");
  // Older GPUs have no such window, and what they say to one has not been recorded.
  if (the_device().settings.gpu->architecture.number < 80) return;
  require(window.num_bytes <= max_access_policy_window_bytes,
          "The window is larger than cudaDevAttrMaxAccessPolicyWindowSize.");
}

/// For the attributes that both launches and streams have. False for any other.
bool check_shared_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  constexpr unsigned domains = 4;
  if (id == cudaLaunchAttributeAccessPolicyWindow) {
    check_window(value.accessPolicyWindow);
  } else if (id == cudaLaunchAttributeMemSyncDomain) {
    require(unsigned(value.memSyncDomain) <= cudaLaunchMemSyncDomainRemote,
            "That is not a cudaLaunchMemSyncDomain.");
  } else if (id == cudaLaunchAttributeMemSyncDomainMap) {
    require(value.memSyncDomainMap.default_ < domains && value.memSyncDomainMap.remote < domains,
            "There is no such memory synchronization domain.");
  } else {
    return id == cudaLaunchAttributePriority;
  }
  return true;
}

}  // namespace

void check_launch_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  if (check_shared_attribute(id, value)) return;
  switch (id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeCooperative:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
#if CUDART_VERSION >= 13000
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
#endif
      return;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return require(int(value.sharedMemCarveout) >= -1 && int(value.sharedMemCarveout) <= 100,
                     "The carve-out is a percentage, or -1.");
    case cudaLaunchAttributeClusterDimension:
      // Without clusters, each block is a cluster of its own.
      if (value.clusterDim.x == 1 && value.clusterDim.y == 1 && value.clusterDim.z == 1) return;
      [[fallthrough]];
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributePreferredClusterDimension:
      unsupported("thread block clusters");
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
      unsupported("events that a launch records");
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      if (value.deviceUpdatableKernelNode.deviceUpdatable != 0)
        unsupported("graphs that kernels update");
      return;
    default:
      fail(Error::invalid_value, "A launch has no such attribute.");
  }
}

void require_stream_attribute(cudaLaunchAttributeID id) {
  require(id == cudaLaunchAttributeSynchronizationPolicy || check_shared_attribute(id, {}),
          "A stream has no such attribute.");
}

void check_stream_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  if (check_shared_attribute(id, value)) return;
  require_stream_attribute(id);
  require(value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync,
          "That is not a cudaSynchronizationPolicy.");
}

}  // namespace course::cudart
