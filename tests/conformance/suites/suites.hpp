/// @file
/// The suites, by family of instructions.
#pragma once

#include <cstdint>

#include "suite.hpp"

namespace course::conformance {

Suite approximate_suite();
Suite atomic_suite();
Suite bit_suite();
Suite compare_suite();
Suite convert_suite();
Suite control_suite();
Suite float_suite();
Suite fusion_suite();
Suite integer_suite();
Suite library_suite();
Suite matrix_suite();
Suite memory_suite();
Suite video_suite();
Suite warp_suite();
Suite wgmma_suite();
/// Small CUDA C++ kernels with branches, loops, shared memory and shuffles. `debug` adds -G.
Suite random_suite(std::uint64_t seed, unsigned kernels, bool debug);
/// Small CUDA C++ kernels of floating-point sums, products and quotients.
Suite formula_suite(std::uint64_t seed, unsigned kernels, const std::string& nvcc_flag);

}  // namespace course::conformance
