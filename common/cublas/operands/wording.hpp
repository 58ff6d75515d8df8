/// \file
/// The words for an operand, and the cure that fits the way in which its sizes are wrong.
#pragma once

#include "cublas/operands/operand.hpp"

#include <string>

namespace course::cublas {

/// "CUDA_R_16F".
std::string constant_for(cudaDataType type);
/// "half".
std::string name_of(cudaDataType type);

/// "A is 3 rows by 4 columns of float, with lda = 3".
std::string describe(const Operand& operand);
/// The element that starts so many bytes into a member: "row 2, column 0 of A".
std::string describe_element(const Operand& operand, Index member, Index offset);

/// For a matrix whose leading dimension is less than the length of a run.
std::string cure_for_short_ld(const Operand& operand);
/// For an operand that needs more than the `room` bytes from its pointer to the end of its buffer.
std::string cure_for_overrun(const Operand& operand, Index room);

}  // namespace course::cublas
