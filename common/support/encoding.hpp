/// @file
/// Conversions between bytes and characters, by iconv. None depends on the user's locale.
#pragma once

#include <string>
#include <string_view>

namespace course::support {

/// What decode() gives in place of bytes that are no character in their encoding.
inline constexpr wchar_t replacement_character = 0xFFFD;

/// The characters of `bytes`. "UTF-16" takes its byte order from the byte order mark.
std::wstring decode(std::string_view bytes, const std::string& encoding = "UTF-8");

/// The bytes of `text`. "ASCII//TRANSLIT" spells what ASCII lacks in its nearest characters, or
/// `?`.
std::string encode(std::wstring_view text, const std::string& encoding = "UTF-8");

/// A saved file without its byte order mark, with lines that end in \\n, and in UTF-8 if it was in
/// UTF-16. All other bytes stay as they are, so a compiler sees what it would see in the file.
std::string decode_file(std::string_view bytes);

}  // namespace course::support
