// Branches, calls, barriers and the ways in which a thread ends.

#include "sim/checks/mbarrier_misuse.hpp"
#include "sim/children/calls.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/compile/operands.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/opcodes.hpp"

namespace course::sim {
namespace {

Instruction& emit_flow(Decoder& decoder, Flow flow, const std::vector<Slot>& results,
                       const std::vector<Slot>& sources) {
  decoder.take("uni");
  Instruction& emitted = decoder.emit(nullptr, results, sources);
  emitted.flow = flow;
  emitted.taint_rule = TaintRule::use;
  return emitted;
}

// Targets are labels until the whole function has been emitted.
void decode_bra(Decoder& decoder) {
  if (decoder.operand(0).kind != OperandKind::label) decoder.unsupported();
  emit_flow(decoder, Flow::branch, {}, {}).target = decoder.operand(0).index;
}

void decode_brx(Decoder& decoder) {
  decoder.take("idx");
  std::vector<std::uint32_t> labels;
  for (const ptx::Operand& label : decoder.operand(1).elements) {
    if (label.kind != OperandKind::label) decoder.unsupported();
    labels.push_back(label.index);
  }
  auto& tables = decoder.compiler().program().branch_tables;
  emit_flow(decoder, Flow::indexed_branch, {}, {decoder.source(0, ptx::Type::u32)}).target =
      tables.size();
  tables.push_back(std::move(labels));
}

void decode_call(Decoder& decoder) {
  FunctionCompiler& compiler = decoder.compiler();
  decoder.take("uni");
  const ptx::Operand* results =
      decoder.operand(0).kind == OperandKind::list ? &decoder.operand(0) : nullptr;
  const std::size_t at = results != nullptr ? 1 : 0;
  const ptx::Operand& callee = decoder.operand(at);
  const ptx::Operand* arguments =
      decoder.operand_count() > at + 1 ? &decoder.operand(at + 1) : nullptr;

  Call call{.caller = compiler.builder().routine(compiler.function())};
  std::vector<Slot> pointer;
  if (callee.kind == OperandKind::reg) {
    pointer.push_back(decoder.source(callee, ptx::Type::u64));
  } else if (const auto symbol = compiler.builder().linker().find(callee.name, &compiler.module());
             symbol && symbol->function != nullptr) {
    call.callee = compiler.builder().routine(*symbol->function);
  } else {
    if (emit_library_call(decoder, callee.name, results, arguments)) return;
    if (emit_runtime_call(decoder, callee.name, results, arguments)) return;
    throw CannotDecode{"a call of " + source_name(callee.name) + ", of which there is no PTX"};
  }
  for (const auto& [list, ranges] :
       {std::pair(results, &call.results), std::pair(arguments, &call.arguments)}) {
    if (list == nullptr) continue;
    for (const ptx::Operand& element : list->elements)
      ranges->push_back(compiler.frame_range(element));
  }
  emit_flow(decoder, Flow::call, {}, pointer).target = compiler.program().calls.size();
  compiler.program().calls.push_back(std::move(call));
}

void decode_ret(Decoder& decoder) {
  const bool ends =
      decoder.instruction().opcode == "exit" || decoder.compiler().function().is_kernel;
  emit_flow(decoder, ends ? Flow::exit : Flow::ret, {}, {});
}

void trap(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const unsigned lane = first_lane(lanes);
  const bool in_library = warp.program.sites[warp.site(instruction, lane)].library;
  if (in_library && warp.program.needs_grid_workspace && !warp.core.grid.launch.cooperative) {
    warp.report(instruction, lane, BadSync{BadSync::Why::grid_not_cooperative});
  } else {
    if (warp.awaited) report_abandoned_wait(warp.block, StuckMbarrier::Outcome::trap);
    warp.core.error_output += to_string(warp.program.sites[warp.site(instruction, lane)].location) +
                              ": " + warp.core.grid.launch.kernel->name + " stopped at a trap.\n";
  }
  throw Abort{Fault::trap};
}

void decode_trap(Decoder& decoder) { decoder.emit(trap, {}, {}); }

void sleep(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  constexpr std::uint64_t longest = 1'000'000;
  const std::uint64_t nanoseconds =
      std::min(warp.get(instruction.source(0), first_lane(lanes)), longest);
  if (warp.index == 0)
    warp.block.idle_cycles += nanoseconds * warp.core.grid.launch.clock_khz / 1'000'000;
  warp.polled = true;
}

void decode_nanosleep(Decoder& decoder) {
  decoder.emit(sleep, {}, {decoder.source(0, decoder.take_type())});
}

/// Kernels never overlap here, so one that waits for the one before it has nothing to wait for.
void decode_griddepcontrol(Decoder& decoder) { decoder.take_one_of({"wait", "launch_dependents"}); }

/// Only a profiler would see it.
void decode_pmevent(Decoder& decoder) { decoder.take("mask"); }

/// `__syncwarp` only makes its lanes meet, and the engine sees to that.
void do_nothing(const Instruction&, Registers&, LaneMask) {}

void decode_cluster_barrier(Decoder& decoder) {
  using enum BarrierOptions::Mode;
  BarrierOptions options{.mode = cluster_wait, .aligned = decoder.take("aligned")};
  if (decoder.take("arrive")) {
    options.mode = decoder.take("relaxed") ? cluster_arrive_relaxed : cluster_arrive;
    decoder.take("release");
  } else if (decoder.take("wait")) {
    decoder.take("acquire");
  } else {
    decoder.unsupported();
  }
  decoder.compiler().program().orders_some_threads = true;
  emit_flow(decoder, Flow::barrier, {}, {}).options = std::bit_cast<std::uint32_t>(options);
}

void decode_barrier(Decoder& decoder) {
  using Mode = BarrierOptions::Mode;
  using ptx::Type;
  if (decoder.take("cluster")) return decode_cluster_barrier(decoder);
  if (decoder.take("warp") && decoder.take("sync")) {
    const ptx::Operand& mask = decoder.operand(0);
    decoder.compiler().program().orders_some_threads |=
        mask.kind != OperandKind::integer || static_cast<LaneMask>(mask.bits) != all_lanes;
    decoder.emit_converged(do_nothing, {}, {}, decoder.source(0, Type::b32));
    return;
  }
  decoder.take("cta");
  BarrierOptions options{.aligned =
                             decoder.take("aligned") || decoder.instruction().opcode == "bar"};
  const auto mode = decoder.take_one_of({"sync", "arrive", "popc", "and", "or"});
  if (!mode) decoder.unsupported();
  options.mode = static_cast<Mode>(*mode);
  const std::size_t reduces = decoder.take("red") ? 1 : 0;
  const bool counted = decoder.operand_count() > 1 + 2 * reduces;
  decoder.compiler().program().orders_some_threads |= counted;
  std::vector<Slot> results,
      sources{decoder.source(reduces, Type::u32),
              counted ? decoder.source(reduces + 1, Type::u32) : decoder.constant(0, Type::u32)};
  if (reduces != 0) {
    results.push_back(decoder.result(0, decoder.take_type()));
    sources.push_back(decoder.source(decoder.operand_count() - 1, Type::pred));
  }
  emit_flow(decoder, Flow::barrier, results, sources).options =
      std::bit_cast<std::uint32_t>(options);
}

}  // namespace

void add_control_opcodes(OpcodeTable& table) {
  table.insert({{"bra", decode_bra},
                {"brx", decode_brx},
                {"call", decode_call},
                {"ret", decode_ret},
                {"exit", decode_ret},
                {"trap", decode_trap},
                {"brkpt", decode_trap},
                {"nanosleep", decode_nanosleep},
                {"griddepcontrol", decode_griddepcontrol},
                {"pmevent", decode_pmevent},
                {"bar", decode_barrier},
                {"barrier", decode_barrier}});
}

}  // namespace course::sim
