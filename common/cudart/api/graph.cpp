// Graphs: their edges, and making, updating and launching executable graphs.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/graph_launch.hpp"
#include "device/streams/graph_dot.hpp"

#include <algorithm>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

using NodeList = std::vector<cudaGraphNode_t>;

/// Gives as many nodes as the caller has room for, or just their number if `out` is null.
void give_nodes(const NodeList& nodes, cudaGraphNode_t* out, size_t* count,
                cudaGraphEdgeData* edges = nullptr) {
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

void instantiate(cudaGraphExec_t* executable, cudaGraph_t handle, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
    unsupported("graphs that kernels launch");
  }
  Graphs& graphs = the_device().graphs;
  static_cast<void>(graphs[handle].in_order());
  pointee(executable) =
      graphs.executables.add(std::make_shared<ExecutableGraph>(graphs[handle].snapshot(), flags));
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    pointee(graph) = the_device().graphs.create();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api(__func__, [&] { pointee(clone) = the_device().graphs.clone(graph); });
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
  return api(__func__, [&] { the_device().graphs.destroy(graph); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api(__func__, [&] { the_device().graphs.remove_node(node); });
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
    instantiate(executable, graph, parameters->flags);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return api(__func__, [&] { pointee(flags) = the_device().graphs.executables[executable].flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return api(__func__, [&] {
    Graphs& graphs = the_device().graphs;
    this_call().target = executable;
    pointee(outcome) = {cudaGraphExecUpdateError};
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
    const OperationId last_launch = the_device().graphs.executables[executable].last_launch;
    this_call().submit(this_call().stream(stream), Marker{}, {last_launch});
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return api(__func__, [&] { launch_graph(this_call(), handle, stream_handle); });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api(__func__, [&] { write_dot_file(the_device().graphs[graph], &pointee(path)); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api(__func__, [&] { the_device().graphs.executables.remove(executable); });
}
