// The kinds and cures are model-labelled. The results are what the corrected kernels print on a
// GPU.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "harness/simulation.hpp"
#include "support/text.hpp"

namespace {

using namespace course;
using enum model::DiagnosticKind;

struct Idiom {
  const char *name, *result;
  const char* cure;  ///< Words of the cure, or null if the kernel has no wrong form.
  model::DiagnosticKind kind = race;
};

constexpr auto idioms = std::to_array<Idiom>({
    {"relaxed_load_as_acquire", "42", "is no acquire"},
    {"fence_before_data", "42", "releases only what came before it"},
    {"block_fence_between_blocks", "42", "only for the threads of its own block"},
    {"block_load_between_blocks", "42", "give it device scope"},
    {"lock_without_acquire", "20", "is no acquire"},
    {"counter_before_block_is_done", "1024", "must first wait for them with __syncthreads()"},
    {"last_block_has_read_the_line", "120", "is no acquire"},
    {"counter_reset_too_soon", "1", "Blocks cannot wait"},
    {"one_reader_of_many_is_not_awaited", "42", "is no acquire"},
    {"one_lane_of_many_is_not_awaited", "2", "__sync"},
    {"write_outside_a_busy_lock", "42", "releases only what came before it"},
    {"vote_as_barrier", "21", "makes the lanes meet"},
    {"barrier_before_wait", "1", "the waiting thread's own copies", missing_wait},
    {"cub_storage_reused", "8128", "temporary storage"},
    {"peek_decides_alone", "100", "Use the value that the atomic returns"},
    {"peek_used_as_index", "100", "Use the value that the atomic returns"},
    {"peeks_before_other_atomics", "58", nullptr},
    {"atomics_on_bytes", "26", "__sync"},
    {"far_apart", "1", "check the index"},
});

}  // namespace

TEST_CASE("a mistake in passing data is one finding, whose cure fits it") {
  const std::string build = GENERATE("optimized", "debug");
  for (const Idiom& idiom : idioms) {
    if (idiom.cure == nullptr) continue;
    const Simulation run = simulate({COURSE_TEST_PROGRAMS "/" + build, idiom.name});
    INFO(idiom.name << ", " << build << "\n" << run.err);
    CHECK(run.report.findings.size() == 1);
    for (const model::Diagnostic& finding : run.report.findings) {
      CHECK(finding.kind == idiom.kind);
      CHECK(support::contains(finding.cure, idiom.cure));
    }
  }
}

TEST_CASE("a correct way to pass data gets no finding, and prints what a GPU prints") {
  const std::string build = GENERATE("optimized", "debug");
  for (const Idiom& idiom : idioms) {
    // A second core could summarize a page of far_apart that this one is in the middle of.
    const Simulation run = simulate({COURSE_TEST_PROGRAMS "/" + build, idiom.name, "fixed"},
                                    {{"COURSE_SIM_CORES", "1"}});
    INFO(idiom.name << ", " << build << "\n" << run.err);
    CHECK(run.ok());
    CHECK(run.report.notes.empty());
    CHECK(support::trim(run.out) == idiom.result);
  }
}

TEST_CASE(
    "a launch with more ordered threads than can be remembered says so, and gets no finding") {
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/optimized", "many_flags", "fixed"});
  INFO(run.err);
  CHECK(run.ok());
  REQUIRE(run.report.notes.size() == 1);
  CHECK(run.report.notes[0].kind == check_cut_short);
}
