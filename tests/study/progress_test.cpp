#include <catch2/generators/catch_generators.hpp>

#include "learner.hpp"

namespace course::testing {

TEST_CASE_METHOD(Learner, "a new learner is shown the first lesson and what to type") {
  const auto outcome = course({"progress"});
  CHECK(outcome.ok());
  CHECK_THAT(outcome.out, ContainsSubstring("0 of 2 lessons done") && ContainsSubstring("> 01") &&
                              ContainsSubstring("make lesson-01") && !ContainsSubstring("\033"));
  for (const auto& line : support::lines_of(outcome.out)) CHECK(line.size() <= 80);
}

TEST_CASE_METHOD(Learner,
                 "the manifest orders the lessons, and those that it leaves out come last") {
  const fs::path manifest = root / "tests/lessons/order.toml";
  support::write_file(manifest, R"(lessons = ["99-removed", "02-bounds"])");
  CHECK_THAT(course({"progress"}).out,
             ContainsSubstring("> 02") && ContainsSubstring("0 of 2 lessons done"));
  solve("02");
  CHECK_THAT(course({"lesson", "02"}).out, ContainsSubstring("Next: lessons/01-first-kernel"));

  support::write_file(manifest, "lessons = []");
  CHECK(course({"progress"}).out.find("01  ") < course({"progress"}).out.find("02  "));
}

TEST_CASE_METHOD(Learner, "the list of architectures is named only where the lesson asks for it") {
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("edit   lessons/01-first-kernel/add.cu") &&
                                           !ContainsSubstring("architectures.txt"));
  append(root / "tests/lessons/01-first-kernel/starter/architectures.txt", "# TODO: add one.\n");
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("architectures.txt"));
}

TEST_CASE_METHOD(Learner, "a pass holds until the answer or its checks change") {
  course({"lesson", "02"});
  CHECK_THAT(row("02"), ContainsSubstring(" of "));
  solve("02");
  CHECK_THAT(row("02"), ContainsSubstring("edited, not graded"));
  REQUIRE(course({"lesson", "02"}).ok());
  CHECK_THAT(row("02"), ContainsSubstring("done"));

  const std::string solved = support::read_file(answer);
  append(answer, "// one more thought\n");
  CHECK_THAT(row("02"), ContainsSubstring("changed since it passed"));
  support::write_file(answer, "\xEF\xBB\xBF" + support::replace_all(solved, "\n", "\r\n"));
  CHECK_THAT(row("02"), ContainsSubstring("done"));
  append(root / "tests/lessons/02-bounds/checks.cpp", "// a stricter check\n");
  CHECK_THAT(row("02"), ContainsSubstring("changed since it passed"));
}

TEST_CASE_METHOD(Learner, "the solution, or one check alone, earns no pass") {
  REQUIRE(course({"solution", "02"}).ok());
  REQUIRE(course({"lesson", "02", "--check", "architectures"}).ok());
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("0 of 2 lessons done"));
}

TEST_CASE_METHOD(Learner, "a damaged record is set aside with a message") {
  const std::string damaged =
      GENERATE("", "{\"format\": 1, \"less", "[]", "\xFF\xFE", R"({"format": 0})",
               R"({"format": 1, "lessons": {"01": {"passed": "yes"}}})");
  support::write_file(state, damaged);
  const auto outcome = course({"progress"});
  CHECK(outcome.ok());
  CHECK_THAT(outcome.out, ContainsSubstring("set aside"));
  CHECK(support::read_file(state.string() + ".damaged-1") == damaged);
  CHECK_THAT(course({"progress"}).out, !ContainsSubstring("set aside"));
}

TEST_CASE_METHOD(Learner, "a record from a newer course is left alone, and verdicts still come") {
  const std::string newer = R"({"format": 2})";
  support::write_file(state, newer);
  CHECK_THAT(course({"progress"}).out, ContainsSubstring("make update"));
  solve("02");
  const auto outcome = course({"lesson", "02"});
  CHECK(outcome.ok());
  CHECK_THAT(outcome.out, ContainsSubstring("not recorded"));
  CHECK(support::read_file(state) == newer);
}

TEST_CASE_METHOD(Learner, "a read-only .course stops only what would lose work") {
  const auto [record, shown] = GENERATE(table<std::string, std::string>(
      {{R"({"format": 1, "lessons": {"02": {"passed": true}}})", "changed since it passed"},
       {"[", "damaged, and is ignored"}}));
  support::write_file(state, record);
  support::write_file(answer, "mine");
  fs::permissions(state.parent_path(), fs::perms::owner_read | fs::perms::owner_exec);
  const auto progress = course_as_ordinary_user({"progress"});
  const auto hint = course_as_ordinary_user({"hint", "2", "--check", "tail"});
  const auto reset = course_as_ordinary_user({"reset", "2"});
  fs::permissions(state.parent_path(), fs::perms::owner_all);

  CHECK(progress.ok());
  CHECK_THAT(progress.out, ContainsSubstring(shown) && ContainsSubstring("0 of 2 lessons done"));
  CHECK(hint.ok());
  CHECK_THAT(hint.out, ContainsSubstring("A nudge.") && ContainsSubstring("hints.md"));
  CHECK(reset.code == 2);
  CHECK_THAT(reset.out, ContainsSubstring("no backup can be made in .course/"));
  CHECK(support::read_file(answer) == "mine");
}

TEST_CASE_METHOD(Learner, "a record in the first format is read") {
  support::write_file(state,
                      R"({"format": 1, "lessons": {"02": {"fingerprint": "0", "passed": true}}})");
  CHECK_THAT(row("02"), ContainsSubstring("changed since it passed"));
}

}  // namespace course::testing
