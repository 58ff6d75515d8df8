#include "support/typed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace course::support {
namespace {

struct Twins {
  std::wstring_view characters;
  std::string_view ascii;
};

constexpr std::wstring_view long_dashes = L"–—―";

// The look-alikes that iconv does not know, or spells in a way that suits only prose.
constexpr std::array more_twins{
    Twins{L"、､﹑", ","},
    Twins{L"。｡", "."},
    Twins{L"・･", "/"},
    Twins{L"「」『』｢｣«»„″", "\""},
    Twins{L"´′‚", "'"},
    Twins{L"【", "["},
    Twins{L"】", "]"},
    Twins{L"？", "?"},
    Twins{long_dashes, "-"},
    Twins{L"ーｰ", "-"},   // The minus key of a Japanese keyboard
    Twins{L"¥￥", "\\"},  // Its backslash key
    Twins{L"\u0085\u00A0\u2007\u2028\u2029", " "},
    // The soft hyphen, joiners, marks of writing direction and fillers
    Twins{L"\u00AD\u061C\u200C\u200D\u200E\u200F\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068"
          L"\u2069\u034F\u180E\u3164\uFFA0",
          ""},
};

// Below this are the letters of other alphabets, which iconv would spell by their sound.
constexpr wchar_t first_punctuation = 0x2000;

// Editors make one long dash of either - or --. Of nvcc's flags, those with a hyphen in their name
// take two (--gpu-architecture), and their short forms take one (-arch).
bool stands_for_two_hyphens(std::wstring_view text) {
  if (long_dashes.find(text[0]) == std::wstring_view::npos) return false;
  const auto end = text.find_first_not_of(L"abcdefghijklmnopqrstuvwxyz", 1);
  return end > 1 && end != std::wstring_view::npos &&
         (text[end] == '-' || ascii_twin(text[end]) == "-");
}

}  // namespace

std::optional<std::string> ascii_twin(wchar_t character) {
  const bool is_blank = character >= '\t' && character <= '\r';
  if ((character < ' ' && !is_blank) || character == 0x7F) return "";
  if (character < 0x80) return std::nullopt;
  for (const auto& [characters, ascii] : more_twins) {
    if (characters.find(character) != std::wstring_view::npos) return std::string(ascii);
  }
  if (character < first_punctuation) return std::nullopt;
  std::string ascii = encode({&character, 1}, "ASCII//TRANSLIT");
  if (ascii == "?") return std::nullopt;
  return ascii;
}

std::string as_ascii(std::string_view typed) {
  constexpr std::wstring_view before_a_word = L" \t\n=\"'`";
  const std::wstring characters = decode(typed);
  std::wstring plain;
  for (std::wstring_view rest = characters; !rest.empty(); rest.remove_prefix(1)) {
    const bool starts_word =
        plain.empty() || before_a_word.find(plain.back()) != std::wstring_view::npos;
    if (starts_word && stands_for_two_hyphens(rest)) plain += '-';
    if (const auto twin = ascii_twin(rest[0])) {
      plain.append(twin->begin(), twin->end());
    } else {
      plain += rest[0];
    }
  }
  return encode(plain);
}

std::vector<std::string> list_items(std::string_view typed) {
  auto items = fields_of(lowercase(as_ascii(typed)), " \t,;&+/()[]{}\"'`");
  for (auto& item : items) item.erase(item.find_last_not_of('.') + 1);
  std::erase_if(items, [](const std::string& item) { return item.empty() || item == "and"; });
  return items;
}

std::vector<std::string> flag_words(std::string_view typed) {
  auto words = split_words(typed);
  for (auto& word : words) {
    const std::string plain = as_ascii(word);
    if (!word.starts_with('-') && plain.starts_with('-')) word = plain;
  }
  return words;
}

std::string describe_character(wchar_t character) {
  if (character == replacement_character) {
    return "a character in an encoding that is not UTF-8, such as Shift-JIS, GBK or Windows-1252";
  }
  const std::string code = fmt::format("U+{:04X}", static_cast<std::uint32_t>(character));
  const auto twin = ascii_twin(character);
  const bool is_full_width = character == 0x3000 || (character > 0xFF00 && character < 0xFF5F);
  if (twin == "") {
    const bool is_zero_width_space = character == 0x200B || character == 0xFEFF;
    return fmt::format("an invisible {} ({})",
                       is_zero_width_space ? "zero-width space" : "character", code);
  }
  if (twin == " ") {
    return fmt::format("a {} space ({})", is_full_width ? "full-width" : "special", code);
  }
  return fmt::format("the {}character {} ({})", is_full_width ? "full-width " : "",
                     printable(encode({&character, 1})), code);
}

std::string advice_on_non_ascii(std::string_view text) {
  for (const wchar_t character : decode(text)) {
    if (character < 0x80) continue;
    return fmt::format("\nIt has {}. {}", describe_character(character),
                       character == replacement_character ? "Save the file as UTF-8."
                                                          : "Type it again in plain ASCII.");
  }
  return {};
}

}  // namespace course::support
