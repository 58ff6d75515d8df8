/// @file
/// The interface through which a profiler, a tracer or a debugger watches a launch.
///
/// Derive from Observer, and put a pointer to it in Launch::observers. Events are about whole
/// warps, so there is one virtual call for each warp and never one for each thread.
#pragma once

#include <cstdint>

#include "sim/sample.hpp"
#include "sim/shadow/mistakes.hpp"

namespace course::sim {

class Block;
class Warp;

using BlockEnding = SampledBlock::Ending;

/// A block's own barriers have the numbers below this one.
inline constexpr unsigned cluster_barrier = 16;

/// Each event is a call on the host thread that runs the block, which waits for it to return. So an
/// observer may block, as a debugger does at a breakpoint. If it throws, the launch ends and
/// sim::run throws the same exception. The arguments last only until the call returns.
class Observer {
 public:
  /// An observer that needs less leaves more of the simulator's fast paths in use.
  struct Needs {
    bool instructions = true;  ///< It wants on_instruction().
    bool accesses = true;      ///< It wants on_access(), on_bulk_copy() and on_bad_access().
    bool one_core = true;      ///< The whole launch is to run on the thread that called sim::run.
    bool stretches = false;    ///< It wants on_stretch().
  };

  virtual ~Observer() = default;

  [[nodiscard]] virtual Needs needs() const { return {}; }

  /// Gives the observer for a further core that joins the launch. This lets an observer that does
  /// not need `one_core` keep separate state for each core; otherwise it must be thread-safe. It is
  /// called on the thread that called sim::run.
  virtual Observer& for_another_core() { return *this; }

  /// The block's warps are at the start of the kernel. Several blocks can be under way on one core,
  /// and those of a cluster start together.
  virtual void on_block_start(const Block& /*block*/) {}
  /// Only in a sampled launch can a block end without having finished. A fault that aborts the
  /// launch ends its blocks without this event.
  virtual void on_block_end(const Block& /*block*/, BlockEnding /*ending*/) {}

  /// The `active` lanes have reached an instruction, and `executing` are those that pass its guard.
  /// It has not run yet. It is an element of `warp.program.code`, so its index there is the pc.
  virtual void on_instruction(const Warp& /*warp*/, const Instruction& /*instruction*/,
                              LaneMask /*active*/, LaneMask /*executing*/) {}

  /// The `active` lanes have gone through the instructions from pc `begin` up to `end`, without a
  /// jump. This counts the same instructions as on_instruction(), at far less cost.
  virtual void on_stretch(const Warp& /*warp*/, std::uint32_t /*begin*/, std::uint32_t /*end*/,
                          LaneMask /*active*/) {}
  /// A warp starts its quarter of a wgmma, which is this many floating-point operations. It goes to
  /// the observers of instructions.
  virtual void on_wgmma(const Warp& /*warp*/, const Instruction& /*instruction*/,
                        std::uint64_t /*flops*/) {}

  /// Lanes are about to make a valid access to one region of memory. An instruction whose lanes go
  /// to several regions has an event for each. Passing a call's arguments is not an access.
  virtual void on_access(const Warp& /*warp*/, const Instruction& /*instruction*/,
                         const Request& /*request*/, AccessGroup /*group*/) {}
  /// A bulk copy that this instruction started reads or writes adjacent bytes of global memory: one
  /// row of its box. A reduction is Operation::atomic. The copy has no on_access() events.
  virtual void on_bulk_copy(const Warp& /*warp*/, const Instruction& /*instruction*/,
                            Operation /*operation*/, Address /*global*/, std::uint32_t /*bytes*/) {}
  /// One lane has a bad address, and its access is not made.
  virtual void on_bad_access(const Warp& /*warp*/, unsigned /*lane*/, const BadAccess& /*access*/) {
  }

  /// A lane is about to free a block of the heap.
  virtual void on_free(const Warp& /*warp*/, const Instruction& /*instruction*/, unsigned /*lane*/,
                       Allocation& /*block*/) {}

  /// One of the block's barriers opens. `warps` has a bit for each warp that waits at it. The
  /// cluster's barrier has the number `cluster_barrier`, and an event for each block that waits.
  virtual void on_barrier(const Block& /*block*/, unsigned /*barrier*/, std::uint32_t /*warps*/) {}
};

}  // namespace course::sim
