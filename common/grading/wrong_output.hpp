/// @file
/// What a check tells `course why` about an output that it has found wrong.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>

namespace course::grading {

struct WrongOutput {
  std::string name;
  std::string type;           ///< Of an element, as PTX names it: "f32"
  std::uint64_t address = 0;  ///< On the host
  std::uint64_t count = 0;
  std::uint64_t first_wrong = 0;

  /// "out[37]"
  [[nodiscard]] std::string element() const {
    return name + '[' + std::to_string(first_wrong) + ']';
  }

  [[nodiscard]] std::string encode() const {
    std::ostringstream text;
    text << type << ' ' << address << ' ' << count << ' ' << first_wrong << ' ' << name;
    return text.str();
  }

  static WrongOutput decode(const std::string& text) {
    WrongOutput output;
    std::istringstream fields(text);
    fields >> output.type >> output.address >> output.count >> output.first_wrong;
    std::getline(fields.ignore(), output.name);
    return output;
  }
};

}  // namespace course::grading
