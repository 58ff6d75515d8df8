/// \file
/// Properties of the simulated GPU that are limits for other calls too.
#pragma once

#include "binary/gpus.hpp"

#include <optional>

namespace course::cudart {

// A GPU has these from sm_80 on.
inline constexpr int max_access_policy_window_bytes = 128 << 20;
inline int max_persisting_l2_bytes(const binary::Gpu& gpu) { return gpu.l2_cache_bytes / 8 * 5; }

/// The value of a cudaDeviceAttr, or nothing if there is no such attribute.
std::optional<int> device_attribute(int attribute);

}  // namespace course::cudart
