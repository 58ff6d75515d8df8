/// @file
/// Makes a build with nvcc a quarter quicker, without changing what it makes or accepts.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "support/process.hpp"

namespace course::support {

/// Calls `build`, which runs nvcc, or a tool that calls it, on these files (name and text) and with
/// the changes to its environment that it is given. It may be called twice, and must start afresh.
Outcome with_quick_nvcc(const std::map<std::string, std::string>& files,
                        const std::function<Outcome(const Environment&)>& build);

}  // namespace course::support
