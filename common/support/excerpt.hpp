/// @file
/// Quotes a line of source text that no file holds.
#pragma once

#include <string>
#include <string_view>

namespace course::support {

/// As source_excerpt(), for the text itself.
std::string text_excerpt(std::string_view source, int line);

}  // namespace course::support
