#include "book/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "support/files.hpp"
#include "support/text.hpp"

namespace course::book {
namespace {

std::size_t backticks_at(const std::string& text, std::size_t start) {
  return std::min(text.find_first_not_of('`', start), text.size()) - start;
}

// Moves a comment at the end of the prose to the block that follows it.
void take_mark(Lines& prose, Passage& block) {
  const auto last = std::find_if(prose.rbegin(), prose.rend(), [](const std::string& line) {
    return !support::trim(line).empty();
  });
  const std::string comment = last == prose.rend() ? "" : support::trim(*last);
  if (comment.size() < 7 || !comment.starts_with("<!--") || !comment.ends_with("-->")) return;
  const std::string words = comment.substr(4, comment.size() - 7);
  const auto colon = words.find(':');
  block.mark = support::trim(words.substr(0, colon));
  block.argument = colon == std::string::npos ? "" : support::trim(words.substr(colon + 1));
  last->clear();
}

// Where a span that opens with `count` backticks closes. A span never leaves its paragraph.
std::size_t end_of_span(const std::string& prose, std::size_t start, std::size_t count) {
  const std::size_t limit = prose.find("\n\n", start);
  for (auto at = prose.find('`', start); at < limit; at = prose.find('`', at)) {
    if (backticks_at(prose, at) == count) return at;
    at += backticks_at(prose, at);
  }
  return std::string::npos;
}

}  // namespace

std::vector<Passage> parse_markdown(std::string_view text) {
  std::vector<Passage> passages(1);
  std::size_t fence = 0;
  int number = 0;
  for (const auto& line : support::lines_of(support::normalize_text(text))) {
    ++number;
    const std::string bare = support::trim(line);
    const std::size_t ticks = backticks_at(bare, 0);
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    if (fence == 0 && ticks >= 3 && bare.find('`', ticks) == std::string::npos) {
      Passage block{.is_code = true,
                    .line = number,
                    .indent = line.substr(0, indent),
                    .language = support::trim(bare.substr(ticks))};
      take_mark(passages.back().lines, block);
      passages.push_back(block);
      fence = ticks;
    } else if (fence > 0 && ticks >= fence && ticks == bare.size()) {
      passages.push_back({.line = number + 1});
      fence = 0;
    } else {
      passages.back().lines.push_back(line.substr(std::min(indent, passages.back().indent.size())));
    }
  }
  if (fence > 0) {
    throw std::runtime_error(
        fmt::format("the block at line {} is never closed", passages.back().line));
  }
  return passages;
}

std::vector<Passage> read_markdown(const std::filesystem::path& file) {
  const std::string text = support::read_file(file);
  try {
    return parse_markdown(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

std::string rewrite_spans(const std::string& prose, const Rewrite& text, const Rewrite& code) {
  std::string result;
  std::size_t done = 0;
  for (auto open = prose.find('`'); open != std::string::npos; open = prose.find('`', open)) {
    const std::size_t count = backticks_at(prose, open);
    const std::size_t close = end_of_span(prose, open + count, count);
    if (close == std::string::npos) {
      open += count;
      continue;
    }
    std::string span =
        support::replace_all(prose.substr(open + count, close - open - count), "\n", " ");
    if (span.size() > 2 && span.front() == ' ' && span.back() == ' ') {
      span = span.substr(1, span.size() - 2);
    }
    result += text(prose.substr(done, open - done));
    result += code(span);
    open = done = close + count;
  }
  return result + text(prose.substr(done));
}

std::string rewrite_targets(const std::string& text, const Rewrite& target) {
  std::string result;
  std::size_t done = 0;
  for (auto open = text.find("]("); open != std::string::npos; open = text.find("](", done)) {
    const auto close = text.find(')', open);
    if (close == std::string::npos) break;
    result += text.substr(done, open + 2 - done);
    result += target(text.substr(open + 2, close - open - 2));
    done = close;
  }
  return result + text.substr(done);
}

bool is_web_address(std::string_view target) {
  return support::contains(target, "://") || target.starts_with("mailto:");
}

std::string heading_of(const std::string& line) {
  const auto words = line.find_first_not_of('#');
  return words > 0 && words != std::string::npos && line[words] == ' '
             ? support::trim(line.substr(words))
             : "";
}

std::string anchor_of(const std::string& heading) {
  std::string anchor;
  for (const char letter : support::lowercase(heading)) {
    if (letter == ' ' || letter == '-') anchor += '-';
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') anchor += letter;
  }
  return anchor;
}

}  // namespace course::book
