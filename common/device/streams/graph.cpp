#include "device/streams/graph.hpp"

#include <algorithm>

namespace course::device {

Node node_for(Task task, const CallSite& site) {
  NodeType type = NodeType::empty;
  if (runs_kernels(task)) type = NodeType::kernel;
  if (std::holds_alternative<CopyTask>(task)) type = NodeType::memcpy;
  if (std::holds_alternative<FillTask>(task)) type = NodeType::memset;
  if (std::holds_alternative<HostTask>(task)) type = NodeType::host;
  if (const auto* pool = std::get_if<PoolTask>(&task)) {
    type = pool->frees ? NodeType::mem_free : NodeType::mem_alloc;
  }
  return {type, std::move(task), site};
}

Node event_node(NodeType type, EventHandle event, const CallSite& site) {
  const Work work = type == NodeType::event_record ? Work::record : Work::wait;
  return {.type = type, .task = Marker{work}, .site = site, .event = event};
}

std::set<NodeHandle> Graph::leading_to(std::vector<NodeHandle> ends) const {
  std::set<NodeHandle> found;
  while (!ends.empty()) {
    const auto node = nodes.find(ends.back());
    ends.pop_back();
    if (node == nodes.end() || !found.insert(node->first).second) continue;
    ends.insert(ends.end(), node->second.after.begin(), node->second.after.end());
  }
  return found;
}

// Kahn's algorithm. Of the nodes that are ready, the one that was added first goes first.
std::vector<NodeHandle> Graph::in_order() const {
  std::map<NodeHandle, std::size_t> unplaced_before;
  std::multimap<NodeHandle, NodeHandle> successors;
  std::set<NodeHandle> ready;
  for (const auto& [handle, node] : nodes) {
    unplaced_before.emplace_hint(unplaced_before.end(), handle, node.after.size());
    for (NodeHandle earlier : node.after) successors.emplace(earlier, handle);
    if (node.after.empty()) ready.insert(handle);
  }
  std::vector<NodeHandle> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (auto [edge, end] = successors.equal_range(order.back()); edge != end; ++edge) {
      if (--unplaced_before.at(edge->second) == 0) ready.insert(edge->second);
    }
  }
  require(order.size() == nodes.size(), "The graph's dependencies form a cycle.");
  return order;
}

Graph Graph::snapshot() const {
  Graph copy = *this;
  for (auto& [handle, node] : copy.nodes) {
    if (node.child) node.child = std::make_shared<Graph>(node.child->snapshot());
  }
  return copy;
}

void Graph::change_edges(const std::vector<NodeHandle>& from, const std::vector<NodeHandle>& to,
                         bool adds) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    require(nodes.contains(from[i]) && nodes.contains(to[i]) && from[i] != to[i],
            "An edge must join two different nodes of this graph.");
    std::vector<NodeHandle>& after = nodes.at(to[i]).after;
    require((std::ranges::count(after, from[i]) == 0) == adds,
            adds ? "The edge is there already." : "There is no such edge.");
    if (adds) {
      after.push_back(from[i]);
    } else {
      std::erase(after, from[i]);
    }
  }
}

GraphUpdate Graph::update_from(const Graph& fresh, NodeHandle& culprit) {
  if (nodes.size() != fresh.nodes.size()) return GraphUpdate::topology_changed;
  std::map<NodeHandle, NodeHandle> twin;
  auto paired = nodes.begin();
  for (const auto& [handle, node] : fresh.nodes) twin[handle] = paired++->first;
  Graph updated;
  for (auto [handle, node] : fresh.snapshot().nodes) {
    const Node& was = nodes.at(twin[handle]);
    culprit = handle;
    for (NodeHandle& earlier : node.after) earlier = twin[earlier];
    if (node.after != was.after) return GraphUpdate::topology_changed;
    if (node.type != was.type) return GraphUpdate::node_type_changed;
    node.enabled = was.enabled;
    updated.nodes.emplace(twin[handle], std::move(node));
  }
  culprit = nullptr;
  *this = std::move(updated);
  return GraphUpdate::updated;
}

GraphHandle Graphs::clone(GraphHandle original) {
  const Graph& source = graphs_[original];
  GraphHandle clone = create();
  std::map<NodeHandle, NodeHandle> twin;
  for (const auto& [handle, node] : source.nodes) {
    Node copy = node.child ? child_node(node.child_handle, node.site) : node;
    copy.original = handle;
    twin[handle] = add_node(clone, std::move(copy), {});
  }
  for (const auto& [handle, original_node] : source.nodes) {
    for (NodeHandle earlier : original_node.after) {
      node(twin[handle]).after.push_back(twin[earlier]);
    }
  }
  return clone;
}

Node Graphs::child_node(GraphHandle child, const CallSite& site) {
  Node node{.type = NodeType::graph, .site = site};
  node.child_handle = clone(child);
  node.child = graphs_.share(node.child_handle);
  node.child->is_child = true;
  return node;
}

void Graphs::destroy(GraphHandle handle) {
  for (const auto& [node, contents] : graphs_[handle].nodes) owners_.remove(node);
  graphs_.remove(handle);
}

NodeHandle Graphs::add_node(GraphHandle graph, Node node, std::vector<NodeHandle> after) {
  Graph& target = graphs_[graph];
  std::set<NodeHandle> listed;
  for (NodeHandle earlier : after) {
    require(target.nodes.contains(earlier), "A dependency is not a node of this graph.");
    require(listed.insert(earlier).second, "A dependency is listed twice.");
  }
  node.after = std::move(after);
  NodeHandle handle = owners_.add(graphs_.share(graph));
  target.nodes.emplace(handle, std::move(node));
  return handle;
}

void Graphs::remove_node(NodeHandle handle) {
  Graph& graph = owner(handle);
  graph.nodes.erase(handle);
  for (auto& [other, node] : graph.nodes) std::erase(node.after, handle);
  owners_.remove(handle);
}

}  // namespace course::device
