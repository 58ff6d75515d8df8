// Graphs: their edges, and making, updating and launching executable graphs.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "cudart/api/graph_memory.hpp"
#include "device/calls/graph_launch.hpp"
#include "device/streams/graph_dot.hpp"

#include <algorithm>
#include <filesystem>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

using NodeList = std::vector<cudaGraphNode_t>;

/// Gives as many nodes as the caller has room for, or just their number if `out` is null.
void give_nodes(const NodeList& nodes, cudaGraphNode_t* out, size_t* count,
                cudaGraphEdgeData* edges = nullptr) {
  require(out == nullptr || pointee(count) != 0 || nodes.empty(),
          "The count is 0. Set it to the length of the array, or pass no array to get it.");
  for (std::size_t i = 0; out != nullptr && i < pointee(count); ++i) {
    out[i] = i < nodes.size() ? nodes[i] : nullptr;
    if (edges != nullptr) edges[i] = {};
  }
  pointee(count) = out == nullptr ? nodes.size() : std::min(*count, nodes.size());
}

NodeList nodes_of(const Graph& graph, bool only_roots) {
  NodeList nodes;
  for (const auto& [handle, node] : graph.nodes) {
    if (!only_roots || node.after.empty()) nodes.push_back(handle);
  }
  return nodes;
}

constexpr unsigned long long plain_instantiation_flags =
    cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority;

void instantiate(cudaGraphExec_t* executable, cudaGraph_t handle, unsigned long long flags,
                 unsigned long long allowed_flags = plain_instantiation_flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
    unsupported("graphs that kernels launch");
  }
  Graphs& graphs = the_device().graphs;
  require((flags & ~allowed_flags) == 0, "The flags are not valid for this call.");
  the_device().streams.forbid_unsafe_call();
  pointee(executable);
  static_cast<void>(graphs[handle].in_order());
  const auto instance = std::make_shared<ExecutableGraph>(graphs[handle].snapshot(), flags);
  note_instance(graphs[handle], instance);
  *executable = graphs.executables.add(instance);
}

