#include "cli/lesson/manifest.hpp"

#include "cli/exercise/toml_file.hpp"
#include "cli/places.hpp"

namespace course::cli {
namespace {

Route read_route(const toml::table& entry) {
  toml_file::allow_keys(entry, {"name", "title", "lessons", "topics"});
  Route route{toml_file::text(entry.get("name")), toml_file::text(entry.get("title"))};
  if (route.name.empty() || route.title.empty()) {
    toml_file::reject(entry.source(), "a route needs a `name` and a `title`");
  }
  if (entry.contains("lessons")) route.lessons = toml_file::texts(entry.get("lessons"));
  if (entry.contains("topics")) route.topics = toml_file::texts(entry.get("topics"));
  return route;
}

}  // namespace

Manifest read_manifest() {
  const auto document = toml_file::read(course_root() / "tests" / "lessons" / "order.toml");
  toml_file::allow_keys(document, {"lessons", "route"});
  Manifest manifest{toml_file::texts(document.get("lessons"))};
  const toml::node* routes = document.get("route");
  if (routes == nullptr) return manifest;
  if (!routes->is_array_of_tables()) toml_file::reject(routes->source(), "expected [[route]]");
  for (const auto& entry : *routes->as_array()) {
    manifest.routes.push_back(read_route(*entry.as_table()));
  }
  return manifest;
}

}  // namespace course::cli
