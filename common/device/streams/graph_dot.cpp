#include "device/streams/graph_dot.hpp"

#include "device/base/report.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace course::device {

void write_dot_file(const Graph& graph, const char* path) {
  std::string text = "digraph dot {\n";
  for (const auto& [handle, node] : graph.nodes) {
    const bool is_marker = std::holds_alternative<Marker>(node.task);
    text += fmt::format("  n{:x} [label={:?}];\n", address_of(handle),
                        (is_marker ? "the node" : describe(node.task)) + at(node.site.location()));
    for (NodeHandle earlier : node.after) {
      text += fmt::format("  n{:x} -> n{:x};\n", address_of(earlier), address_of(handle));
    }
  }
  try {
    support::write_file(path, text + "}\n");
  } catch (const std::runtime_error& error) {
    fail(Error::operating_system, support::capitalized(error.what()));
  }
}

}  // namespace course::device
