#include "cli/source/strays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "cli/source/spans.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"

namespace course::cli {
namespace {

constexpr std::string_view two_byte_encodings =
    "The file is not UTF-8, and in Shift-JIS, GBK and Big5 the last byte of some characters is a "
    "backslash";

// Each `look_at` takes a view into the text, and keeps a message if that part has a slip.
class StrayFinder {
 public:
  StrayFinder(const std::string& file, std::string_view text)
      : file_(file),
        text_(text),
        is_utf8_(support::decode(text).find(support::replacement_character) == std::wstring::npos) {
  }

  void look_at_cpp_code() {
    for (const auto& [kind, part] : spans_of(text_)) {
      if (kind == Span::Kind::code || kind == Span::Kind::header_name) look_at_code(part);
      if (kind == Span::Kind::literal) look_at_literal(part);
    }
  }

  void look_at_cpp_comments() {
    for (const auto& [kind, part] : spans_of(text_)) {
      // A macro may be commented out with all its lines on purpose.
      if (kind == Span::Kind::line_comment && !support::trim(part.substr(2)).starts_with('#')) {
        for (const auto line : line_views(part)) look_at_comment(line, "//");
      }
    }
  }

  void look_at_script(const std::string& name) {
    for (const std::string_view line : line_views(text_)) {
      const std::size_t comment = comment_start(line);
      look_at_code(line.substr(0, std::min(comment, prose_start(line))));
      if (name == "Makefile") {
        look_at_assignment(line.substr(0, comment));
        look_at_recipe_after(line);
      }
      if (comment == line.size()) {
        if (name == "Makefile" || name.ends_with(".sh")) look_at_continuation(line);
        continue;
      }
      // The shell, which also runs make's recipes, and CMake end a comment with its line. Docker
      // does so for a comment that has a line to itself.
      const bool can_continue = (name == "Makefile" && !line.starts_with('\t')) ||
                                (name == "Dockerfile" && !support::trim(line).starts_with('#'));
      if (can_continue) look_at_comment(line.substr(comment), "#");
    }
  }

  [[nodiscard]] std::vector<std::string> messages() const {
    std::vector<std::string> all;
    for (const auto& [line, message] : messages_) all.push_back(message);
    return all;
  }

 private:
  static constexpr std::size_t most_messages = 3;

  static std::vector<std::string_view> line_views(std::string_view text) {
    std::vector<std::string_view> lines;
    for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1) {
      lines.push_back(text.substr(start, text.find('\n', start) - start));
    }
    return lines;
  }

  static std::size_t comment_start(std::string_view line) {
    for (auto at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
      if (at == 0 || (line[at - 1] != '$' && line[at - 1] != '{')) return at;
    }
    return line.size();
  }

  // What a script prints is for people, and may be in any language.
  static std::size_t prose_start(std::string_view line) {
    return std::min({line.find("echo "), line.find("printf "), line.find("message("),
                     line.find("$(error "), line.find("$(info "), line.find("LABEL ")});
  }

  void look_at_code(std::string_view code) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
    for (const std::string_view line : line_views(code)) {
      if (messages_.size() == most_messages || std::ranges::all_of(line, is_plain)) continue;
      const std::wstring characters = support::decode(line);
      const auto stray = std::ranges::find_if(characters, [](wchar_t c) {
        return c == support::replacement_character || support::ascii_twin(c);
      });
      if (stray == characters.end()) continue;
      const auto column = support::decode(up_to(line)).size() + (stray - characters.begin()) + 1;
      add(line, fmt::format("column {} has {}.", column, support::describe_character(*stray)), line,
          cure_for(*stray));
    }
  }

  static std::string cure_for(wchar_t stray) {
    const auto twin = support::ascii_twin(stray);
    if (stray == 0) return "The file may be UTF-16 with no byte order mark. Save it as UTF-8.";
    if (!twin) return "Type that part again in plain ASCII, and save the file as UTF-8.";
    if (twin->empty()) return "Delete it, or type the line again.";
    return fmt::format("Type a plain {} in its place.", twin == " " ? "space" : *twin);
  }

  void look_at_comment(std::string_view comment, std::string_view marker) {
    const auto last = comment.find_last_not_of(" \t");
    if (last == std::string_view::npos || comment[last] != '\\') return;
    const std::string_view next = line_after(comment);
    if (support::trim(next).empty() || support::trim(next).starts_with(marker)) return;
    add(comment, "this comment swallows the next line, which therefore does nothing:", next,
        ends_a_character(comment, last)
            ? fmt::format("{}, which joins the next line to the comment. Save the file as UTF-8.",
                          two_byte_encodings)
            : "The comment ends in a backslash, which joins the next line to it. Delete that.");
  }

