#include "cli/source/spans.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace course::cli {
namespace {

// Where the first `closer` from `start` on ends.
std::size_t end_after(std::string_view text, std::string_view closer, std::size_t start) {
  const auto at = text.find(closer, start);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

std::size_t line_comment_length(std::string_view text) {
  auto end = text.find('\n');
  while (end != std::string_view::npos && text[text.find_last_not_of(" \t", end - 1)] == '\\') {
    end = text.find('\n', end + 1);
  }
  return std::min(end, text.size());
}

// A literal that is never closed ends with its line.
std::size_t literal_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\n') return at;
  }
  return text.size();
}

std::size_t raw_string_length(std::string_view text) {
  return end_after(text, ")" + std::string(text.substr(1, text.find('(') - 1)) + '"', 1);
}

// Of a name or a number, which may have digit separators: 1'000.
std::size_t word_length(std::string_view text) {
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  const auto is_part = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || (is_number && c == '\'');
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_part) - text.begin());
}

}  // namespace

std::vector<Span> spans_of(std::string_view source) {
  using Kind = Span::Kind;
  std::vector<Span> spans;
  std::string_view last_word;  // Since the line began
  bool in_asm = false;
  while (!source.empty()) {
    Kind kind = Kind::code;
    std::size_t length = 1;
    if (source.starts_with("//")) {
      kind = Kind::line_comment;
      length = line_comment_length(source);
    } else if (source.starts_with("/*")) {
      kind = Kind::block_comment;
      length = end_after(source, "*/", 2);
    } else if (source[0] == '"' || source[0] == '\'') {
      const bool is_raw = source[0] == '"' && last_word.ends_with('R') &&
                          last_word.data() + last_word.size() == source.data();
      kind = last_word == "include" ? Kind::header_name : (in_asm ? Kind::code : Kind::literal);
      length = is_raw ? raw_string_length(source) : literal_length(source);
    } else if (word_length(source) > 0) {
      length = word_length(source);
      last_word = source.substr(0, length);
      in_asm = in_asm || last_word == "asm" || last_word == "__asm__";
    } else if (source[0] == ';') {
      in_asm = false;
    } else if (source[0] == '\n') {
      last_word = {};
    }

    if (kind == Kind::code && !spans.empty() && spans.back().kind == Kind::code) {
      spans.back().text = {spans.back().text.data(), spans.back().text.size() + length};
    } else {
      spans.push_back({kind, source.substr(0, length)});
    }
    source.remove_prefix(length);
  }
  return spans;
}

}  // namespace course::cli
