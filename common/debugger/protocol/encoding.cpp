// Messages as JSON: the index of the alternative, then its members.
#include <nlohmann/json.hpp>

#include "debugger/protocol/channel.hpp"

namespace course::model {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
}  // namespace course::model

namespace course::debugger {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Where, function, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trap, number, where, condition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traps, breakpoints, watchpoints)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interrupt, wanted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Move, kind, backwards, frame, where, block, thread, warp, lane,
                                   history)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Query, kind, expression, format, number, unit, frame, history)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, function, shape, arguments, location, is_system)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedValue, name, value, type, expression, has_children)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, error, text, values, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Focus, kernel, block, thread, warp, lane)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stop, reason, number, message, expired, focus, frame, level,
                                   in_new_frame, instruction, returned)

namespace {

template <class Message>
std::string encode_variant(const Message& message) {
  nlohmann::json json = nlohmann::json::array({message.index()});
  std::visit([&](const auto& alternative) { json.push_back(alternative); }, message);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Message, std::size_t Index = 0>
Message decode_variant(const nlohmann::json& json) {
  if constexpr (Index + 1 < std::variant_size_v<Message>) {
    if (json.at(0) != Index) return decode_variant<Message, Index + 1>(json);
  }
  return json.at(1).get<std::variant_alternative_t<Index, Message>>();
}

}  // namespace

std::string encode(const Request& request) { return encode_variant(request); }
std::string encode(const Reply& reply) { return encode_variant(reply); }

Request decode_request(std::string_view message) {
  return decode_variant<Request>(nlohmann::json::parse(message));
}

Reply decode_reply(std::string_view message) {
  return decode_variant<Reply>(nlohmann::json::parse(message));
}

}  // namespace course::debugger
