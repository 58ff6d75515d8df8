/// @file
/// For checks that run nvcc, make or cmake, and the learner's programs on simulated machines.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "grading/machine.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::grading {

/// A folder of this check's own, which starts as a copy of the answer's files.
std::filesystem::path scratch_folder();

/// Runs a tool, outside the simulator and with the toolkit on PATH, by default in the scratch
/// folder. `out` holds stdout and stderr. Skips the check if the tool is not installed.
support::Outcome run_tool(const std::vector<std::string>& argv,
                          const support::Environment& environment = {},
                          const std::filesystem::path& folder = {});

struct Built {
  support::Outcome outcome;
  std::filesystem::path folder;  ///< Holds the inputs and what the tool made. Do not write here.
};

/// Like run_tool, in a folder that holds just these files (name and text). A success is kept, so
/// other checks, answers and gradings that ask for the same get it at once. Prefer this for nvcc.
Built build_cached(const std::vector<std::string>& argv,
                   const std::map<std::string, std::string>& files);

/// Runs a program that was built with `-cudart shared -lineinfo`. Findings are in `err`.
/// If it uses something that is not simulated, grading ends with exit code 3.
support::Outcome run_on(const Machine& machine, const std::vector<std::string>& argv);

/// The first or last lines of a tool's output, indented for a failure's text.
using support::first_lines;
using support::last_lines;

}  // namespace course::grading
