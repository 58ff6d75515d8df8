#include "ptx/outline.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "ptx/error.hpp"
#include "ptx/lexer.hpp"
#include "ptx/line_info.hpp"

namespace course::ptx {
namespace {

class OutlineReader {
 public:
  explicit OutlineReader(std::string_view text) : lexer_(text) {}

  Outline read() && {
    while (!lexer_.at(Token::Kind::end)) {
      const Token token = lexer_.next();
      try {
        read_from(token);
      } catch (const ParseError&) {
        lexer_.skip_line(token.line);  // A damaged directive costs only its own line.
      }
    }
    for (const SourcePosition& position : outline_.positions) {
      const auto needed = static_cast<std::size_t>(position.file) + 1;
      outline_.files.resize(std::max(outline_.files.size(), needed));
    }
    return std::move(outline_);
  }

 private:
  // Line information is read wherever it stands, since an asm statement may lack a semicolon or a
  // brace.
  void read_from(const Token& token) {
    if (token.text == ".file") {
      parse_file_directive(lexer_, outline_.files);
    } else if (token.text == ".loc") {
      position_ = locs_.parse(lexer_);
      outline_.locs[token.line] = position_;
    } else if (depth_ == 0) {
      read_outside_body(token);
    } else {
      read_in_body(token);
    }
  }

  void read_outside_body(const Token& token) {
    if (token.text == ".entry" || token.text == ".func") {
      if (lexer_.accept(".attribute")) lexer_.skip_group("(", ")");
      if (lexer_.at("(")) lexer_.skip_group("(", ")");  // The results
      declared_ = Outline::Function{std::string(lexer_.next().text), token.text == ".entry"};
    } else if (token.text == ".pragma") {
      lexer_.skip_statement();
    } else if (token.text == ";") {
      declared_.reset();
    } else if (token.text == "{" && declared_) {
      outline_.functions.push_back(*std::exchange(declared_, std::nullopt));
      position_ = -1;
      depth_ = 1;
    }
  }

  void read_in_body(const Token& token) {
    if (token.text == ";") {
      end_statement(token.line);
    } else if (statement_.empty() && (token.text == "{" || token.text == "}")) {
      depth_ += token.text == "{" ? 1 : -1;
    } else if (statement_.empty() && token.kind == Token::Kind::name && lexer_.accept(":")) {
      label_ = token.text;
    } else {
      if (!statement_.empty() && token.text.data() != statement_end_) statement_ += ' ';
      statement_ += token.text;
      statement_end_ = token.text.data() + token.text.size();
    }
  }

  void end_statement(int line) {
    std::string text = std::exchange(statement_, {});
    if (text.empty() || text.starts_with('.')) return;  // A declaration, or another directive
    outline_.functions.back().body.push_back(
        {std::exchange(label_, {}), std::move(text), line, position_});
  }

  Lexer lexer_;
  Outline outline_;
  LocParser locs_{outline_.positions};
  std::optional<Outline::Function> declared_;  ///< The function whose body may come next
  int depth_ = 0;                              ///< Of braces, in a body
  int position_ = -1;
  std::string label_;
  std::string statement_;                ///< The tokens since the last semicolon
  const char* statement_end_ = nullptr;  ///< Where the last of them ends in the text
};

}  // namespace

const SourcePosition* Outline::position_of_line(int ptx_line) const {
  const auto below = locs.upper_bound(ptx_line);
  if (below == locs.begin()) return nullptr;
  return &positions[static_cast<std::size_t>(std::prev(below)->second)];
}

Outline read_outline(std::string_view text) { return OutlineReader(text).read(); }

}  // namespace course::ptx
