#include "cli/bench/chart.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "cli/terminal.hpp"
#include "support/text.hpp"

using namespace course;
using namespace course::cli::bench;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

namespace {

/// What the runner writes for a workload of 2 GB.
Contestant contestant(const std::string& name, const std::string& facts) {
  const auto cases =
      parse_measurements("case\tbig\nbytes\t2000000000\nflops\t0\n" + facts + "end\t\n");
  REQUIRE(cases);
  return {.name = name, .cases = *cases};
}

std::string chart(std::vector<Contestant> contestants, bool on_gpu = true) {
  const std::string text =
      draw_chart({"11", "Sum", "H100 (sm_90)", on_gpu, std::move(contestants)});
  for (const auto& line : support::lines_of(text)) {
    CHECK(support::display_width(line) <= cli::page_width);
  }
  return text;
}

std::string row(const std::string& chart, const std::string& name) {
  for (const auto& line : support::lines_of(chart)) {
    if (line.starts_with("  " + name)) return line;
  }
  return {};
}

long blocks_in(const std::string& line) {
  return static_cast<long>(line.size() - support::replace_all(line, "█", "..").size());
}

const std::string cub = "library_name\tCUB\ngoal\t0.95\n";

}  // namespace

TEST_CASE("one slow call moves neither the median nor the spread") {
  const auto timing = summarize({10, 900, 9, 11, 8});
  REQUIRE(timing);
  CHECK(timing->median_ms == 10);
  CHECK(timing->spread == Approx(0.2));
  CHECK(summarize({1, 2})->median_ms == 1.5);
  CHECK_FALSE(summarize({}));
}

TEST_CASE("a program that stopped early has measured nothing") {
  CHECK_FALSE(parse_measurements(""));
  CHECK_FALSE(parse_measurements("case\tbig\nanswer\t1\n"));
}

TEST_CASE("times stay with their own case") {
  const auto cases =
      parse_measurements("case\ta\nanswer\t1\nlibrary\t2\ncase\tb\nanswer\t5\nend\t\n");
  REQUIRE(cases);
  REQUIRE(cases->size() == 2);
  CHECK(cases->at(0).share_of_library() == 2);
  CHECK(cases->at(1).answer->median_ms == 5);
  CHECK_FALSE(cases->at(1).library);
}

TEST_CASE("each answer is compared with the library that ran beside it") {
  const std::string text = chart({contestant("yours", cub + "answer\t4\nlibrary\t2\n"),
                                  contestant("solution", cub + "answer\t1.25\nlibrary\t1\n")});
  CHECK_THAT(row(text, "yours"), ContainsSubstring(" 500 ") && ContainsSubstring("50.0%"));
  CHECK_THAT(row(text, "solution"), ContainsSubstring(" 1600 ") && ContainsSubstring("80.0%"));
  CHECK(blocks_in(row(text, "CUB")) == 4 * blocks_in(row(text, "yours")));
  CHECK_THAT(text, ContainsSubstring("The goal is 95% of CUB."));
}

TEST_CASE("without the library, answers are compared with the starter") {
  const std::string missing = "library_name\tcuBLAS geam\n";
  const std::string text = chart({contestant("starter", missing + "answer\t6\n"),
                                  contestant("yours", missing + "answer\t2\n")});
  CHECK_THAT(row(text, "yours"), ContainsSubstring("3.00x"));
  CHECK_THAT(text, ContainsSubstring("scripts/course cublas"));
}

TEST_CASE("a wrong answer gets no speed") {
  const Contestant wrong = contestant("yours", cub + "answer\t1\nlibrary\t2\nwrong\tit is wrong\n");
  CHECK_FALSE(wrong.cases.front().share_of_library());
  CHECK(row(chart({wrong}), "yours") == "  yours: not measured: it is wrong");
}

TEST_CASE("the simulator shows counts that are not all zero, and no time") {
  const std::string text =
      chart({contestant("yours", "count\tatomics\t70\ncount\tshuffles\t0\n"),
             contestant("solution", "count\tatomics\t0\ncount\tshuffles\t0\n")},
            false);
  CHECK(support::split_words(row(text, "atomics")) ==
        std::vector<std::string>{"atomics", "70", "0"});
  CHECK_THAT(text, !ContainsSubstring("shuffles") && !ContainsSubstring(" ms"));
  CHECK_THAT(text, ContainsSubstring("simulated H100"));
}

TEST_CASE("a long name stands right above its bar, and nothing leaves a blank line") {
  const std::string text = chart({contestant("a name too long for the column", "answer\t1\n"),
                                  contestant("yours", "answer\t1\nwrong\tit is wrong\n")});
  const std::string rows = text.substr(text.find("a name"));
  CHECK(blocks_in(support::lines_of(rows).at(1)) > 0);
  CHECK_THAT(rows, !ContainsSubstring("\n\n"));
}

TEST_CASE("without a GPU, times are called estimates and have no spread") {
  const auto estimated = [](const std::string& name, const std::string& facts) {
    return Contestant{.name = name, .estimates = contestant(name, facts).cases};
  };
  const std::string text =
      chart({estimated("starter", "answer\t6\n"), estimated("yours", "answer\t2\n")}, false);
  CHECK_THAT(row(text, "yours"), ContainsSubstring(" 1000 ") && ContainsSubstring("3.00x"));
  CHECK_THAT(text, ContainsSubstring("estimated ms") && !ContainsSubstring("%"));
}
