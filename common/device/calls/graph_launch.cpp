#include "device/calls/graph_launch.hpp"

#include <map>

namespace course::device {
namespace {

/// The call that would have queued a node's work directly.
const char* equivalent_call(NodeType type) {
  switch (type) {
    case NodeType::kernel:
      return "cudaLaunchKernel";
    case NodeType::memcpy:
      return "cudaMemcpyAsync";
    case NodeType::memset:
      return "cudaMemsetAsync";
    case NodeType::host:
      return "cudaLaunchHostFunc";
    case NodeType::event_record:
      return "cudaEventRecord";
    case NodeType::wait_event:
      return "cudaStreamWaitEvent";
    case NodeType::mem_alloc:
      return "cudaMallocAsync";
    case NodeType::mem_free:
      return "cudaFreeAsync";
    default:
      return "empty node";
  }
}

OperationId queue_node(Device& device, const Node& node, std::vector<OperationId> after,
                       const Stream& stream) {
  Event* const event = node.event != nullptr ? &device.streams.events[node.event] : nullptr;
  if (node.type == NodeType::wait_event && event->record) after.push_back(event->record->id);
  Operation operation{.task = node.enabled ? node.task : Marker{},
                      .site = node.site,
                      .stream_kind = StreamKind::graph,
                      .after = std::move(after)};
  operation.traced = device.trace.add(equivalent_call(node.type), node.site, device.clock.now());
  if (operation.traced) {
    record(operation.task, *operation.traced);
    operation.traced->graph_node = true;
    operation.traced->stream = stream.handle;
    operation.traced->event = node.event;
  }
  const Queue::Pointer queued = device.queue.add(std::move(operation));
  ApiCall::active()->queued_node(queued, stream);
  if (node.type == NodeType::event_record) *event = {event->timed, queued};
  return queued->id;
}

/// Queues the nodes after `start`, and returns a marker that comes after all of them.
OperationId queue_graph(ApiCall& call, const Graph& graph, const std::vector<OperationId>& start,
                        const Stream& stream) {
  std::map<NodeHandle, OperationId> queued;
  std::vector<OperationId> all = start;
  for (NodeHandle handle : graph.in_order()) {
    const Node& node = graph.nodes.at(handle);
    std::vector<OperationId> after = node.after.empty() ? start : std::vector<OperationId>{};
    for (NodeHandle earlier : node.after) after.push_back(queued.at(earlier));
    queued[handle] = all.emplace_back(node.child ? queue_graph(call, *node.child, after, stream)
                                                 : queue_node(call.device, node, after, stream));
  }
  return queue_node(call.device, {.site = call.site}, all, stream);
}

}  // namespace

void launch_graph(ApiCall& call, ExecutableGraphHandle handle, StreamHandle stream_handle) {
  Device& device = call.device;
  call.writes_data = true;
  const auto executable = device.graphs.executables.share(handle);
  Stream& stream = call.stream(stream_handle);
  if (stream.capture) {
    stream.capture->invalidated = true;
    fail(Error::stream_capture_unsupported, "A graph's launch cannot be captured.",
         "Add the graph to the other with cudaGraphAddChildGraphNode.");
  }
  device.queue.allow_concurrency();
  const OperationId start = call.submit(stream, Marker{}, {executable->last_launch})->id;
  executable->last_launch = queue_graph(call, executable->graph, {start}, stream);
  device.streams.advance(stream, executable->last_launch);
  device.queue.make_room();
  call.launched_graph(handle);
}

}  // namespace course::device
