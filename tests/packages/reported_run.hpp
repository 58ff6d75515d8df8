/// @file
/// One `course run`, with its report.
#pragma once

#include "harness.hpp"

namespace course::test {

struct ReportedRun : support::Outcome {
  explicit ReportedRun(Words arguments) {
    const support::ScratchFolder folder;
    const fs::path file = folder.path() / "report.json";
    arguments.insert(arguments.begin(), {"run", "--report", file});
    static_cast<support::Outcome&>(*this) = run_course(arguments);
    report = json::parse(support::read_file(file));
    UNSCOPED_INFO(err);
  }

  /// The findings or the notes, each as "out-of-bounds scale.cu:4".
  [[nodiscard]] Words listed(const char* field) const {
    Words entries;
    for (const json& entry : report.at(field)) {
      const json& place = entry.at("locations").at(0);
      entries.push_back(entry.at("kind").get<std::string>() + ' ' +
                        fs::path(place.at("file").get<std::string>()).filename().string() + ':' +
                        place.at("line").dump());
    }
    return entries;
  }

  json report;
};

/// The same for a file that holds only this text.
inline ReportedRun run_text(const std::string& name, const std::string& text, Words options = {}) {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / name, text, false);
  options.insert(options.begin(), folder.path() / name);
  return ReportedRun(options);
}

}  // namespace course::test
