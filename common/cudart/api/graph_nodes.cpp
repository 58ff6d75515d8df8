// The nodes of graphs: adding them, and reading and changing what they do.
#include "cudart/api/arguments.hpp"
#include "cudart/api/array_arguments.hpp"
#include "cudart/api/call.hpp"
#include "cudart/api/graph_memory.hpp"
#include "device/calls/launch.hpp"

#include <algorithm>

using namespace course;
using namespace course::cudart;
using namespace course::device;

namespace {

using Dependencies = const cudaGraphNode_t*;

Node new_node(Task task) {
  the_device().graph_addresses.kept(task, this_call().site);
  the_device().memset_values.submitted(task, this_call().site);
  return node_for(std::move(task), this_call().site);
}

template <class KernelParameters>
Node kernel_node(const KernelParameters& launch) {
  if (launch.extra != nullptr) unsupported("kernel arguments given in `extra`");
  return new_node(kernel_task(this_call(),
                              {launch.func, dimensions(launch.gridDim), dimensions(launch.blockDim),
                               launch.sharedMemBytes, launch.kernelParams}));
}

template <class MemsetParameters>
Node memset_node(const MemsetParameters& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4,
          "An element has 1, 2 or 4 bytes.");
  require(fill.width != 0 && fill.height != 0, "The width and the height must be at least 1.");
  require(address_of(fill.dst) % fill.elementSize == 0 &&
              (fill.height == 1 || fill.pitch % fill.elementSize == 0),
          "The address and the pitch must be multiples of the element's size.");
  return new_node(fill_task({fill.dst, fill.pitch}, fill.value,
                            {fill.width * fill.elementSize, fill.height}, fill.elementSize));
}

Node copy_node(CopyTask copy) {
  require(copy.extent.bytes() != 0, "The copy is empty.");
  return new_node(std::move(copy));
}

Node host_node(cudaHostNodeParams call) {
  require(call.fn != nullptr, "The function is null.");
  return new_node(host_task(call));
}

Node event_node(NodeType type, cudaEvent_t event) {
  require(event != nullptr, "The event is null.");
  the_device().streams.events[event];
  return device::event_node(type, event, this_call().site);
}

Node allocation_node(const cudaMemPoolProps& properties, std::size_t bytes, void*& address) {
  check_pool_properties(properties);
  require(bytes != 0, "The size is 0.");
  const PoolTask task{&the_device().buffers.allocate_for_graph(bytes, this_call().site)};
  address = pointer_to(task.allocation->address);
  return new_node(task);
}

Node free_node(void* pointer) {
  const Buffer* buffer = the_device().buffers.starting_at(pointer);
  require(buffer != nullptr && buffer->owned_by_graph,
          "A graph can free only what a graph allocated.");
  return new_node(PoolTask{buffer->allocation, true});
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
      return copy_node(copy_task(node.memcpy.copyParams));
    case NodeType::memset:
      return memset_node(node.memset);
    case NodeType::host:
      return host_node({node.host.fn, node.host.userData});
    case NodeType::graph:
      return the_device().graphs.child_node(node.graph.graph, this_call().site);
    case NodeType::empty:
      return new_node(Marker{});
    case NodeType::wait_event:
      return event_node(NodeType::wait_event, node.eventWait.event);
    case NodeType::event_record:
      return event_node(NodeType::event_record, node.eventRecord.event);
    case NodeType::mem_alloc:
      return allocation_node(node.alloc.poolProps, node.alloc.bytesize, node.alloc.dptr);
    case NodeType::mem_free:
      return free_node(node.free.dptr);
    default:
      unsupported("conditional and semaphore nodes of graphs");
  }
}

void add_to_graph(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after, size_t count,
                  Node node) {
  require(handle != nullptr, "The place for the new node is null.");
  if (frees_memory(node.task))
    note_free_node(the_device().graphs[graph], *std::get<PoolTask>(node.task).allocation);
  *handle = the_device().graphs.add_node(graph, std::move(node), node_list(after, count));
}

Node& of_type(Node& node, NodeType type) {
  require(node.type == type, "The node is of another type.");
  return node;
}

