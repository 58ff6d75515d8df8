#include "cli/lesson/route.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "cli/lesson/drill.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/lesson/nearest.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

std::vector<Lesson> lessons_on(const Route& route) {
  std::vector<Lesson> all = all_lessons();
  if (!route.lessons) return all;
  std::vector<Lesson> lessons;
  for (const std::string& id : *route.lessons) {
    const auto lesson = std::ranges::find(all, id, &Lesson::id);
    if (lesson != all.end()) lessons.push_back(*lesson);
  }
  return lessons;
}

std::vector<Stop> drills_for(const Route& route) {
  if (route.topics && route.topics->empty()) return {};
  std::vector<Stop> drills = drills_in_order();
  std::erase_if(drills, [&](const Stop& drill) {
    return route.topics && std::ranges::count(*route.topics, drill.exercise.topic) == 0;
  });
  return drills;
}

}  // namespace

std::string Stop::after() const { return demands.lessons.empty() ? "" : demands.lessons.back(); }

Route find_route(std::string_view name) {
  std::vector<std::string> names;
  std::string typed(name);
  for (const Route& route : read_manifest().routes) {
    if (route.name == name) return route;
    names.push_back(route.name);
    // "machine-learning" is far from `ml`, but is part of its title.
    const std::string title = support::replace_all(support::lowercase(route.title), " ", "-");
    if (name.size() > 3 && support::contains(title, name)) typed = route.name;
  }
  throw std::runtime_error(fmt::format("there is no route `{}`. {}The routes are {}",
                                       support::printable_line(name), suggestion(typed, names),
                                       support::listed(names)));
}

std::vector<Stop> drills_in_order() {
  std::vector<Stop> drills;
  for (const Exercise& drill : all_drills()) drills.push_back({drill, demands_of(drill)});
  std::ranges::stable_sort(drills, {}, [](const Stop& drill) {
    return std::pair(drill.after(), std::ranges::find(drill_levels, drill.exercise.level));
  });
  return drills;
}

std::vector<Stop> stops_on(const Route& route) {
  std::vector<Stop> waiting = drills_for(route);
  std::vector<Stop> stops;
  std::set<std::string> taught;
  for (const Lesson& lesson : lessons_on(route)) {
    stops.push_back({lesson, demands_of(lesson)});
    taught.insert(lesson.id);
    const auto is_ready = [&](const Stop& drill) {
      return std::ranges::includes(taught, drill.demands.lessons);
    };
    std::ranges::copy_if(waiting, std::back_inserter(stops), is_ready);
    std::erase_if(waiting, is_ready);
  }
  return stops;
}

Minutes time_of(const std::vector<Stop>& stops, std::string_view kind) {
  Minutes total;
  for (const Stop& stop : stops) {
    if (stop.exercise.kind == kind) total += stop.demands.time;
  }
  return total;
}

}  // namespace course::cli
