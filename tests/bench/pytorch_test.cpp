#include "cli/bench/pytorch.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>

#include "cli/bench/chart.hpp"
#include "support/files.hpp"

using namespace course;
using namespace course::cli::bench;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Two answers, each on the same two jobs, beside a Python that is this shell script.
std::vector<Contestant> timed_by(const std::string& script) {
  const support::ScratchFolder scratch;
  const std::filesystem::path python = scratch.path() / "python3";
  if (!script.empty()) {
    support::write_file(python, "#!/bin/sh\n" + script);
    std::filesystem::permissions(python, std::filesystem::perms::owner_all);
  }
  const auto cases = parse_measurements(
      "case\tone\nlibrary_name\tPyTorch\npytorch\tx = 1\npytorch\tf(x)\nanswer\t2\n"
      "case\ttwo\nlibrary_name\tPyTorch\npytorch\tg()\nanswer\t4\nend\t\n");
  REQUIRE(cases);
  std::vector<Contestant> contestants{{.name = "yours", .cases = *cases},
                                      {.name = "solution", .cases = *cases}};
  time_pytorch(contestants, python);
  return contestants;
}

std::string chart_of(std::vector<Contestant> contestants) {
  return draw_chart({"20", "Softmax", "H100 (sm_90)", true, std::move(contestants)});
}

}  // namespace

TEST_CASE("PyTorch is timed once for each job, and every answer is compared with that") {
  const auto contestants = timed_by(R"sh(
    test "$2" = '[["x = 1","f(x)"],["g()"]]' || exit 1
    printf 'case\ta\nlibrary\t6\ncase\tb\nlibrary\t2\nend\t\n' > "$3")sh");
  for (const Contestant& contestant : contestants) {
    CHECK(contestant.cases[0].share_of_library() == 3.0);
    CHECK(contestant.cases[1].share_of_library() == 0.5);
  }
}

TEST_CASE("a job that PyTorch cannot run is skipped with its reason, and the others are timed") {
  const auto contestants = timed_by(R"sh(
    printf 'case\ta\nlibrary_skipped\tout of memory\ncase\tb\nlibrary\t2\nend\t\n' > "$3")sh");
  CHECK_FALSE(contestants[0].cases[0].share_of_library());
  CHECK(contestants[0].cases[1].share_of_library() == 0.5);
  CHECK_THAT(chart_of(contestants), ContainsSubstring("PyTorch: skipped: out of memory"));
}

TEST_CASE("without a Python that has PyTorch, the comparison is shown as skipped") {
  CHECK_THAT(chart_of(timed_by("echo Traceback >&2; echo no torch here >&2; exit 1")),
             ContainsSubstring("PyTorch: skipped: no torch here"));
  CHECK_THAT(chart_of(timed_by("")), ContainsSubstring("PyTorch: skipped: there is no"));
}
