#include <set>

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

TEST_CASE("A sample has the solution, the starter, and as many others as its seed chooses") {
  const auto sample_of = [](std::size_t count, std::uint64_t seed) {
    std::vector<cli::Variant> variants{{"solution"}, {"starter"}, {"a"}, {"b"}, {"c"}, {"d"}};
    const std::size_t left_out = cli::keep_sample(variants, count, seed);
    CHECK(left_out + variants.size() == 6);
    Words names;
    for (const auto& variant : variants) names.push_back(variant.name);
    return support::join(names, " ");
  };
  CHECK(sample_of(0, 1) == "solution starter");
  CHECK(sample_of(9, 1) == "solution starter a b c d");
  CHECK(sample_of(2, 7) == sample_of(2, 7));
  std::set<std::string> samples;
  for (std::uint64_t seed = 0; seed < 100; ++seed) samples.insert(sample_of(1, seed));
  CHECK(samples == std::set<std::string>{"solution starter a", "solution starter b",
                                         "solution starter c", "solution starter d"});
}

TEST_CASE("verify says how many known answers its sample leaves out") {
  const std::size_t others = cli::read_variants(cli::find_lesson("02")).size() - 2;
  const auto outcome = run_course({"verify", "02", "--sample", "0"});
  CHECK(outcome.ok());
  CHECK_THAT(outcome.out,
             ContainsSubstring("right: solution") && ContainsSubstring("wrong: starter") &&
                 ContainsSubstring(std::to_string(others) + " known answers left out"));
  CHECK(run_course({"verify", "02", "--sample", "-1"}).code == 2);
}

TEST_CASE("Hints are found by check, with a topic for all the rest") {
  const auto topics = cli::parse_hints(
      "## Rest\n<details><summary>1</summary>\nany\n</details>\n"
      "## Tail (`a`, `b`)\n<details><summary>1</summary>\n\nfirst\n\n</details>\n");
  CHECK(cli::hints_for(topics, "b")->hints == Words{"first"});
  CHECK(cli::hints_for(topics, "c")->hints == Words{"any"});
}

}  // namespace course::test
