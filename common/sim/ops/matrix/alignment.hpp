/// @file
/// How the matrices that a warp loads and stores must be aligned.
#pragma once

#include "sim/ops/matrix/fragment.hpp"
#include "sim/ops/memory/memory_access.hpp"

namespace course::sim::matrix {

/// Checks the address that each of the first `rows` lanes gives to ldmatrix or stmatrix.
void emit_row_check(Decoder& decoder, const Pointer& memory, unsigned rows);

/// Checks the pointer and the stride of a wmma load or store. Gives a copy of the stride, as the
/// GPU would use it. With `crosswise`, the elements that a lane holds are not adjacent in memory.
Slot emit_fragment_check(Decoder& decoder, Slot warp, const Pointer& memory, Slot stride,
                         const Fragment& fragment, Role role, bool crosswise);

}  // namespace course::sim::matrix
