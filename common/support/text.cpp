#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "support/encoding.hpp"
#include "support/scan.hpp"

namespace course::support {
namespace {

constexpr wchar_t last_code_point = 0x10FFFF;

constexpr std::size_t quoted_bytes = 1U << 14;

std::string quote_lines(std::vector<std::string> lines) {
  constexpr std::size_t longest = 300;
  for (auto& line : lines) {
    line = "    " + printable(line.substr(0, longest)) + (line.size() > longest ? "..." : "");
  }
  return join(lines, "\n");
}

// The width of "   12 | " before a line that source_excerpt() quotes.
constexpr std::size_t gutter_width = 8;

bool is_quoted_source(std::string_view line) {
  return line.find_first_not_of(" 0123456789") == gutter_width - 2 &&
         line.substr(gutter_width - 3, 3) == " | ";
}

}  // namespace

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string trim(std::string_view text) { return std::string(trim_view(text)); }

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string capitalized(std::string text) {
  if (text.empty() || text.starts_with("cuda")) return text;
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  if (from.empty()) return text;
  std::string replaced;
  std::size_t start = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, start)) {
    replaced.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return replaced.append(text, start);
}

std::vector<std::string> split(std::string_view text, char separator) {
  const auto pieces = split_views(text, separator);
  return {pieces.begin(), pieces.end()};
}

std::vector<std::string> lines_of(std::string_view text) {
  auto lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> fields_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> fields;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    fields.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return fields;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string single_spaced(std::string_view text) { return join(fields_of(text), " "); }

std::string first_lines(std::string_view output, std::size_t count) {
  auto lines = lines_of(trim(output.substr(0, quoted_bytes)));
  lines.resize(std::min(count, lines.size()));
  return quote_lines(lines);
}

std::string last_lines(std::string_view output, std::size_t count) {
  auto lines = lines_of(trim(output.substr(output.size() - std::min(output.size(), quoted_bytes))));
  lines.erase(lines.begin(), lines.end() - static_cast<long>(std::min(count, lines.size())));
  return quote_lines(lines);
}

std::string listed(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return join(parts, "");
  return join({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string byte_size(std::size_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  auto amount = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (amount < 1024) return fmt::format("{:.4g} {}", amount, unit);
    amount /= 1024;
  }
  return fmt::format("{:.4g} GiB", amount);
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  const auto word = [&]() -> std::string& {
    if (!in_word) words.emplace_back();
    in_word = true;
    return words.back();
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool escapes = c == '\\' && at + 1 < text.size() &&
                         (quote == 0 || (quote == '"' && contains("\"\\\n", {&text[at + 1], 1})));
    if (escapes) {
      if (text[++at] != '\n') word() += text[at];
    } else if (quote != 0) {
      if (c != quote) word() += c;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
      word();
    } else if (c == '#' && !in_word) {
      at = std::min(text.find('\n', at), text.size());
    } else if (contains(white_space, {&c, 1})) {
      in_word = false;
    } else {
      word() += c;
    }
  }
  if (quote != 0) throw std::runtime_error(fmt::format("a {} quote is never closed", quote));
  return words;
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("-_./:=,+@%", std::string(1, static_cast<char>(c)));
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  return "'" + replace_all(std::string(word), "'", "'\\''") + "'";
}

std::string normalize_text(std::string_view bytes) {
  // Code pasted from a web page brings no-break spaces.
  return replace_all(decode_file(bytes), "\u00A0", " ");
}

std::string printable(std::string_view bytes) {
  std::wstring text;
  for (const wchar_t c : decode(bytes)) {
    const bool is_control = (c < ' ' && c != '\n') || (c >= 0x7F && c < 0xA0);
    if (c == '\t') {
      text += L"  ";
    } else {
      text += is_control || c == replacement_character || c > last_code_point ? L'?' : c;
    }
  }
  return encode(text);
}

std::string printable_line(std::string_view bytes) {
  return replace_all(printable(bytes), "\n", " ");
}

std::size_t display_width(std::string_view text) { return decode(text).size(); }

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  std::string result;
  const auto emit = [&](const std::string& line) {
    result += line.empty() ? "\n" : std::string(indent, ' ') + line + '\n';
  };
  for (const auto& line : lines_of(text)) {
    const std::size_t gutter = is_quoted_source(line) ? gutter_width : 0;
    if (gutter == 0 && line.starts_with(' ')) {
      emit(line);
      continue;
    }
    std::string margin = line.substr(0, gutter);
    std::string row;
    for (const auto& word : split(std::string_view(line).substr(gutter), ' ')) {
      const std::size_t used = indent + margin.size() + display_width(row);
      if (!row.empty() && used + 1 + display_width(word) > width) {
        emit(margin + row);
        margin.assign(gutter == 0 ? 0 : gutter + 4, ' ');
        row.clear();
      }
      row += row.empty() ? word : " " + word;
    }
    emit(margin + row);
  }
  return result;
}

}  // namespace course::support
