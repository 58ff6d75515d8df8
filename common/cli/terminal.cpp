#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <mutex>

#include "support/process.hpp"

namespace course::cli {
namespace {

bool is_capable_terminal(std::FILE* stream) {
  return stream != nullptr && isatty(fileno(stream)) != 0 &&
         support::environment_variable("TERM") != "dumb";
}

}  // namespace

Style::Style(std::FILE* stream)
    : colour_(is_capable_terminal(stream) && !support::environment_variable("NO_COLOR")) {}

std::string Style::paint(std::string_view code, std::string_view text) const {
  return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

ScreenSize screen_size() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0) return {};
  return {size.ws_row, size.ws_col};
}

void show_status(std::string_view text) {
  static std::mutex mutex;
  static std::string shown;
  const std::scoped_lock lock(mutex);
  if (text == shown || !is_capable_terminal(stderr)) return;
  shown = text;
  fmt::print(stderr, "\r\x1b[K{:.{}}", text, page_width - 1);
}

}  // namespace course::cli
