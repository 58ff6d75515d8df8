/// \file
/// Calls that set the attributes of a kernel or a node for clusters, or ask how many clusters fit.
#pragma once

#include "device/calls/launch.hpp"

namespace course::device {

void require_cluster_policy(int policy);

/// `attribute` is a cudaFuncAttribute. Throws Failure if it is none that can be set for clusters.
void set_cluster_attribute(const LoadedKernel& kernel, int attribute, int value);

/// How many clusters of such a launch the GPU holds at once.
int active_clusters(ApiCall& call, const LaunchRequest& request);
/// The most blocks that a cluster of such a launch could have.
int potential_cluster_size(ApiCall& call, const LaunchRequest& request);

/// `value` points to either API's union of attribute values.
void set_node_attribute(ApiCall& call, NodeHandle node, int id, const void* value);
void get_node_attribute(ApiCall& call, NodeHandle node, int id, void* value);

}  // namespace course::device
