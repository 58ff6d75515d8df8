/// \file
/// What the simulator leaves out, in the words that its messages and its manual use.
#pragma once

#include "model/not_simulated.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace course::cudart {

/// Runtime functions whose names hold `mark` belong to `feature`.
struct MissingFeature {
  std::string_view mark;
  std::string_view feature;
};

/// The first match counts.
inline constexpr MissingFeature missing_features[] = {
    {"Graphics", "graphics interop"},
    {"GL", "graphics interop"},
    {"VDPAU", "graphics interop"},
    {"External", "memory and semaphores of other APIs"},
    {"NvSci", "memory and semaphores of other APIs"},
    {"RDMA", "memory and semaphores of other APIs"},
    {"Array", "sparse, deferred and planar CUDA arrays"},
    {"Peer", "several GPUs"},
    {"P2P", "several GPUs"},
    {"MultiDevice", "several GPUs"},
    {"Ipc", "memory shared between processes"},
    {"PoolExport", "memory shared between processes"},
    {"PoolImport", "memory shared between processes"},
    {"Conditional", "conditional graph nodes"},
    {"UserObject", "user objects of graphs"},
    {"Batch", "batched copies and prefetches"},
    {"ExportTable", "the private interfaces of NVIDIA's libraries"},
    {"ProcAddress", "the private interfaces of NVIDIA's libraries"},
};

/// The feature that a runtime function belongs to, if it is one of those above.
constexpr std::optional<std::string_view> feature_of(std::string_view function) {
  for (const auto& [mark, feature] : missing_features) {
    if (function.find(mark) != std::string_view::npos) return feature;
  }
  return std::nullopt;
}

using model::no_mistake_of_yours;
using model::not_simulated;

/// A library that talks to NVIDIA's driver itself, and so cannot run on the simulator.
struct ClosedLibrary {
  std::string_view stem;  ///< As after -l
  std::string_view name;
  bool has_stand_in = false;  ///< Then a program meets it only if it goes around the stand-in.
};

inline constexpr ClosedLibrary closed_libraries[] = {
    {"cudnn", "cuDNN"},
    {"cufft", "cuFFT"},
    {"curand", "cuRAND's host API"},
    {"cusolver", "cuSOLVER"},
    {"cusparse", "cuSPARSE"},
    {"nccl", "NCCL"},
    {"npp", "NPP"},
    {"nppc", "NPP"},
    {"cublas", "NVIDIA's own cuBLAS, which this program has loaded in place of the stand-in", true},
    {"cublasLt", "NVIDIA's own cuBLASLt, which this program has loaded in place of the stand-in",
     true},
    {"cuda", "NVIDIA's own driver, which this program has loaded in place of the stand-in", true},
};

/// The name of the closed library that this file is, as "cuFFT" for "/lib/libcufft.so.12".
/// The simulator's own stand-in of that name is none.
constexpr std::optional<std::string_view> closed_library(std::string_view file) {
  if (file.substr(0, file.rfind('/')).ends_with("/lib/simulated")) return std::nullopt;
  file.remove_prefix(file.rfind('/') + 1);
  if (!file.starts_with("lib") || file.find(".so") == std::string_view::npos) return std::nullopt;
  for (const auto& [stem, name, has_stand_in] : closed_libraries) {
    if (file.substr(3, file.find(".so") - 3) == stem) return name;
  }
  return std::nullopt;
}

}  // namespace course::cudart
