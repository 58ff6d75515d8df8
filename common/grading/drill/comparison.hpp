/// @file
/// Holds what an answer wrote to what its drill expects.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "grading/drill/problem.hpp"

namespace course::grading::drill {

bool meets(const Format& format, const std::byte* element, const Expected& expected);

/// Fails the check with the wrong elements and their picture. `actual` is the very memory that the
/// array was copied to, which is how `course why` finds an element on the GPU. It is overwritten.
void require_elements(const Array& array, std::span<std::byte> actual,
                      std::vector<Expected> expected);

}  // namespace course::grading::drill
