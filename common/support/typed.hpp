/// @file
/// Reads what a learner typed as the ASCII that they meant, whatever their keyboard or editor made
/// of it, and names the characters that are in the way.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course::support {

/// The ASCII that a look-alike stands for: "=" for a full-width equals sign, and "" for an
/// invisible character. Nothing for a character that stands for itself, such as `a` or a kanji.
std::optional<std::string> ascii_twin(wchar_t character);

/// With every look-alike replaced by its twin.
std::string as_ascii(std::string_view typed);

/// The names in a list such as "a, b and c.", in lower case and without brackets or quotes.
std::vector<std::string> list_items(std::string_view typed);

/// Flags from a command line, split as a shell would. A word that starts with a look-alike of
/// a hyphen is read as ASCII. The others stay as they are, since a path or a macro may mean any
/// character.
std::vector<std::string> flag_words(std::string_view typed);

/// "a full-width space (U+3000)". For replacement_character, it names the likely encodings.
std::string describe_character(wchar_t character);

/// Advice on the first character of `text` that is not ASCII, after a line break. Empty if all are.
std::string advice_on_non_ascii(std::string_view text);

}  // namespace course::support
