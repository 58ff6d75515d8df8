/// @file
/// Tells the toolchain's files from the user's by their paths, so that a message can name the
/// user's line. The paths come from debug information, which another machine may have written.
#pragma once

#include <string_view>

namespace course::toolchain {

/// Whether it is a header of Thrust, CUB, libcu++ or cooperative groups.
bool is_library_header(std::string_view path);

/// Whether it is one of those, another header of the toolkit, the host compiler or Catch2, or a
/// file that nvcc generated.
bool is_system_header(std::string_view path);

}  // namespace course::toolchain
