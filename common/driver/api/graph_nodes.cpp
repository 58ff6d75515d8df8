// The nodes of graphs: adding them, and reading and changing what they do.
#include "device/calls/graph_nodes.hpp"
#include "device/work/launch_shape.hpp"
#include "driver/api/call.hpp"
#include "driver/api/kernels.hpp"
#include "driver/api/tasks.hpp"

using namespace course::device;
using namespace course::driver;

namespace {

using Dependencies = const CUgraphNode*;

Node kernel_node(const CUDA_KERNEL_NODE_PARAMS& launch) {
  // A CUkernel comes with a context, where a CUfunction has its own.
  auto* const function =
      launch.func != nullptr ? launch.func : reinterpret_cast<CUfunction>(launch.kern);
  const LaunchRequest request =
      launch_request(function, {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                     {launch.blockDimX, launch.blockDimY, launch.blockDimZ}, launch.sharedMemBytes,
                     launch.kernelParams, launch.extra);
  CUcontext context =
      launch.func != nullptr ? function_or_kernel(function).library->context : launch.ctx;
  this_call().enter_context(context != nullptr ? context : the_device().contexts.current());
  return new_node(this_call(), kernel_task(this_call(), request));
}

Node fill_node(const CUDA_MEMSET_NODE_PARAMS& fill) {
  return memset_node(this_call(), {pointer_to(fill.dst), fill.pitch, fill.value, fill.elementSize,
                                   fill.width, fill.height});
}

Node box_node(const CUDA_MEMCPY3D& box) { return copy_node(this_call(), box_task(box)); }

Node function_node(const CUDA_HOST_NODE_PARAMS& call) {
  return host_node(this_call(), host_task(call.fn, call.userData));
}

template <class Work>
const Work& work_of(CUgraphNode node, NodeType type) {
  return std::get<Work>(node_of_type(this_call(), node, type).task);
}

}  // namespace

// Each kind of node has three calls with the same parameter: one adds it, one changes it in a
// graph, and one changes it in an executable graph. For some, two of those also take a context.
#define NODE_CALLS(add, set, set_executable, node, parameter, ...)                              \
  CUresult add(CUgraphNode* handle, CUgraph graph, Dependencies after, size_t count,            \
               parameter __VA_OPT__(, ) __VA_ARGS__) {                                          \
    return handle_api(__func__,                                                                 \
                      [&] { add_to_graph(this_call(), handle, graph, after, count, node); });   \
  }                                                                                             \
  CUresult set(CUgraphNode handle, parameter) {                                                 \
    return handle_api(__func__, [&] { replace_work(this_call(), handle, node); });              \
  }                                                                                             \
  CUresult set_executable(CUgraphExec executable, CUgraphNode handle,                           \
                          parameter __VA_OPT__(, ) __VA_ARGS__) {                               \
    return handle_api(__func__,                                                                 \
                      [&] { replace_executable_work(this_call(), executable, handle, node); }); \
  }

NODE_CALLS(cuGraphAddKernelNode, cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams,
           kernel_node(pointee(launch)), const CUDA_KERNEL_NODE_PARAMS* launch)
NODE_CALLS(cuGraphAddMemsetNode, cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams,
           fill_node(pointee(fill)), const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext)
NODE_CALLS(cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams,
           box_node(pointee(box)), const CUDA_MEMCPY3D* box, CUcontext)
NODE_CALLS(cuGraphAddHostNode, cuGraphHostNodeSetParams, cuGraphExecHostNodeSetParams,
           function_node(pointee(call)), const CUDA_HOST_NODE_PARAMS* call)
NODE_CALLS(cuGraphAddEventRecordNode, cuGraphEventRecordNodeSetEvent,
           cuGraphExecEventRecordNodeSetEvent,
           event_node(this_call(), NodeType::event_record, event), CUevent event)
NODE_CALLS(cuGraphAddEventWaitNode, cuGraphEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent,
           event_node(this_call(), NodeType::wait_event, event), CUevent event)

CUresult cuGraphAddEmptyNode(CUgraphNode* handle, CUgraph graph, Dependencies after, size_t count) {
  return handle_api(__func__, [&] {
    add_to_graph(this_call(), handle, graph, after, count, new_node(this_call(), Marker{}));
  });
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* handle, CUgraph graph, Dependencies after,
                                  size_t count, CUgraph child) {
  return handle_api(__func__,
                    [&] { add_child_graph(this_call(), handle, graph, after, count, child); });
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode handle,
                                            CUgraph child) {
  return handle_api(__func__, [&] {
    replace_executable_work(this_call(), executable, handle,
                            the_device().graphs.child_node(child, this_call().site));
  });
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* handle, CUgraph graph, Dependencies after,
                                size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* memory) {
  return handle_api(__func__, [&] {
    void* address = nullptr;
    const PoolProperties properties = pool_properties(pointee(memory).poolProps);
    add_to_graph(this_call(), handle, graph, after, count,
                 allocation_node(this_call(), properties, memory->bytesize, address));
    memory->dptr = address_of(address);
  });
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* handle, CUgraph graph, Dependencies after, size_t count,
                               CUdeviceptr pointer) {
  return handle_api(__func__, [&] {
    add_to_graph(this_call(), handle, graph, after, count,
                 free_node(this_call(), pointer_to(pointer)));
  });
}

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType* type) {
  return device_api(
      __func__, [&] { pointee(type) = CUgraphNodeType(the_device().graphs.node(handle).type); });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode handle, unsigned enabled) {
  return handle_api(
      __func__, [&] { switchable_node(this_call(), executable, handle).enabled = enabled != 0; });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode handle, unsigned* enabled) {
  return handle_api(__func__, [&] {
    pointee(enabled) = switchable_node(this_call(), executable, handle).enabled ? 1 : 0;
  });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* launch) {
  return device_api(__func__, [&] {
    Node& node = node_of_type(this_call(), handle, NodeType::kernel);
    const KernelTask& task = launch_of(node);
    const course::sim::Dim3 grid = grid_as_given(task);
    pointee(launch) = {.func = task.kernel.function->handle(),
                       .gridDimX = grid.x,
                       .gridDimY = grid.y,
                       .gridDimZ = grid.z,
                       .blockDimX = task.block.x,
                       .blockDimY = task.block.y,
                       .blockDimZ = task.block.z,
                       .sharedMemBytes = static_cast<unsigned>(task.dynamic_shared_bytes),
                       .kernelParams = lend_arguments(node)};
  });
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode handle, CUDA_MEMSET_NODE_PARAMS* parameters) {
  return device_api(__func__, [&] {
    const auto& fill = work_of<FillTask>(handle, NodeType::memset);
    pointee(parameters) = {fill.to.address,
                           fill.to.pitch,
                           fill.value,
                           static_cast<unsigned>(fill.element_bytes),
                           fill.extent.width / fill.element_bytes,
                           fill.extent.height};
  });
}

CUresult cuGraphHostNodeGetParams(CUgraphNode handle, CUDA_HOST_NODE_PARAMS* call) {
  return device_api(__func__, [&] {
    const auto& task = work_of<HostTask>(handle, NodeType::host);
    pointee(call) = {task.programs_function, task.programs_data};
  });
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode handle, CUgraph* child) {
  return device_api(__func__, [&] {
    pointee(child) = node_of_type(this_call(), handle, NodeType::graph).child_handle;
  });
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode handle, CUevent* event) {
  return device_api(__func__, [&] {
    pointee(event) = node_of_type(this_call(), handle, NodeType::event_record).event;
  });
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode handle, CUevent* event) {
  return device_api(__func__, [&] {
    pointee(event) = node_of_type(this_call(), handle, NodeType::wait_event).event;
  });
}
