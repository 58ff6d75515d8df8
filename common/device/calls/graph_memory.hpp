/// \file
/// The rules for graphs that allocate or free memory. Each function throws the Failure that
/// CUDA would give.
#pragma once

#include "device/memory/buffers.hpp"
#include "device/streams/graph.hpp"

#include <memory>

namespace course::device {

/// For what such a graph does not allow. `action` ends the sentence "It cannot ...".
void forbid_memory_nodes(const Graph& graph, const char* action);

/// Before a node that frees `allocation` is added to the graph.
void note_free_node(Buffers& buffers, const Graph& graph, const sim::Allocation& allocation);

/// Such a graph can have only one executable graph at a time.
void note_instance(Graph& graph, const std::shared_ptr<ExecutableGraph>& instance);

/// Before and after a launch: what the last one allocated must have been freed.
void require_allocations_freed(Buffers& buffers, const ExecutableGraph& executable);
void note_allocations(Buffers& buffers, const ExecutableGraph& executable);

}  // namespace course::device
