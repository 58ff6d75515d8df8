#include "book/doxygen_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "support/text.hpp"

namespace course::book {
namespace {

std::string with_backslashes(const std::string& text, std::string_view special) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // A word that starts with :: asks for a link.
    const bool asks_for_link =
        text.compare(at, 2, "::") == 0 &&
        (at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0);
    if (asks_for_link || support::contains(special, {&text[at], 1})) result += '\\';
    result += text[at];
  }
  // Doxygen reads no Markdown between quotes, even escaped ones.
  return support::replace_all(result, "\"", "&quot;");
}

std::string with_true_dashes(const std::string& text) {
  return support::replace_all(support::replace_all(text, "--", "\\--"), "\\---", "\\--\\-");
}

std::string code_span(const std::string& code) {
  return "<code>" + escaped_for_doxygen(code) + "</code>";
}

// The few tags that GitHub's Markdown has no other way to write.
bool starts_with_tag(std::string_view text) {
  constexpr std::array tags{"details>", "summary>", "br>", "sub>", "sup>", "kbd>", "b>", "i>"};
  text.remove_prefix(text.starts_with("</") ? 2 : 1);
  return std::ranges::any_of(tags, [&](const char* tag) { return text.starts_with(tag); });
}

std::string decode_entities(std::string html) {
  for (const auto& [entity, letter] :
       {std::pair{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}}) {
    html = support::replace_all(html, entity, letter);
  }
  return html;
}

// Prose with no code spans. Its Markdown stays, and what only Doxygen would read is escaped.
// Doxygen misses `**` round code, so that becomes tags, and `in_bold` carries on past the code.
std::string plain_prose(const std::string& text, bool& in_bold) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    const auto through = [&](std::string_view end) {
      const std::size_t length = std::min(rest.find(end), rest.size());
      at += length + end.size() - 1;
      return std::string(rest.substr(0, length));
    };
    if (rest.starts_with("<!--")) {
      through("-->");
    } else if (rest.starts_with("<code>")) {
      result += code_span(decode_entities(through("</code>").substr(6)));
    } else if (rest.starts_with("**") && (in_bold || !rest.starts_with("** "))) {
      in_bold = !in_bold;
      result += in_bold ? "<b>" : "</b>";
      ++at;
    } else if (rest.starts_with("![")) {
      result +=
          support::replace_all(support::replace_all(through("]"), "\"", "&quot;"), "\n", " ") + ']';
    } else if (rest.starts_with("](")) {
      result += through(")") + ')';
    } else if (rest.starts_with("<http")) {
      result += through(">").substr(1);
    } else if (rest.size() > 1 && rest[0] == '\\' &&
               support::contains("\\*_|<>#[]`", rest.substr(1, 1))) {
      result += rest.substr(0, 2);
      ++at;
    } else if (rest[0] == '<') {
      result += starts_with_tag(rest) ? through(">") + '>' : "\\<";
    } else {
      result += with_backslashes(std::string(1, rest[0]), "\\@%#");
    }
  }
  return result;
}

std::string searchable(std::string text) {
  for (const char* markup : {"<details>", "</details>", "<summary>", "</summary>", "<code>",
                             "</code>", "**", "`", "|---"}) {
    text = support::replace_all(text, markup, "");
  }
  return decode_entities(text);
}

class Converter {
 public:
  Converter(std::string id, Rewrite link_target)
      : id_(std::move(id)), link_target_(std::move(link_target)) {}

  DoxygenText convert(const std::string& markdown) {
    for (const auto& passage : parse_markdown(markdown)) {
      passage.is_code ? add_code(passage) : add_prose(passage);
    }
    return result_;
  }

 private:
  void add_code(const Passage& block) {
    const bool is_cpp =
        block.language == "cpp" || block.language == "cuda" || block.language == "c";
    result_.markdown += fmt::format("{}~~~~~~{{.{}}}\n", block.indent, is_cpp ? "cpp" : "unparsed");
    for (const auto& line : block.lines) result_.markdown += block.indent + line + '\n';
    result_.markdown += block.indent + "~~~~~~\n";
    result_.sections.back().text += support::join(block.lines, "\n") + '\n';
  }

  void add_prose(const Passage& prose) {
    std::string text;
    const auto flush = [&] {
      result_.markdown += convert_text(text);
      result_.sections.back().text += searchable(text);
      text.clear();
    };
    for (const auto& line : prose.lines) {
      if (!heading_of(line).empty()) {
        flush();
        add_heading(line);
      } else if (support::trim(line).starts_with('|')) {
        flush();
        result_.markdown += convert_text(line, true) + '\n';
        result_.sections.back().text += searchable(line) + '\n';
      } else {
        text += line + '\n';
      }
    }
    flush();
  }

  void add_heading(const std::string& line) {
    const std::string heading = heading_of(line);
    std::string anchor = id_;
    if (level_ == 0) {
      level_ = 1;
    } else {
      // Doxygen wants one title, and no level left out.
      level_ = std::clamp<std::size_t>(line.find(' '), 2, level_ + 1);
      anchor += '-' + anchor_of(heading);
      if (const int uses = uses_[anchor]++; uses > 0) anchor += fmt::format("-{}", uses);
      result_.sections.push_back({anchor, searchable(heading)});
    }
    if (id_ == "index" && level_ > 1) {
      // The front page's sections would stand among the chapters in the contents.
      result_.markdown += fmt::format("<h{0} class=\"doxsection\" id=\"{1}\">{2}</h{0}>\n",
                                      level_ - 1, anchor, convert_text(heading));
      return;
    }
    result_.markdown += fmt::format("{} {} {{#{}}}\n", std::string(level_, '#'),
                                    convert_text(heading), anchor == "index" ? "mainpage" : anchor);
  }

  [[nodiscard]] std::string convert_text(const std::string& text, bool in_table = false) const {
    bool in_bold = false;
    return rewrite_spans(
        text,
        [&](const std::string& words) {
          return plain_prose(rewrite_targets(words, link_target_), in_bold);
        },
        [&](const std::string& code) {
          return code_span(in_table ? support::replace_all(code, "\\|", "|") : code);
        });
  }

  std::string id_;
  Rewrite link_target_;
  DoxygenText result_{.sections = {{}}};
  std::size_t level_ = 0;
  std::map<std::string, int> uses_;
};

}  // namespace

std::string escaped_for_doxygen(const std::string& words) {
  return with_true_dashes(with_backslashes(words, "\\@%#$&<>|*_[]`"));
}

DoxygenText to_doxygen(const std::string& markdown, const std::string& id,
                       const Rewrite& link_target) {
  return Converter(id, link_target).convert(markdown);
}

}  // namespace course::book
