/// @file
/// How a tool in the simulated program answers the command that started it.
#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

namespace course::replay {

using Json = nlohmann::json;

inline std::string to_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A file with one JSON object on each line. The program may end at any moment, so each line is
/// written at once.
class Channel {
 public:
  explicit Channel(const std::string& path) : file_(path) {}

  void send(const Json& message) { file_ << to_text(message) << '\n' << std::flush; }

 private:
  std::ofstream file_;
};

}  // namespace course::replay
