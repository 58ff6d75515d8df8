/// \file
/// The driver's description of a texel, and the device's.
#pragma once

#include "sim/texture.hpp"

#include <cuda.h>

namespace course::driver {

/// Throws Failure if there is no such texel.
sim::TexelFormat texel_format(CUarray_format format, unsigned channels);
CUarray_format array_format(sim::TexelFormat texel);

}  // namespace course::driver
