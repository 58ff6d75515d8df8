// The changes that make mutants of C++ and CUDA.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "cli/mutate/mutants.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// The same text, with spaces in place of comments, directives and whatever is between quotes.
std::string code_only(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::size_t end = at;
    if (text.compare(at, 2, "//") == 0 || text[at] == '#') {
      end = std::min(text.find('\n', at), text.size());
    } else if (text.compare(at, 2, "/*") == 0) {
      end = std::min(text.find("*/", at), text.size() - 2) + 2;
    } else if (text[at] == '"') {
      for (end = ++at; end < text.size() && text[end] != '"';) end += text[end] == '\\' ? 2 : 1;
    }
    if (end == at) continue;
    for (; at < std::min(end, text.size()); ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
  }
  return text;
}

// The first of `ends` from `at` on that is outside all brackets, or npos.
std::size_t find_outside_brackets(const std::string& code, std::size_t at, std::string_view ends) {
  for (int depth = 0; at < code.size(); ++at) {
    if (depth == 0 && ends.find(code[at]) != std::string_view::npos) return at;
    depth += static_cast<int>(support::contains("([{", code.substr(at, 1)));
    depth -= static_cast<int>(support::contains(")]}", code.substr(at, 1)));
  }
  return std::string::npos;
}

void change_operators(const std::string& code, std::vector<Change>& changes) {
  static const std::map<std::string, std::string> others{
      {"<", "<="},  {"<=", "<"},  {">", ">="},  {">=", ">"},  {"==", "!="}, {"!=", "=="},
      {"+", "-"},   {"-", "+"},   {"*", "+"},   {"/", "*"},   {"%", "/"},   {"&&", "||"},
      {"||", "&&"}, {"&", "|"},   {"|", "&"},   {"^", "|"},   {"<<", ">>"}, {">>", "<<"},
      {"+=", "="},  {"-=", "+="}, {"*=", "+="}, {"/=", "-="}, {"|=", "="}};
  for (std::size_t at = 0; (at = code.find_first_not_of(" \n", at)) != std::string::npos;) {
    const std::size_t end = std::min(code.find_first_of(" \n", at), code.size());
    const auto other = others.find(code.substr(at, end - at));
    if (other != others.end()) changes.push_back({at, end - at, other->second});
    at = end;
  }
}

// Empty for a number that is written in a way not known here.
std::string nearby_number(const std::string& number) {
  std::size_t digits = 0;
  if (number.starts_with("0x")) {
    const unsigned long long value = std::stoull(number, &digits, 16);
    return fmt::format("{:#x}{}", value ^ 1, number.substr(digits));
  }
  const double value = std::stod(number, &digits);
  const std::string suffix = number.substr(digits);
  if (support::contains(suffix, "'")) return "";
  const double nearby = value == 1 ? 0 : value + 1;
  const bool is_whole = number.find_first_of(".eE") == std::string::npos;
  return (is_whole ? fmt::format("{:.0f}", nearby) : fmt::format("{:#}", nearby)) + suffix;
}

void change_words(const std::string& code, std::vector<Change>& changes) {
  static const std::map<std::string, std::string> opposites{{"min", "max"},     {"max", "min"},
                                                            {"fminf", "fmaxf"}, {"fmaxf", "fminf"},
                                                            {"true", "false"},  {"false", "true"}};
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (!is_word_character(code[at])) continue;
    const bool is_number = std::isdigit(static_cast<unsigned char>(code[at])) != 0;
    const auto continues = [&](char c) {
      return is_word_character(c) || (is_number && (c == '.' || c == '\''));
    };
    const std::size_t end =
        std::find_if_not(code.begin() + at, code.end(), continues) - code.begin();
    const std::string word = code.substr(at, end - at);
    const std::string other = is_number                  ? nearby_number(word)
                              : opposites.contains(word) ? opposites.at(word)
                                                         : "";
    if (!other.empty()) changes.push_back({at, word.size(), other});
    at = end;
  }
}

