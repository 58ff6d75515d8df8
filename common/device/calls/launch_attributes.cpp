#include "device/calls/launch_attributes.hpp"

#include "device/calls/cluster_calls.hpp"
#include "device/calls/properties.hpp"
#include "device/calls/stream_calls.hpp"

#include <driver_types.h>

#include <algorithm>

namespace course::device {
namespace {

void check_window(ApiCall& call, const cudaAccessPolicyWindow& window) {
  require(window.hitRatio >= 0 && window.hitRatio <= 1, "hitRatio must be from 0 to 1.");
  require(window.missProp != cudaAccessPropertyPersisting, "missProp cannot be persisting.");
  // Older GPUs have no such window, and what they say to one has not been recorded.
  if (call.device.settings.gpu->architecture.number < 80) return;
  require(window.num_bytes <= max_access_policy_window_bytes,
          "The window is larger than cudaDevAttrMaxAccessPolicyWindowSize.");
}

/// For the attributes that both launches and streams have. False for any other.
bool check_shared_attribute(ApiCall& call, int id, const cudaLaunchAttributeValue& value) {
  constexpr unsigned domains = 4;
  if (id == cudaLaunchAttributeAccessPolicyWindow) {
    check_window(call, value.accessPolicyWindow);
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

void check_launch_attribute(ApiCall& call, int id, const cudaLaunchAttributeValue& value) {
  if (check_shared_attribute(call, id, value)) return;
  switch (id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeCooperative:
    case cudaLaunchAttributeClusterDimension:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
#if COURSE_TOOLKIT_VERSION >= 13000
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
#endif
      return;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return require(int(value.sharedMemCarveout) >= -1 && int(value.sharedMemCarveout) <= 100,
                     "The carve-out is a percentage, or -1.");
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
      return require_cluster_policy(value.clusterSchedulingPolicyPreference);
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

void require_stream_attribute(ApiCall& call, int id) {
  require(id == cudaLaunchAttributeSynchronizationPolicy || check_shared_attribute(call, id, {}),
          "A stream has no such attribute.");
}

void check_stream_attribute(ApiCall& call, int id, const cudaLaunchAttributeValue& value) {
  if (check_shared_attribute(call, id, value)) return;
  require_stream_attribute(call, id);
  require(value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync,
          "That is not a cudaSynchronizationPolicy.");
}

}  // namespace

void read_launch_attribute(ApiCall& call, StreamHandle stream, int id, Stream::Attribute bytes,
                           LaunchRequest& request) {
  const auto value = std::bit_cast<cudaLaunchAttributeValue>(bytes);
  check_launch_attribute(call, id, value);
  require(id != cudaLaunchAttributeDeviceUpdatableKernelNode || call.stream(stream).capture,
          "That attribute is only for a launch that is being captured.", Error::not_supported);
  if (id == cudaLaunchAttributeCooperative) request.cooperative = value.cooperative != 0;
  if (id == cudaLaunchAttributeClusterSchedulingPolicyPreference)
    request.cluster.policy = value.clusterSchedulingPolicyPreference;
  // A size whose sides are all 0 is ignored.
  const sim::Dim3 size{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  if (size == sim::Dim3{0, 0, 0}) return;
  if (id == cudaLaunchAttributeClusterDimension) request.cluster.size = size;
  if (id == cudaLaunchAttributePreferredClusterDimension) request.cluster.preferred = size;
}

void set_stream_attribute(ApiCall& call, StreamHandle stream, int id, Stream::Attribute bytes) {
  const auto value = std::bit_cast<cudaLaunchAttributeValue>(bytes);
  check_stream_attribute(call, id, value);
  if (id == cudaLaunchAttributePriority) {
    call.stream(stream).priority = std::clamp(value.priority, greatest_priority, least_priority);
  }
  call.stream(stream).attributes[id] = bytes;
}

Stream::Attribute stream_attribute(ApiCall& call, StreamHandle stream, int id) {
  require_stream_attribute(call, id);
  auto value = std::bit_cast<cudaLaunchAttributeValue>(call.stream(stream).attributes[id]);
  if (id == cudaLaunchAttributePriority) value.priority = call.stream(stream).priority;
  return std::bit_cast<Stream::Attribute>(value);
}

}  // namespace course::device