  // Compilers and Docker forgive a blank after the backslash. The shell and make do not.
  void look_at_continuation(std::string_view line) {
    if (line.ends_with('\\') || !support::trim(line).ends_with('\\')) return;
    add(line, "a space after the backslash keeps this line from going on in the next:", line,
        "Delete all that follows the backslash.");
  }

  // A space at the end of a value matters only where the variable is joined to what follows it.
  void look_at_assignment(std::string_view line) {
    const auto equals = line.find('=');
    if (equals == std::string_view::npos || line.starts_with('\t') || !line.ends_with(' ')) return;
    const auto names = support::fields_of(line.substr(0, equals), " ?:+");
    const std::string value = support::trim(line.substr(equals + 1));
    if (names.empty() || value.empty() || value.ends_with('\\')) return;
    const std::string use = fmt::format("$({})", names.back());
    for (auto at = text_.find(use); at != std::string_view::npos; at = text_.find(use, at + 1)) {
      if (text_.find_first_of("/.,)_-", at + use.size()) != at + use.size()) continue;
      add(line, fmt::format("make keeps the space after this value as part of {}:", use), line,
          "Delete the space, and give any comment a line of its own.");
      return;
    }
  }

  // Many editors save a tab as spaces, and make then says only "missing separator".
  void look_at_recipe_after(std::string_view line) {
    const auto sign = line.find_first_of(":=#");
    const bool is_rule = sign != std::string_view::npos && line[sign] == ':' &&
                         line.find('=') == std::string_view::npos;
    const std::string_view next = line_after(line);
    if (!(is_rule || line.starts_with('\t')) || line.ends_with('\\') || !next.starts_with(' '))
      return;
    const auto words = support::fields_of(next.substr(0, comment_start(next)));
    constexpr std::array conditionals{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"};
    if (words.empty() || std::ranges::count(conditionals, words[0]) > 0) return;
    add(next, "this line starts with a space, where make needs a tab:", next,
        "Type a tab, and set your editor to keep tabs in this file.");
  }

  void look_at_literal(std::string_view literal) {
    const auto backslash = literal.find("\\\"");
    if (backslash == std::string_view::npos || !ends_a_character(literal, backslash)) return;
    add(literal, "this string does not end at its closing quote:", literal,
        fmt::format("{}, which escapes the quote. Save the file as UTF-8.", two_byte_encodings));
  }

  [[nodiscard]] bool ends_a_character(std::string_view part, std::size_t backslash) const {
    return !is_utf8_ && backslash > 0 && static_cast<unsigned char>(part[backslash - 1]) > 0x80;
  }

  [[nodiscard]] std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }
  [[nodiscard]] std::ptrdiff_t number_of(std::string_view part) const {
    return std::ranges::count(text_.substr(0, offset_of(part)), '\n') + 1;
  }
  // What stands before `part` in its line.
  [[nodiscard]] std::string_view up_to(std::string_view part) const {
    const std::string_view before = text_.substr(0, offset_of(part));
    return before.substr(before.rfind('\n') + 1);
  }
  [[nodiscard]] std::string_view line_of(std::string_view part) const {
    const std::string_view rest = text_.substr(offset_of(up_to(part)));
    return rest.substr(0, rest.find('\n'));
  }
  [[nodiscard]] std::string_view line_after(std::string_view part) const {
    return line_of(text_.substr(std::min(offset_of(part) + part.size() + 1, text_.size())));
  }

  void add(std::string_view place, const std::string& what, std::string_view quoted,
           const std::string& cure) {
    if (messages_.size() == most_messages) return;
    const std::string excerpt = support::trim(line_of(quoted)).substr(0, 200);
    messages_.emplace(number_of(place), support::printable(fmt::format(
                                            "{}:{}: {}\n{:>5} | {}\n{}", file_, number_of(place),
                                            what, number_of(quoted), excerpt, cure)));
  }

  const std::string& file_;
  std::string_view text_;
  bool is_utf8_;
  std::map<std::ptrdiff_t, std::string> messages_;  // By line
};

}  // namespace

std::vector<std::string> describe_strays(const std::string& file, std::string_view text) {
  const std::string name = std::filesystem::path(file).filename();
  StrayFinder finder(file, text);
  if (name.ends_with(".sh") || name == "Makefile" || name == "Dockerfile" ||
      name == "CMakeLists.txt") {
    finder.look_at_script(name);
  } else if (!name.ends_with(".txt")) {
    finder.look_at_cpp_comments();
    finder.look_at_cpp_code();
  }
  return finder.messages();
}

std::vector<std::string> describe_swallowed_lines(const std::string& file, std::string_view cpp) {
  StrayFinder finder(file, cpp);
  finder.look_at_cpp_comments();
  return finder.messages();
}

}  // namespace course::cli
