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

/// Queues the nodes of one launch.
class GraphLaunch {
 public:
  GraphLaunch(ApiCall& call, ExecutableGraph& executable, const Stream& stream)
      : call_(call), executable_(executable), stream_(stream) {}

  /// Queues the nodes after `start`, and returns a marker that comes after all of them.
  Queue::Pointer queue_graph(const Graph& graph, const std::vector<OperationId>& start);

 private:
  Queue::Pointer queue_node(const Node& node, std::vector<OperationId> after);
  /// Continues the chain of one of these, unless other nodes have continued them all.
  Chain chain_after(const std::vector<OperationId>& after);

  ApiCall& call_;
  ExecutableGraph& executable_;
  const Stream& stream_;
  std::map<OperationId, Chain> chain_ends_;
  std::size_t chains_begun_ = 0;
};

Chain GraphLaunch::chain_after(const std::vector<OperationId>& after) {
  for (const OperationId id : after) {
    if (const auto end = chain_ends_.extract(id)) return end.mapped();
  }
  std::vector<Chain>& chains = executable_.chains;
  if (chains_begun_ == chains.size()) chains.push_back(call_.device.queue.new_chain());
  return chains[chains_begun_++];
}

Queue::Pointer GraphLaunch::queue_node(const Node& node, std::vector<OperationId> after) {
  Device& device = call_.device;
  Event* const event = node.event != nullptr ? &device.streams.events[node.event] : nullptr;
  if (node.type == NodeType::wait_event && event->record) after.push_back(event->record->id);
  Operation operation{.task = node.enabled ? node.task : Marker{},
                      .site = node.site,
                      .stream_kind = StreamKind::graph,
                      .chain = chain_after(after),
                      .after = std::move(after)};
  operation.traced = device.trace.add(equivalent_call(node.type), node.site, device.clock.now());
  if (operation.traced) {
    record(operation.task, *operation.traced);
    operation.traced->graph_node = true;
    operation.traced->stream = stream_.handle;
    operation.traced->event = node.event;
  }
  const Queue::Pointer queued = device.queue.add(std::move(operation));
  call_.queued_node(queued, stream_);
  if (node.type == NodeType::event_record) *event = {event->timed, queued};
  chain_ends_[queued->id] = queued->chain;
  return queued;
}

Queue::Pointer GraphLaunch::queue_graph(const Graph& graph, const std::vector<OperationId>& start) {
  std::map<NodeHandle, OperationId> queued;
  std::vector<OperationId> all = start;
  for (NodeHandle handle : graph.in_order()) {
    const Node& node = graph.nodes.at(handle);
    std::vector<OperationId> after = node.after.empty() ? start : std::vector<OperationId>{};
    for (NodeHandle earlier : node.after) after.push_back(queued.at(earlier));
    const Queue::Pointer end =
        node.child ? queue_graph(*node.child, after) : queue_node(node, after);
    queued[handle] = all.emplace_back(end->id);
  }
  return queue_node({.site = call_.site}, all);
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
  const Queue::Pointer end =
      GraphLaunch(call, *executable, stream).queue_graph(executable->graph, {start});
  executable->last_launch = end->id;
  executable->last_launch_end = end;
  device.streams.advance(stream, end);
  device.queue.make_room();
  call.launched_graph(handle);
}

}  // namespace course::device
