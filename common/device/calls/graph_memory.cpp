#include "device/calls/graph_memory.hpp"

namespace course::device {
namespace {

std::vector<PoolTask> memory_tasks(const Graph& graph) {
  std::vector<PoolTask> tasks;
  for (const auto& [handle, node] : graph.nodes) {
    if (const auto* task = std::get_if<PoolTask>(&node.task)) tasks.push_back(*task);
  }
  return tasks;
}

/// Null once the device has been reset.
Buffer* buffer_of(Buffers& buffers, const sim::Allocation& allocation) {
  return buffers.starting_at(pointer_to(allocation.address));
}

}  // namespace

void forbid_memory_nodes(const Graph& graph, const char* action) {
  if (memory_tasks(graph).empty()) return;
  fail(Error::not_supported,
       std::string("The graph allocates or frees memory, so it cannot ") + action + ".",
       "Allocate the memory outside the graph, or build a second graph.");
}

void note_free_node(Buffers& buffers, const Graph& graph, const sim::Allocation& allocation) {
  Buffer& buffer = pointee(buffer_of(buffers, allocation));
  require(!buffer.freed_by_own_graph, "The graph that allocates the memory already frees it.");
  bool allocates = false;
  for (const PoolTask& task : memory_tasks(graph)) {
    if (task.allocation != &allocation) continue;
    require(!task.frees, "The graph already frees the memory.");
    allocates = true;
  }
  buffer.freed_by_own_graph = allocates;
}

void note_instance(Graph& graph, const std::shared_ptr<ExecutableGraph>& instance) {
  if (!graph.last_instance.expired())
    forbid_memory_nodes(graph, "be instantiated again until its executable graph is destroyed");
  graph.last_instance = instance;
}

void require_allocations_freed(Buffers& buffers, const ExecutableGraph& executable) {
  if ((executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0) return;
  for (const PoolTask& task : memory_tasks(executable.graph)) {
    const Buffer* buffer = buffer_of(buffers, *task.allocation);
    if (task.frees || buffer == nullptr || !buffer->awaits_free) continue;
    fail(Error::invalid_value, "The memory that its last launch allocated has not been freed.",
         "Free it in the graph or between launches, or instantiate the graph with "
         "cudaGraphInstantiateFlagAutoFreeOnLaunch.");
  }
}

void note_allocations(Buffers& buffers, const ExecutableGraph& executable) {
  // Nodes are in the order in which they were added, so an allocation comes before its free.
  for (const PoolTask& task : memory_tasks(executable.graph)) {
    if (Buffer* buffer = buffer_of(buffers, *task.allocation)) buffer->awaits_free = !task.frees;
  }
}

}  // namespace course::device
