/// @file
/// Times PyTorch on the workloads that name it as their library.
#pragma once

#include <string>
#include <vector>

#include "cli/bench/measurement.hpp"

namespace course::cli::bench {

/// Runs common/bench/time_pytorch.py once, with the program `python`, if any case has lines of
/// Python. Each such case gets the library's time, or the reason why there is none.
void time_pytorch(std::vector<Contestant>& contestants, const std::string& python);

}  // namespace course::cli::bench
