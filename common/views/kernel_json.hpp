/// @file
/// The kernels of a profiled run, as the JSON report lists them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "estimate/kernel_profile.hpp"

namespace course::views {

nlohmann::json kernels_json(const std::vector<estimate::KernelProfile>& kernels);

/// Reads what kernels_json() wrote. Throws nlohmann::json::exception if something is missing.
std::vector<estimate::KernelProfile> read_kernels(const nlohmann::json& list);

}  // namespace course::views
