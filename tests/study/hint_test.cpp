#include "learner.hpp"
#include "support/parallel.hpp"

namespace course::testing {

TEST_CASE_METHOD(Learner, "each request gives one more hint") {
  CHECK_THAT(course({"hint", "2"}).out,
             ContainsSubstring("A nudge.") && !ContainsSubstring("Nearly"));
  course({"lesson", "02"});
  for (int again = 0; again < 2; ++again) {
    CHECK_THAT(course({"hint", "2"}).out,
               ContainsSubstring("Hint 2 of 2\n  Nearly the answer:\n\n      if (i < n)\n") &&
                   ContainsSubstring("last hint"));
  }
}

TEST_CASE_METHOD(Learner, "hints are headed by the lesson's own title, and then their topic") {
  CHECK(course({"hint", "2", "--check", "architectures"})
            .out.starts_with("Hints for lesson 02: Bounds checks\nTopic: The list\n"));
}

TEST_CASE_METHOD(Learner, "the hint is for the check that fails now") {
  solve("02");
  CHECK_THAT(course({"hint", "2"}).out, ContainsSubstring("passes"));
  support::write_file(root / "lessons/02-bounds/architectures.txt", "compute_75\n");
  CHECK_THAT(course({"hint", "2"}).out, ContainsSubstring("Look in the list."));
  support::write_file(answer, "#error not yet\n");
  CHECK_THAT(course({"hint", "2"}).out, ContainsSubstring("does not build"));
}

TEST_CASE_METHOD(Learner, "commands at once lose none of each other's records") {
  std::string many = "## Many\n";
  for (int hint = 0; hint < 20; ++hint) many += "<details>\nText\n</details>\n";
  support::write_file(root / "lessons/02-bounds/hints.md", many);
  support::in_parallel(8, 8,
                       [&](std::size_t) { course({"hint", "2", "--check", "architectures"}); });
  CHECK_THAT(course({"hint", "2", "--check", "architectures"}).out,
             ContainsSubstring("Hint 9 of") && !ContainsSubstring("Hint 10 of"));
}

}  // namespace course::testing
