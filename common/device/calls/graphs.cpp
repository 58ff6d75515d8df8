#include "device/calls/graphs.hpp"

#include "device/calls/capture.hpp"
#include "device/calls/graph_launch.hpp"
#include "device/calls/graph_memory.hpp"
#include "device/streams/graph_dot.hpp"

#include <driver_types.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace course::device {
namespace {

/// The node of `fresh` whose memset differs from its twin's in more than an update allows, or null.
NodeHandle memset_of_other_shape(const Graph& current, const Graph& fresh) {
  if (current.nodes.size() != fresh.nodes.size()) return nullptr;
  auto twin = current.nodes.begin();
  for (const auto& [handle, node] : fresh.nodes) {
    const auto* before = std::get_if<FillTask>(&twin++->second.task);
    const auto* after = std::get_if<FillTask>(&node.task);
    if (before != nullptr && after != nullptr && !can_become(*before, *after)) return handle;
  }
  return nullptr;
}

/// A GPU accepts such an update, and goes on with the size that the node had.
void refuse_new_cluster_sizes(const Graph& current, const Graph& fresh) {
  if (current.nodes.size() != fresh.nodes.size()) return;
  auto twin = current.nodes.begin();
  for (const auto& [handle, node] : fresh.nodes) {
    const auto* before = std::get_if<KernelTask>(&twin++->second.task);
    const auto* after = std::get_if<KernelTask>(&node.task);
    if (before != nullptr && after != nullptr &&
        before->cluster_request.size != after->cluster_request.size)
      unsupported("an update of an executable graph that gives a node another size of cluster");
  }
}

}  // namespace

NodeList node_list(const NodeHandle* nodes, std::size_t count) {
  require(nodes != nullptr || count == 0, "The list of nodes is null.");
  return {nodes, nodes + count};
}

void give_nodes(const NodeList& nodes, NodeHandle* out, std::size_t* count, void* edges) {
  require(out == nullptr || pointee(count) != 0 || nodes.empty(),
          "The count is 0. Set it to the length of the array, or pass no array to get it.");
  for (std::size_t i = 0; out != nullptr && i < pointee(count); ++i) {
    out[i] = i < nodes.size() ? nodes[i] : nullptr;
    if (edges != nullptr) static_cast<cudaGraphEdgeData*>(edges)[i] = {};
  }
  pointee(count) = out == nullptr ? nodes.size() : std::min(*count, nodes.size());
}

void give_edges(const Graph& graph, NodeHandle* from, NodeHandle* to, void* edges,
                std::size_t* count) {
  require((from == nullptr) == (to == nullptr), "Pass both arrays, or neither.");
  NodeList sources, targets;
  for (const auto& [handle, node] : graph.nodes) {
    sources.insert(sources.end(), node.after.begin(), node.after.end());
    targets.resize(sources.size(), handle);
  }
  std::size_t room = pointee(count);
  give_nodes(sources, from, &room, edges);
  give_nodes(targets, to, count);
}

NodeList nodes_of(const Graph& graph, bool only_roots) {
  NodeList nodes;
  for (const auto& [handle, node] : graph.nodes) {
    if (!only_roots || node.after.empty()) nodes.push_back(handle);
  }
  return nodes;
}

NodeList dependents_of(ApiCall& call, NodeHandle node) {
  NodeList dependents;
  for (const auto& [handle, other] : call.device.graphs.owner(node).nodes) {
    if (std::ranges::count(other.after, node) != 0) dependents.push_back(handle);
  }
  return dependents;
}

GraphHandle clone_graph(ApiCall& call, GraphHandle graph) {
  forbid_memory_nodes(call.device.graphs[graph], "be cloned");
  return call.device.graphs.clone(graph);
}

NodeHandle find_in_clone(ApiCall& call, NodeHandle original, GraphHandle clone) {
  for (const auto& [handle, node] : call.device.graphs[clone].nodes) {
    if (node.original == original) return handle;
  }
  fail(Error::invalid_value, "The graph is not a clone of the one that holds the node.");
}

