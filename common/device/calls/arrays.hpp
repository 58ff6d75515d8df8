/// \file
/// Calls that allocate and free CUDA arrays, and the places in them that copies go to and from.
#pragma once

#include "device/calls/copy_validation.hpp"

namespace course::device {

/// `variable` is where the program will keep the handle.
ArrayHandle allocate_array(ApiCall& call, const ArrayShape& shape, const void* variable);
MipmapHandle allocate_mipmap(ApiCall& call, const ArrayShape& shape, unsigned levels,
                             const void* variable);
ArrayHandle mipmap_level(ApiCall& call, MipmapHandle handle, unsigned level);

/// These wait for the whole GPU first. They do nothing with a null handle.
void free_array(ApiCall& call, ArrayHandle handle);
void free_mipmap(ApiCall& call, MipmapHandle handle);

/// A place in an array. Only `byte` does not count texels.
struct ArrayPosition {
  std::size_t byte = 0, row = 0, slice = 0;
};

/// One side for copy_task(). These fail unless all its bytes are inside the array.
PitchedPointer box_in_array(ApiCall& call, ArrayHandle handle, const ArrayPosition& start,
                            const Extent& extent);
/// The bytes go on from the end of a row into the next, within one slice.
PitchedPointer run_in_array(ApiCall& call, ArrayHandle handle, const ArrayPosition& start,
                            std::size_t bytes);

}  // namespace course::device
