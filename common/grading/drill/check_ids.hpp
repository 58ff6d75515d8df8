/// @file
/// The checks that every drill has. `course` knows them without building any.
#pragma once

#include <array>
#include <string_view>

namespace course::grading::drill {

/// An answer that passes these is correct.
inline constexpr std::array<std::string_view, 3> checks_of_correctness{"outputs", "largest",
                                                                       "architectures"};
/// One that also passes these is fast.
inline constexpr std::array<std::string_view, 2> checks_of_speed{"spread", "cost"};

}  // namespace course::grading::drill
