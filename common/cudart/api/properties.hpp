/// \file
/// Properties of the simulated GPU that are limits for other calls too.
#pragma once

#include "binary/gpus.hpp"

namespace course::cudart {

// A GPU has these from sm_80 on.
inline constexpr int max_access_policy_window_bytes = 128 << 20;
inline int max_persisting_l2_bytes(const binary::Gpu& gpu) { return gpu.l2_cache_bytes / 8 * 5; }

}  // namespace course::cudart
