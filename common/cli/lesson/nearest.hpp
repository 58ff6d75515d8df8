/// @file
/// What a mistyped name may have meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace course::cli {

/// "The nearest are top-k and top-p. ", with up to three of the names. Empty if there are none.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

}  // namespace course::cli
