/// @file
/// The environment of `make shell`, in which the commands of the lessons work as typed.
#pragma once

#include <filesystem>

#include "binary/gpus.hpp"
#include "support/process.hpp"

namespace course::cli {

/// What nvcc adds to every command there, unless programs run on the real GPU.
inline constexpr const char* flags_for_simulator = "-lineinfo -g -cudart shared";

/// The shell's start-up file, and the commands that it adds.
std::filesystem::path shell_folder();

/// Programs run on `simulated`, or on the real GPU if that is null.
support::Environment shell_environment(const binary::Gpu* simulated);

}  // namespace course::cli
