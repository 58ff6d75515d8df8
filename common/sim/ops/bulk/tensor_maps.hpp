/// @file
/// Tensor maps in the GPU's memory.
#pragma once

#include "sim/ops/bulk/issuer.hpp"
#include "sim/tensor_map.hpp"

namespace course::sim {

/// Reads the map at a generic address. The launch ends if there is no valid one.
TensorMap read_tensor_map(Issuer& issuer, Address address);

}  // namespace course::sim
