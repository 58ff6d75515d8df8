// Graphs: their edges, and making, updating and launching executable graphs.
#include "cudart/api/arguments.hpp"
#include "cudart/core/runtime.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

using namespace course;
using namespace course::cudart;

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

void change_edges(cudaGraph_t handle, const NodeList& from, const NodeList& to, bool adds) {
  Graph& graph = runtime().graphs[handle];
  for (std::size_t i = 0; i < from.size(); ++i) {
    require(graph.nodes.contains(from[i]) && graph.nodes.contains(to[i]) && from[i] != to[i],
            "An edge must join two different nodes of this graph.");
    NodeList& after = graph.nodes.at(to[i]).after;
    require((std::ranges::count(after, from[i]) == 0) == adds,
            adds ? "The edge is there already." : "There is no such edge.");
    if (adds) {
      after.push_back(from[i]);
    } else {
      std::erase(after, from[i]);
    }
  }
}

void instantiate(cudaGraphExec_t* executable, cudaGraph_t handle, unsigned long long flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
    throw sim::Unsupported("graphs that kernels launch");
  }
  Graphs& graphs = runtime().graphs;
  static_cast<void>(graphs[handle].in_order());
  pointee(executable) =
      graphs.executables.add(std::make_shared<ExecutableGraph>(graphs[handle].snapshot(), flags));
}

/// Nodes are paired in the order in which they were added. Those of `old` keep their handles.
cudaGraphExecUpdateResult update_graph(Graph& old, const Graph& fresh, cudaGraphNode_t& culprit) {
  if (old.nodes.size() != fresh.nodes.size()) return cudaGraphExecUpdateErrorTopologyChanged;
  std::map<cudaGraphNode_t, cudaGraphNode_t> twin;
  auto paired = old.nodes.begin();
  for (const auto& [handle, node] : fresh.nodes) twin[handle] = paired++->first;
  Graph updated;
  for (auto [handle, node] : fresh.snapshot().nodes) {
    const Node& was = old.nodes.at(twin[handle]);
    culprit = handle;
    for (cudaGraphNode_t& earlier : node.after) earlier = twin[earlier];
    if (node.after != was.after) return cudaGraphExecUpdateErrorTopologyChanged;
    if (node.type != was.type) return cudaGraphExecUpdateErrorNodeTypeChanged;
    node.enabled = was.enabled;
    updated.nodes.emplace(twin[handle], std::move(node));
  }
  culprit = nullptr;
  old = std::move(updated);
  return cudaGraphExecUpdateSuccess;
}

}  // namespace

NodeList course::cudart::node_list(const cudaGraphNode_t* nodes, std::size_t count,
                                   const cudaGraphEdgeData* edges) {
  require(nodes != nullptr || count == 0, "The list of nodes is null.");
  for (std::size_t i = 0; edges != nullptr && i < count; ++i) {
    if (edges[i].type != 0 || edges[i].from_port != 0) throw sim::Unsupported("programmatic edges");
  }
  return {nodes, nodes + count};
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    pointee(graph) = runtime().graphs.create();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api(__func__, [&] { pointee(clone) = runtime().graphs.clone(graph); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&] {
    for (const auto& [handle, node] : runtime().graphs[clone].nodes) {
      if (node.original != original) continue;
      pointee(found) = handle;
      return;
    }
    fail(cudaErrorInvalidValue, "The graph is not a clone of the one that holds the node.");
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api(__func__, [&] { runtime().graphs.destroy(graph); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api(__func__, [&] { runtime().graphs.remove_node(node); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&] { give_nodes(nodes_of(runtime().graphs[graph], false), nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api(__func__, [&] { give_nodes(nodes_of(runtime().graphs[graph], true), nodes, count); });
}

cudaError_t NEWEST(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from,
                                           cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return api(__func__, [&] {
    NodeList sources, targets;
    for (const auto& [handle, node] : runtime().graphs[graph].nodes) {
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
  return api(__func__, [&] { give_nodes(runtime().graphs.node(node).after, nodes, count, edges); });
}

cudaError_t NEWEST(cudaGraphNodeGetDependentNodes, _v2)(cudaGraphNode_t node,
                                                        cudaGraphNode_t* nodes,
                                                        cudaGraphEdgeData* edges, size_t* count) {
  return api(__func__, [&] {
    NodeList dependents;
    for (const auto& [handle, other] : runtime().graphs.owner(node).nodes) {
      if (std::ranges::count(other.after, node) != 0) dependents.push_back(handle);
    }
    give_nodes(dependents, nodes, count, edges);
  });
}

cudaError_t NEWEST(cudaGraphAddDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                  const cudaGraphNode_t* to,
                                                  const cudaGraphEdgeData* edges, size_t count) {
  return api(__func__, [&] {
    change_edges(graph, node_list(from, count, edges), node_list(to, count), true);
  });
}

cudaError_t NEWEST(cudaGraphRemoveDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                     const cudaGraphNode_t* to,
                                                     const cudaGraphEdgeData* edges, size_t count) {
  return api(__func__, [&] {
    change_edges(graph, node_list(from, count, edges), node_list(to, count), false);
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
  return api(__func__, [&] { pointee(flags) = runtime().graphs.executables[executable].flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return api(__func__, [&] {
    Graphs& graphs = runtime().graphs;
    pointee(outcome) = {cudaGraphExecUpdateError};
    outcome->result =
        update_graph(graphs.executables[executable].graph, graphs[graph], outcome->errorNode);
    require(outcome->result == cudaGraphExecUpdateSuccess, "The graph has another shape.",
            cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(__func__, [&] {
    const OperationId last_launch = runtime().graphs.executables[executable].last_launch;
    runtime().streams.submit(runtime().streams[stream], Marker{}, {last_launch});
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return api(__func__, [&] {
    this_call().writes_data = true;
    const auto executable = runtime().graphs.executables.share(handle);
    Stream& stream = runtime().streams[stream_handle];
    if (stream.capture) {
      stream.capture->invalidated = true;
      fail(cudaErrorStreamCaptureUnsupported, "A graph's launch cannot be captured.",
           "Add the graph to the other with cudaGraphAddChildGraphNode.");
    }
    Graphs::launch(*executable, stream);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api(__func__, [&] {
    std::string text = "digraph dot {\n";
    for (const auto& [handle, node] : runtime().graphs[graph].nodes) {
      const bool is_marker = std::holds_alternative<Marker>(node.task);
      text +=
          fmt::format("  n{:x} [label={:?}];\n", address_of(handle),
                      (is_marker ? "the node" : describe(node.task)) + at(node.site.location()));
      for (cudaGraphNode_t earlier : node.after) {
        text += fmt::format("  n{:x} -> n{:x};\n", address_of(earlier), address_of(handle));
      }
    }
    try {
      support::write_file(&pointee(path), text + "}\n");
    } catch (const std::runtime_error& error) {
      fail(cudaErrorOperatingSystem, support::capitalized(error.what()));
    }
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api(__func__, [&] { runtime().graphs.executables.remove(executable); });
}
