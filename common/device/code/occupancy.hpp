/// \file
/// How many blocks of a kernel a multiprocessor holds, by the toolkit's own calculator.
#pragma once

#include "device/code/libraries.hpp"

#include <cstddef>

namespace course::device {

/// How many blocks of this size one multiprocessor holds at once.
int blocks_per_multiprocessor(const binary::Gpu& gpu, const LoadedKernel& kernel, int threads,
                              std::size_t dynamic_shared_bytes);
/// The same, as if the kernel had no `__launch_bounds__`.
int blocks_without_bounds(const binary::Gpu& gpu, LoadedKernel kernel, int threads,
                          std::size_t dynamic_shared_bytes);

/// The most dynamic shared memory that a block can have, if `blocks` of them are to fit in one
/// multiprocessor. Throws Failure if they do not fit even with none.
std::size_t available_dynamic_shared_bytes(const binary::Gpu& gpu, const LoadedKernel& kernel,
                                           int blocks, int threads);

}  // namespace course::device
