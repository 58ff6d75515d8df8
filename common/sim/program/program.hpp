/// @file
/// A kernel and all the functions that it can call, decoded and ready to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/host_sharing.hpp"
#include "sim/memory.hpp"
#include "sim/program/instruction.hpp"

namespace course::ptx {
struct Function;
struct Instruction;
}  // namespace course::ptx

namespace course::sim {

struct DebugMap;

/// A line of source, as findings and counters name it.
struct Site {
  Location location;
  /// The line is in a system header, and was not inlined into the program's own source.
  bool system = false;
  bool library = false;  ///< The code itself is from CUB, Thrust or libcu++.
  /// For a line that makes a call: the site that is blamed for library code inside the call.
  std::uint32_t in_library = 0;
  /// Other lines where a mistake may have been written. Those are the line that
  /// its function was inlined at, and the lines of accesses that the optimizer merged with it.
  std::vector<Location> related;
  Location caller;  ///< The line that its function was inlined at, if that is among `related`.
};

/// Bytes of a function's frame in local memory.
struct FrameRange {
  /// The `bytes` of an object from alloca, whose size varies.
  static constexpr std::uint32_t varies = ~0U;
  std::uint32_t offset = 0, bytes = 0;
};

struct Routine {
  const ptx::Function* function = nullptr;
  bool recursive = false;
  Address address = 0;  ///< What a pointer to it holds.
  std::uint32_t entry = 0, frame_bytes = 0;
  std::vector<FrameRange> parameters, results;
  /// The registers to save round each call, if the function is recursive.
  std::vector<Slot> saved;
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

/// The special registers that are the same for all the blocks of a launch that have one rank.
struct Shape {
  Dim3 block, grid;
  std::uint32_t dynamic_shared_bytes = 0, total_shared_bytes = 0, multiprocessors = 0;
  Address grid_workspace = 0;  ///< Of a cooperative launch.
  Address arguments = 0;
  Dim3 cluster, clusters, place_in_cluster;
  std::uint32_t blocks_in_cluster = 1, rank = 0, is_explicit_cluster = 0;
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

/// An instruction whose result is the same in every block: see compile/invariants.hpp.
struct Invariant {
  std::uint32_t pc = 0;
  Handler run = nullptr;  ///< What it does. Its handler in the code does nothing.
};

/// What a kernel does with the proxies through which bulk copies and wgmma see memory.
struct ProxyUse {
  bool fences_shared = false, fences_global = false, fences_tensor_maps = false;
  bool stores_words = false;  ///< It has st.async or red.async, which move less than 16 bytes.
};

struct Program {
  std::vector<Instruction> code;  ///< Ordered so that lanes rejoin if the lowest goes first.
  /// For each of `code`, the PTX that it came from. Null in a function with no instructions.
  std::vector<const ptx::Instruction*> ptx;
  std::vector<Slot> operands;
  std::vector<Invariant> invariants;  ///< Each warp runs them once, in this order.
  std::vector<Routine> routines;      ///< The kernel is the last.
  std::vector<Call> calls;
  std::vector<std::vector<std::uint32_t>> branch_tables;
  std::vector<std::string> unsupported;  ///< What each instruction that cannot run stands for.
  std::vector<Site> sites;
  std::shared_ptr<DebugMap> debug_map;  ///< Null unless ModuleOptions ask for it.

  std::vector<std::byte> constants;
  std::vector<LaunchConstant> launch_constants;
  /// The constants that are shared addresses. Each block of a cluster adds its rank to them.
  std::vector<Slot> shared_addresses;
  std::uint32_t register_bytes = fixed::bytes;
  /// The `target` of a memory instruction is the index of its entry in each core's PatternCache.
  std::uint32_t pattern_cache_entries = 0;
  std::uint32_t watched_registers = 0;  ///< See AccumulatorWatch.

  std::vector<SharedVariable> shared;
  std::vector<std::string> extern_shared_names;  ///< They all stand for the last variable.
  std::uint32_t static_shared_bytes = 0;
  std::vector<FrameRange> local_objects;
  HostSharing host_sharing;

  /// Its blocks can observe each other, so they take turns on one core.
  bool communicates = false;
  /// It may order some threads of a warp, block or grid and not the others, as a fence can.
  bool orders_some_threads = false;
  bool uses_async_proxy = false;  ///< It has a bulk copy, wgmma, st.async or red.async.
  ProxyUse proxies;
  bool uses_ranks = false;     ///< It has mapa or getctarank.
  bool calls_runtime = false;  ///< It calls the device runtime.
  bool queues_work = false;    ///< Among those calls is a launch, a copy or a memset.
  bool pauses = false;         ///< It has a Flow::pause.
  /// Whether it uses volatile accesses as signals in that space. If not, they race as plain ones
  /// do.
  bool signals_in_global = false, signals_in_shared = false;
  bool needs_stack = false, needs_argument_memory = false, needs_grid_workspace = false;
  /// Bit n is set if a store may use the pointer in bytes 8n to 8n+7 of the arguments.
  std::uint64_t written_arguments = ~std::uint64_t{0};
  std::uint64_t read_only_arguments = 0;  ///< The same, for the pointers that ld.global.nc uses.
  /// It has a compare-and-swap or a matrix instruction. Those take whole words, of which a correct
  /// program may have set only a part.
  bool uses_whole_words = false;
  bool needs_old_results = false;  ///< Some instruction has Instruction::needs_old_result.
  bool reads_texels = false;       ///< Some instruction has Instruction::reads_texels.
};

}  // namespace course::sim