/// The node of `fresh` whose memset differs from its twin's in more than an update allows, or null.
cudaGraphNode_t memset_of_other_shape(const Graph& current, const Graph& fresh) {
  if (current.nodes.size() != fresh.nodes.size()) return nullptr;
  auto twin = current.nodes.begin();
  for (const auto& [handle, node] : fresh.nodes) {
    const auto* before = std::get_if<FillTask>(&twin++->second.task);
    const auto* after = std::get_if<FillTask>(&node.task);
    if (before != nullptr && after != nullptr && !can_become(*before, *after)) return handle;
  }
  return nullptr;
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    pointee(graph) = the_device().graphs.create();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api(__func__, [&] {
    forbid_memory_nodes(the_device().graphs[graph], "be cloned");
    pointee(clone) = the_device().graphs.clone(graph);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&] {
    for (const auto& [handle, node] : the_device().graphs[clone].nodes) {
      if (node.original != original) continue;
      pointee(found) = handle;
      return;
    }
    fail(Error::invalid_value, "The graph is not a clone of the one that holds the node.");
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api(__func__, [&] {
    require(!the_device().graphs[graph].is_child, "The graph belongs to a node of another graph.");
    for (const auto& capture : the_device().streams.captures()) {
      require(capture->graph != graph, "The graph is still being captured.", Error::illegal_state);
    }
    the_device().graphs.destroy(graph);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api(__func__, [&] {
    forbid_memory_nodes(the_device().graphs.owner(node), "lose a node");
    the_device().graphs.remove_node(node);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__,
             [&] { give_nodes(nodes_of(the_device().graphs[graph], false), nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__,
             [&] { give_nodes(nodes_of(the_device().graphs[graph], true), nodes, count); });
}

cudaError_t NEWEST(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from,
                                           cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return api(__func__, [&] {
    require((from == nullptr) == (to == nullptr), "Pass both arrays, or neither.");
    NodeList sources, targets;
    for (const auto& [handle, node] : the_device().graphs[graph].nodes) {
      sources.insert(sources.end(), node.after.begin(), node.after.end());
      targets.resize(sources.size(), handle);
    }
    size_t room = pointee(count);
    give_nodes(sources, from, &room, edges);
    give_nodes(targets, to, count);
  });
}

cudaError_t NEWEST(cudaGraphNodeGetDependencies, _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                      cudaGraphEdgeData* edges, size_t* count) {
  return api(__func__,
             [&] { give_nodes(the_device().graphs.node(node).after, nodes, count, edges); });
}

cudaError_t NEWEST(cudaGraphNodeGetDependentNodes, _v2)(cudaGraphNode_t node,
                                                        cudaGraphNode_t* nodes,
                                                        cudaGraphEdgeData* edges, size_t* count) {
  return api(__func__, [&] {
    NodeList dependents;
    for (const auto& [handle, other] : the_device().graphs.owner(node).nodes) {
      if (std::ranges::count(other.after, node) != 0) dependents.push_back(handle);
    }
    give_nodes(dependents, nodes, count, edges);
  });
}

cudaError_t NEWEST(cudaGraphAddDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                  const cudaGraphNode_t* to,
                                                  const cudaGraphEdgeData* edges, size_t count) {
  return api(__func__, [&] {
    the_device().graphs[graph].change_edges(node_list(from, count, edges), node_list(to, count),
                                            true);
  });
}

cudaError_t NEWEST(cudaGraphRemoveDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                     const cudaGraphNode_t* to,
                                                     const cudaGraphEdgeData* edges, size_t count) {
  return api(__func__, [&] {
    if (count != 0) forbid_memory_nodes(the_device().graphs[graph], "lose an edge");
    the_device().graphs[graph].change_edges(node_list(from, count, edges), node_list(to, count),
                                            false);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return api(__func__, [&] { instantiate(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return api(__func__, [&] { instantiate(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return api(__func__, [&] {
    pointee(parameters).errNode_out = nullptr;
    parameters->result_out = cudaGraphInstantiateError;
    const Graph& source = the_device().graphs[graph];
    parameters->result_out = cudaGraphInstantiateInvalidStructure;
    static_cast<void>(source.in_order());
    parameters->result_out = cudaGraphInstantiateError;
    instantiate(executable, graph, parameters->flags,
                plain_instantiation_flags | cudaGraphInstantiateFlagUpload);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return api(__func__, [&] { pointee(flags) = the_device().graphs.executables[executable].flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  cudaGraphExecUpdateResultInfo unwanted;
  if (outcome == nullptr) outcome = &unwanted;
  return api(__func__, [&] {
    Graphs& graphs = the_device().graphs;
    this_call().target = executable;
    pointee(outcome) = {cudaGraphExecUpdateError};
    outcome->errorNode = memset_of_other_shape(graphs.executables[executable].graph, graphs[graph]);
    if (outcome->errorNode != nullptr) {
      outcome->result = cudaGraphExecUpdateErrorParametersChanged;
      fail(Error::graph_exec_update_failure, "A memset of several rows has another shape.");
    }
    const GraphUpdate update =
        graphs.executables[executable].graph.update_from(graphs[graph], outcome->errorNode);
    outcome->result = update == GraphUpdate::updated ? cudaGraphExecUpdateSuccess
                      : update == GraphUpdate::topology_changed
                          ? cudaGraphExecUpdateErrorTopologyChanged
                          : cudaGraphExecUpdateErrorNodeTypeChanged;
    require(outcome->result == cudaGraphExecUpdateSuccess, "The graph has another shape.",
            Error::graph_exec_update_failure);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(__func__, [&] {
    forbid_capture_of(this_call().stream(stream));
    const OperationId last_launch = the_device().graphs.executables[executable].last_launch;
    this_call().submit(this_call().stream(stream), Marker{}, {last_launch});
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return api(__func__, [&] {
    const auto executable = the_device().graphs.executables.share(handle);
    this_call().writes_data = true;
    require_allocations_freed(*executable);
    launch_graph(this_call(), handle, stream_handle);
    note_allocations(*executable);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api(__func__, [&] {
    std::error_code ignored;
    const auto folder = std::filesystem::path(&pointee(path)).parent_path();
    require(folder.empty() || std::filesystem::is_directory(folder, ignored),
            "The file's folder does not exist.", Error::operating_system);
    write_dot_file(the_device().graphs[graph], path);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api(__func__, [&] { the_device().graphs.executables.remove(executable); });
}
