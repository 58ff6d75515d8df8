#include "sim/children/work.hpp"

#include <algorithm>

namespace course::sim {
namespace {

Kinship::Order order_of_siblings(const Work& earlier, const Work& later) {
  using enum Kinship::Order;
  const StreamPlace &first = earlier.place, &second = later.place;
  if (first.stream != second.stream) {
    return second.is_tail || covers(second.after, {first.stream, first.position}) ? certain : none;
  }
  // Launches of one kernel from many threads are meant to take turns, in any order.
  const Origin& origin = earlier.origin;
  const bool is_meant =
      earlier.kernel == later.kernel ||
      covers(later.origin.past, {origin.actor.block, origin.tick, origin.actor.thread});
  return is_meant ? certain : by_luck;
}

}  // namespace

void Work::attach_to(Work& queued_by) {
  parent = &queued_by;
  depth = parent->depth + 1;
  nesting = parent->nesting + (place.is_tail ? 0 : 1);
  signalled_depth = origin.signals.empty() ? parent->signalled_depth : depth;
  const Work* far = parent->far_ancestor;
  const bool doubles = far != nullptr && far->far_ancestor != nullptr &&
                       parent->depth - far->depth == far->depth - far->far_ancestor->depth;
  far_ancestor = doubles ? far->far_ancestor : parent;
}

const Work& Work::ancestor_at(std::uint32_t wanted_depth) const {
  const Work* at = this;
  while (at->depth > wanted_depth)
    at = at->far_ancestor->depth >= wanted_depth ? at->far_ancestor : at->parent;
  return *at;
}

const Location& Work::queued_at() const { return parent->line(origin.actor.site); }

const Location& Work::line(std::uint32_t site) const {
  return kernel != nullptr ? kernel->program->sites[site].location : queued_at();
}

std::string Work::name() const {
  if (kernel != nullptr) return "the kernel " + kernel->name;
  return is_copy ? "the copy" : "the memset";
}

Kinship kinship_of(const Work& earlier, const Work& later) {
  const std::uint32_t depth = std::min(earlier.depth, later.depth);
  const Work *first = &earlier.ancestor_at(depth), *second = &later.ancestor_at(depth);
  if (first == second) {
    const Work& branch = later.ancestor_at(depth + 1);
    return {branch.place.is_tail ? Kinship::Order::certain : Kinship::Order::by_origin, nullptr,
            &branch};
  }
  while (first->parent != second->parent) {
    const bool jumps = first->far_ancestor != second->far_ancestor;
    first = jumps ? first->far_ancestor : first->parent;
    second = jumps ? second->far_ancestor : second->parent;
  }
  return {order_of_siblings(*first, *second), first, second};
}

}  // namespace course::sim
