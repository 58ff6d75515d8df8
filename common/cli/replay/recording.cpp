#include "cli/replay/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/lesson/drill.hpp"
#include "cli/places.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

/// Safe inside a script element, which any `<` might end.
std::string embeddable(const json& value) {
  return support::replace_all(value.dump(-1, ' ', false, json::error_handler_t::replace), "<",
                              "\\u003c");
}

/// Numbers the files that places name, and gives the page as much of each as it has room for.
class PageSources {
 public:
  explicit PageSources(const RecordedProgram& program) : program_(program) {}

  /// Turns a path and a line into a number and a line. A file that is not shown has number -1.
  void number(json& place) {
    const std::string path = place[0];
    std::error_code error;
    place[0] = -1;
    if (place[1] == 0 || !program_.is_own_file(path) || !fs::is_regular_file(path, error)) return;
    auto file = std::ranges::find_if(
        files_, [&](const File& known) { return fs::equivalent(known.path, path, error); });
    if (file == files_.end()) file = files_.insert(file, {path});
    file->used.insert(place[1].get<std::size_t>());
    place[0] = file - files_.begin();
  }

  [[nodiscard]] json files() const {
    json files = json::array();
    for (const File& file : files_) {
      files.push_back({{"name", file.path.filename()},
                       {"lines", lines_of(file, bytes_for_source / files_.size())}});
    }
    return files;
  }

 private:
  static constexpr std::size_t bytes_for_source = 600'000, longest_line = 400, longest_file = 1500;

  struct File {
    fs::path path;
    std::set<std::size_t> used;
  };

  /// The lines nearest to those in use are taken first.
  static json lines_of(const File& file, std::size_t room) {
    constexpr std::size_t context = 8, per_line = 10;
    const auto lines = support::lines_of(support::normalize_text(support::read_file(file.path)));
    std::multimap<std::size_t, std::size_t> by_distance;
    for (std::size_t number = 1; number <= lines.size(); ++number) {
      const auto next = file.used.lower_bound(number);
      const std::size_t distance =
          std::min(next == file.used.end() ? SIZE_MAX : *next - number,
                   next == file.used.begin() ? SIZE_MAX : number - *std::prev(next));
      if (lines.size() <= longest_file || distance <= context)
        by_distance.emplace(distance, number);
    }
    std::map<std::size_t, std::string> shown;
    for (const auto& [distance, number] : by_distance) {
      std::string text = support::replace_all(lines[number - 1], "\t", "    ");
      if (text.size() > longest_line) text = text.substr(0, longest_line) + " ...";
      text = support::printable(text);
      const std::size_t bytes = embeddable(text).size() + per_line;
      if (bytes > room) break;
      room -= bytes;
      shown[number] = text;
    }
    return shown;
  }

  const RecordedProgram& program_;
  std::vector<File> files_;
};

std::vector<json> operations_in(const std::vector<json>& messages) {
  constexpr std::size_t longest_name = 200, most_waits = 16;
  std::vector<json> operations;
  std::map<std::uint64_t, std::size_t> position_of;
  for (const json& message : messages) {
    if (message.contains("operation")) {
      json& operation = operations.emplace_back(message["operation"]);
      position_of[operation["id"]] = operations.size() - 1;
      operation["name"] = operation["name"].get<std::string>().substr(0, longest_name);
      auto& after = operation["after"].get_ref<json::array_t&>();
      after.resize(std::min(after.size(), most_waits));
    } else if (message.contains("ended")) {
      operations[position_of.at(message["ended"])]["end"] = message["end"];
    } else if (message.contains("launch")) {
      json operation = operations[position_of.at(message["of"])];
      // A kernel can launch others, and all of them are one operation in its stream.
      json& slot = operation.contains("launch") ? operations.emplace_back(operation)
                                                : operations[position_of.at(message["of"])];
      slot["launch"] = message["launch"];
    }
  }
  return operations;
}

/// Streams are numbered in the order in which the program made them.
void name_streams(std::vector<json>& operations) {
  std::set<std::uint64_t> streams;
  for (const json& operation : operations) {
    if (operation["stream"].is_number()) streams.insert(operation["stream"].get<std::uint64_t>());
  }
  for (json& operation : operations) {
    json& stream = operation["stream"];
    if (!stream.is_number()) continue;
    stream = fmt::format(
        "stream {}", 1 + std::distance(streams.begin(), streams.find(stream.get<std::uint64_t>())));
  }
}

