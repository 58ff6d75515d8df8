#include "replay/base/declarations.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "support/files.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::replay {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_in_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Blanks out comments and preprocessor lines, and keeps every line break.
std::string only_code(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    const bool is_block = rest.starts_with("/*");
    if (!is_block && !rest.starts_with("//") && rest[0] != '#') continue;
    const std::size_t end = std::min(rest.find(is_block ? "*/" : "\n"), rest.size());
    const auto first = text.begin() + static_cast<std::ptrdiff_t>(at);
    const auto length =
        static_cast<std::ptrdiff_t>(std::min(end + (is_block ? 2 : 0), rest.size()));
    std::replace_if(first, first + length, [](char character) { return character != '\n'; }, ' ');
  }
  return text;
}

struct SourceFile {
  std::string code;
  std::vector<std::size_t> line_starts{0};

  [[nodiscard]] std::size_t start_of(int line) const {
    return line_starts[std::clamp<std::size_t>(line, 1, line_starts.size()) - 1];
  }
};

const SourceFile& source_file(const std::string& path) {
  static std::map<std::string, SourceFile> files;
  const auto [entry, is_new] = files.try_emplace(path);
  SourceFile& file = entry->second;
  std::error_code error;
  if (!is_new || !std::filesystem::is_regular_file(path, error)) return file;
  const std::string text = support::normalize_text(support::read_file(path));

  file.code = only_code(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') file.line_starts.push_back(at + 1);
  }
  return file;
}

/// Where a word occurs in the code of a file, nearest to a line first.
std::vector<std::size_t> occurrences(const std::string& word, const model::Location& near) {
  const SourceFile& file = source_file(near.file);
  const std::string& code = file.code;
  std::vector<std::size_t> places;
  for (std::size_t at = 0; !word.empty() && (at = code.find(word, at)) != none; ++at) {
    if ((at == 0 || !is_in_word(code[at - 1])) && !is_in_word(code[at + word.size()]))
      places.push_back(at);
  }
  const std::size_t here = file.start_of(near.line);
  std::ranges::sort(places, {},
                    [&](std::size_t at) { return std::max(at, here) - std::min(at, here); });
  return places;
}

/// Where the parenthesis that starts the text is closed.
std::size_t closing_of(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) return at;
  }
  return none;
}

}  // namespace

std::vector<std::string> split_parameters(std::string_view list) {
  std::vector<std::string> parameters(1);
  int depth = 0;
  for (const char character : list) {
    if (std::string_view("(<[").find(character) != none) ++depth;
    if (std::string_view(")>]").find(character) != none) --depth;
    if (character == ',' && depth == 0) {
      parameters.emplace_back();
    } else {
      parameters.back() += character;
    }
  }
  return parameters;
}

std::vector<std::string> parameters_of(const std::string& function, std::size_t count,
                                       const model::Location& near) {
  const std::string_view code = source_file(near.file).code;
  for (const std::size_t at : occurrences(function, near)) {
    const std::string_view rest = support::trim_view(code.substr(at + function.size()));
    const std::size_t end = rest.starts_with('(') ? closing_of(rest) : none;
    if (end == none || !support::trim_view(rest.substr(end + 1)).starts_with('{')) continue;
    std::vector<std::string> parameters = split_parameters(rest.substr(1, end - 1));
    if (parameters.size() == count) return parameters;
  }
  return {};
}

std::string declared_name(std::string_view parameter) {
  parameter = support::trim_view(support::before_any(parameter, "=["));
  if (parameter.ends_with(')')) parameter.remove_suffix(1);  // As in `float (*rows)[4]`
  const auto start = std::find_if_not(parameter.rbegin(), parameter.rend(), is_in_word).base();
  const std::string name(start, parameter.end());
  const bool is_type =
      start == parameter.begin() || name.starts_with("__restrict") || type_named(name).has_value();
  return is_type ? "" : name;
}

std::optional<ElementType> declared_type(const std::string& name, const model::Location& near) {
  const std::string_view code = source_file(near.file).code;
  for (const std::size_t at : occurrences(name, near)) {
    const std::string_view before = code.substr(0, at);
    const std::size_t start = before.find_last_of(";{}()") + 1;
    const std::vector<std::string> declarators = split_parameters(before.substr(start));
    // In a parameter list each name has its own type, and in `float *a, *b` the first has it.
    const bool is_parameter = start > 0 && code[start - 1] == '(';
    const std::string& words = is_parameter ? declarators.back() : declarators.front();
    if (declarators.back().find_first_of("=<[") != none) continue;
    if (const auto type = type_named(support::before_any(words, "=[<"))) return type;
  }
  return std::nullopt;
}

std::string pointer_set_at(const model::Location& call) {
  const SourceFile& file = source_file(call.file);
  const std::string_view statement =
      support::before_any(std::string_view(file.code).substr(file.start_of(call.line)), ";");
  const std::string_view pointer = support::trim_view(
      support::before_any(support::after(support::after(statement, "cuda"), "&"), ",)"));
  const bool is_only_call = call.line != 0 && std::ranges::count(statement, '&') == 1 &&
                            source_line(call).find(';') == source_line(call).rfind(';');
  return is_only_call && std::ranges::all_of(pointer, is_in_word) ? std::string(pointer) : "";
}

std::string source_line(const model::Location& location) {
  if (location.line == 0) return "";
  const SourceFile& file = source_file(location.file);
  const std::string_view rest = std::string_view(file.code).substr(file.start_of(location.line));
  return support::printable_line(support::single_spaced(support::before_any(rest, "\n")));
}

}  // namespace course::replay
