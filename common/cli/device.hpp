/// @file
/// The meaning of `--device`, and the real GPU if there is one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "binary/gpus.hpp"
#include "support/process.hpp"

namespace course::cli {

inline constexpr const char* device_help = "auto (the default), gpu, both, sim, or sim:sm_90";

struct RealGpu {
  std::string name;
  binary::Architecture architecture;
  bool exclusive = false;  ///< It serves one process at a time, as on many clusters
};

/// How the command line or the environment asked for the real GPU.
enum class GpuRequest {
  if_present,  ///< `auto`
  gpu,
  both,  ///< Differs from `gpu` only for `run`: a lesson's checks always run on the simulator too.
};

struct Devices {
  const binary::Gpu* simulated = nullptr;  ///< Null unless one was named
  std::optional<RealGpu> real;
};

/// Reads auto, gpu, both, sim or sim:NAME. Empty text means $COURSE_DEVICE, or else auto.
/// Throws if the text is none of these, or asks for a GPU that is not there.
Devices choose_devices(std::string text);

/// The same text's request. Those that name the simulator make none, and give `if_present`.
GpuRequest gpu_request(const std::string& text);

/// The simulated GPU of the same name, or else of the same compute capability. Null if there is
/// none.
const binary::Gpu* twin_of(const RealGpu& real);

/// The environment in which a program runs on the simulator.
support::Environment simulated_on(const binary::Gpu& gpu);

/// "RTX 3090 (sm_86)"
std::string gpu_label(std::string_view name, binary::Architecture architecture);

/// What to compile for a simulated GPU: "sm_86". The newest that exists stands in for the imagined
/// one, which then compiles the PTX. Throws if the toolkit is too new for the GPU.
std::string target_for(const binary::Gpu& gpu);

/// nvcc's flag for one image: a cubin for "sm_86", PTX for "compute_86".
std::string gencode_flag(const std::string& image);

}  // namespace course::cli
