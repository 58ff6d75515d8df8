/// \file
/// Runs NVIDIA's tools for what only they can do: decode SASS, and judge PTX.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace course::binary {

/// The code sections of a cubin as text, with source lines if it has them.
std::string disassemble(std::string_view cubin);

/// The first mistake that ptxas finds when it compiles PTX for a GPU such as "sm_86", as
/// "line 10; error : ...". Nothing if there is none, or if this ptxas is too old or new to tell.
std::optional<std::string> mistake_in_ptx(std::string_view ptx, const std::string& gpu);

}  // namespace course::binary
