/// @file
/// Packs a function's many short-lived registers into few slots, so that warps stay in the cache.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/compile/program_builder.hpp"

namespace course::sim {

/// Until it is allocated, virtual register n is a slot at this offset plus n.
inline constexpr std::uint32_t virtual_offset = 1 << 27;

/// A basic block of decoded instructions.
struct CodeBlock {
  std::uint32_t begin = 0, end = 0;
  std::vector<std::uint32_t> successors;
};

struct PlacedRegisters {
  std::vector<Slot> all;
  std::vector<Slot> unset;  ///< Those that are live on entry.
  std::vector<Slot> each;   ///< For each virtual register. One that is never used stays virtual.
};

/// Linear-scan allocation: gives each of `registers` a slot while it is live, and rewrites the
/// code. Those that are `kept` share their slot with no other.
PlacedRegisters allocate_registers(ProgramBuilder& builder, const std::vector<CodeBlock>& blocks,
                                   std::vector<Slot> registers, const std::vector<Slot>& kept);

}  // namespace course::sim
