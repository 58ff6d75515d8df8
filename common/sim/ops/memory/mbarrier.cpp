// Barriers in shared memory, which cuda::barrier and cuda::pipeline are made of.

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/machine/break_rule.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/memory/opcodes.hpp"

namespace course::sim {
namespace {

/// Arrivals release their clocks at an mbarrier's first word. The end of a phase forwards them to
/// its second word, where waits acquire them. So a wait gains nothing from the phase after its own.
SignalPlace completed_phases(AccessGroup group, unsigned lane) {
  return signal_place(group.region(), group.offset(lane) + 4);
}

void advance_if_done(Mbarrier& barrier, Warp& warp, AccessGroup group, unsigned lane) {
  if (barrier.pending != 0 || barrier.bytes != 0) return;
  barrier.pending = barrier.expected;
  barrier.phase ^= 1;
  warp.block.happens_before.forward(signal_place(group.region(), group.offset(lane)),
                                    completed_phases(group, lane));
}

enum class MbarrierVariant : std::uint8_t { plain, drops, by_parity, expects_bytes };

/// Calls `visit(barrier, group, lanes)` for each run of lanes that name the same mbarrier.
template <class Visit>
void for_each_run_at_mbarrier(const Instruction& instruction, Warp& warp, LaneMask lanes,
                              std::optional<SignalAccess> write, Visit visit) {
  for (AddressResolver resolver(
           warp, instruction,
           {instruction.source(0), memory_options(instruction).space, Operation::atomic, 8}, lanes);
       resolver.next();) {
    const AccessGroup& group = resolver.group;
    check_used(warp, instruction, group);
    check_access(warp, instruction, group, AccessKind::atomic);
    if (write) write_signals(warp, group, group.lanes(), *write);
    const LaneMask repeating = group.pattern->repeating;
    for_each_lane(group.lanes() & ~repeating, [&](unsigned lane) {
      const unsigned count = 1 + std::countr_one(repeating >> lane >> 1);
      visit(*reinterpret_cast<Mbarrier*>(group.region().data + group.offset(lane)), group,
            all_lanes >> (warp_size - count) << lane);
    });
  }
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
}

/// Calls `visit(barrier, group, lane)` for each lane.
template <class Visit>
void for_each_mbarrier(const Instruction& instruction, Warp& warp, LaneMask lanes,
                       std::optional<SignalAccess> write, Visit visit) {
  for_each_run_at_mbarrier(
      instruction, warp, lanes, write, [&](Mbarrier& barrier, AccessGroup group, LaneMask run) {
        for_each_lane(run, [&](unsigned lane) { visit(barrier, group, lane); });
      });
}

/// The lanes that wait for a phase whose number is odd.
LaneMask awaiting_odd_phase(const Instruction& instruction, const Warp& warp) {
  if (static_cast<MbarrierVariant>(memory_options(instruction).operation) ==
      MbarrierVariant::by_parity) {
    const auto* parities = warp.read<std::uint32_t>(instruction.source(1));
    return lanes_where([&](unsigned lane) { return (parities[lane] & 1) != 0; });
  }
  const auto odd = std::bit_cast<std::uint64_t>(Mbarrier{0, 0, 1});
  const auto* tokens = warp.read<std::uint64_t>(instruction.source(1));
  return lanes_where([&](unsigned lane) { return (tokens[lane] & odd) != 0; });
}

void test_mbarrier(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const LaneMask odd = awaiting_odd_phase(instruction, warp);
  for_each_run_at_mbarrier(instruction, warp, lanes, std::nullopt,
                           [&](const Mbarrier& barrier, AccessGroup group, LaneMask run) {
                             const LaneMask over = run & (barrier.phase != 0 ? ~odd : odd);
                             warp.set_predicate(instruction.result(), run, over);
                             if (over != run) warp.polled = warp.must_wait = true;
                             if (over == 0) return;
                             warp.block.happens_before.read_signal(
                                 warp.index, over, completed_phases(group, first_lane(run)),
                                 {.orders = memory_options(instruction).acquires});
                           });
}

void count_bytes(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const bool expects = static_cast<MbarrierVariant>(memory_options(instruction).operation) ==
                       MbarrierVariant::expects_bytes;
  ++warp.core.changes;
  for_each_mbarrier(instruction, warp, lanes, SignalAccess{.orders = !expects, .continues = true},
                    [&](Mbarrier& barrier, AccessGroup group, unsigned lane) {
                      const std::uint64_t bytes = warp.get(instruction.source(1), lane);
                      barrier.bytes += expects ? bytes : -bytes;
                      advance_if_done(barrier, warp, group, lane);
                    });
}

void make_mbarrier(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const auto count = static_cast<std::uint32_t>(registers.get(instruction.source(0), lane));
    registers.set(instruction.result(), lane,
                  std::bit_cast<std::uint64_t>(Mbarrier{count, count, 0}));
  });
}

