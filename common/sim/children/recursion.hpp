/// @file
/// Whether a kernel that launches itself is sure to do so again.
#pragma once

#include "sim/module.hpp"

namespace course::sim {

/// What can decide a kernel's branches and the calls that it makes, besides its threads' indices.
enum class Steering : std::uint8_t { nothing, arguments, anything };

Steering steering_of(const Kernel& kernel);

}  // namespace course::sim