void destroy_graph(ApiCall& call, GraphHandle graph) {
  require(!call.device.graphs[graph].is_child, "The graph belongs to a node of another graph.");
  for (const auto& capture : call.device.streams.captures()) {
    require(capture->graph != graph, "The graph is still being captured.", Error::illegal_state);
  }
  call.device.graphs.destroy(graph);
}

void destroy_node(ApiCall& call, NodeHandle node) {
  forbid_memory_nodes(call.device.graphs.owner(node), "lose a node");
  call.device.graphs.remove_node(node);
}

void remove_edges(ApiCall& call, GraphHandle graph, const NodeList& from, const NodeList& to) {
  if (!from.empty()) forbid_memory_nodes(call.device.graphs[graph], "lose an edge");
  call.device.graphs[graph].change_edges(from, to, false);
}

void instantiate(ApiCall& call, ExecutableGraphHandle* executable, GraphHandle handle,
                 unsigned long long flags, bool may_upload) {
  unsigned long long allowed_flags =
      cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority;
  if (may_upload) allowed_flags |= cudaGraphInstantiateFlagUpload;
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
    unsupported("graphs that kernels launch");
  }
  Graphs& graphs = call.device.graphs;
  require((flags & ~allowed_flags) == 0, "The flags are not valid for this call.");
  call.device.streams.forbid_unsafe_call();
  pointee(executable);
  static_cast<void>(graphs[handle].in_order());
  const auto instance = std::make_shared<ExecutableGraph>(graphs[handle].snapshot(), flags);
  note_instance(graphs[handle], instance);
  *executable = graphs.executables.add(instance);
}

void update_executable(ApiCall& call, ExecutableGraphHandle executable, GraphHandle graph,
                       void* outcome) {
  using enum UpdateOutcome::Result;
  const auto tell = [&](const UpdateOutcome& how) {
    if (outcome != nullptr) std::memcpy(outcome, &how, sizeof how);
  };
  call.target = executable;
  tell({error});
  Graph& current = call.device.graphs.executables[executable].graph;
  const Graph& fresh = call.device.graphs[graph];
  NodeHandle culprit = memset_of_other_shape(current, fresh);
  if (culprit != nullptr) {
    tell({parameters_changed, culprit});
    fail(Error::graph_exec_update_failure, "A memset of several rows has another shape.");
  }
  refuse_new_cluster_sizes(current, fresh);
  const GraphUpdate update = current.update_from(fresh, culprit);
  tell({update == GraphUpdate::updated            ? success
        : update == GraphUpdate::topology_changed ? topology_changed
                                                  : node_type_changed,
        culprit});
  require(update == GraphUpdate::updated, "The graph has another shape.",
          Error::graph_exec_update_failure);
}

void upload_executable(ApiCall& call, ExecutableGraphHandle executable, StreamHandle stream) {
  forbid_capture_of(call.stream(stream));
  const OperationId last_launch = call.device.graphs.executables[executable].last_launch;
  call.submit(call.stream(stream), Marker{}, {last_launch});
}

void launch_executable(ApiCall& call, ExecutableGraphHandle handle, StreamHandle stream) {
  const auto executable = call.device.graphs.executables.share(handle);
  call.writes_data = true;
  require_allocations_freed(call.device.buffers, *executable);
  launch_graph(call, handle, stream);
  note_allocations(call.device.buffers, *executable);
}

void print_graph(ApiCall& call, GraphHandle graph, const char* path) {
  std::error_code ignored;
  const auto folder = std::filesystem::path(&pointee(path)).parent_path();
  require(folder.empty() || std::filesystem::is_directory(folder, ignored),
          "The file's folder does not exist.", Error::operating_system);
  write_dot_file(call.device.graphs[graph], path);
}

}  // namespace course::device
