/// @file
/// A kernel's counters for each source line, each beside its ideal.
#pragma once

#include <string>

#include "sim/profile.hpp"

namespace course::views {

/// A table of instructions, then one for each kind of memory that the kernel uses.
std::string counter_tables(const sim::Profile& profile);

}  // namespace course::views
