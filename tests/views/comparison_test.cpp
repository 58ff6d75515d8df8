#include "views/comparison.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sample_kernel.hpp"

namespace course::test {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("A comparison names the faster program, and shows only the counts that differ") {
  const views::ProgramPair programs{{{"old.cu", {sample_kernel("copy", 12e-6, 32)}},
                                     {"new.cu", {sample_kernel("better", 3e-6, 4)}}}};
  CHECK_THAT(unfolded(views::describe_comparison(programs)),
             ContainsSubstring("copy against better") &&
                 ContainsSubstring("Global sectors 32000 4000 0.125") &&
                 !ContainsSubstring("Global requests") &&
                 ContainsSubstring("new.cu is faster, 4.00 times as fast"));
  CHECK_THAT(views::comparison_json(programs), ContainsSubstring(R"("faster": "new.cu")"));
}

TEST_CASE("A lead within the estimate's usual error is too close to call") {
  const views::ProgramPair programs{
      {{"a.cu", {sample_kernel("k", 100e-6)}}, {"b.cu", {sample_kernel("k", 115e-6)}}}};
  CHECK_THAT(unfolded(views::describe_comparison(programs)),
             ContainsSubstring("Too close to call") && !ContainsSubstring("is faster"));
  CHECK_THAT(views::comparison_json(programs), ContainsSubstring(R"("faster": null)"));
}

TEST_CASE("A fused kernel is compared with all the kernels that it replaces") {
  const views::ProgramPair programs{
      {{"two.cu", {sample_kernel("first", 10e-6), sample_kernel("second", 10e-6)}},
       {"one.cu", {sample_kernel("fused", 12e-6)}}}};
  CHECK_THAT(unfolded(views::describe_comparison(programs)),
             ContainsSubstring("second, only in A") && ContainsSubstring("fused, only in B") &&
                 ContainsSubstring("12.0 us against 20.0 us"));
}

TEST_CASE("Measurements outrank estimates, but only if both programs have them") {
  views::ProgramPair programs{
      {{"a.cu", {sample_kernel("k", 100e-6)}}, {"b.cu", {sample_kernel("k", 200e-6)}}}};
  programs[1].kernels[0].measured = {"H200", 90e-6, 90e-6};
  CHECK(views::rank(programs).leader == 0);
  programs[0].kernels[0].measured = {"H200", 100e-6, 100e-6};
  CHECK_THAT(unfolded(views::describe_comparison(programs)),
             ContainsSubstring("b.cu is faster") && ContainsSubstring("measured on the H200"));
}

}  // namespace course::test
