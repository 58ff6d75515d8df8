#include "sim/report/draft.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace course::sim {

Draft::Draft(const Actor& first, std::uint64_t threads, const Launch& of_launch)
    : actor(first), launch(of_launch) {
  finding_.culprit = {launch.kernel->name, launch.grid.position(actor.block),
                      launch.block.position(actor.thread), threads};
  // In a library's kernel, the line of the program's own is the one that started it.
  if (site(actor.site).system) blame(look_up(launch.launched_at));
  blame(site(actor.site).location);
}

std::string Draft::line_and_caller(std::uint32_t index) const {
  const Location& caller = site(index).caller;
  return caller.line == 0 ? line(index)
                          : fmt::format("{} (called at {})", line(index), to_string(caller));
}

std::string Draft::cite(std::uint32_t index) {
  blame(site(index).location);
  blame(site(index).caller);
  return line_and_caller(index);
}

std::string Draft::who() const { return support::capitalized(name_of(actor, launch)); }

std::string Draft::others() const {
  const std::uint64_t count = finding_.culprit->threads - 1;
  return count > 0 ? fmt::format(" So did {} after it.", support::counted(count, "thread")) : "";
}

void Draft::blame(const Location& location) {
  if (location.line != 0 &&
      std::ranges::find(finding_.locations, location) == finding_.locations.end())
    finding_.locations.push_back(location);
}

void Draft::say(const std::string& sentences) {
  finding_.detail += (finding_.detail.empty() ? "" : " ") + sentences;
}

void Draft::say_origin(const Place& place) {
  if (place.allocation != nullptr) say_origin(*place.allocation);
  if (place.rank)
    say(fmt::format("It is the shared memory of {}.", owner_of(place, actor, launch)));
}

void Draft::say_origin(const Allocation& allocation) {
  if (const Location where = look_up(allocation.allocated_at); where.line != 0)
    say(fmt::format("The {} was allocated at {}.",
                    allocation.kind == MemoryKind::array ? "array" : "buffer", to_string(where)));
}

Finding Draft::finish(FindingKind kind, std::string message, std::string cure) {
  for (const Location& related : site(actor.site).related) blame(related);
  finding_.kind = kind;
  finding_.message = std::move(message);
  finding_.cure = std::move(cure);
  return std::move(finding_);
}

}  // namespace course::sim
