// Graphs: their edges, and making, updating and launching executable graphs.
#include "cudart/api/arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/graphs.hpp"

using namespace course;
using namespace course::cudart;
using namespace course::device;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    pointee(graph) = the_device().graphs.create();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return api(__func__, [&] { pointee(clone) = clone_graph(this_call(), graph); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api(__func__, [&] { pointee(found) = find_in_clone(this_call(), original, clone); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api(__func__, [&] { destroy_graph(this_call(), graph); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api(__func__, [&] { destroy_node(this_call(), node); });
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
  return api(__func__, [&] { give_edges(the_device().graphs[graph], from, to, edges, count); });
}

cudaError_t NEWEST(cudaGraphNodeGetDependencies, _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                      cudaGraphEdgeData* edges, size_t* count) {
  return api(__func__,
             [&] { give_nodes(the_device().graphs.node(node).after, nodes, count, edges); });
}

cudaError_t NEWEST(cudaGraphNodeGetDependentNodes, _v2)(cudaGraphNode_t node,
                                                        cudaGraphNode_t* nodes,
                                                        cudaGraphEdgeData* edges, size_t* count) {
  return api(__func__, [&] { give_nodes(dependents_of(this_call(), node), nodes, count, edges); });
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
    remove_edges(this_call(), graph, node_list(from, count, edges), node_list(to, count));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return api(__func__, [&] { instantiate(this_call(), executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return api(__func__, [&] { instantiate(this_call(), executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return api(__func__, [&] {
    pointee(parameters).errNode_out = nullptr;
    instantiate_and_tell(this_call(), executable, graph, parameters->flags, parameters->result_out);
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return api(__func__, [&] { pointee(flags) = the_device().graphs.executables[executable].flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return api(__func__, [&] { update_executable(this_call(), executable, graph, outcome); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(__func__, [&] { upload_executable(this_call(), executable, stream); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  return api(__func__, [&] { launch_executable(this_call(), handle, stream_handle); });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api(__func__, [&] { print_graph(this_call(), graph, path); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api(__func__, [&] { the_device().graphs.executables.remove(executable); });
}
