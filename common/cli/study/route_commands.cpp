// `course routes`, `course route` and `course drills`: what there is to do, and in which order.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/exercise/result_json.hpp"
#include "cli/lesson/route.hpp"
#include "cli/study/chosen_route.hpp"
#include "cli/study/overview.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

nlohmann::json minutes_json(const Minutes& time) {
  return {{"least", time.least}, {"most", time.most}};
}

// "14 lessons in 18 to 24 hours, and 20 drills in 7 hours"
std::string extent_of(const std::vector<Stop>& stops) {
  std::vector<std::string> parts;
  for (const char* kind : {"lesson", "drill"}) {
    const auto count =
        std::ranges::count(stops, kind, [](const Stop& s) { return s.exercise.kind; });
    if (count > 0)
      parts.push_back(support::counted(count, kind) + " in " + time_of(stops, kind).text());
  }
  return support::join(parts, ", and ");
}

nlohmann::json route_json(const Route& route, bool is_chosen) {
  auto exercises = nlohmann::json::array();
  Minutes total;
  for (const auto& [exercise, demands] : stops_on(route)) {
    exercises.push_back({{"id", exercise.id},
                         {"kind", exercise.kind},
                         {"needs", demands.lessons},
                         {"minutes", minutes_json(demands.time)}});
    total += demands.time;
  }
  return {{"id", route.name},
          {"title", route.title},
          {"chosen", is_chosen},
          {"minutes", minutes_json(total)},
          {"exercises", exercises}};
}

class ListRoutes : public Command {
  void declare(Options& options) override { options.add("--json", json_, "Print JSON"); }

  ExitCode run() override {
    const std::string chosen = chosen_route().name;
    const std::vector<Route> routes = read_manifest().routes;
    if (json_) {
      auto list = nlohmann::json::array();
      for (const Route& route : routes) list.push_back(route_json(route, route.name == chosen));
      fmt::print("{}", json_text({{"routes", list}}));
      return ExitCode::pass;
    }
    for (const Route& route : routes) {
      const std::string row = fmt::format("{:<21} {}", "make route-" + route.name, route.title);
      fmt::print("{}\n{:24}{}\n", route.name == chosen ? Style().bold("> " + row) : "  " + row, "",
                 extent_of(stops_on(route)));
    }
    fmt::print("\nA route only chooses the order. What you have done counts on every route.\n");
    return ExitCode::pass;
  }

  bool json_ = false;
};

class ChooseRoute : public Command {
  void declare(Options& options) override {
    options.add("route", name_, "Its name").required = true;
  }

  ExitCode run() override {
    const Route route = find_route(name_);
    choose_route(route);
    fmt::print("You now follow this route: {}.\n\n{}", extent_of(stops_on(route)),
               format_progress(route, Style()));
    return ExitCode::pass;
  }

  std::string name_;
};

class ListDrills : public Command {
  void declare(Options& options) override { options.add("--json", json_, "Print JSON"); }

  ExitCode run() override {
    Progress progress = read_progress();
    auto list = nlohmann::json::array();
    std::string table;
    for (const Stop& stop : drills_in_order()) {
      const Exercise& drill = stop.exercise;
      const ExerciseStanding entry = standing_in(progress, drill);
      const char* const reached = entry.standing == Standing::passed ? "fast"
                                  : entry.is_only_correct()          ? "correct"
                                                                     : "none";
      list.push_back({{"id", drill.id},
                      {"title", drill.title},
                      {"topic", drill.topic},
                      {"level", drill.level},
                      {"after", stop.after()},
                      {"needs", stop.demands.lessons},
                      {"minutes", minutes_json(stop.demands.time)},
                      {"reached", reached}});
      table +=
          row({stop.after(), drill.id, drill.topic, drill.level, standing_label(entry, style_)});
    }
    if (json_) {
      fmt::print("{}", json_text({{"drills", list}}));
    } else {
      fmt::print("{}{}\n  read   lessons/drills/NAME/README.md\n  grade  make drill-NAME\n",
                 style_.bold(row({"After", "Name", "Topic", "Level", ""})), table);
    }
    return ExitCode::pass;
  }

  static std::string row(const std::array<std::string, 5>& cells) {
    return support::trim(fmt::format("{:<6} {:<22} {:<17} {:<7} {}", cells[0], cells[1], cells[2],
                                     cells[3], cells[4])) +
           '\n';
  }

  bool json_ = false;
  Style style_;
};

const Registration<ListRoutes> routes_command("routes", "List the routes through the course");
const Registration<ChooseRoute> route_command("route", "Choose the order that `make` follows");
const Registration<ListDrills> drills_command("drills", "List the drills");

}  // namespace
}  // namespace course::cli
