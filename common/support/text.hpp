/// @file
/// Small operations on text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace course::support {

bool contains(std::string_view text, std::string_view part);
std::string trim(std::string_view text);
std::string lowercase(std::string_view text);
/// With its first letter in upper case, unless it starts with the name of a CUDA function.
std::string capitalized(std::string text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::vector<std::string> split(std::string_view text, char separator);
std::vector<std::string> lines_of(std::string_view text);
/// The parts between any of the `separators`, without empty ones.
std::vector<std::string> fields_of(std::string_view text, std::string_view separators = " \t\n");
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The words of the text on one line, with one space between each two.
std::string single_spaced(std::string_view text);

/// At most `count` lines from one end of a program's output, shortened and indented for quoting.
std::string first_lines(std::string_view output, std::size_t count = 8);
std::string last_lines(std::string_view output, std::size_t count = 8);

/// "a, b and c".
std::string listed(const std::vector<std::string>& parts);
/// "1 thread", "2 threads".
std::string counted(std::size_t count, std::string_view noun);
/// "512 bytes", "4 MiB".
std::string byte_size(std::size_t bytes);

/// Splits as a shell would, with quotes, backslashes and # comments, but expands nothing.
/// Throws std::runtime_error for a quote that is not closed.
std::vector<std::string> split_words(std::string_view text);
/// A word as it must be typed in a shell.
std::string shell_quote(std::string_view word);

/// A file's text however an editor saved it: UTF-8, no byte order mark, lines that end in \\n.
std::string normalize_text(std::string_view bytes);
/// Valid UTF-8 with no control character but \\n, safe to show on a terminal or put in JSON.
std::string printable(std::string_view bytes);
/// The same, with a space for each line break: for a cell of a table.
std::string printable_line(std::string_view bytes);

/// The number of characters in UTF-8 text.
std::size_t display_width(std::string_view text);
/// Indents each line and folds it at spaces. A line that starts with a space is never folded.
std::string wrap(std::string_view text, std::size_t indent = 0, std::size_t width = 80);

}  // namespace course::support
