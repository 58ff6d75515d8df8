// The nodes of graphs: adding them, and reading and changing what they do.
#include "device/calls/graph_nodes.hpp"
#include "cudart/api/arguments.hpp"
#include "cudart/api/array_arguments.hpp"
#include "cudart/api/call.hpp"
#include "device/calls/launch.hpp"
#include "device/work/launch_shape.hpp"

#include <algorithm>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

using Dependencies = const cudaGraphNode_t*;

template <class KernelParameters>
Node kernel_node(const KernelParameters& launch) {
  if (launch.extra != nullptr) unsupported("kernel arguments given in `extra`");
  return new_node(this_call(),
                  kernel_task(this_call(),
                              {launch.func, dimensions(launch.gridDim), dimensions(launch.blockDim),
                               launch.sharedMemBytes, launch.kernelParams}));
}

template <class MemsetParameters>
Node memset_node(const MemsetParameters& fill) {
  return device::memset_node(
      this_call(), {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height});
}

Node any_node(cudaGraphNodeParams& node) {
  require(
      std::ranges::count(node.reserved0, 0) == std::ssize(node.reserved0) && node.reserved2 == 0,
      "The reserved members are not 0: start from cudaGraphNodeParams parameters = {}.");
  require(unsigned(node.type) < cudaGraphNodeTypeCount, "That is not a cudaGraphNodeType.");
  switch (NodeType(node.type)) {
    case NodeType::kernel:
      return kernel_node(node.kernel);
    case NodeType::memcpy:
      return copy_node(this_call(), copy_task(node.memcpy.copyParams));
    case NodeType::memset:
      return memset_node(node.memset);
    case NodeType::host:
      return host_node(this_call(), host_task({node.host.fn, node.host.userData}));
    case NodeType::graph:
      return the_device().graphs.child_node(node.graph.graph, this_call().site);
    case NodeType::empty:
      return new_node(this_call(), Marker{});
    case NodeType::wait_event:
      return event_node(this_call(), NodeType::wait_event, node.eventWait.event);
    case NodeType::event_record:
      return event_node(this_call(), NodeType::event_record, node.eventRecord.event);
    case NodeType::mem_alloc:
      return allocation_node(this_call(), pool_properties(node.alloc.poolProps),
                             node.alloc.bytesize, node.alloc.dptr);
    case NodeType::mem_free:
      return free_node(this_call(), node.free.dptr);
    default:
      unsupported("conditional and semaphore nodes of graphs");
  }
}

}  // namespace

// Each kind of node has three calls with the same trailing parameters: one adds it, one changes it
// in a graph, and one changes it in an executable graph.
#define NODE_CALLS(add, set, set_executable, node, ...)                                            \
  cudaError_t add(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after, size_t count,    \
                  __VA_ARGS__) {                                                                   \
    return api(__func__, [&] { add_to_graph(this_call(), handle, graph, after, count, node); });   \
  }                                                                                                \
  cudaError_t set(cudaGraphNode_t handle, __VA_ARGS__) {                                           \
    return api(__func__, [&] { replace_work(this_call(), handle, node); });                        \
  }                                                                                                \
  cudaError_t set_executable(cudaGraphExec_t executable, cudaGraphNode_t handle, __VA_ARGS__) {    \
    return api(__func__, [&] { replace_executable_work(this_call(), executable, handle, node); }); \
  }

NODE_CALLS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
           kernel_node(pointee(launch)), const cudaKernelNodeParams* launch)
NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           memset_node(pointee(fill)), const cudaMemsetParams* fill)
NODE_CALLS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
           host_node(this_call(), host_task(pointee(call))), const cudaHostNodeParams* call)
NODE_CALLS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
           copy_node(this_call(), copy_task(pointee(copy))), const cudaMemcpy3DParms* copy)
NODE_CALLS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
           cudaGraphExecMemcpyNodeSetParams1D,
           copy_node(this_call(), copy_task(to, from, bytes, kind)), void* to, const void* from,
           size_t bytes, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
           cudaGraphExecMemcpyNodeSetParamsToSymbol,
           copy_node(this_call(), copy_to_symbol_task(symbol, from, bytes, offset, kind)),
           const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
           cudaGraphExecMemcpyNodeSetParamsFromSymbol,
           copy_node(this_call(), copy_from_symbol_task(to, symbol, bytes, offset, kind)), void* to,
           const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
           cudaGraphExecEventRecordNodeSetEvent,
           event_node(this_call(), NodeType::event_record, event), cudaEvent_t event)
NODE_CALLS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
           cudaGraphExecEventWaitNodeSetEvent, event_node(this_call(), NodeType::wait_event, event),
           cudaEvent_t event)

