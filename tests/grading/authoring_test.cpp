#include "cli/exercise/hints.hpp"
#include "cli/exercise/upkeep.hpp"
#include "harness.hpp"

namespace course::test {

TEST_CASE("A starter may differ from its solution only in its gaps") {
  const std::string solution = "int f() {\n  return 1;\n\n}\nint g();\n";
  CHECK(cli::starter_drift("a.cu", "int f() {\n  // TODO\n  return 0;\n\n}\n", solution).empty());
  const auto problems =
      cli::starter_drift("a.cu", "int f() {\n  // TODO\n\n}\nint h();\n", solution);
  REQUIRE(problems.size() == 1);
  CHECK_THAT(problems[0], ContainsSubstring("a.cu:5"));
}

TEST_CASE("An edit must match in exactly one place") {
  cli::Files files{{"a.cu", "f(1); g(2); g(3);"}};
  cli::apply_edit(files, {"a.cu"}, "", "f([...]);", "h();");
  CHECK(files.at("a.cu") == "h(); g(2); g(3);");
  CHECK_THROWS_WITH(cli::apply_edit(files, {"a.cu"}, "", "g(", ""), ContainsSubstring("2 times"));
  CHECK_THROWS_WITH(cli::apply_edit(files, {"a.cu"}, "", "k(", ""), ContainsSubstring("0 times"));
}

TEST_CASE("Hints are found by check, with a topic for all the rest") {
  const auto topics = cli::parse_hints(
      "## Rest\n<details><summary>1</summary>\nany\n</details>\n"
      "## Tail (`a`, `b`)\n<details><summary>1</summary>\n\nfirst\n\n</details>\n");
  CHECK(cli::hints_for(topics, "b")->hints == Words{"first"});
  CHECK(cli::hints_for(topics, "c")->hints == Words{"any"});
}

}  // namespace course::test
