/// @file
/// Starts nvcc and the tools around it. All of them get one environment, so that a file compiles
/// alike for `lesson`, `run`, `explain`, `bench` and a check, whatever the user has exported.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/process.hpp"

namespace course::toolchain {

/// A compiler, or a tool such as make that may start one. It runs in `folder`, keeps its temporary
/// files there, and has its stdout and stderr merged. The caller sets any limits.
support::Process tool(std::vector<std::string> argv, const std::filesystem::path& folder);

/// The same for nvcc with these arguments.
support::Process nvcc(std::vector<std::string> arguments, const std::filesystem::path& folder);

/// nvcc in our own working directory, to which the user's paths are relative. Its temporary files
/// go in `scratch`.
support::Process nvcc_in_working_directory(std::vector<std::string> arguments,
                                           const std::filesystem::path& scratch);

/// Runs a compiler or linker for a result that will be graded or kept. Throws support::MachineFault
/// if the machine, and not the input, may have decided how it ended.
support::Outcome run_compiler(const support::Process& compiler);

/// Runs a program of the toolkit with these options on a file that holds `bytes`. Its stdout and
/// stderr are kept apart. A success is cached in the build folder, since nvdisasm takes half a
/// second to start, and each check of a verdict runs in a process of its own.
support::Outcome run_on_bytes(const std::string& name, const std::vector<std::string>& options,
                              std::string_view bytes);

}  // namespace course::toolchain