Node& graph_node(cudaGraphNode_t handle) { return the_device().graphs.node(handle); }

Node& executable_node(cudaGraphExec_t executable, cudaGraphNode_t handle) {
  auto& nodes = the_device().graphs.executables[executable].graph.nodes;
  require(nodes.contains(handle), "The node was not in the graph when it was instantiated.");
  return nodes.at(handle);
}

Node& switchable_node(cudaGraphExec_t executable, cudaGraphNode_t handle) {
  Node& node = executable_node(executable, handle);
  require(node.type == NodeType::kernel || node.type == NodeType::memcpy ||
              node.type == NodeType::memset,
          "Only kernel, memcpy and memset nodes can be disabled.");
  return node;
}

/// Changes what a node does, and keeps its place.
void replace_work(Node& node, Node fresh) {
  fresh.after = of_type(node, fresh.type).after;
  fresh.enabled = node.enabled;
  fresh.original = node.original;
  node = std::move(fresh);
}

void replace_executable_work(cudaGraphExec_t executable, cudaGraphNode_t handle, Node fresh) {
  Node& node = of_type(executable_node(executable, handle), fresh.type);
  if (const auto* fill = std::get_if<FillTask>(&fresh.task)) {
    require(
        can_become(std::get<FillTask>(node.task), *fill),
        "In an executable graph, a memset of several rows can change only its address and value.");
  }
  replace_work(node, std::move(fresh));
}

}  // namespace

// Each kind of node has three calls with the same trailing parameters: one adds it, one changes it
// in a graph, and one changes it in an executable graph.
#define NODE_CALLS(add, set, set_executable, node, ...)                                         \
  cudaError_t add(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after, size_t count, \
                  __VA_ARGS__) {                                                                \
    return api(__func__, [&] { add_to_graph(handle, graph, after, count, node); });             \
  }                                                                                             \
  cudaError_t set(cudaGraphNode_t handle, __VA_ARGS__) {                                        \
    return api(__func__, [&] { replace_work(graph_node(handle), node); });                      \
  }                                                                                             \
  cudaError_t set_executable(cudaGraphExec_t executable, cudaGraphNode_t handle, __VA_ARGS__) { \
    return api(__func__, [&] { replace_executable_work(executable, handle, node); });           \
  }

NODE_CALLS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
           kernel_node(pointee(launch)), const cudaKernelNodeParams* launch)
NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           memset_node(pointee(fill)), const cudaMemsetParams* fill)
NODE_CALLS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
           host_node(pointee(call)), const cudaHostNodeParams* call)
NODE_CALLS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
           copy_node(copy_task(pointee(copy))), const cudaMemcpy3DParms* copy)
NODE_CALLS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
           cudaGraphExecMemcpyNodeSetParams1D, copy_node(copy_task(to, from, bytes, kind)),
           void* to, const void* from, size_t bytes, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
           cudaGraphExecMemcpyNodeSetParamsToSymbol,
           copy_node(copy_to_symbol_task(symbol, from, bytes, offset, kind)), const void* symbol,
           const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
           cudaGraphExecMemcpyNodeSetParamsFromSymbol,
           copy_node(copy_from_symbol_task(to, symbol, bytes, offset, kind)), void* to,
           const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
           cudaGraphExecEventRecordNodeSetEvent, event_node(NodeType::event_record, event),
           cudaEvent_t event)
NODE_CALLS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
           cudaGraphExecEventWaitNodeSetEvent, event_node(NodeType::wait_event, event),
           cudaEvent_t event)

