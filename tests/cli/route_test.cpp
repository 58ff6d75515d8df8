#include "cli/lesson/route.hpp"

#include <set>

#include "cli/lesson/catalog.hpp"
#include "harness.hpp"

namespace course::test {

TEST_CASE("On every route, each exercise comes after all the lessons that its text needs") {
  const auto routes = cli::read_manifest().routes;
  REQUIRE(routes.size() >= 3);
  for (const cli::Route& route : routes) {
    std::set<std::string> before;
    for (const auto& [exercise, demands] : cli::stops_on(route)) {
      for (const std::string& needed : demands.lessons) {
        INFO("On the route " << route.name << ", " << exercise.label() << " needs " << needed);
        CHECK(before.contains(needed));
      }
      CHECK(before.insert(exercise.id).second);
    }
  }
}

TEST_CASE("The whole course has every exercise, and each states what it needs and its time") {
  const auto stops = cli::stops_on(cli::find_route("course"));
  REQUIRE(stops.size() == cli::all_exercises().size());
  for (const auto& [exercise, demands] : stops) {
    CAPTURE(exercise.label());
    CHECK(demands.lessons.empty() == (exercise.id == stops.front().exercise.id));
    CHECK(demands.time.least >= 5);
    CHECK(demands.time.most <= (exercise.is_drill() ? 40 : 8 * 60));
  }
}

TEST_CASE("What a text needs, and its time, are read as a person would read them") {
  const cli::Demands demands = cli::parse_demands(
      "**You need:** [banks](../10-transpose/README.md), a [warp](../../docs/glossary.md#warp) "
      "and\n"
      "[lesson 02](../../02-bounds/README.md).\n\n"
      "**Time:** about 25 minutes to read, and two to three hours for the task.\n\n"
      "See [lesson 05](../05-ptx-sass/README.md) for 7 more.\n");
  CHECK(demands.lessons == Words{"02", "10"});
  CHECK(demands.time.least == 145);
  CHECK(demands.time.most == 205);
  CHECK(cli::parse_demands("**Time:** 15 minutes to read, and 30 to 45 for the task.").time.most ==
        60);
}

}  // namespace course::test
