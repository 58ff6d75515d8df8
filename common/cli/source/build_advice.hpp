/// @file
/// The cause and the cure of common errors from nvcc, ptxas and the linkers.
#pragma once

#include <string>
#include <string_view>

namespace course::cli {

/// The tools' output, with each mangled name as it is written in the source.
std::string with_readable_names(std::string_view output);

/// A paragraph on the error in one line of that output. Empty if we have nothing to add to it.
std::string advice_on_error(std::string_view line);

/// The advice on the first few kinds of error in a failed build's output, folded to be printed
/// after it. Empty if there is none.
std::string advice_on_build(std::string_view output);

}  // namespace course::cli
