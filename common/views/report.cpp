#include "views/report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "views/kernel_json.hpp"

namespace course::views {
namespace {

using model::Diagnostic;
using nlohmann::json;

std::vector<Diagnostic> read_diagnostics(const json& list) {
  std::vector<Diagnostic> diagnostics;
  for (const json& entry : list) {
    Diagnostic diagnostic{.message = entry.value("message", ""),
                          .detail = entry.value("detail", ""),
                          .cure = entry.value("cure", "")};
    for (const model::KindDescription& known : model::diagnostic_kinds) {
      if (known.name == entry.value("kind", "")) diagnostic.kind = known.kind;
    }
    for (const json& place : entry.at("locations")) {
      diagnostic.locations.push_back({place.value("file", ""), place.value("line", 0)});
    }
    diagnostics.push_back(std::move(diagnostic));
  }
  return diagnostics;
}

std::vector<Diagnostic> read_notes(const json& list) {
  std::vector<Diagnostic> notes = read_diagnostics(list);
  for (Diagnostic& note : notes) note.is_only_a_note = note.severity() == model::Severity::finding;
  return notes;
}

model::Ending read_ending(const std::string& name) {
  const auto* const found = std::ranges::find(model::ending_names, name);
  if (found == model::ending_names.end()) return model::Ending::running;
  return static_cast<model::Ending>(found - model::ending_names.begin());
}

std::optional<model::Progress> read_progress(const json& document) {
  if (!document.contains("progress")) return std::nullopt;
  const json& facts = document.at("progress");
  return model::Progress{facts.at("launches"),
                         facts.at("finished_launches"),
                         facts.at("blocks"),
                         facts.at("finished_blocks"),
                         facts.at("advancing"),
                         facts.at("waiting_for_host"),
                         facts.value("projected_seconds", 0.0)};
}

json progress_json(const model::Progress& progress) {
  return {{"launches", progress.launches},
          {"finished_launches", progress.finished_launches},
          {"blocks", progress.blocks},
          {"finished_blocks", progress.finished_blocks},
          {"advancing", progress.advancing},
          {"waiting_for_host", progress.waiting_for_host},
          {"projected_seconds", progress.projected_seconds}};
}

json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
  json list = json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    json& entry = list.emplace_back();
    entry["kind"] = std::string(name(diagnostic.kind));
    entry["message"] = diagnostic.message;
    entry["detail"] = diagnostic.detail;
    entry["cure"] = diagnostic.cure;
    json& locations = entry["locations"] = json::array();
    for (const auto& location : diagnostic.locations) {
      json& place = locations.emplace_back();
      place["file"] = location.file;
      place["line"] = location.line;
    }
  }
  return list;
}

}  // namespace

Report read_report(const std::filesystem::path& file) {
  try {
    const json document = json::parse(support::read_file(file));
    return {.ending = read_ending(document.value("ending", "")),
            .message = document.value("message", ""),
            .findings = read_diagnostics(document.at("findings")),
            .notes = read_notes(document.at("notes")),
            .progress = read_progress(document),
            .kernels = read_kernels(document.value("kernels", json::array()))};
  } catch (const std::exception&) {
    return {};
  }
}

std::string report_json(const Report& report) {
  json document;
  document["format"] = 1;
  document["ending"] = std::string(name(report.ending));
  document["message"] = report.message;
  document["findings"] = diagnostics_json(report.findings);
  document["notes"] = diagnostics_json(report.notes);
  if (report.progress) document["progress"] = progress_json(*report.progress);
  if (!report.kernels.empty()) document["kernels"] = kernels_json(report.kernels);
  return document.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace course::views
