#include "sim/children/schedule.hpp"

#include <utility>

namespace course::sim {

void Schedule::add(Work& work, std::span<Work* const> predecessors) {
  ++pending_;
  slots_taken_ += work.takes_slot ? 1 : 0;
  Work& parent = *work.parent;
  work.waits_for = predecessors.size();
  for (Work* predecessor : predecessors) predecessor->successors.push_back(&work);
  if (!work.place.is_tail) {
    ++parent.open_children;
  } else if (parent.open_tails++ == 0) {
    parent.first_tail = &work;
    ++work.waits_for;
  }
  if (work.waits_for == 0) ready_.push_back(&work);
}

Work* Schedule::take_next() {
  if (ready_.empty()) return nullptr;
  Work* next = ready_.front();
  ready_.pop_front();
  return next;
}

void Schedule::release(Work& work) {
  if (--work.waits_for == 0) ready_.push_back(&work);
}

void Schedule::begin_tails(Work& work) {
  pending_ -= work.parent != nullptr ? 1 : 0;
  slots_taken_ -= work.takes_slot ? 1 : 0;
  if (work.first_tail != nullptr) release(*work.first_tail);
}

void Schedule::note_ran(Work& work) {
  if (work.open_children != 0) return;
  begin_tails(work);
  for (Work* at = &work; at->open_children + at->open_tails == 0 && at->parent != nullptr;
       at = at->parent) {
    for (Work* successor : std::exchange(at->successors, {})) release(*successor);
    if (at->place.is_tail) {
      --at->parent->open_tails;
    } else if (--at->parent->open_children == 0) {
      begin_tails(*at->parent);
    }
  }
}

}  // namespace course::sim