cudaError_t NEWEST(cudaGraphAddNode, _v2)(cudaGraphNode_t* handle, cudaGraph_t graph,
                                          Dependencies after, const cudaGraphEdgeData* edges,
                                          size_t count, cudaGraphNodeParams* node) {
  return api(__func__, [&] {
    node_list(after, count, edges);
    add_to_graph(handle, graph, after, count, any_node(pointee(node)));
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t handle, cudaGraphNodeParams* node) {
  return api(__func__, [&] { replace_work(graph_node(handle), any_node(pointee(node))); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                       cudaGraphNodeParams* node) {
  return api(__func__,
             [&] { replace_executable_work(executable, handle, any_node(pointee(node))); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after,
                                  size_t count) {
  return api(__func__, [&] { add_to_graph(handle, graph, after, count, new_node(Marker{})); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* handle, cudaGraph_t graph,
                                       Dependencies after, size_t count, cudaGraph_t child) {
  return api(__func__, [&] {
    require(child != graph, "A graph cannot be its own child.");
    forbid_memory_nodes(the_device().graphs[child], "be a child");
    add_to_graph(handle, graph, after, count,
                 the_device().graphs.child_node(child, this_call().site));
  });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                                 cudaGraph_t child) {
  return api(__func__, [&] {
    replace_work(executable_node(executable, handle),
                 the_device().graphs.child_node(child, this_call().site));
  });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after,
                                     size_t count, cudaMemAllocNodeParams* memory) {
  return api(__func__, [&] {
    const std::size_t bytes = pointee(memory).bytesize;
    add_to_graph(handle, graph, after, count,
                 allocation_node(memory->poolProps, bytes, memory->dptr));
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* handle, cudaGraph_t graph, Dependencies after,
                                    size_t count, void* pointer) {
  return api(__func__, [&] { add_to_graph(handle, graph, after, count, free_node(pointer)); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  return api(__func__, [&] { pointee(type) = cudaGraphNodeType(graph_node(handle).type); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                    unsigned enabled) {
  return api(__func__, [&] { switchable_node(executable, handle).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                    unsigned* enabled) {
  return api(__func__, [&] { pointee(enabled) = switchable_node(executable, handle).enabled; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* launch) {
  return api(__func__, [&] {
    Node& node = of_type(graph_node(handle), NodeType::kernel);
    if (std::holds_alternative<RoutineTask>(node.task)) unsupported("the kernels inside cuBLAS");
    auto& task = std::get<KernelTask>(node.task);
    node.argument_list.clear();
    for (const sim::Parameter& parameter : task.kernel.code->parameters) {
      node.argument_list.push_back(&task.arguments[parameter.offset]);
    }
    const Function* function = task.kernel.function;
    pointee(launch) = {
        const_cast<void*>(function->host_function ? function->host_function : function),
        {task.grid.x, task.grid.y, task.grid.z},
        {task.block.x, task.block.y, task.block.z},
        static_cast<unsigned>(task.dynamic_shared_bytes),
        node.argument_list.data()};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t handle, cudaMemcpy3DParms* parameters) {
  return api(__func__, [&] {
    const auto& copy = std::get<CopyTask>(of_type(graph_node(handle), NodeType::memcpy).task);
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
    const auto& fill = std::get<FillTask>(of_type(graph_node(handle), NodeType::memset).task);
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
    const Node& node = of_type(graph_node(handle), NodeType::host);
    const auto& task = std::get<HostTask>(node.task);
    pointee(call) = {task.programs_function, task.programs_data};
  });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t handle, cudaMemAllocNodeParams* memory) {
  return api(__func__, [&] {
    const Node& node = of_type(graph_node(handle), NodeType::mem_alloc);
    const sim::Allocation& allocation = *std::get<PoolTask>(node.task).allocation;
    pointee(memory) = {.bytesize = allocation.bytes, .dptr = pointer_to(allocation.address)};
    memory->poolProps.allocType = cudaMemAllocationTypePinned;
    memory->poolProps.location = {cudaMemLocationTypeDevice, 0};
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t handle, void* pointer) {
  return api(__func__, [&] {
    const Node& node = of_type(graph_node(handle), NodeType::mem_free);
    pointee(static_cast<void**>(pointer)) =
        pointer_to(std::get<PoolTask>(node.task).allocation->address);
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t handle, cudaGraph_t* child) {
  return api(__func__,
             [&] { pointee(child) = of_type(graph_node(handle), NodeType::graph).child_handle; });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t* event) {
  return api(__func__,
             [&] { pointee(event) = of_type(graph_node(handle), NodeType::event_record).event; });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t* event) {
  return api(__func__,
             [&] { pointee(event) = of_type(graph_node(handle), NodeType::wait_event).event; });
}
