/// \file
/// Calls about whole graphs: their edges, and making, updating and launching executable graphs.
#pragma once

#include "device/calls/api_call.hpp"

#include <cstddef>
#include <vector>

namespace course::device {

using NodeList = std::vector<NodeHandle>;

/// A list of nodes to come after.
NodeList node_list(const NodeHandle* nodes, std::size_t count);
/// The same, with either API's data of the edges. Only plain edges are simulated.
NodeList node_list(const NodeHandle* nodes, std::size_t count, const auto* edges) {
  for (std::size_t i = 0; edges != nullptr && i < count; ++i) {
    if (edges[i].type != 0 || edges[i].from_port != 0) unsupported("programmatic edges");
  }
  return node_list(nodes, count);
}

/// Gives as many nodes as the caller has room for, or just their number if `out` is null. `edges`
/// is an array of either API's data of edges, or null.
void give_nodes(const NodeList& nodes, NodeHandle* out, std::size_t* count, void* edges = nullptr);
void give_edges(const Graph& graph, NodeHandle* from, NodeHandle* to, void* edges,
                std::size_t* count);
NodeList nodes_of(const Graph& graph, bool only_roots);
NodeList dependents_of(ApiCall& call, NodeHandle node);

GraphHandle clone_graph(ApiCall& call, GraphHandle graph);
NodeHandle find_in_clone(ApiCall& call, NodeHandle original, GraphHandle clone);
void destroy_graph(ApiCall& call, GraphHandle graph);
void destroy_node(ApiCall& call, NodeHandle node);
void remove_edges(ApiCall& call, GraphHandle graph, const NodeList& from, const NodeList& to);

void instantiate(ApiCall& call, ExecutableGraphHandle* executable, GraphHandle handle,
                 unsigned long long flags, bool may_upload = false);
/// The same, for the calls that also say how it went, in their API's `result`.
template <class Result>
void instantiate_and_tell(ApiCall& call, ExecutableGraphHandle* executable, GraphHandle handle,
                          unsigned long long flags, Result& result) {
  constexpr auto success = Result(0), error = Result(1), invalid_structure = Result(2);
  result = error;
  const Graph& source = call.device.graphs[handle];
  result = invalid_structure;
  static_cast<void>(source.in_order());
  result = error;
  instantiate(call, executable, handle, flags, true);
  result = success;
}

/// How an update went. Numbered and laid out as in CUDA's runtime and driver.
struct UpdateOutcome {
  enum class Result { success, error, topology_changed, node_type_changed, parameters_changed = 5 };

  Result result = Result::error;
  NodeHandle node = nullptr, from_node = nullptr;
};
/// `outcome` is the program's place for its API's form of that, or null.
void update_executable(ApiCall& call, ExecutableGraphHandle executable, GraphHandle graph,
                       void* outcome);
void upload_executable(ApiCall& call, ExecutableGraphHandle executable, StreamHandle stream);
/// As launch_graph(), with the rules for the memory that a graph allocates.
void launch_executable(ApiCall& call, ExecutableGraphHandle handle, StreamHandle stream);
void print_graph(ApiCall& call, GraphHandle graph, const char* path);

}  // namespace course::device
