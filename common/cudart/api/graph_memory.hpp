/// \file
/// The rules for graphs that allocate or free memory. Each function throws the Failure that
/// NVIDIA's runtime would give.
#pragma once

#include "device/streams/graph.hpp"

#include <memory>

namespace course::cudart {

/// For what such a graph does not allow. `action` ends the sentence "It cannot ...".
void forbid_memory_nodes(const device::Graph& graph, const char* action);

/// Before a node that frees `allocation` is added to the graph.
void note_free_node(const device::Graph& graph, const sim::Allocation& allocation);

/// Such a graph can have only one executable graph at a time.
void note_instance(device::Graph& graph, const std::shared_ptr<device::ExecutableGraph>& instance);

/// Before and after a launch: what the last one allocated must have been freed.
void require_allocations_freed(const device::ExecutableGraph& executable);
void note_allocations(const device::ExecutableGraph& executable);

}  // namespace course::cudart
