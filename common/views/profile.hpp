/// @file
/// A kernel's counters for each source line, and pictures of one warp's memory request.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "estimate/kernel_profile.hpp"

namespace course::views {

/// The 32-byte sectors of global memory that a request moves, and the bytes of them that it uses.
std::string draw_sectors(const sim::RequestSample& request);

/// How many different words a request wants from each of the 32 banks of shared memory.
std::string draw_banks(const sim::RequestSample& request);

/// A table with a row for each line, then pictures of the most wasteful requests.
std::string describe_profile(const estimate::KernelProfile& kernel);

}  // namespace course::views
