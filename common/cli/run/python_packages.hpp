/// @file
/// What `run` knows of Python's packages: their names on conda-forge, and which of them the
/// simulator cannot serve.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/run/run_verdict.hpp"

namespace course::cli {

/// What to install for `--with REQUEST`: "pytorch-cpu=2.9" for "torch=2.9".
std::string conda_package(std::string_view request);

/// What to give `--with` for a module: "cuda-bindings" for "cuda.bindings".
std::string package_of_module(std::string_view module);

/// Why a package, or a module such as "cupy" or "torch.cuda", is out of the simulator's reach.
std::optional<Unsimulated> unsimulated_package(std::string_view name);

}  // namespace course::cli
