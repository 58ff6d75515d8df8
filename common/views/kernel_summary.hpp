/// @file
/// The first screen of a profile: how long a kernel takes, why, and what to try.
#pragma once

#include <string>

#include "estimate/kernel_profile.hpp"
#include "views/finding.hpp"

namespace course::views {

std::string summarize_kernel(const estimate::KernelProfile& kernel, const SourceTexts& texts = {});

}  // namespace course::views
