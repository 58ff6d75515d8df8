#include "sim/program/moves.hpp"

namespace course::sim {
namespace {

template <class To, class From>
void resize(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto* from = registers.read<From>(instruction.source(0));
  registers.assign<To>(instruction.result(), lanes, [&](unsigned lane) {
    return static_cast<To>(static_cast<From>(from[lane]));
  });
}

}  // namespace

void copy_narrow(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::uint32_t, std::uint32_t>(instruction, registers, lanes);
}

void copy_wide(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::uint64_t, std::uint64_t>(instruction, registers, lanes);
}

void add_wide(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const auto *a = registers.read<std::uint64_t>(instruction.source(0)),
             *b = registers.read<std::uint64_t>(instruction.source(1));
  registers.assign<std::uint64_t>(instruction.result(), lanes,
                                  [&](unsigned lane) { return a[lane] + b[lane]; });
}

void widen_unsigned(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::uint64_t, std::uint32_t>(instruction, registers, lanes);
}

void widen_signed(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::int64_t, std::int32_t>(instruction, registers, lanes);
}

void narrow_word(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  resize<std::uint32_t, std::uint64_t>(instruction, registers, lanes);
}

}  // namespace course::sim
