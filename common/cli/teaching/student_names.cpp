#include "cli/teaching/student_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>

#include "support/encoding.hpp"
#include "support/text.hpp"
#include "support/typed.hpp"

namespace course::cli {
namespace {

// A name in another encoding is spelled as in a URL. Question marks would not say whose it is.
std::string legible_name(const std::string& raw) {
  std::string line = raw;
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  const bool is_a_name = line.find_first_not_of(". ") != std::string::npos;
  if (is_a_name && support::printable(line) == line) return line;
  std::string spelled;
  for (const unsigned char byte : line) {
    const bool is_plain = is_a_name && byte >= ' ' && byte <= '~';
    spelled += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return spelled.empty() ? "unnamed" : spelled;
}

// Accents, the voicing marks of kana, and the later parts of a Hangul syllable.
bool joins_previous(wchar_t code) {
  return (code >= 0x300 && code < 0x370) || code == 0x3099 || code == 0x309A ||
         (code >= 0x1160 && code < 0x1200);
}

// The letters as a reader counts them, each with its marks and in lower case.
using Letters = std::vector<std::wstring>;

Letters letters_of(const std::string& name) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr)
    throw std::runtime_error("cannot compare names without the locale C.UTF-8");
  const std::string words = support::single_spaced(support::as_ascii(name));
  Letters letters;
  for (const wchar_t code : support::decode(support::replace_all(words, "ß", "ss"))) {
    if (letters.empty() || !joins_previous(code)) letters.emplace_back();
    letters.back() += static_cast<wchar_t>(towlower_l(towupper_l(code, unicode), unicode));
  }
  return letters;
}

// macOS stores ë as e and a mark. The C library cannot join the two, so such a pair is taken to
// match any one letter outside ASCII. At worst that numbers a name that needed no number.
bool read_alike(const Letters& one, const Letters& other) {
  return std::ranges::equal(one, other, [](const std::wstring& a, const std::wstring& b) {
    const auto& shorter = a.size() < b.size() ? a : b;
    return a == b || (a.size() != b.size() && shorter.size() == 1 && shorter[0] >= 0x80);
  });
}

// The words that can be part of a number, a date or a time: 1E5, MAR1, 3 pm.
bool is_word_of_a_value(const std::string& word) {
  constexpr std::array<std::string_view, 7> short_words{"e", "a", "p", "am", "pm", "t", "z"};
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const auto starts_month = [&](std::string_view month) { return month.starts_with(word); };
  return std::ranges::count(short_words, word) > 0 ||
         (word.size() >= 3 && std::ranges::any_of(months, starts_month));
}

}  // namespace

std::vector<UniqueName> unique_names(const std::vector<Marks>& students) {
  std::vector<UniqueName> names;
  std::vector<Letters> taken;
  for (const auto& student : students) {
    names.push_back({legible_name(student.name)});
    taken.push_back(letters_of(names.back().text));
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto first_like = [&](const Letters& letters) {
      const auto alike = [&](const Letters& other) { return read_alike(letters, other); };
      return static_cast<std::size_t>(std::ranges::find_if(taken, alike) - taken.begin());
    };
    const std::size_t first = first_like(taken[index]);
    if (first == index) continue;
    names[first].shared = names[index].shared = true;
    const std::string name = names[index].text;
    for (int number = 2; first_like(letters_of(names[index].text)) < taken.size(); ++number) {
      names[index].text = fmt::format("{} ({})", name, number);
    }
    taken[index] = letters_of(names[index].text);
  }
  return names;
}

bool changes_in_a_spreadsheet(const std::string& text) {
  constexpr auto digits = "0123456789";
  std::string plain = support::trim(support::lowercase(support::as_ascii(text)));
  if (plain.empty()) return false;
  if (support::contains("=+-@#'", plain.substr(0, 1)) || plain == "true" || plain == "false") {
    return true;
  }
  // A whole number is shown as it was written, up to the 11 digits of the General format.
  if (text.find_first_not_of(digits) == std::string::npos)
    return text[0] == '0' || text.size() > 11;
  if (plain.find_first_of(digits) == std::string::npos || support::contains(plain, "_"))
    return false;
  std::ranges::replace_if(plain, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  return std::ranges::all_of(support::fields_of(plain), is_word_of_a_value);
}

}  // namespace course::cli
