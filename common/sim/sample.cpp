#include "sim/sample.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace course::sim {

std::vector<std::uint64_t> choose_blocks(std::uint64_t grid_blocks, std::uint32_t wanted) {
  std::vector<std::uint64_t> chosen;
  const auto choose = [&](std::uint64_t block) {
    if (block < grid_blocks && chosen.size() < wanted && std::ranges::count(chosen, block) == 0)
      chosen.push_back(block);
  };
  const std::uint64_t last = grid_blocks - 1;
  for (const std::uint64_t block : {last, std::uint64_t{0}, last / 2, last - 1, std::uint64_t{1}})
    choose(block);

  // A stride of about 1 / phi of the grid falls in with no row length, and leaves no large gap.
  auto stride = static_cast<std::uint64_t>(static_cast<double>(grid_blocks) / std::numbers::phi);
  while (std::gcd(stride, grid_blocks) != 1) ++stride;
  std::uint64_t spread = 0;
  for (std::uint64_t near_start = 4;
       chosen.size() < std::min<std::uint64_t>(wanted, grid_blocks);) {
    choose(spread = (spread + stride) % grid_blocks);
    choose(spread = (spread + stride) % grid_blocks);
    choose(near_start);
    if (near_start < grid_blocks) near_start *= 4;
  }
  return chosen;
}

}  // namespace course::sim