cudaError_t NEWEST(cudaGraphAddNode, _v2)(cudaGraphNode_t* handle, cudaGraph_t graph,
                                          Dependencies after, const cudaGraphEdgeData* edges,
                                          size_t count, cudaGraphNodeParams* node) {
  return api(__func__, [&] {
    node_list(after, count, edges);
    add_to_graph(this_call(), handle, graph, after, count, any_node(pointee(node)));
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t handle, cudaGraphNodeParams* node) {
  return api(__func__, [&] { replace_work(this_call(), handle, any_node(pointee(node))); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                       cudaGraphNodeParams* node) {
  return api(__func__, [&] {
    replace_executable_work(this_call(), executable, handle, any_node(pointee(node)));
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after,
                                  size_t count) {
  return api(__func__, [&] {
    add_to_graph(this_call(), handle, graph, after, count, new_node(this_call(), Marker{}));
  });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* handle, cudaGraph_t graph,
                                       Dependencies after, size_t count, cudaGraph_t child) {
  return api(__func__, [&] { add_child_graph(this_call(), handle, graph, after, count, child); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                                 cudaGraph_t child) {
  return api(__func__, [&] {
    replace_executable_work(this_call(), executable, handle,
                            the_device().graphs.child_node(child, this_call().site));
  });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after,
                                     size_t count, cudaMemAllocNodeParams* memory) {
  return api(__func__, [&] {
    const std::size_t bytes = pointee(memory).bytesize;
    add_to_graph(
        this_call(), handle, graph, after, count,
        allocation_node(this_call(), pool_properties(memory->poolProps), bytes, memory->dptr));
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after,
                                    size_t count, void* pointer) {
  return api(__func__, [&] {
    add_to_graph(this_call(), handle, graph, after, count, free_node(this_call(), pointer));
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  return api(__func__,
             [&] { pointee(type) = cudaGraphNodeType(the_device().graphs.node(handle).type); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                    unsigned enabled) {
  return api(__func__,
             [&] { switchable_node(this_call(), executable, handle).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                    unsigned* enabled) {
  return api(__func__,
             [&] { pointee(enabled) = switchable_node(this_call(), executable, handle).enabled; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* launch) {
  return api(__func__, [&] {
    Node& node = node_of_type(this_call(), handle, NodeType::kernel);
    const KernelTask& task = launch_of(node);
    const Function* function = task.kernel.function;
    const sim::Dim3 grid = grid_as_given(task);
    pointee(launch) = {
        const_cast<void*>(function->host_function ? function->host_function : function),
        {grid.x, grid.y, grid.z},
        {task.block.x, task.block.y, task.block.z},
        static_cast<unsigned>(task.dynamic_shared_bytes),
        lend_arguments(node)};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t handle, cudaMemcpy3DParms* parameters) {
  return api(__func__, [&] {
    const auto& copy = std::get<CopyTask>(node_of_type(this_call(), handle, NodeType::memcpy).task);
    const auto box = [&](const Region& region) -> cudaPitchedPtr {
      return {pointer_to(region.address), region.pitch, copy.extent.width,
              region.slice_pitch / std::max<std::size_t>(region.pitch, 1)};
    };
    pointee(parameters) = {.srcPtr = box(copy.from),
                           .dstPtr = box(copy.to),
                           .extent = {copy.extent.width, copy.extent.height, copy.extent.depth},
                           .kind = cudaMemcpyDefault};
    name_arrays(copy, *parameters);
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t handle, cudaMemsetParams* parameters) {
  return api(__func__, [&] {
    const auto& fill = std::get<FillTask>(node_of_type(this_call(), handle, NodeType::memset).task);
    pointee(parameters) = {pointer_to(fill.to.address),
                           fill.to.pitch,
                           fill.value,
                           static_cast<unsigned>(fill.element_bytes),
                           fill.extent.width / fill.element_bytes,
                           fill.extent.height};
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t handle, cudaHostNodeParams* call) {
  return api(__func__, [&] {
    const Node& node = node_of_type(this_call(), handle, NodeType::host);
    const auto& task = std::get<HostTask>(node.task);
    pointee(call) = {task.programs_function, task.programs_data};
  });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t handle, cudaMemAllocNodeParams* memory) {
  return api(__func__, [&] {
    const Node& node = node_of_type(this_call(), handle, NodeType::mem_alloc);
    const sim::Allocation& allocation = *std::get<PoolTask>(node.task).allocation;
    pointee(memory) = {.bytesize = allocation.bytes, .dptr = pointer_to(allocation.address)};
    memory->poolProps.allocType = cudaMemAllocationTypePinned;
    memory->poolProps.location = {cudaMemLocationTypeDevice, 0};
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t handle, void* pointer) {
  return api(__func__, [&] {
    const Node& node = node_of_type(this_call(), handle, NodeType::mem_free);
    pointee(static_cast<void**>(pointer)) =
        pointer_to(std::get<PoolTask>(node.task).allocation->address);
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t handle, cudaGraph_t* child) {
  return api(__func__, [&] {
    pointee(child) = node_of_type(this_call(), handle, NodeType::graph).child_handle;
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t* event) {
  return api(__func__, [&] {
    pointee(event) = node_of_type(this_call(), handle, NodeType::event_record).event;
  });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t* event) {
  return api(__func__, [&] {
    pointee(event) = node_of_type(this_call(), handle, NodeType::wait_event).event;
  });
}
