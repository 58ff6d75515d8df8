/// @file
/// What `--profile` prints, and pictures of one warp's memory request.
#pragma once

#include <string>
#include <vector>

#include "estimate/kernel_profile.hpp"
#include "views/finding.hpp"

namespace course::views {

/// The 32-byte sectors of global memory that a request moves, and the bytes of them that it uses.
std::string draw_sectors(const sim::RequestSample& request);

/// How many different words a request wants from each of the 32 banks of shared memory.
std::string draw_banks(const sim::RequestSample& request);

/// A summary of each kernel. Then, for each, its counters and its most wasteful requests.
std::string describe_profile(const std::vector<estimate::KernelProfile>& kernels,
                             const SourceTexts& texts = {});

/// The same kernels, in which those that share a name go by their full names.
std::vector<estimate::KernelProfile> with_distinct_names(
    const std::vector<estimate::KernelProfile>& kernels);

}  // namespace course::views
