/// \file
/// Calls that make the nodes of graphs, add them, and change what they do.
#pragma once

#include "device/calls/graphs.hpp"
#include "device/calls/pool_calls.hpp"

#include <cstddef>

namespace course::device {

/// A memset as a graph's node describes it: `width` counts elements.
struct FillRequest {
  void* to = nullptr;
  std::size_t pitch = 0;
  unsigned value = 0, element_bytes = 1;
  std::size_t width = 0, height = 1;
};

Node new_node(ApiCall& call, Task task);
Node memset_node(ApiCall& call, const FillRequest& fill);
Node copy_node(ApiCall& call, CopyTask copy);
Node host_node(ApiCall& call, HostTask task);
/// `type` says whether it records the event or waits for it.
Node event_node(ApiCall& call, NodeType type, EventHandle event);
Node allocation_node(ApiCall& call, const PoolProperties& properties, std::size_t bytes,
                     void*& address);
Node free_node(ApiCall& call, void* pointer);

void add_to_graph(ApiCall& call, NodeHandle* handle, GraphHandle graph, const NodeHandle* after,
                  std::size_t count, Node node);
void add_child_graph(ApiCall& call, NodeHandle* handle, GraphHandle graph, const NodeHandle* after,
                     std::size_t count, GraphHandle child);

/// These throw Failure if the node is not there, or not of the right type.
Node& node_of_type(ApiCall& call, NodeHandle handle, NodeType type);
Node& switchable_node(ApiCall& call, ExecutableGraphHandle executable, NodeHandle handle);

/// These change what a node does, and keep its place.
void replace_work(ApiCall& call, NodeHandle handle, Node fresh);
void replace_executable_work(ApiCall& call, ExecutableGraphHandle executable, NodeHandle handle,
                             Node fresh);

/// What a kernel node launches. Ends the run if that is a library's routine.
KernelTask& launch_of(Node& node);
/// The address of each argument of a kernel node, in a list that the node keeps.
void** lend_arguments(Node& node);

}  // namespace course::device
