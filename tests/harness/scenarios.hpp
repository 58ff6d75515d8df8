// Reads the small programs that tests/cudart/scenarios/scenario.cuh describes, and checks what the
// simulator says about them.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <string>
#include <vector>

#include "harness/marks.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

struct Scenario {
  std::string name, file, kind, words;
  std::vector<std::string> places;
  bool needs_glibc_malloc = false;
  std::vector<std::string> programs;  ///< For the test to fill in
};

/// Reads the scenarios that `macro` opens. They are in the folder `scenarios`.
inline std::vector<Scenario> read_scenarios(const std::string& macro) {
  using namespace course;
  std::vector<Scenario> scenarios;
  for (const auto& file : std::filesystem::directory_iterator("scenarios")) {
    const auto lines = support::lines_of(support::read_file(file));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (!lines[i].starts_with(macro + "(")) continue;
      const std::string head = lines[i].substr(macro.size() + 1) + lines[i + 1];
      Scenario& scenario = scenarios.emplace_back(head.substr(0, head.find_first_of(",)")));
      scenario.file = file.path().filename();
      if (const auto quoted = support::split(head, '"'); quoted.size() > 3) {
        scenario.kind = quoted[1];
        scenario.words = quoted[3];
      }
      for (; lines.at(i) != "}"; ++i) {
        scenario.needs_glibc_malloc |= lines[i].ends_with("// needs glibc's malloc");
        if (const auto marked = marked_place(file, lines, i)) scenario.places.push_back(*marked);
      }
    }
  }
  REQUIRE(scenarios.size() > 1);
  return scenarios;
}

inline void check_diagnostic(const Scenario& scenario, const course::model::Diagnostic& said,
                             const Simulation& run) {
  using Catch::Matchers::ContainsSubstring;
  CHECK(course::model::name(said.kind) == scenario.kind);
  CHECK_THAT(said.message + said.detail + said.cure, ContainsSubstring(scenario.words));
  CHECK_THAT(run.err, ContainsSubstring(said.message) && ContainsSubstring(said.cure));
  std::string places;
  for (const auto& location : said.locations) places += course::model::to_string(location) + " ";
  for (const auto& place : scenario.places) CHECK_THAT(places, ContainsSubstring(place + " "));
}

inline std::vector<course::model::Diagnostic> notes_without_remarks(const Simulation& run) {
  std::vector<course::model::Diagnostic> notes = run.report.notes;
  std::erase_if(notes,
                [](const auto& note) { return note.severity() != course::model::Severity::note; });
  return notes;
}
