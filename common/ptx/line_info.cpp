#include "ptx/line_info.hpp"

#include <charconv>
#include <limits>

#include "ptx/expression.hpp"

namespace course::ptx {
namespace {

/// The largest number that `.file` and `.loc` may give a file.
constexpr int largest_file_number = 1 << 16;

/// The path in a `.file`, where a byte outside ASCII may be written as an octal escape.
std::string unquote(std::string_view quoted) {
  const std::string_view text = quoted.substr(1, quoted.size() - 2);
  std::string path;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      path += text[at];
    } else if (at + 3 < text.size() && is_digit(text[at + 1])) {
      unsigned byte = 0;
      std::from_chars(&text[at + 1], &text[at + 1] + 3, byte, 8);
      path += static_cast<char>(byte);
      at += 3;
    } else {
      path += text[++at];
    }
  }
  return path;
}

}  // namespace

void parse_file_directive(Lexer& lexer, std::vector<std::string>& files) {
  const std::size_t number = parse_count(lexer, largest_file_number);
  if (number >= files.size()) files.resize(number + 1);
  files[number] = unquote(lexer.expect(Token::Kind::string, "a file name"));
  while (lexer.accept(",")) parse_integer(lexer);  // Its time stamp and size.
}

// `inlined_at` names the caller by its place. The latest `.loc` of that place names its caller.
int LocParser::parse(Lexer& lexer) {
  const Place place = parse_place(lexer);
  int caller = -1;
  while (lexer.accept(",")) {
    if (lexer.accept("inlined_at")) {
      const Place call = parse_place(lexer);
      const auto found = latest_.find(call);
      caller = found != latest_.end() ? found->second : add(call, -1);
    } else {
      lexer.expect("function_name");
      lexer.next();
      parse_offset(lexer);
    }
  }
  return add(place, caller);
}

LocParser::Place LocParser::parse_place(Lexer& lexer) {
  constexpr auto largest = std::numeric_limits<int>::max();
  const auto file = static_cast<int>(parse_count(lexer, largest_file_number));
  const auto line = static_cast<int>(parse_count(lexer, largest));
  return {file, line, static_cast<int>(parse_count(lexer, largest))};
}

int LocParser::add(const Place& place, int inlined_at) {
  const auto [file, line, column] = place;
  const auto index = static_cast<int>(positions_.size());
  positions_.push_back({file, line, column, inlined_at});
  latest_[place] = index;
  return index;
}

}  // namespace course::ptx
