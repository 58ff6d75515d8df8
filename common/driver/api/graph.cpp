// Graphs: their edges, and making, updating and launching executable graphs.
#include "device/calls/graphs.hpp"
#include "driver/api/call.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

Graphs& graphs() { return the_device().graphs; }

}  // namespace

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return device_api(__func__, [&] {
    require(flags == 0, "The flags must be 0.");
    pointee(graph) = graphs().create();
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph graph) {
  return device_api(__func__, [&] { pointee(clone) = clone_graph(this_call(), graph); });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* found, CUgraphNode original, CUgraph clone) {
  return device_api(__func__,
                    [&] { pointee(found) = find_in_clone(this_call(), original, clone); });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return device_api(__func__, [&] { destroy_graph(this_call(), graph); });
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
  return device_api(__func__, [&] { destroy_node(this_call(), node); });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return device_api(__func__, [&] { give_nodes(nodes_of(graphs()[graph], false), nodes, count); });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return device_api(__func__, [&] { give_nodes(nodes_of(graphs()[graph], true), nodes, count); });
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* edges, size_t* count) {
  return device_api(__func__, [&] { give_edges(graphs()[graph], from, to, edges, count); });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                       size_t* count) {
  return device_api(__func__, [&] { give_nodes(graphs().node(node).after, nodes, count, edges); });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* nodes,
                                         CUgraphEdgeData* edges, size_t* count) {
  return device_api(__func__,
                    [&] { give_nodes(dependents_of(this_call(), node), nodes, count, edges); });
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* edges, size_t count) {
  return device_api(__func__, [&] {
    graphs()[graph].change_edges(node_list(from, count, edges), node_list(to, count), true);
  });
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData* edges, size_t count) {
  return device_api(__func__, [&] {
    remove_edges(this_call(), graph, node_list(from, count, edges), node_list(to, count));
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags) {
  return api(__func__, [&] { instantiate(this_call(), executable, graph, flags); });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return api(__func__, [&] {
    pointee(parameters).hErrNode_out = nullptr;
    instantiate_and_tell(this_call(), executable, graph, parameters->flags, parameters->result_out);
  });
}
PER_THREAD(cuGraphInstantiateWithParams, _ptsz)

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return device_api(__func__, [&] { pointee(flags) = graphs().executables[executable].flags; });
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                           CUgraphExecUpdateResultInfo* outcome) {
  static_assert(sizeof *outcome == sizeof(UpdateOutcome));
  return handle_api(__func__, [&] { update_executable(this_call(), executable, graph, outcome); });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return handle_api(__func__, [&] { upload_executable(this_call(), executable, stream); });
}
PER_THREAD(cuGraphUpload, _ptsz)

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return handle_api(__func__, [&] { launch_executable(this_call(), executable, stream); });
}
PER_THREAD(cuGraphLaunch, _ptsz)

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return handle_api(__func__, [&] { graphs().executables.remove(executable); });
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned) {
  return device_api(__func__, [&] { print_graph(this_call(), graph, path); });
}

// The forms of CUDA 12, which have no data of edges.
#undef cuGraphGetEdges
#undef cuGraphNodeGetDependencies
#undef cuGraphNodeGetDependentNodes
#undef cuGraphAddDependencies
#undef cuGraphRemoveDependencies

extern "C" {

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

}  // extern "C"

// The forms of CUDA 11. In cuda.h, the name now stands for cuGraphInstantiateWithFlags.
#undef cuGraphInstantiate

extern "C" CUresult cuGraphInstantiate_v2(CUgraphExec* executable, CUgraph graph,
                                          CUgraphNode* culprit, char* log, size_t log_bytes) {
  return api(__func__, [&] {
    store_if_wanted(culprit, nullptr);
    if (log_bytes != 0) store_if_wanted(log, '\0');
    instantiate(this_call(), executable, graph, 0);
  });
}
EXPORT_AS(cuGraphInstantiate, cuGraphInstantiate_v2)
