/// @file
/// Colour and progress, on a terminal only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace course::cli {

/// Everything that we print reads well at this width.
inline constexpr std::size_t page_width = 80;

/// Colours text for one stream if that is a terminal and NO_COLOR is not set.
class Style {
 public:
  explicit Style(std::FILE* stream = stdout);
  static Style plain() { return Style(nullptr); }

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string dim(std::string_view text) const { return paint("2", text); }
  [[nodiscard]] std::string red(std::string_view text) const { return paint("1;31", text); }
  [[nodiscard]] std::string green(std::string_view text) const { return paint("32", text); }
  [[nodiscard]] std::string yellow(std::string_view text) const { return paint("33", text); }
  [[nodiscard]] std::string cyan(std::string_view text) const { return paint("36", text); }

 private:
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;

  bool colour_;
};

struct ScreenSize {
  std::size_t rows = SIZE_MAX;
  std::size_t columns = page_width;
};

/// Of the terminal on stdout. Without one, it is a page of any length.
ScreenSize screen_size();

/// Overwrites one line of progress on stderr, if that is a terminal. Empty text clears it.
void show_status(std::string_view text);

}  // namespace course::cli
