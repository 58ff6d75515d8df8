/// @file
/// What the compiler needs from ops/. It is passed in, because ops/ is built on the compiler.
#pragma once

#include <string_view>

#include "sim/program/instruction.hpp"

namespace course::sim {

class Decoder;

struct InstructionSet {
  /// Emits the code for the decoder's PTX instruction.
  void (*decode)(Decoder& decoder) = nullptr;
  /// Gives a slot that holds a special register, such as `%tid.x`.
  Slot (*special_register)(Decoder& decoder, std::string_view name) = nullptr;
  /// Throws Unsupported. The instruction's `target` is an index into Program::unsupported.
  Handler stop_as_unsupported = nullptr;
};

}  // namespace course::sim
