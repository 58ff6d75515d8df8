#include "sim/sample.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

TEST_CASE("a sample has both ends of the grid, the last first, and no block twice") {
  const std::uint64_t grid = GENERATE(1ULL, 2ULL, 5ULL, 31ULL, 32ULL, 33ULL, 1000ULL, 1ULL << 40);
  const auto blocks = course::sim::choose_blocks(grid, 32);
  const std::set<std::uint64_t> different(blocks.begin(), blocks.end());
  CHECK(blocks.size() == std::min<std::uint64_t>(grid, 32));
  CHECK(different.size() == blocks.size());
  CHECK(blocks.front() == grid - 1);
  CHECK(*different.begin() == 0);
  CHECK(*different.rbegin() == grid - 1);
}

TEST_CASE("a sample leaves no large part of the grid out") {
  const std::uint64_t grid = GENERATE(1000ULL, 3'906'250ULL, 1ULL << 31);
  const std::uint32_t wanted = GENERATE(16U, 32U);
  const auto blocks = course::sim::choose_blocks(grid, wanted);
  std::uint64_t previous = 0;
  for (const std::uint64_t block : std::set<std::uint64_t>(blocks.begin(), blocks.end())) {
    CHECK(block - previous <= grid / 5);
    previous = block;
  }
}
