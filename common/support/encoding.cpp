#include "support/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdint>
#include <system_error>

#include "support/text.hpp"

namespace course::support {
namespace {

// Where `unit` bytes of the input are no character, the output gets `stand_in`.
template <typename Char>
std::basic_string<Char> convert(std::string_view input, const std::string& from,
                                const std::string& to, std::size_t unit, Char stand_in) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), "cannot convert " + from + " to " + to);
  }
  std::basic_string<Char> output;
  std::array<Char, 1024> buffer;
  while (!input.empty()) {
    char* in = const_cast<char*>(input.data());
    char* out = reinterpret_cast<char*>(buffer.data());
    std::size_t unread = input.size();
    std::size_t room = sizeof buffer;
    const bool stopped =
        iconv(converter, &in, &unread, &out, &room) == static_cast<std::size_t>(-1);
    const bool is_malformed = stopped && errno != E2BIG;
    output.append(buffer.data(), buffer.size() - room / sizeof(Char));
    input.remove_prefix(input.size() - unread);
    if (is_malformed) {
      output += stand_in;
      input.remove_prefix(std::min(unit, input.size()));
    }
  }
  iconv_close(converter);
  return output;
}

}  // namespace

std::wstring decode(std::string_view bytes, const std::string& encoding) {
  return convert(bytes, encoding, "WCHAR_T", encoding == "UTF-16" ? 2 : 1, replacement_character);
}

std::string encode(std::wstring_view text, const std::string& encoding) {
  // iconv transliterates by the tables of the thread's locale. Those of "C" are built into glibc.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string_view bytes(reinterpret_cast<const char*>(text.data()),
                               text.size() * sizeof(wchar_t));
  const locale_t previous = uselocale(c_locale);
  std::string encoded = convert(bytes, "WCHAR_T", encoding, sizeof(wchar_t), '?');
  uselocale(previous);
  return encoded;
}

std::string decode_file(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::string text = is_utf16 ? encode(decode(bytes, "UTF-16")) : std::string(bytes);
  text = replace_all(std::move(text), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace course::support
