#include "device/calls/graph_nodes.hpp"

#include "device/calls/copy_validation.hpp"
#include "device/calls/graph_memory.hpp"
#include "device/work/launch_shape.hpp"

namespace course::device {
namespace {

Node& of_type(Node& node, NodeType type) {
  require(node.type == type, "The node is of another type.");
  return node;
}

Node& executable_node(ApiCall& call, ExecutableGraphHandle executable, NodeHandle handle) {
  auto& nodes = call.device.graphs.executables[executable].graph.nodes;
  require(nodes.contains(handle), "The node was not in the graph when it was instantiated.");
  return nodes.at(handle);
}

void replace_in_place(ApiCall& call, Node& node, Node fresh) {
  fresh.after = of_type(node, fresh.type).after;
  // A kernel node keeps its attributes.
  const auto* before = std::get_if<KernelTask>(&node.task);
  if (auto* after = std::get_if<KernelTask>(&fresh.task); before != nullptr && after != nullptr)
    change_clusters(*call.device.settings.gpu, *after, before->cluster_request);
  fresh.enabled = node.enabled;
  fresh.original = node.original;
  node = std::move(fresh);
}

}  // namespace

Node new_node(ApiCall& call, Task task) {
  call.device.graph_addresses.kept(task, call.site);
  call.device.memset_values.submitted(task, call.site);
  return node_for(std::move(task), call.site);
}

Node memset_node(ApiCall& call, const FillRequest& fill) {
  require(fill.element_bytes == 1 || fill.element_bytes == 2 || fill.element_bytes == 4,
          "An element has 1, 2 or 4 bytes.");
  require(fill.width != 0 && fill.height != 0, "The width and the height must be at least 1.");
  require(address_of(fill.to) % fill.element_bytes == 0 &&
              (fill.height == 1 || fill.pitch % fill.element_bytes == 0),
          "The address and the pitch must be multiples of the element's size.");
  return new_node(call,
                  fill_task(call, {fill.to, fill.pitch}, fill.value,
                            {fill.width * fill.element_bytes, fill.height}, fill.element_bytes));
}

Node copy_node(ApiCall& call, CopyTask copy) {
  require(copy.extent.bytes() != 0, "The copy is empty.");
  return new_node(call, std::move(copy));
}

Node host_node(ApiCall& call, HostTask task) {
  require(task.programs_function != nullptr, "The function is null.");
  return new_node(call, std::move(task));
}

Node event_node(ApiCall& call, NodeType type, EventHandle event) {
  require(event != nullptr, "The event is null.");
  call.device.streams.events[event];
  return event_node(type, event, call.site);
}

Node allocation_node(ApiCall& call, const PoolProperties& properties, std::size_t bytes,
                     void*& address) {
  check_pool_properties(properties);
  require(bytes != 0, "The size is 0.");
  const PoolTask task{&call.device.buffers.allocate_for_graph(bytes, call.site)};
  address = pointer_to(task.allocation->address);
  return new_node(call, task);
}

Node free_node(ApiCall& call, void* pointer) {
  const Buffer* buffer = call.device.buffers.starting_at(pointer);
  require(buffer != nullptr && buffer->owned_by_graph,
          "A graph can free only what a graph allocated.");
  return new_node(call, PoolTask{buffer->allocation, true});
}

void add_to_graph(ApiCall& call, NodeHandle* handle, GraphHandle graph, const NodeHandle* after,
                  std::size_t count, Node node) {
  require(handle != nullptr, "The place for the new node is null.");
  if (frees_memory(node.task))
    note_free_node(call.device.buffers, call.device.graphs[graph],
                   *std::get<PoolTask>(node.task).allocation);
  *handle = call.device.graphs.add_node(graph, std::move(node), node_list(after, count));
}

Node& switchable_node(ApiCall& call, ExecutableGraphHandle executable, NodeHandle handle) {
  Node& node = executable_node(call, executable, handle);
  require(node.type == NodeType::kernel || node.type == NodeType::memcpy ||
              node.type == NodeType::memset,
          "Only kernel, memcpy and memset nodes can be disabled.");
  return node;
}

void replace_executable_work(ApiCall& call, ExecutableGraphHandle executable, NodeHandle handle,
                             Node fresh) {
  Node& node = of_type(executable_node(call, executable, handle), fresh.type);
  if (const auto* fill = std::get_if<FillTask>(&fresh.task)) {
    require(
        can_become(std::get<FillTask>(node.task), *fill),
        "In an executable graph, a memset of several rows can change only its address and value.");
  }
  replace_in_place(call, node, std::move(fresh));
}

void add_child_graph(ApiCall& call, NodeHandle* handle, GraphHandle graph, const NodeHandle* after,
                     std::size_t count, GraphHandle child) {
  require(child != graph, "A graph cannot be its own child.");
  forbid_memory_nodes(call.device.graphs[child], "be a child");
  add_to_graph(call, handle, graph, after, count, call.device.graphs.child_node(child, call.site));
}

Node& node_of_type(ApiCall& call, NodeHandle handle, NodeType type) {
  return of_type(call.device.graphs.node(handle), type);
}

void replace_work(ApiCall& call, NodeHandle handle, Node fresh) {
  replace_in_place(call, call.device.graphs.node(handle), std::move(fresh));
}

KernelTask& launch_of(Node& node) {
  if (std::holds_alternative<RoutineTask>(node.task)) unsupported("the kernels inside cuBLAS");
  return std::get<KernelTask>(node.task);
}

void** lend_arguments(Node& node) {
  KernelTask& task = launch_of(node);
  node.argument_list.clear();
  for (const sim::Parameter& parameter : task.kernel.code->parameters) {
    node.argument_list.push_back(&task.arguments[parameter.offset]);
  }
  return node.argument_list.data();
}

}  // namespace course::device
