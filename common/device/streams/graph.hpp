/// \file
/// Graphs: tasks and their order, kept to be launched many times.
#pragma once

#include "device/base/handles.hpp"
#include "device/work/operation.hpp"

#include <map>
#include <memory>
#include <set>
#include <vector>

namespace course::device {

struct Graph;
struct ExecutableGraph;

/// Numbered as in CUDA's runtime and driver.
enum class NodeType {
  kernel,
  memcpy,
  memset,
  host,
  graph,
  empty,
  wait_event,
  event_record,
  mem_alloc = 10,
  mem_free
};

enum class GraphUpdate { updated, topology_changed, node_type_changed };

struct Node {
  NodeType type = NodeType::empty;
  Task task;
  CallSite site;
  std::vector<NodeHandle> after;
  bool enabled = true;

  EventHandle event = nullptr;         ///< The event that it records or waits for
  std::shared_ptr<Graph> child;        ///< The graph that a child graph node runs
  GraphHandle child_handle = nullptr;  ///< Names `child`, except in an executable graph
  NodeHandle original = nullptr;       ///< In a clone, the node that it is a copy of
  std::vector<void*> argument_list;    ///< Lent out by cudaGraphKernelNodeGetParams
};

/// A node of the right type for a task.
Node node_for(Task task, const CallSite& site);
/// A node that records an event, or waits for one.
Node event_node(NodeType type, EventHandle event, const CallSite& site);

struct Graph {
  std::map<NodeHandle, Node> nodes;  ///< In the order in which they were added
  std::weak_ptr<ExecutableGraph> last_instance;
  bool is_child = false;  ///< A node of another graph owns it

  /// These nodes and all that they come after.
  [[nodiscard]] std::set<NodeHandle> leading_to(std::vector<NodeHandle> ends) const;
  /// The nodes in an order in which they can run. Throws Failure if there is a cycle.
  [[nodiscard]] std::vector<NodeHandle> in_order() const;
  /// A copy that shares no child graph with this one. Its nodes keep their handles.
  [[nodiscard]] Graph snapshot() const;

  /// Adds or removes an edge from each node of `from` to the node at the same place in `to`.
  void change_edges(const std::vector<NodeHandle>& from, const std::vector<NodeHandle>& to,
                    bool adds);
  /// Takes over the work of a graph of the same shape. Nodes are paired in the order in which they
  /// were added, and keep their handles here. `culprit` becomes the node that differs, if one does.
  GraphUpdate update_from(const Graph& fresh, NodeHandle& culprit);
};

struct ExecutableGraph {
  Graph graph;
  unsigned long long flags = 0;
  OperationId last_launch = 0;                 ///< Launches of one executable graph never overlap
  std::shared_ptr<Operation> last_launch_end;  ///< Keeps that operation known to the queue
  std::vector<Chain> chains;                   ///< Each launch lays its nodes out in these
};

class Graphs {
 public:
  GraphHandle create() { return graphs_.add(std::make_shared<Graph>()); }
  GraphHandle clone(GraphHandle original);
  void destroy(GraphHandle handle);
  Graph& operator[](GraphHandle handle) const { return graphs_[handle]; }

  NodeHandle add_node(GraphHandle graph, Node node, std::vector<NodeHandle> after);
  void remove_node(NodeHandle handle);
  /// A node that holds a clone of `child`.
  Node child_node(GraphHandle child, const CallSite& site);
  [[nodiscard]] Graph& owner(NodeHandle handle) const { return owners_[handle]; }
  [[nodiscard]] Node& node(NodeHandle handle) const { return owner(handle).nodes.at(handle); }

  Handles<ExecutableGraphHandle, ExecutableGraph> executables{"executable graph",
                                                              Error::invalid_value};

 private:
  Handles<GraphHandle, Graph> graphs_{"graph", Error::invalid_value};
  Handles<NodeHandle, Graph> owners_{"node", Error::invalid_value};
};

}  // namespace course::device