void pending_count(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    registers.set(instruction.result(), lane,
                  std::bit_cast<Mbarrier>(registers.get(instruction.source(0), lane)).pending);
  });
}

void decode_mbarrier(Decoder& decoder) {
  using ptx::Type;
  decoder.take_type();
  if (decoder.take("init")) {
    const Slot state = decoder.temporary(Type::b64);
    decoder.emit(make_mbarrier, {state}, {decoder.source(1, Type::u32)});
    return emit_store(decoder, {state}, Type::b64, decode_pointer(decoder, 0));
  }
  const bool relaxed = decoder.has("relaxed");
  MemoryOptions options = take_memory_modifiers(decoder);
  options.acquires = options.releases = !relaxed;
  decoder.compiler().program().orders_some_threads = true;
  if (decoder.take("inval")) return;
  if (decoder.take("pending_count")) {
    decoder.emit(pending_count, {decoder.result(0, Type::u32)}, {decoder.source(1, Type::b64)});
    return;
  }
  const auto transfer = decoder.take_one_of({"expect_tx", "complete_tx"});
  if (transfer) {
    const std::size_t first = decoder.has("arrive") || decoder.has("arrive_drop") ? 1 : 0;
    emit_byte_count(decoder, decoder.operand(first), options.space,
                    decoder.source(first + 1, Type::u32), *transfer == 0);
    if (first == 0) return;
  }
  const Displaced address = decode_address(decoder, decoder.operand(1), options.space);
  if (decoder.take_one_of({"test_wait", "try_wait"})) {
    const bool by_parity = decoder.take("parity");
    if (by_parity) options.operation = static_cast<std::uint8_t>(MbarrierVariant::by_parity);
    emit_access(decoder, test_mbarrier, {decoder.result(0, Type::pred)}, address,
                {decoder.source(2, by_parity ? Type::u32 : Type::b64)}, options);
    return;
  }
  const auto arrival = decoder.take_one_of({"arrive", "arrive_drop"});
  if (!arrival) decoder.unsupported();
  options.operation = *arrival;
  decoder.take("noComplete");
  const Slot count = decoder.operand_count() > 2 && !transfer ? decoder.source(2, Type::u32)
                                                              : decoder.constant(1, Type::u32);
  emit_access(decoder, arrive_at_mbarrier, {decoder.result(0, Type::b64)}, address, {count},
              options);
}

}  // namespace

void arrive_at_mbarrier(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const bool drops =
      static_cast<MbarrierVariant>(memory_options(instruction).operation) == MbarrierVariant::drops;
  const SignalAccess write{.orders = memory_options(instruction).releases, .continues = true};
  ++warp.core.changes;
  for_each_mbarrier(instruction, warp, lanes, write,
                    [&](Mbarrier& barrier, AccessGroup group, unsigned lane) {
                      const std::uint64_t count = warp.get(instruction.source(1), lane);
                      warp.set(instruction.result(), lane, std::bit_cast<std::uint64_t>(barrier));
                      if (count > barrier.pending) {
                        break_rule(warp, instruction, lane,
                                   {Rule::mbarrier_arrivals, static_cast<std::int64_t>(count),
                                    static_cast<std::int64_t>(barrier.pending)},
                                   Fault::trap);
                      }
                      if (drops) barrier.expected -= count;
                      barrier.pending -= count;
                      advance_if_done(barrier, warp, group, lane);
                    });
}

void emit_byte_count(Decoder& decoder, const ptx::Operand& barrier, Space space, Slot bytes,
                     bool expects) {
  MemoryOptions options{.space = space};
  if (expects) options.operation = static_cast<std::uint8_t>(MbarrierVariant::expects_bytes);
  emit_access(decoder, count_bytes, {}, decode_address(decoder, barrier, space), {bytes}, options);
}

void add_mbarrier_opcodes(OpcodeTable& table) { table["mbarrier"] = decode_mbarrier; }

}  // namespace course::sim
