/// @file
/// A kernel's SASS, reduced to what decides its time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/activity.hpp"

namespace course::estimate {

/// What an instruction is, as far as its cost goes.
enum class Kind : std::uint8_t {
  other,  ///< It takes an issue slot and no more.
  fp32,
  half,
  multiply,  ///< Of integers, which only half of the float pipe can do.
  integer,
  fp64,
  special,
  tensor,
  special_register,
  constant_load,
  load,  ///< From global or shared memory, as its PTX instruction's requests show.
  store,
  atomic,
  compare_and_swap,
  async_copy,
  bulk_copy,
  texture,
  local_load,
  local_store,
  shuffle,
  vote,
  barrier,
  fence,
  commit_copies,
  wait_for_copies,
  wait_for_wgmma,
  try_wait,  ///< It asks whether an mbarrier's phase has ended.
  reconverge,
  branch,
  call,
  exit,  ///< It ends the thread, or returns.
  cluster_barrier,
};

constexpr bool accesses_memory(Kind kind) {
  return kind >= Kind::load && kind <= Kind::local_store;
}

struct MachineInstruction {
  std::string opcode;
  Kind kind = Kind::other;
  int ptx_line = 0;  ///< 0 in a subroutine of ptxas's own, such as the slow path of a division.
  bool is_predicated = false;
  std::optional<std::size_t> target;  ///< The index at which a branch or a call goes on.
  std::uint32_t lane_bytes = 4;       ///< The width of an access, or of a product.
  bool merges_lanes = false;    ///< It is an atomic that counts the lanes at each address at once.
  bool reads_shared_a = false;  ///< It is a wgmma whose first matrix is not in registers.
  /// The groups of copies or products that a wait leaves under way.
  std::uint32_t groups_left = 0;

  // ptxas plans each warp's timing, and writes its plan into every instruction.
  std::uint32_t stall = 1;                  ///< Cycles until the warp's next instruction.
  std::optional<std::uint32_t> scoreboard;  ///< The one that its result arrives at.
  std::uint32_t waits_for = 0;              ///< A bit for each scoreboard.
};

inline constexpr unsigned scoreboard_count = 6;

using MachineCode = std::vector<MachineInstruction>;

/// The kernels of a cubin that ptxas built with -lineinfo for sm_70 or later, by their symbols.
/// Runs nvdisasm, and throws binary::Error if that fails.
std::map<std::string, MachineCode> read_machine_code(std::string_view cubin);

/// Whether it calls a function that is not part of it: through a pointer, or in a debug build.
bool calls_other_code(const MachineCode& code);

/// What a PTX instruction most likely becomes. Nothing if ptxas is likely to leave it out.
std::optional<Kind> guess_kind(const sim::InstructionActivity& ptx);

/// A stand-in where there is no SASS: about one instruction for each of the PTX, and no branches.
MachineCode guess_machine_code(const sim::Activity& activity);

/// "ld" for "ld.global.f32".
std::string_view opcode_of(const sim::InstructionActivity& instruction);
bool has_modifier(const sim::InstructionActivity& instruction, std::string_view modifier);

}  // namespace course::estimate
