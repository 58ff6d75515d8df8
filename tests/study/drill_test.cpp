#include <nlohmann/json.hpp>

#include "learner.hpp"
#include "terminal.hpp"

namespace course::testing {
namespace {

// Lessons 01 and 02, with a drill that comes after 01.
class DrillLearner : public Learner {
 public:
  DrillLearner() {
    copy("tests/drills/reverse", "tests/drills/reverse");
    copy("tests/drills/reverse/starter", "lessons/drills/reverse");
    copy("solutions/drills/reverse", "solutions/drills/reverse");
    copy("lessons/drills/reverse/hints.md", "lessons/drills/reverse");
    support::write_file(root / "lessons/drills/reverse/README.md",
                        "**You need:** [lesson 01](../../01-first-kernel/README.md).\n\n"
                        "**Time:** about 10 minutes.\n");
    solution = support::read_file(root / "solutions/drills/reverse/reverse.cu");
  }

  [[nodiscard]] nlohmann::json json_of(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    return nlohmann::json::parse(course(arguments).out);
  }
  [[nodiscard]] std::string reached() const { return json_of({"drills"})["drills"][0]["reached"]; }

  const fs::path drill = root / "lessons/drills/reverse/reverse.cu";
  std::string solution;
};

}  // namespace

TEST_CASE_METHOD(DrillLearner, "a drill is first correct, then fast, and can be reset") {
  const auto listed = json_of({"drills"})["drills"].at(0);
  CHECK(listed["id"] == "reverse");
  CHECK(listed["after"] == "01");
  CHECK(listed["reached"] == "none");

  // Blocks of one thread each move a whole sector for every element.
  support::write_file(drill, support::replace_all(solution, "= 256", "= 1"));
  const auto slow = course({"drill", "reverse"});
  CHECK(slow.code == 1);
  CHECK_THAT(slow.out, ContainsSubstring("It is correct. Now make it fast."));
  CHECK(reached() == "correct");
  CHECK_THAT(course({"hint", "reverse"}).out, ContainsSubstring("Topic: Fast"));

  support::write_file(drill, solution);
  CHECK(json_of({"drill", "reverse"})["lessons"].at(0)["score"] == 5);
  CHECK(reached() == "fast");

  CHECK_THAT(course({"reset", "reverse"}).out, ContainsSubstring("backups/drills/reverse"));
  CHECK_THAT(support::read_file(drill), ContainsSubstring("TODO"));
  CHECK(course({"drill", "reverse", "--solution"}).ok());
  CHECK(reached() == "none");
}

TEST_CASE_METHOD(DrillLearner, "a route puts its drill next, until the learner goes past it") {
  solve("01");
  REQUIRE(course({"lesson", "01"}).ok());
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("Next is lesson 02"));
  CHECK_THAT(course({"route", "course"}).out,
             ContainsSubstring("1 of 2 lessons and 0 of 1 drills"));
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("make drill-reverse"));
  append(answer, "// begun\n");
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("Next is lesson 02"));

  support::write_file(root / ".course/route", "gone\n");
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("`gone` no longer exists") &&
                                           ContainsSubstring("1 of 2 lessons done"));
}

TEST_CASE_METHOD(DrillLearner,
                 "watch grades a drill when it is saved, and goes on along the route") {
  REQUIRE(course({"route", "course"}).ok());
  Terminal terminal(command({"watch"}));
  terminal.read_until("checks pass");
  support::write_file(drill, solution);
  terminal.read_until("Watching drill reverse");
  terminal.read_until("5 of 5 checks pass");
  terminal.read_until("Watching lesson 02");
}

TEST_CASE_METHOD(DrillLearner,
                 "a class is graded on a drill, and a copied solutions folder earns nothing") {
  support::write_file(root / "class/ada/Reverse (1).cu", solution);
  support::write_file(root / "class/bob/solutions/drills/reverse/reverse.cu", solution);
  const auto marks = json_of({"grade", "drills", "--submissions", "class"})["submissions"];
  CHECK(marks.at(0)["score"] == 5);
  CHECK(marks.at(1)["score"] == 0);
}

TEST_CASE_METHOD(DrillLearner, "a student's copy has a drill's starter and checks, and no answer") {
  support::write_file(drill, solution);
  REQUIRE(course({"export", "copy"}).ok());
  CHECK_THAT(support::read_file(root / "copy/lessons/drills/reverse/reverse.cu"),
             ContainsSubstring("TODO"));
  CHECK(fs::exists(root / "copy/tests/drills/reverse/checks.cpp"));
  CHECK_FALSE(fs::exists(root / "copy/tests/drills/reverse/answers.toml"));
}

TEST_CASE_METHOD(DrillLearner, "an unknown drill or route gets the nearest names") {
  for (const char* command : {"drill", "hint", "reset", "trace"}) {
    std::vector<std::string> arguments{command, "revers"};
    if (arguments[0] == "trace") arguments.insert(arguments.end(), {"-o", "page.html"});
    const auto outcome = course(arguments);
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.out, ContainsSubstring("The nearest is reverse."));
  }
  CHECK_THAT(course({"route", "tolchain"}).out, ContainsSubstring("The nearest is toolchain."));
  CHECK_THAT(course({"route", "machine-learning"}).out, ContainsSubstring("The nearest is ml."));
}

}  // namespace course::testing
