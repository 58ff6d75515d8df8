#include "ptx/lexer.hpp"

#include <algorithm>
#include <string>

#include "ptx/error.hpp"

namespace course::ptx {
namespace {

constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

constexpr bool is_double_operator(char first, char second) {
  if (second == '=') return first == '<' || first == '>' || first == '=' || first == '!';
  return first == second && (first == '<' || first == '>' || first == '&' || first == '|');
}

}  // namespace

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == '\n') {
      ++line_;
      ++position_;
    } else if (static_cast<unsigned char>(c) <= ' ') {
      ++position_;
    } else if (c == '#' || (c == '/' && look(1) == '/')) {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && look(1) == '*') {
      const std::size_t close = text_.find("*/", position_ + 2);
      const std::size_t end = close == std::string_view::npos ? text_.size() : close + 2;
      for (; position_ < end; ++position_) line_ += text_[position_] == '\n' ? 1 : 0;
    } else {
      return;
    }
  }
}

void Lexer::skip_word() {
  while (is_word_character(look())) ++position_;
}

Token::Kind Lexer::scan() {
  if (position_ == text_.size()) return Token::Kind::end;
  const std::size_t start = position_;
  const char first = text_[position_++];
  if (is_digit(first)) {
    skip_word();
    if (look() == '.') ++position_;
    skip_word();
    const bool decimal = start + 1 < position_ && std::string_view("xXfFdD").find(
                                                      text_[start + 1]) == std::string_view::npos;
    const char last = text_[position_ - 1];
    if (decimal && (last == 'e' || last == 'E') && (look() == '-' || look() == '+')) ++position_;
    skip_word();
    return Token::Kind::number;
  }
  if (is_word_character(first) || (first == '%' && is_word_character(look()))) {
    skip_word();
    return Token::Kind::name;
  }
  if (first == '.' && is_word_character(look())) {
    for (skip_word(); look() == ':' && look(1) == ':'; skip_word()) position_ += 2;
    return Token::Kind::directive;
  }
  if (first == '"') {
    while (position_ < text_.size() && look() != '"' && look() != '\n') {
      position_ += look() == '\\' && (look(1) == '"' || look(1) == '\\') ? 2 : 1;
    }
    if (look() != '"') return Token::Kind::punctuation;
    ++position_;
    return Token::Kind::string;
  }
  if (is_double_operator(first, look())) ++position_;
  return Token::Kind::punctuation;
}

void Lexer::advance() {
  skip_blanks();
  const std::size_t start = position_;
  token_.line = line_;
  token_.kind = scan();
  token_.text = text_.substr(start, position_ - start);
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting("'" + std::string(text) + "'");
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return next().text;
}

void Lexer::skip_line(int line) {
  while (!at(Token::Kind::end) && token_.line == line) advance();
}

void Lexer::skip_statement() {
  while (!at(Token::Kind::end) && !at(";")) advance();
  expect(";");
}

void Lexer::skip_group(std::string_view open, std::string_view close) {
  expect(open);
  for (std::size_t depth = 1; depth > 0; advance()) {
    if (at(Token::Kind::end)) expect(close);
    if (!at(Token::Kind::punctuation)) continue;
    if (at(open)) ++depth;
    if (at(close)) --depth;
  }
}

void Lexer::fail(std::string_view cause, std::string_view subject) const {
  std::string message = "PTX line " + std::to_string(token_.line) + ": ";
  message += cause;
  if (!subject.empty()) {
    constexpr std::size_t longest_quotation = 80;
    message += " '";
    for (const char c : subject.substr(0, longest_quotation))
      message += c >= ' ' && c <= '~' ? c : '?';
    message += '\'';
  }
  throw ParseError(message);
}

void Lexer::fail_expecting(std::string_view what) const {
  const std::string cause = "expected " + std::string(what) + ", found";
  if (at(Token::Kind::end)) fail(cause + " the end of the text");
  fail(cause, token_.text);
}

}  // namespace course::ptx
