/// @file
/// Times the kernels of any program on a real GPU. common/bench/kernel_times.cpp is the other end.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "estimate/kernel_profile.hpp"
#include "support/process.hpp"

namespace course::cli {

/// The environment in which a program writes the times of its launches to `log`. Builds the timer,
/// and fetches CUPTI for it if the toolkit has none. Throws if that fails.
support::Environment timing_kernels(const std::filesystem::path& log);

/// Gives each kernel its times from the text of such a log, if it is there.
void add_measured_times(std::vector<estimate::KernelProfile>& kernels, std::string_view log,
                        const std::string& gpu);

}  // namespace course::cli
