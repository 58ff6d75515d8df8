#include "cli/exercise/checks.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/manifest.hpp"
#include "harness.hpp"

namespace course::test {
namespace {

// No folder of it is where a lesson's would be.
cli::Exercise twice_exercise() {
  const fs::path folder = fixture("twice");
  return cli::with_settings({{.kind = "drill",
                              .id = "twice",
                              .learner_folder = folder / "starter",
                              .starter_folder = folder / "starter",
                              .solution_folder = folder / "solution",
                              .checks_folder = folder,
                              .checks_target = "checks-twice",
                              .checks_objects = "twice-objects.txt"}},
                            folder / "settings.toml");
}

}  // namespace

TEST_CASE("An exercise that is no lesson is graded from the folders that it names") {
  const cli::Exercise exercise = twice_exercise();
  CHECK(cli::grade(exercise, exercise.solution_folder, {}).passed());
  const auto starter = cli::grade(exercise, exercise.starter_folder, {});
  CHECK(starter.score() == 1);
  CHECK_THAT(cli::format_checks(starter, {}), ContainsSubstring("Drill twice: Twice a number") &&
                                                  ContainsSubstring("twice(21) is 21."));
}

TEST_CASE("A check's id is its first tag, and its machines keep their order") {
  const auto plans = cli::list_checks(twice_exercise());
  REQUIRE(plans.size() == 2);
  CHECK(plans[0].id == "value");
  CHECK(plans[0].on_gpu);
  CHECK(plans[0].machines == Words{"sm_90", "sm_75"});
  CHECK(plans[1].id == "zero");
  CHECK(plans[1].slow);
}

TEST_CASE("Every name in the manifest of lessons is a lesson") {
  const Words listed = cli::read_manifest().lessons;
  const auto lessons = cli::all_lessons();
  REQUIRE(!listed.empty());
  for (std::size_t place = 0; place < listed.size(); ++place) {
    CHECK(lessons.at(place).name == listed[place]);
  }
}

}  // namespace course::test
