#include "views/profile.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace course::test {
namespace {

using Catch::Matchers::ContainsSubstring;

sim::RequestSample strided_floats(std::uint64_t stride) {
  sim::RequestSample request{.lanes = ~0U, .bytes = 4};
  for (std::size_t lane = 0; lane < 32; ++lane) request.offsets[lane] = 4 * stride * lane;
  return request;
}

}  // namespace

// The figures are those of the CUDA C++ Best Practices Guide, "Strided Accesses".
TEST_CASE("A stride of two floats wastes half of each sector") {
  CHECK_THAT(views::draw_sectors(strided_floats(1)), ContainsSubstring("moves 4 sectors"));
  CHECK_THAT(views::draw_sectors(strided_floats(2)),
             ContainsSubstring("moves 8 sectors") && ContainsSubstring("█·█·█·█·"));
}

TEST_CASE("A column of a 32 by 32 tile lies in one bank, and padding spreads it") {
  CHECK_THAT(views::draw_banks(strided_floats(32)), ContainsSubstring("serves 32 words"));
  CHECK_THAT(views::draw_banks(strided_floats(33)), ContainsSubstring("serves 1 word,"));
  CHECK_THAT(views::draw_banks(strided_floats(0)), ContainsSubstring("serves 1 word,"));
}

}  // namespace course::test
