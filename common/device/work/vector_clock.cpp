#include "device/work/vector_clock.hpp"

#include <algorithm>

namespace course::device {

bool VectorClock::covers(Epoch epoch) const {
  const Node* node = root_.get();
  for (Chain way = epoch.chain; way != 0 && node != nullptr; way = (way - 1) / fan_out) {
    node = node->children[(way - 1) % fan_out].get();
  }
  return epoch.id <= (node != nullptr ? node->entry.id : 0);
}

VectorClock::Link VectorClock::merged(const Link& ours, const Link& theirs,
                                      const VectorClock& other, Epoch owner) const {
  if (!theirs || ours == theirs) return ours;
  if (!ours || other.covers(ours->owner)) return theirs;
  if (covers(theirs->owner)) return ours;
  auto node = std::make_shared<Node>(std::max(ours->entry, theirs->entry), owner);
  for (Chain i = 0; i < fan_out; ++i) {
    node->children[i] = merged(ours->children[i], theirs->children[i], other, owner);
  }
  return node;
}

void VectorClock::join(const VectorClock& other, Epoch owner) {
  root_ = merged(root_, other.root_, other, owner);
}

VectorClock::Link VectorClock::with_entry(const Link& node, Chain way, Epoch owner) {
  auto copy = node ? std::make_shared<Node>(*node) : std::make_shared<Node>();
  copy->owner = owner;
  if (way == 0) {
    copy->entry = owner;
  } else {
    Link& child = copy->children[(way - 1) % fan_out];
    child = with_entry(child, (way - 1) / fan_out, owner);
  }
  return copy;
}

void VectorClock::advance(Epoch owner) { root_ = with_entry(root_, owner.chain, owner); }

void VectorClock::visit_changes(const Node* node, const Node* earlier,
                                const std::function<void(Epoch)>& visit) {
  if (node == nullptr || node == earlier) return;
  if (node->entry.id > (earlier != nullptr ? earlier->entry.id : 0)) visit(node->entry);
  for (Chain i = 0; i < fan_out; ++i) {
    visit_changes(node->children[i].get(),
                  earlier != nullptr ? earlier->children[i].get() : nullptr, visit);
  }
}

void VectorClock::for_each_change(const VectorClock& earlier,
                                  const std::function<void(Epoch)>& visit) const {
  visit_changes(root_.get(), earlier.root_.get(), visit);
}

}  // namespace course::device
