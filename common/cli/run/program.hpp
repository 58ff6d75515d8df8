/// @file
/// Builds any CUDA program so that it runs both on the simulator and on a GPU.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "binary/gpus.hpp"
#include "support/process.hpp"

namespace course::cli {

/// nvcc's flags: the user's own, then those that the simulator needs, and an architecture for
/// `gpu` unless the user names one. Throws for flags with which no program could run.
std::vector<std::string> program_flags(std::vector<std::string> user_flags, const binary::Gpu& gpu);

/// Adds the C++ standard, the packages and the flags that the build turns out to need.
/// Shows nvcc's messages on stderr. Throws if the sources are not at fault.
support::Outcome build_program(const std::vector<std::string>& sources,
                               const std::vector<std::string>& flags,
                               const std::filesystem::path& program);

}  // namespace course::cli
