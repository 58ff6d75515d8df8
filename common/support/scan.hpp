/// @file
/// Takes text apart without copying it. Each result is a view of the argument, and must not outlive
/// it. text.hpp has the operations that return strings of their own.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace course::support {

inline constexpr std::string_view white_space = " \t\r\n\f\v";

/// The text without the white space at its ends.
std::string_view trim_view(std::string_view text);

/// Every piece between separators, empty ones included.
std::vector<std::string_view> split_views(std::string_view text, char separator);

/// What follows the first `marker`; empty if there is none.
std::string_view after(std::string_view text, std::string_view marker);

/// What comes before the first of `characters`, or all of the text.
std::string_view before_any(std::string_view text, std::string_view characters);

/// The first word, which ends at white space or a comma.
std::string_view first_word(std::string_view text);

/// Removes white space and then a number from the front of `text`.
std::optional<int> take_number(std::string_view& text, int base = 10);

}  // namespace course::support
