/// @file
/// The files of the answer that is being graded, whichever folder they came from.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace course::grading {

/// Holds the editable files and the rest of the starter, as UTF-8 with \\n, and the object of each
/// source (`scale.cu.o`). Do not write here: use scratch_folder().
std::filesystem::path answer_folder();

/// tests/lessons/NN-name, for fixtures that the learner does not see.
std::filesystem::path checks_folder();

/// The running program: the answer linked with the checks.
std::filesystem::path program_path();

std::string answer_text(std::string_view file);

/// The words of a flags file, split as a shell would. Fails the check on an unclosed quote.
std::vector<std::string> answer_words(std::string_view file);

/// One line `key = value` of an answer sheet.
struct Entry {
  std::string file;
  std::string key;
  std::string value;  ///< With look-alikes as ASCII, and no quotes, full stop or # comment
  int line = 0;

  /// The value as a number. Fails the check if it is not one.
  [[nodiscard]] double number() const;
  /// The value in lower case, as the names of a list such as "a, b and c".
  [[nodiscard]] std::vector<std::string> items() const;
  /// The value as a flags file's words.
  [[nodiscard]] std::vector<std::string> words() const;
  /// Fails the check, showing this line.
  [[noreturn]] void reject(std::string_view why) const;
};

/// Reads one answer. Fails the check if it is missing, given twice, empty, `?` or `TODO`.
/// A line that ends in a backslash continues on the next.
Entry sheet_entry(std::string_view file, std::string_view key);

}  // namespace course::grading
