/// \file
/// What the simulator leaves out of the driver API, in the words of its messages and its manual.
#pragma once

#include "cudart/scope.hpp"

namespace course::driver {

/// The first match counts. Those of the runtime come after these.
inline constexpr cudart::MissingFeature missing_features[] = {
    {"cuMemAddress", "virtual memory management"},
    {"cuMemCreate", "virtual memory management"},
    {"cuMemMap", "virtual memory management"},
    {"cuMemUnmap", "virtual memory management"},
    {"cuMemRelease", "virtual memory management"},
    {"cuMemRetain", "virtual memory management"},
    {"cuMemGetAccess", "virtual memory management"},
    {"cuMemSetAccess", "virtual memory management"},
    {"cuMemGetAllocation", "virtual memory management"},
    {"Shareable", "memory shared between processes"},
    {"Multicast", "several GPUs"},
    {"Im2col", "the im2col mode of tensor maps"},
    {"Green", "green contexts"},
    {"DevResource", "green contexts"},
    {"SmResource", "green contexts"},
    {"ExecAffinity", "green contexts"},
    {"Value", "memory operations in streams"},
    {"MemOp", "memory operations in streams"},
    {"TexRef", "texture and surface references"},
    {"SurfRef", "texture and surface references"},
    {"cuTexObject", "reading a texture object's description back"},
    {"cuParamSet", "the launches of CUDA 3"},
    {"cuLaunchGrid", "the launches of CUDA 3"},
    {"cuFuncSetBlockShape", "the launches of CUDA 3"},
    {"cuFuncSetSharedSize", "the launches of CUDA 3"},
    {"Checkpoint", "checkpoints and core dumps"},
    {"Coredump", "checkpoints and core dumps"},
    {"cuLogs", "the driver's log"},
};

/// The feature that a driver function belongs to, if it is one of those above.
constexpr std::optional<std::string_view> feature_of(std::string_view function) {
  for (const auto& [mark, feature] : missing_features) {
    if (function.find(mark) != std::string_view::npos) return feature;
  }
  return cudart::feature_of(function);
}

}  // namespace course::driver
