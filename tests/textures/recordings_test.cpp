// The recordings are from an H100 with driver 580 and CUDA 13.0. record.sh makes them anew.
#include "cudart/probe.hpp"
#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>

namespace {

using namespace course;

/// The programs make mistakes on purpose, so findings are turned off.
void check_against(const std::string& recording, const std::vector<std::string>& command) {
  const auto recorded = support::lines_of(support::read_file("recorded/" + recording + ".txt"));
  const Simulation run =
      simulate(command, {{cudart::env::gpu, "sm_90"}, {cudart::env::quiet, "1"}});
  const auto simulated = support::lines_of(run.out);
  INFO(recording << "\n" << run.err);
  CHECK(run.ok());
  REQUIRE(!recorded.empty());
  REQUIRE(simulated.size() == recorded.size());
  for (std::size_t i = 0; i < recorded.size(); ++i) CHECK(simulated[i] == recorded[i]);
}

}  // namespace

TEST_CASE("fetches give the bits that a GPU gave, with every geometry, format, filter and mode") {
  check_against("fetches", {COURSE_TEST_PROGRAMS "/fetches", "recorded/fetches.txt"});
}

TEST_CASE("surfaces are read, written and measured as on a GPU, inside and outside") {
  check_against("surfaces", {COURSE_TEST_PROGRAMS "/surfaces"});
}

TEST_CASE("calls for arrays and objects, right and wrong, give what they gave on a GPU") {
  if (COURSE_TOOLKIT_MAJOR != 13) SKIP("the recordings are of CUDA 13, whose error codes differ");
  const auto groups = support::lines_of(simulate({COURSE_TEST_PROGRAMS "/calls", "--list"}).out);
  REQUIRE(!groups.empty());
  for (const std::string& group : groups)
    check_against(group, {COURSE_TEST_PROGRAMS "/calls", group});
}

TEST_CASE("a fetch that is not simulated ends the run with status 3 and its name") {
  const support::ScratchFolder scratch;
  const auto cases = scratch.path() / "cases";
  support::write_file(
      cases,
      "fetch=tex2DGrad resource=1 levels=2 width=4 height=4 texels=position points=few count=1");
  const Simulation run = simulate({COURSE_TEST_PROGRAMS "/fetches", cases.string()});
  CHECK(run.code == 3);
  CHECK(support::contains(run.report.message, "tex*Grad on a mipmapped"));
}
