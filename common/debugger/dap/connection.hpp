/// @file
/// The requests, responses and events of the Debug Adapter Protocol.
#pragma once

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "debugger/protocol/channel.hpp"

namespace course::debugger {

using Json = nlohmann::json;

class Connection {
 public:
  /// Throws std::runtime_error for a message that is not a request.
  std::optional<Json> receive(bool wait) {
    const auto message = channel_.receive(wait);
    if (!message) return std::nullopt;
    Json request = Json::parse(*message, nullptr, false);
    if (!request.is_object() || !request["command"].is_string() || !request["seq"].is_number())
      throw std::runtime_error("the editor sent a message that is not a request");
    if (!request["arguments"].is_object()) request["arguments"] = Json::object();
    return request;
  }
  [[nodiscard]] bool is_closed() const { return channel_.is_closed(); }

  void respond(const Json& request, Json body = Json::object()) {
    send(response_to(request, {{"success", true}, {"body", std::move(body)}}));
  }
  void refuse(const Json& request, std::string_view why) {
    send(response_to(request, {{"success", false}, {"message", why}, {"body", Json::object()}}));
  }
  void announce(std::string_view event, Json body = Json::object()) {
    send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
  }
  void print(std::string_view text, std::string_view category = "console") {
    announce("output", {{"category", category}, {"output", text}});
  }

 private:
  static Json response_to(const Json& request, Json message) {
    message.update(
        {{"type", "response"}, {"request_seq", request["seq"]}, {"command", request["command"]}});
    return message;
  }
  void send(Json message) {
    message["seq"] = ++sent_;
    channel_.send(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  Channel channel_{STDIN_FILENO, STDOUT_FILENO};
  int sent_ = 0;
};

}  // namespace course::debugger
