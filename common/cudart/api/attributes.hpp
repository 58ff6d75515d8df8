/// \file
/// The values that the attributes of launches and streams may have.
#pragma once

#include <cuda_runtime_api.h>

namespace course::cudart {

/// Throws the Failure that NVIDIA's runtime would give for a wrong value, or ends the run if the
/// attribute is not simulated. The others are hints about speed, except the cooperative launch.
void check_launch_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);

/// Fails unless a stream has this attribute.
void require_stream_attribute(cudaLaunchAttributeID id);
void check_stream_attribute(cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);

}  // namespace course::cudart
