/// @file
/// A launch that is too large to simulate whole can run a sample of its blocks.
///
/// CUDA lets blocks start in any order, so a few blocks on their own are the beginning of a run
/// that a GPU could make. What they get wrong, the whole launch gets wrong.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/finding.hpp"

namespace course::sim {

/// How much of a launch to run. The blocks run one at a time, and not in the order of the grid.
///
/// A step is one instruction of one warp. Each separate run of addresses in global memory costs
/// further steps, since it may touch a new page.
struct Sampling {
  std::uint32_t blocks = 32;                  ///< The first, the last, and others in between.
  std::uint64_t steps_in_block = 300'000;     ///< A block is cut off after this many.
  std::uint64_t steps_in_launch = 1'500'000;  ///< No further block starts after this many.
  bool follows_missing_data = false;          ///< An earlier launch had Sample::used_missing_data.
};

/// Chooses at most `wanted` different blocks of a grid, in the order in which they are to run. The
/// two ends and the middle come first. Most others are spread evenly. Blocks 4, 16, 64 and so on
/// are mixed in, because they show where the work ends in a grid that is far too large.
std::vector<std::uint64_t> choose_blocks(std::uint64_t grid_blocks, std::uint32_t wanted);

struct BytesMoved {
  std::uint64_t read = 0, written = 0;
};

struct SampledBlock {
  enum class Ending : std::uint8_t {
    finished,
    cut_off,  ///< It used up its steps.
    waiting,  ///< It waits for something that only another block can do.
  };

  std::uint64_t index = 0;  ///< Counted along x, then y, then z.
  Ending ending = Ending::cut_off;
  Location waits_at;
  /// The bytes that the block, and its busiest thread, loaded and stored. A byte of shared memory
  /// counts as an eighth, and polling another block's flag does not count.
  double work = 0, work_of_busiest_thread = 0;
  std::map<std::uint64_t, BytesMoved> buffers;  ///< By the allocation's address.
};

/// Maps the start of each range of bytes to its end. Ranges neither overlap nor touch.
using ByteRanges = std::map<std::uint64_t, std::uint64_t>;

/// The parts of one allocation that the sampled blocks touched. An atomic counts as a write.
struct SampledBuffer {
  std::uint64_t bytes = 0;  ///< The size of the allocation.
  ByteRanges read, written;
};

struct Sample {
  std::vector<SampledBlock> blocks;                ///< In the order in which they ran.
  std::map<std::uint64_t, SampledBuffer> buffers;  ///< By the allocation's address.
  std::uint64_t steps = 0;
  /// The sample used a value that nothing had written, though a block outside the sample might
  /// have. Any later mistake may be an effect of that, so none is reported.
  bool used_missing_data = false;
};

}  // namespace course::sim
