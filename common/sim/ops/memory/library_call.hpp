/// @file
/// Calls of functions that have no PTX, and that the simulator carries out for one lane at a time.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "sim/compile/decoder.hpp"
#include "sim/machine/warp.hpp"
#include "sim/shadow/broken_rules.hpp"

namespace course::sim {

/// One lane's call.
struct LibraryCall {
  const Instruction& instruction;
  Warp& warp;
  unsigned lane;

  /// A struct, such as a dim3, counts as one argument for each 4 bytes.
  [[nodiscard]] std::uint64_t argument(unsigned index) const {
    return warp.get(instruction.source(index), lane);
  }
  [[nodiscard]] const Location& location() const {
    return warp.program.sites[warp.site(instruction, lane)].location;
  }
  void report(const BrokenRule& facts) const;

  [[nodiscard]] std::string text_at(Address address) const;
  /// Stores 4 or 8 bytes where the program wants a result, with the checks of any store.
  void store(Address address, std::uint64_t value, std::uint32_t bytes) const;

  /// A block of the heap, or 0 if there is no room.
  [[nodiscard]] Address allocate(std::size_t bytes) const;
  /// Reports an address that is neither null nor that of a live block.
  void free(Address address) const;
};

template <std::uint64_t (*Function)(const LibraryCall&)>
void call_library(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    registers.set(instruction.result(), lane, Function({instruction, warp_of(registers), lane}));
  });
}

/// Emits code that loads the arguments, runs the handler, and stores its result. Either list may be
/// null. `options` becomes Instruction::options.
void emit_call_of(Decoder& decoder, Handler run, const ptx::Operand* results,
                  const ptx::Operand* arguments, Flow flow, std::uint32_t options = 0);

}  // namespace course::sim
