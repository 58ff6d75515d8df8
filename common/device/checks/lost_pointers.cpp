#include "device/checks/lost_pointers.hpp"

#include "device/checks/task_addresses.hpp"
#include "device/host/lifetime.hpp"

#include <bit>

namespace course::device {

void LostPointers::made(Thing thing, const void* variable, const CallSite& site) {
  const sim::Location location = site.location();
  Line& line = lines_[{thread_number(), location, location.line == 0 ? site : CallSite{}}];
  while (!line.things.empty() && !exists_(line.things.back().thing)) line.things.pop_back();
  // A search takes milliseconds, so a line that runs very often gets few.
  constexpr std::size_t repeats_always_searched = 8, repeats_searched_twice = 2;
  if (!line.things.empty() && !line.hides_pointers &&
      (++line.repeats <= repeats_always_searched || std::has_single_bit(line.repeats))) {
    search(line, variable, site);
    if (line.repeats <= repeats_searched_twice) to_search_again_[thread_number()] = &line;
  }
  line.things.push_back({thing, site});
}

void LostPointers::search(Line& line, const void* variable, const CallSite& site) {
  std::erase_if(line.things, [&](const Made& made) { return !exists_(made.thing); });
  std::set<Thing> things;
  for (const Made& made : line.things) things.insert(made.thing);
  PointerSearch wanted = search_for(std::move(things));
  wanted.overwritten = address_of(variable);
  const std::set<Thing> gone = find_unreachable(std::move(wanted));
  for (const Made& made : line.things) {
    if (gone.contains(made.thing)) {
      Loss& loss = lost_[made.thing];
      loss = {&line, loss.in_loop || made.site == site};
    } else {
      lost_.erase(made.thing);
    }
  }
}

PointerSearch LostPointers::search_for(std::set<Thing> things) const {
  watch_.lift();
  const auto searchable = [](const sim::Allocation& allocation) {
    return Searchable{allocation.address, allocation.bytes, address_of(allocation.data)};
  };
  PointerSearch wanted{.wanted = std::move(things)};
  wanted.look_up = [this, searchable](std::uintptr_t word) -> std::optional<Searchable> {
    const sim::Allocation* const allocation = memory_.find(word);
    if (allocation == nullptr || allocation->freed) return std::nullopt;
    return searchable(*allocation);
  };
  for (const sim::Allocation* allocation : memory_.live()) {
    if (!allocation->name.empty()) wanted.roots.push_back(searchable(*allocation));
  }
  for (const auto& staged : staged_) {
    if (const auto bytes = staged.lock()) {
      wanted.roots.push_back({address_of(bytes->data()), bytes->size(), address_of(bytes->data())});
    }
  }
  return wanted;
}

void LostPointers::used(Thing thing) {
  const auto loss = lost_.extract(thing);
  if (!loss.empty()) loss.mapped().line->hides_pointers = true;
}

void LostPointers::used_by(const Task& task) {
  if (const auto* copy = std::get_if<CopyTask>(&task); copy != nullptr && copy->staged) {
    if (staged_.size() == staged_.capacity()) {
      std::erase_if(staged_, [](const auto& staged) { return staged.expired(); });
      staged_.reserve(2 * staged_.size());
    }
    staged_.push_back(copy->staged);
  }
  if (std::holds_alternative<PoolTask>(task)) return;
  if (const auto again = to_search_again_.extract(thread_number())) {
    Line& line = *again.mapped();
    const Made newest = line.things.back();
    line.things.pop_back();
    search(line, nullptr, newest.site);
    line.things.push_back(newest);
  }
  if (lost_.empty()) return;
  for (const sim::Address address : addresses_in(task)) {
    if (const sim::Allocation* allocation = memory_.find(address)) used(allocation->address);
  }
}

std::set<LostPointers::Thing> LostPointers::lost_again_and_again() const {
  // One loss is too few outside a loop: two parts of a program may each call a helper once.
  std::map<const Line*, std::size_t> losses;
  for (const auto& [thing, loss] : lost_) losses[loss.line] += exists_(thing) ? 1 : 0;
  std::set<Thing> things;
  for (const auto& [thing, loss] : lost_) {
    if (!exists_(thing) || loss.line->hides_pointers) continue;
    if (loss.in_loop || losses[loss.line] > 1) things.insert(thing);
  }
  return things;
}

std::set<LostPointers::Thing> LostPointers::unreachable(std::set<Thing> allocations) const {
  if (allocations.empty()) return {};
  PointerSearch wanted = search_for(std::move(allocations));
  for (const sim::Allocation* allocation : memory_.live()) {
    if (allocation->kind == sim::MemoryKind::heap) continue;
    wanted.roots.push_back({allocation->address, allocation->bytes, address_of(allocation->data)});
  }
  return find_unreachable(std::move(wanted));
}

}  // namespace course::device
