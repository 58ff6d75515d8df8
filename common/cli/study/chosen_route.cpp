#include "cli/study/chosen_route.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/study/progress.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

std::filesystem::path route_file() { return state_folder() / "route"; }

}  // namespace

Route chosen_route() {
  Route every_lesson{.topics = std::vector<std::string>()};
  if (!std::filesystem::is_regular_file(route_file())) return every_lesson;
  const std::string name = support::trim(support::read_file(route_file()));
  const std::vector<Route> routes = read_manifest().routes;
  const auto route = std::ranges::find(routes, name, &Route::name);
  if (route != routes.end()) return *route;
  fmt::print(stderr, "Your route `{}` no longer exists. `make routes` lists those that do.\n\n",
             support::printable_line(name.substr(0, 40)));
  return every_lesson;
}

void choose_route(const Route& route) { support::write_file(route_file(), route.name + '\n'); }

}  // namespace course::cli
