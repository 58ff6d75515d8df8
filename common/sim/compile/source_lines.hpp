/// @file
/// From a position in PTX to the line of the program's own source that is behind it.
#pragma once

#include "ptx/module.hpp"
#include "sim/program/program.hpp"

namespace course::sim {

/// Follows `inlined_at` out of the toolkit's and the compiler's headers.
Site site_of(const ptx::Module& module, const ptx::Function& function, int position);

}  // namespace course::sim
