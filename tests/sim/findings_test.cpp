#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>
#include <iterator>
#include <span>

#include "cudart/probe.hpp"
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
  bool needs_optimizer = false;
  std::string folder;  ///< Those for Hopper each have an executable of their own.
};

Simulation run_example(const Example& example, const std::string& build, bool fixed = false) {
  const std::string program = example.program + (fixed ? " fixed" : "");
  if (example.folder != "clusters" && example.folder != "tma")
    return simulate({COURSE_TEST_PROGRAMS "/" + build, program});
  return simulate({COURSE_TEST_PROGRAMS "/" + example.folder + "-" + build, program},
                  {{cudart::env::gpu, "sm_90"}});
}

std::string place(const std::filesystem::path& file, std::size_t index) {
  return file.filename().string() + ":" + std::to_string(index + 1);
}

/// A shape that runs the kernel of an earlier one has that one's marked lines too.
void borrow_marks(const std::string& line, std::vector<Example>& examples) {
  for (const Example& earlier : std::span(examples).first(examples.size() - 1)) {
    if (support::contains(line, " " + earlier.title + "::"))
      std::ranges::copy(earlier.marked, std::back_inserter(examples.back().marked));
  }
}

void read_shapes(const std::filesystem::path& file, std::vector<Example>& examples) {
  const auto lines = support::lines_of(support::read_file(file));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.starts_with("namespace ")) {
      auto words = support::split(line, ' ');
      const bool needs_optimizer = words.back() == "optimized";
      if (needs_optimizer) words.pop_back();
      examples.push_back({.title = words[1],
                          .kind = words.back(),
                          .needs_optimizer = needs_optimizer,
                          .folder = file.parent_path()});
    }
    if (line.starts_with("PROGRAM")) examples.back().program = place(file, i);
    if (const auto marked = marked_place(file, lines, i)) examples.back().marked.push_back(*marked);
    if (!examples.empty() && support::contains(line, "::")) borrow_marks(line, examples);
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
    for (const char* folder : {"shapes", "clusters", "tma", "mistakes", "innocent"}) {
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
    const bool shows = example.kind != "legal" && (!example.needs_optimizer || build != "debug");
    if (fixed || shows) runs.emplace_back(example, Simulation{});
  }
  support::in_parallel(runs.size(), support::core_count(), [&](std::size_t index) {
    auto& [example, run] = runs[index];
    run = run_example(example, build, fixed);
  });
  return runs;
}

/// The run's findings, and its notes about kernels.
std::vector<model::Diagnostic> diagnostics_of(const Simulation& run) {
  std::vector<model::Diagnostic> found = run.report.findings;
  std::ranges::copy_if(run.report.notes, std::back_inserter(found), [](const auto& note) {
    return note.kind == model::DiagnosticKind::non_finite ||
           note.kind == model::DiagnosticKind::aliasing ||
           note.kind == model::DiagnosticKind::api_misuse;
  });
  return found;
}

/// All that the optimized build of a shape is told about its one mistake.
std::string words_for(const std::string& title) {
  const auto example = std::ranges::find(examples(), title, &Example::title);
  REQUIRE(example != examples().end());
  const auto found = diagnostics_of(run_example(*example, "optimized"));
  REQUIRE(found.size() == 1);
  return found[0].message + "\n" + found[0].detail + "\n" + found[0].cure;
}

}  // namespace

TEST_CASE("a mistake is one finding or note of its kind, on a line that is at fault") {
  const std::string build = GENERATE("optimized", "debug");
  for (const auto& [example, run] : run_examples(build, false)) {
    // The search for lost buffers needs the record of heap blocks, which a sanitizer bypasses.
    if (example.kind == "leak" && support::environment_variable("COURSE_SANITIZER_RUNTIME"))
      continue;
    INFO(example.title << ", " << build << "\n" << run.err);
    CHECK(diagnostics_of(run).size() == 1);
    for (const sim::Finding& finding : diagnostics_of(run)) {
      CHECK(run.code == (finding.severity() == model::Severity::finding ? 1 : 0));
      CHECK(sim::name(finding.kind) == example.kind);
      CHECK(std::ranges::any_of(finding.locations, [&](const sim::Location& location) {
        return std::ranges::count(example.marked, sim::to_string(location)) > 0;
      }));
    }
  }
}

