/// @file
/// Quotes and variables, which a Dockerfile and the shell treat nearly alike.
#pragma once

#include "support/text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace docker {

namespace support = course::support;

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

/// Why `docker build` would stop.
struct BuildError : std::runtime_error {
  explicit BuildError(const std::string& why, int at_line = 0)
      : runtime_error(why), line(at_line) {}
  int line;  ///< In the Dockerfile; 0 until it is known
};

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

/// The end of the variable name that starts at `at`.
inline std::size_t end_of_name(std::string_view text, std::size_t at) {
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  while (at < text.size() && is_in_name(text[at])) ++at;
  return at;
}

/// The end of what starts at `at`: a quotation, ${...}, $(...), an escape, or else one character.
inline std::size_t end_of_part(std::string_view text, std::size_t at, int depth = 0) {
  if (depth > 100) throw BuildError("the quotes and brackets here nest too deeply.");
  const char first = text[at];
  if (first == '\\') return std::min(at + 2, text.size());
  if (text.substr(at).starts_with("$(")) return end_of_part(text, at + 1, depth);
  const bool is_variable = text.substr(at).starts_with("${");
  if (!is_variable && std::string_view("'\"`(").find(first) == std::string::npos) return at + 1;

  const char closer = is_variable ? '}' : first == '(' ? ')' : first;
  const std::string_view nested = first == '\'' ? "" : first == '"' ? "\\$`" : "\\$`'\"(";
  for (++at; at < text.size() && text[at] != closer;) {
    at = nested.find(text[at]) != std::string::npos ? end_of_part(text, at, depth + 1) : at + 1;
  }
  if (at == text.size()) throw BuildError(std::string("a closing ") + closer + " is missing.");
  return at + 1;
}

/// The end of the word that starts at `at`: the first of the delimiters that is not quoted.
inline std::size_t end_of_word(std::string_view text, std::size_t at, std::string_view delimiters) {
  while (at < text.size() && delimiters.find(text[at]) == std::string::npos) {
    at = end_of_part(text, at);
  }
  return at;
}

/// Splits at blanks that are not quoted. The words keep their quotes.
inline Words quoted_words(std::string_view text) {
  Words words;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = end_of_word(text, at, " \t");
    if (end > at) words.emplace_back(text.substr(at, end - at));
    at = end;
  }
  return words;
}

/// Fills in a word's variables and removes its quotes. An unset variable is empty.
struct Expander {
  Variables variables;
  /// Gives the output of a $(command). Only the shell has one: Docker leaves such text as it is.
  std::function<std::string(const std::string&)> output_of = nullptr;

  [[nodiscard]] std::string text(std::string_view word) const { return expand(word, false, ' '); }

  /// As the shell does it, which also splits a value that is not quoted at its blanks.
  [[nodiscard]] Words fields(std::string_view word) const {
    const std::string expanded = expand(word, false, '\0');
    if (expanded.empty() && word.find_first_of("'\"") != std::string::npos) return {""};
    return support::fields_of(expanded, std::string(1, '\0'));
  }

 private:
  // `blank` takes the place of each blank in a value that is not quoted.
  [[nodiscard]] std::string expand(std::string_view word, bool quoted, char blank) const {
    std::string result;
    for (std::size_t at = 0, end = 0; at < word.size(); at = end) {
      const char first = word[at];
      const bool is_plain = first == '(' || (quoted && first == '\'');
      end = is_plain ? at + 1 : end_of_part(word, at);
      if (first == '$' && end == at + 1) end = end_of_name(word, end);
      const std::string_view part = word.substr(at, end - at);
      if (part.size() == 1) {
        result += first;
      } else if (first == '\\') {
        const bool escapes = !quoted || std::string_view("$`\"\\").find(part[1]) != part.npos;
        result += escapes ? part.substr(1) : part;
      } else if (first == '\'' || first == '"') {
        const std::string_view inside = part.substr(1, part.size() - 2);
        result += first == '"' ? expand(inside, true, blank) : std::string(inside);
      } else {
        std::string value = value_of(part);
        if (!quoted)
          std::ranges::replace_if(value, [](char c) { return c == ' ' || c == '\n'; }, blank);
        result += value;
      }
    }
    return result;
  }

  [[nodiscard]] std::string value_of(std::string_view part) const {
    if (part.starts_with("${")) return braced_value(part.substr(2, part.size() - 3));
    if (part.starts_with('$') && part[1] != '(') return braced_value(part.substr(1));
    if (!output_of) return std::string(part);
    const std::size_t opening = part.starts_with('$') ? 2 : 1;
    return support::trim(output_of(std::string(part.substr(opening, part.size() - opening - 1))));
  }

  // NAME, or NAME and then one of :- - :+ + :? ? # ## % %% and a word.
  [[nodiscard]] std::string braced_value(std::string_view inside) const {
    const std::string name(inside.substr(0, end_of_name(inside, 0)));
    const auto found = variables.find(name);
    std::string value = found != variables.end() ? found->second : "";
    std::string_view rest = inside.substr(name.size());
    const bool is_set = rest.starts_with(':') ? !value.empty() : found != variables.end();
    if (rest.starts_with(':')) rest.remove_prefix(1);
    if (rest.starts_with('-') || rest.starts_with('='))
      return is_set ? value : text(rest.substr(1));
    if (rest.starts_with('+')) return is_set ? text(rest.substr(1)) : "";
    if (rest.starts_with('?') && !is_set) throw BuildError(name + " is not set.");
    if (rest.starts_with('#') || rest.starts_with('%')) return trimmed(value, rest);
    return value;
  }

  // Takes what a pattern matches off the start (#) or the end (%): all it can, if that is doubled.
  [[nodiscard]] std::string trimmed(const std::string& value, std::string_view operation) const {
    const bool at_start = operation[0] == '#';
    const bool longest = operation.size() > 1 && operation[1] == operation[0];
    const std::string pattern = text(operation.substr(longest ? 2 : 1));
    for (std::size_t i = 0; i <= value.size(); ++i) {
      const std::size_t cut = at_start == longest ? value.size() - i : i;
      const std::string head = value.substr(0, cut);
      const std::string tail = value.substr(cut);
      if (fnmatch(pattern.c_str(), (at_start ? head : tail).c_str(), 0) == 0) {
        return at_start ? tail : head;
      }
    }
    return value;
  }
};

}  // namespace docker
