/// @file
/// Lists of sizes that expose the usual mistakes.
#pragma once

#include <vector>

#include "grading/drill/problem.hpp"

namespace course::grading::drill {

using Cases = std::vector<Case>;

/// Lengths from `least` to 100,003, around the edges of vectors, warps and blocks.
Cases awkward_lengths(int least = 0);
/// A thousand million, and lengths that expose a capped grid or a count that is rounded in float.
Cases large_lengths();
/// Pairs from 1 by 1 to 203 by 301: square, tall and wide, around the edges of tiles.
Cases awkward_shapes();

/// Gives the cases one more parameter, which takes these values in turn.
Cases with(Cases cases, const std::vector<int>& values);
Cases joined(Cases first, const Cases& second);

}  // namespace course::grading::drill