json remarks_on(const std::vector<json>& operations, const std::vector<json>& messages) {
  std::size_t launches_left_out = 0;
  std::uint64_t blocks = 0, blocks_left_out = 0;
  bool has_gap = false;
  for (const json& operation : operations) {
    if (operation["kind"] != "kernel") continue;
    if (!operation.contains("launch") || operation["launch"]["steps"].empty()) {
      ++launches_left_out;
      continue;
    }
    const json &launch = operation["launch"], &grid = launch["grid"];
    blocks += model::Dim3{grid[0], grid[1], grid[2]}.count();
    blocks_left_out += launch["blocks_left_out"].get<std::uint64_t>();
    has_gap = has_gap || launch["has_gap"];
  }
  std::vector<std::string> cuts;
  if (blocks_left_out > 0) cuts.push_back(fmt::format("{} of {} blocks", blocks_left_out, blocks));
  if (has_gap) cuts.emplace_back("some steps of long blocks");
  if (launches_left_out > 0) {
    cuts.push_back(fmt::format("the steps of {} launch{}", launches_left_out,
                               launches_left_out == 1 ? "" : "es"));
  }
  if (std::ranges::any_of(messages,
                          [](const json& m) { return m.contains("too_many_operations"); }))
    cuts.emplace_back("the later work of the streams");
  if (cuts.empty()) return json::array();
  return json::array({"This replay is cut: it leaves out " + support::listed(cuts) +
                      ". Choose what it shows with --block and --launch."});
}

std::string title_of(const RecordedProgram& program) {
  const std::string& first = program.subject_options.files.front();
  if (!program.is_lesson()) return fs::path(first).filename();
  return (names_drill(first) ? "drill " : "lesson ") + first;
}

/// The scripts are modules, so that each can be checked alone. The page has them as one.
std::string page_script(const fs::path& folder) {
  std::string script;
  for (const char* name : {"dom", "recording", "words", "findings", "threads", "source", "memory",
                           "cost", "timeline", "player"}) {
    for (const auto& line :
         support::lines_of(support::read_file(folder / (name + std::string(".mjs"))))) {
      if (!line.starts_with("import ")) script += line + '\n';
    }
  }
  return script;
}

}  // namespace

json recording_of(const RecordedProgram& program, const RecordedRun& run,
                  const RunVerdict& verdict) {
  constexpr std::size_t longest_text = 1000;
  std::vector<json> operations = operations_in(run.messages);
  name_streams(operations);
  PageSources sources(program);
  for (json& operation : operations) {
    sources.number(operation["place"]);
    if (!operation.contains("launch")) continue;
    for (json& site : operation["launch"]["sites"]) sources.number(site);
    for (json& mistake : operation["launch"]["mistakes"]) {
      for (json& side : mistake["sides"]) sources.number(side["place"]);
    }
  }
  json findings = json::array();
  for (const model::Diagnostic& finding : verdict.findings) {
    json places = json::array();
    for (const auto& [file, line] : finding.locations)
      sources.number(places.emplace_back(json::array({file, line})));
    findings.push_back({{"kind", model::name(finding.kind)},
                        {"message", finding.message.substr(0, longest_text)},
                        {"detail", finding.detail.substr(0, longest_text)},
                        {"cure", finding.cure},
                        {"places", places}});
  }
  json remarks = remarks_on(operations, run.messages);
  if (operations.empty()) remarks.push_back("The program gave the GPU no work.");
  if (program.is_lesson()) remarks.insert(remarks.begin(), program.lesson_case());
  if (verdict.ending == model::Ending::unsupported || verdict.ending == model::Ending::time_limit)
    remarks.push_back("The run ended early. " + support::capitalized(verdict.message));
  return {{"title", title_of(program)},
          {"remarks", remarks},
          {"files", sources.files()},
          {"findings", findings},
          {"operations", operations}};
}

std::string replay_page(const json& recording) {
  const fs::path folder = course_root() / "common/replay/page";
  std::string page = support::read_file(folder / "page.html");
  page = support::replace_all(page, "@STYLE@", support::read_file(folder / "page.css"));
  page = support::replace_all(page, "@SCRIPT@", page_script(folder));
  // This comes last, since the program's source may hold those words too.
  return support::replace_all(page, "@RECORDING@", embeddable(recording));
}

}  // namespace course::cli
