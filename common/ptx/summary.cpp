#include "ptx/summary.hpp"

#include "ptx/lexer.hpp"

namespace course::ptx {

std::optional<Header> read_header(std::string_view text) {
  Lexer lexer(text);
  if (!lexer.accept(".version")) return std::nullopt;
  const std::string_view version = lexer.next().text;
  if (!lexer.accept(".target")) return std::nullopt;
  return Header{version, lexer.next().text};
}

std::vector<std::string_view> defined_kernels(std::string_view text) {
  std::vector<std::string_view> kernels;
  std::string_view declared;  // The kernel whose body may come next
  for (Lexer lexer(text); !lexer.at(Token::Kind::end);) {
    if (lexer.accept(".entry")) {
      declared = lexer.expect(Token::Kind::name, "a kernel's name");
    } else if (lexer.accept(".pragma")) {
      lexer.skip_statement();
    } else if (lexer.at("{")) {
      lexer.skip_group("{", "}");
      if (!declared.empty()) kernels.push_back(declared);
      declared = {};
    } else if (const std::string_view word = lexer.next().text; word == ";" || word == ".func") {
      declared = {};
    }
  }
  return kernels;
}

}  // namespace course::ptx