TEST_CASE("a corrected or legal program gets no finding or note, and prints what a GPU prints") {
  const std::string build = GENERATE("optimized", "debug");
  for (const auto& [example, run] : run_examples(build, true)) {
    INFO(example.title << ", " << build << "\n" << run.err);
    CHECK(diagnostics_of(run).empty());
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

TEST_CASE("the words of a finding or a note fit the case") {
  const auto [title, words] = GENERATE(table<std::string, std::string>({
      {"index_overflows_int", "overflow of int gives: an index of 2162622464"},
      {"unsigned_index_wraps", "an index of -1 gives in an unsigned type"},
      {"element_before_the_first", "The index is below 0"},
      {"barrier_under_a_false_condition", "did not meet at it"},
      {"rows_written_by_width", "byte 100 of row 0"},
      {"rows_read_by_width", "by the pitch"},
      {"asm_reads_its_output", "\"+r\""},
      {"asm_writes_its_output_only_sometimes", "\"+r\""},
      {"member_never_set", "bytes 12 to 15 of argument 1"},
      {"one_byte_of_a_word_cleared", "Only some of these bytes"},
      {"histogram_begins_before_its_peers", "may not have started"},
      {"block_happens_to_exit_after_it_is_read", "of block 1 (rank 1 of the cluster)"},
      {"block_index_used_as_rank", "and its cluster has 2 blocks"},
      {"launch_lacks_its_clusters", "launched without clusters"},
      {"block_barrier_between_peers", "Put cluster.sync() between"},
      {"one_warp_skips_the_cluster_barrier", "thread 32 has not arrived"},
      {"cluster_atomic_between_clusters", "only among the threads of one cluster"},
      {"cluster_fence_between_clusters", "only for the threads of its own cluster"},
      {"block_fence_before_a_peers_flag", "only for the threads of its own block"},
      {"mbarrier_of_block_scope_passes_data", "arrive with .release.cluster"},
      {"parity_never_changes", "returned at once"},
      {"second_copy_is_not_announced", "ended after the 128 bytes"},
      {"block_announces_only_its_own_half", "Announce the sum"},
      {"elements_are_announced_for_bytes", "full gets 192 bytes more than it expects"},
      {"barrier_counts_threads_that_only_wait", "full[1] still expects 63 arrivals"},
      {"producer_never_waits_for_a_release", "Refill a stage only after"},
      {"every_lane_announces_the_bytes", "full gets more arrivals than it expects"},
      {"every_lane_releases_a_stage", "more threads arrive than mbarrier.init counts"},
      {"consumers_meet_at_the_barrier_of_the_block", "is held by the barrier at phases.cuh"},
      {"wait_with_a_limit_ends_in_a_trap", "full still expects 256 bytes"},
      {"wait_with_a_limit_goes_on", "full still expects 256 bytes"},
      {"second_barrier_is_never_initialized", "full[1] was never initialized"},
      {"bytes_are_announced_in_a_function", "(called at phases.cuh"},
      // e^88 is 1.7e38 and e^89 is 4.5e38. The largest float is 3.4e38.
      {"softmax_without_its_maximum", "the exponential of 89 gives inf in block 0, thread 19"},
      {"zero_divided_by_zero_after_a_harmless_infinity", "0 / 0 gives NaN"},
      {"logarithm_of_zero", "the logarithm of 0 gives -inf"},
      {"logarithm_of_a_negative_double", "the logarithm of -40 gives NaN"},
      {"float_too_large_for_a_half", "converting 70000 to half"},
  }));
  const std::string told = words_for(title);
  INFO(told);
  CHECK(support::contains(told, words));
}
