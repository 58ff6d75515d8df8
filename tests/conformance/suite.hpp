/// @file
/// Kernels and their inputs, which run unchanged on a GPU and on the simulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace course::conformance {

using Words = std::vector<std::uint64_t>;

inline constexpr unsigned threads_per_block = 128;
inline constexpr std::size_t scratch_bytes_per_thread = 64;

/// How far the result of an approximate instruction or function may be from the GPU's.
struct Tolerance {
  std::string type;  ///< f16, f16x2, bf16, bf16x2, f32 or f64. Empty if every bit must be equal.
  double ulps = 0;
  double absolute = 0;
};

/// A kernel whose parameters are three pointers: to inputs, to outputs and to zeroed scratch
/// memory. Each thread has its own adjacent 64-bit words of each.
struct Case {
  std::string name;
  std::string kernel;
  unsigned threads = 0;
  Words inputs;
  std::size_t outputs_per_thread = 1;
  Tolerance tolerance;
};

struct Suite {
  std::string source;
  std::string extension = ".ptx";
  std::string target = "sm_90";
  std::vector<std::string> nvcc_flags;
  std::vector<Case> cases;
};

/// Those that have a file in recorded/.
std::vector<std::string> suite_names();
/// Also takes "random-N" and "formula-N": the Nth further sample of 200 kernels, every fifth with
/// -G.
Suite make_suite(const std::string& name);

/// What nvcc makes of the suite for its target, where `stage` is "-ptx" or "-cubin".
std::string compile(const Suite& suite, const std::string& stage);

}  // namespace course::conformance
