#include "debugger/protocol/channel.hpp"

#include <poll.h>

#include <array>
#include <stdexcept>

#include "support/descriptor.hpp"
#include "support/scan.hpp"

namespace course::debugger {

void Channel::send(std::string_view message) const {
  // If the other side has gone, the next receive() says so.
  support::write_all(output_, "Content-Length: " + std::to_string(message.size()) + "\r\n\r\n" +
                                  std::string(message));
}

std::optional<std::string> Channel::receive(bool wait) {
  while (true) {
    if (auto message = take_message()) return message;
    pollfd readable{input_, POLLIN, 0};
    if (closed_ || (!wait && poll(&readable, 1, 0) <= 0)) return std::nullopt;
    std::array<char, 4096> piece;
    const ssize_t count = TEMP_FAILURE_RETRY(read(input_, piece.data(), piece.size()));
    closed_ = count <= 0;
    if (!closed_) buffer_.append(piece.data(), static_cast<std::size_t>(count));
  }
}

std::optional<std::string> Channel::take_message() {
  constexpr std::string_view end_of_header = "\r\n\r\n";
  const std::size_t header = buffer_.find(end_of_header);
  if (header == buffer_.npos) return std::nullopt;
  std::string_view digits =
      support::after(std::string_view(buffer_).substr(0, header), "Content-Length:");
  const int length = support::take_number(digits).value_or(-1);
  if (length < 0) throw std::runtime_error("a message to the debugger has no Content-Length");
  const std::size_t start = header + end_of_header.size();
  if (buffer_.size() < start + length) return std::nullopt;
  std::string message = buffer_.substr(start, length);
  buffer_.erase(0, start + length);
  return message;
}

}  // namespace course::debugger
