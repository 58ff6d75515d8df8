/// @file
/// The one optimization of ptxas that changes results.
#pragma once

#include "ptx/module.hpp"

namespace course::sim {

/// Rewrites mul followed by add or sub as fma, where ptxas does. Labels stay valid.
void fuse_multiply_add(ptx::Function& function);

}  // namespace course::sim
