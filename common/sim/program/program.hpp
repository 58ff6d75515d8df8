/// @file
/// A kernel and all the functions that it can call, decoded and ready to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/memory.hpp"
#include "sim/program/instruction.hpp"

namespace course::sim {

/// A line of source, as findings and counters name it.
struct Site {
  Location location;
  bool system = false;           ///< No line of the program's own leads here, short of a call.
  bool library = false;          ///< The code itself is from CUB, Thrust or libcu++.
  std::uint32_t in_library = 0;  ///< The site of this line for library code that it calls.
};

/// Bytes of a function's frame in local memory.
struct FrameRange {
  static constexpr std::uint32_t varies = ~0U;  ///< The `bytes` of what alloca gives.
  std::uint32_t offset = 0, bytes = 0;
};

struct Routine {
  Address address = 0;  ///< What a pointer to it holds.
  std::uint32_t entry = 0, frame_bytes = 0;
  std::vector<FrameRange> parameters, results;
  std::vector<Slot> saved;  ///< Its registers, if a call that it makes can enter it again.
  std::vector<Slot> unset;  ///< Registers that it may read before it writes them.
};

struct Call {
  static constexpr std::uint32_t indirect = ~0U;
  std::uint32_t caller = 0, callee = indirect;  ///< Indices into Program::routines.
  std::vector<FrameRange> arguments, results;
};

struct SharedVariable {
  std::string name;
  std::uint32_t offset = 0, bytes = 0;
  bool dynamic = false;  ///< Its size comes with the launch.
};

/// A constant whose value comes with the launch: bytes of its Shape, or of its arguments.
struct LaunchConstant {
  Slot slot;
  bool argument = false, is_signed = false;
  std::uint32_t offset = 0, bytes = 0;
};

/// The special registers that are the same for a whole launch.
struct Shape {
  Dim3 block, grid;
  std::uint32_t dynamic_shared_bytes = 0, total_shared_bytes = 0, multiprocessors = 0;
  Address grid_workspace = 0;  ///< Of a cooperative launch.
  Address arguments = 0;
};

/// The registers that every warp has, at the start of its register file.
namespace fixed {
inline constexpr std::uint32_t narrow_bytes = 128, wide_bytes = 256, scratch_slots = 8;
constexpr Slot narrow(std::uint32_t index) { return {.offset = index * narrow_bytes}; }
constexpr Slot thread_index(unsigned axis) { return narrow(axis); }
constexpr Slot block_index(unsigned axis) { return narrow(3 + axis); }
inline constexpr Slot warp_index = narrow(6);
inline constexpr Slot frame_pointer{.offset = 7 * narrow_bytes, .wide = true};
constexpr Slot scratch(unsigned index) {
  return {.offset = frame_pointer.offset + (1 + index) * wide_bytes, .wide = true};
}
inline constexpr std::uint32_t bytes = scratch(scratch_slots).offset;
}  // namespace fixed

/// Every register starts at a multiple of this.
inline constexpr std::uint32_t slot_alignment = 64;

struct Program {
  std::vector<Instruction> code;  ///< Ordered so that lanes rejoin if the lowest goes first.
  std::vector<Slot> operands;
  std::vector<Routine> routines;  ///< The kernel is the last.
  std::vector<Call> calls;
  std::vector<std::vector<std::uint32_t>> branch_tables;
  std::vector<std::string> unsupported;  ///< What each instruction that cannot run stands for.
  std::vector<Site> sites;

  std::vector<std::byte> constants;
  std::vector<LaunchConstant> launch_constants;
  std::uint32_t register_bytes = fixed::bytes;
  std::uint32_t pattern_cache_entries =
      0;  ///< The `target` of a memory instruction is one of so many Habits.

  std::vector<SharedVariable> shared;
  std::uint32_t static_shared_bytes = 0;
  std::vector<FrameRange> local_objects;

  /// Its threads may wait for those of other blocks, so its blocks take turns on one core.
  bool communicates = false;
  bool pauses = false;  ///< It has a Flow::pause.
  /// Whether it uses volatile accesses as signals. If not, they race as plain ones do.
  bool signals_in_global = false, signals_in_shared = false;
  bool needs_stack = false, needs_argument_memory = false, needs_grid_workspace = false;
  /// Bit n is set if a store may use the pointer in bytes 8n to 8n+7 of the arguments.
  std::uint64_t written_arguments = ~std::uint64_t{0};
};

}  // namespace course::sim