// Dropping a declaration, or a return with a value, only makes a program that does not build or
// whose behaviour is undefined.
bool can_be_dropped(const std::string& statement) {
  const auto words =
      support::fields_of(statement.substr(0, statement.find_first_of("(=[{;")), " \n+-*/|");
  static const std::set<std::string> starts{"if", "for", "while", "asm"};
  return words.size() == 1 || (!words.empty() && starts.contains(words.front()));
}

void drop_statements(const std::string& code, std::vector<Change>& changes) {
  for (std::size_t at = 0; (at = code.find_first_not_of(" \n", at)) != std::string::npos;) {
    const std::size_t line_end = std::min(code.find('\n', at), code.size());
    const std::size_t before = at == 0 ? std::string::npos : code.find_last_not_of(" \n", at - 1);
    const bool starts_statement = before != std::string::npos && is_word_character(code[at]) &&
                                  support::contains(";{}", code.substr(before, 1));
    const std::size_t end =
        starts_statement ? find_outside_brackets(code, at, ";{") : std::string::npos;
    if (end != std::string::npos) {
      const std::string statement = code.substr(at, end + 1 - at);
      const bool returns_value = statement.starts_with("return ");
      if (code[end] == ';' && !returns_value && can_be_dropped(statement)) {
        changes.push_back({at, statement.size(), ""});
      }
      if (statement.starts_with("if (")) {
        const std::size_t condition = at + 4;
        changes.push_back(
            {condition, find_outside_brackets(code, condition, ")") - condition, "true"});
      }
    }
    at = line_end;
  }
}

// The PTX is in strings, which `code` lacks.
void drop_ptx_modifiers(const std::string& text, const std::string& code,
                        std::vector<Change>& changes) {
  for (std::size_t at = 0; (at = code.find(" asm", at)) != std::string::npos;) {
    for (const std::size_t end = std::min(code.find(';', at), code.size()); ++at < end;) {
      if (text[at] != '.' || code[at] != ' ' || !is_word_character(text[at - 1])) continue;
      const auto after = std::find_if_not(text.begin() + at + 1, text.end(), is_word_character);
      const std::size_t length = after - text.begin() - at;
      if (length > 1) changes.push_back({at, length, ""});
    }
  }
}

void change_launches(const std::string& code, std::vector<Change>& changes) {
  for (std::size_t at = 0; (at = code.find("<<<", at)) != std::string::npos;) {
    at += 3;
    const std::size_t comma = find_outside_brackets(code, at, ",");
    if (comma == std::string::npos) return;
    const std::size_t block_at = code.find_first_not_of(" \n", comma + 1);
    const std::size_t block_end = find_outside_brackets(code, block_at, ",>");
    const std::string grid = code.substr(at, comma - at);
    if (grid != "1") {
      changes.push_back({at, grid.size(), "1"});
      changes.push_back({at, grid.size(),
                         fmt::format("[](dim3 grid) {{ return grid.x < 65535 ? grid : dim3(65535, "
                                     "grid.y, grid.z); }}({})",
                                     grid),
                         "at most 65535 wide"});
    }
    if (block_end != std::string::npos && code.substr(block_at, block_end - block_at) != "32") {
      changes.push_back({block_at, block_end - block_at, "32"});
    }
  }
}

}  // namespace

bool is_in_device_function(const std::string& text, std::size_t offset) {
  const std::string code = code_only(text);
  std::vector<std::string> heads;  // What stands before each brace that is open
  for (std::size_t at = 0, start = 0; (at = code.find_first_of("{};", start)) < offset;
       start = at + 1) {
    if (code[at] == '{') heads.push_back(code.substr(start, at - start));
    if (code[at] == '}' && !heads.empty()) heads.pop_back();
  }
  return std::ranges::any_of(heads, [](const std::string& head) {
    const auto has = [&](std::string_view word) { return support::contains(head, word); };
    return (has("__global__") || has("__device__")) && support::trim(head).ends_with(')') &&
           !has("__host__") && !has("constexpr");
  });
}

std::vector<Change> changes_of_cpp(const std::string& text) {
  const std::string code = code_only(text);
  std::vector<Change> changes;
  change_operators(code, changes);
  change_words(code, changes);
  drop_statements(code, changes);
  drop_ptx_modifiers(text, code, changes);
  change_launches(code, changes);
  return changes;
}

}  // namespace course::cli
