/// @file
/// Messages on a pair of descriptors, each after a Content-Length header as in the Debug Adapter
/// Protocol.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "debugger/protocol/messages.hpp"

namespace course::debugger {

class Channel {
 public:
  /// It does not own the descriptors.
  Channel(int input, int output) : input_(input), output_(output) {}

  void send(std::string_view message) const;
  /// Empty if the other side has closed, or if no message is there and `wait` is false. Throws
  /// std::runtime_error for a header that makes no sense.
  std::optional<std::string> receive(bool wait);

  [[nodiscard]] bool is_closed() const { return closed_; }
  [[nodiscard]] int input() const { return input_; }

 private:
  std::optional<std::string> take_message();

  int input_, output_;
  std::string buffer_;
  bool closed_ = false;
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(std::string_view message);
Reply decode_reply(std::string_view message);

}  // namespace course::debugger
