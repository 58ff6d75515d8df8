#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>

#include "harness/marks.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace {

using namespace course;

struct Example {
  std::string title, program, kind, output;
  std::vector<std::string> marked;  ///< The lines that a finding may name.
};

std::string place(const std::filesystem::path& file, std::size_t index) {
  return file.filename().string() + ":" + std::to_string(index + 1);
}

void read_shapes(const std::filesystem::path& file, std::vector<Example>& examples) {
  const auto lines = support::lines_of(support::read_file(file));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.starts_with("namespace ")) {
      const auto words = support::split(line, ' ');
      examples.push_back({.title = words[1], .kind = words.back()});
    }
    if (line.starts_with("PROGRAM")) examples.back().program = place(file, i);
    if (const auto marked = marked_place(file, lines, i)) examples.back().marked.push_back(*marked);
  }
}

Example read_program(std::filesystem::path file) {
  const auto lines = support::lines_of(support::read_file(file));
  Example example{.title = file, .program = file, .kind = "legal"};
  if (file.parent_path() == "mistakes") example.kind = support::split(lines[0], ' ').back();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (const auto marked = marked_place(file, lines, i)) example.marked.push_back(*marked);
  }
  example.output = support::read_file(file.replace_extension(".out"));
  return example;
}

const std::vector<Example>& examples() {
  static const std::vector<Example> all = [] {
    std::vector<Example> found;
    for (const char* folder : {"shapes", "mistakes", "innocent"}) {
      for (const auto& file : std::filesystem::directory_iterator(folder)) {
        if (file.path().extension() == ".cuh") read_shapes(file, found);
        if (file.path().extension() == ".cu") found.push_back(read_program(file));
      }
    }
    return found;
  }();
  REQUIRE(all.size() > 100);
  return all;
}

std::vector<std::pair<Example, Simulation>> run_examples(const std::string& build, bool fixed) {
  std::vector<std::pair<Example, Simulation>> runs;
  for (const Example& example : examples()) {
    if (fixed || example.kind != "legal") runs.emplace_back(example, Simulation{});
  }
  support::in_parallel(runs.size(), support::core_count(), [&](std::size_t index) {
    auto& [example, run] = runs[index];
    run = simulate({COURSE_TEST_PROGRAMS "/" + build, example.program + (fixed ? " fixed" : "")});
  });
  return runs;
}

}  // namespace

TEST_CASE("a mistake is one finding of its kind, on a line that is at fault") {
  const std::string build = GENERATE("optimized", "debug");
  for (const auto& [example, run] : run_examples(build, false)) {
    // The search for lost buffers needs the record of heap blocks, which a sanitizer bypasses.
    if (example.kind == "leak" && support::environment_variable("COURSE_SANITIZER_RUNTIME"))
      continue;
    INFO(example.title << ", " << build << "\n" << run.err);
    CHECK(run.code == 1);
    CHECK(run.report.findings.size() == 1);
    for (const sim::Finding& finding : run.report.findings) {
      CHECK(sim::name(finding.kind) == example.kind);
      CHECK(std::ranges::any_of(finding.locations, [&](const sim::Location& location) {
        return std::ranges::count(example.marked, sim::to_string(location)) > 0;
      }));
    }
  }
}

TEST_CASE("a corrected or legal program gets no finding, and prints what a GPU prints") {
  const std::string build = GENERATE("optimized", "debug");
  for (const auto& [example, run] : run_examples(build, true)) {
    INFO(example.title << ", " << build << "\n" << run.err);
    CHECK(run.report.findings.empty());
    CHECK(run.ok());
    CHECK(run.out == example.output);
  }
}

TEST_CASE("a loop that lacks its second barrier is told so, and not to add the first") {
  const auto example = std::ranges::find(examples(), "tile_overwritten_too_soon", &Example::title);
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/optimized", example->program});
  REQUIRE(run.report.findings.size() == 1);
  CHECK(support::contains(run.report.findings[0].message, "different warps"));
  CHECK(support::contains(run.report.findings[0].cure, "after the last read"));
}
