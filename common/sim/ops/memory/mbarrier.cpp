// Barriers in shared memory, which cuda::barrier and cuda::pipeline are made of.

#include "sim/ops/memory/mbarrier.hpp"

#include <utility>

#include "sim/checks/mbarrier_misuse.hpp"
#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/memory/opcodes.hpp"

namespace course::sim {
namespace {

/// An mbarrier in the shared memory of some block of the cluster.
class MbarrierAt {
 public:
  MbarrierAt(const Warp& warp, AccessGroup group, unsigned lane)
      : owner_(warp.block.owner_of(group.region())),
        region_(group.region()),
        offset_(group.offset(lane)) {}

  [[nodiscard]] Mbarrier& state() const {
    return *reinterpret_cast<Mbarrier*>(region_.data + offset_);
  }
  [[nodiscard]] std::uint32_t address() const { return region_.address + offset_; }
  [[nodiscard]] Block& owner() const { return owner_; }
  [[nodiscard]] MbarrierHistory& history() const { return owner_.mbarriers[address()]; }
  /// The counter that the milestones of its copies refer to.
  [[nodiscard]] std::uint64_t counter() const {
    return milestone::of_mbarrier(owner_.happens_before.turn(), region_.first + offset_);
  }

  /// Arrivals release their clocks at its first word. The end of a phase forwards them to its
  /// second word, where waits acquire them. So a wait gains nothing from the phase after its own.
  [[nodiscard]] SignalPlace arrivals() const { return signal_place(region_, offset_); }
  [[nodiscard]] SignalPlace completed_phases() const { return signal_place(region_, offset_ + 4); }

  /// Ends the phase if it has all its arrivals and bytes, and says whether it has.
  bool advance_if_done() const {
    Mbarrier& barrier = state();
    if (barrier.pending != 0 || barrier.bytes != 0) return false;
    barrier.pending = barrier.expected;
    barrier.phase ^= 1;
    MbarrierHistory& past = history();
    ++past.phases;
    past.announced_before = std::exchange(past.announced, 0);
    past.delivered = 0;
    past.long_wait.reset();
    owner_.happens_before.forward(arrivals(), completed_phases());
    return true;
  }

  /// Lets copies arrive, the oldest first, until the phase ends. None does while arrivals are
  /// missing, so each lands as late as it can.
  void land_copies() const {
    while (state().pending == 0) {
      const std::unique_ptr<AsyncOperation> copy = owner_.pending.take_oldest(address());
      if (copy == nullptr) return;
      copy->complete(owner_.warp(0), copy->lanes);
      ++owner_.core.changes;
      MbarrierHistory& past = history();
      past.delivered += copy->counted_bytes;
      state().bytes -= copy->counted_bytes;
      HappensBefore& happens_before = owner_.happens_before;
      happens_before.release_at(arrivals(), copy->past);
      happens_before.release_at(arrivals(), owner_.core.checks.clocks.factory.of_warp(
                                                counter(), 0, {++past.copies_landed}));
      if (advance_if_done()) return;
    }
  }

 private:
  Block& owner_;
  const Region& region_;
  const std::uint32_t offset_;
};

void check_mbarrier_access(Warp& warp, const Instruction& instruction, AccessGroup group) {
  check_used(warp, instruction, group);
  check_access(warp, instruction, group, AccessKind::atomic);
}

enum class MbarrierVariant : std::uint8_t {
  plain,
  drops,
  by_parity,
  expects_bytes,
  expects_and_arrives
};

/// Calls `visit(barrier, lanes)` for each run of lanes that name the same mbarrier.
template <class Visit>
void for_each_run_at_mbarrier(const Instruction& instruction, Warp& warp, LaneMask lanes,
                              std::optional<SignalAccess> write, Visit visit) {
  for (AddressResolver resolver(
           warp, instruction,
           {instruction.source(0), memory_options(instruction).space, Operation::atomic, 8}, lanes);
       resolver.next();) {
    const AccessGroup& group = resolver.group;
    check_mbarrier_access(warp, instruction, group);
    if (write) write_signals(warp, group, group.lanes(), *write);
    const LaneMask repeating = group.pattern->repeating;
    for_each_lane(group.lanes() & ~repeating, [&](unsigned lane) {
      const unsigned count = 1 + std::countr_one(repeating >> lane >> 1);
      visit(MbarrierAt(warp, group, lane), all_lanes >> (warp_size - count) << lane);
    });
  }
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
}

/// Calls `visit(barrier, lane)` for each lane.
template <class Visit>
void for_each_mbarrier(const Instruction& instruction, Warp& warp, LaneMask lanes,
                       std::optional<SignalAccess> write, Visit visit) {
  for_each_run_at_mbarrier(instruction, warp, lanes, write,
                           [&](const MbarrierAt& barrier, LaneMask run) {
                             for_each_lane(run, [&](unsigned lane) { visit(barrier, lane); });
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

void note_pass(const Warp& warp, const Instruction& instruction, const MbarrierAt& barrier,
               LaneMask lanes) {
  MbarrierHistory& history = barrier.history();
  MbarrierHistory::Pass& pass = history.passes[warp.index];
  const bool is_stale =
      history.phases == 0 || (pass.phases == history.phases && (pass.lanes & lanes) != 0);
  if (pass.phases != history.phases) pass.lanes = 0;
  pass.site = warp.site(instruction, first_lane(lanes));
  pass.lanes |= lanes;
  pass.phases = history.phases;
  pass.copies_begun = history.copies_begun;
  if (is_stale) pass.stale_site = pass.site;
}

void test_mbarrier(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const MemoryOptions options = memory_options(instruction);
  const LaneMask odd = awaiting_odd_phase(instruction, warp);
  const auto test = [&](const MbarrierAt& barrier, LaneMask run) {
    const LaneMask over = run & (barrier.state().phase != 0 ? ~odd : odd);
    warp.set_predicate(instruction.result(), run, over);
    if (over != 0) {
      warp.awaited.reset();
      if (warp.program.uses_async_proxy) note_pass(warp, instruction, barrier, over);
      warp.block.happens_before.read_signal(warp.index, over, barrier.completed_phases(),
                                            {.scope = options.scope, .orders = options.acquires});
    }
    if (over == run) return;
    warp.polled = warp.must_wait = true;
    const bool goes_on = warp.awaited && warp.awaited->changes == warp.core.changes;
    warp.awaited = {barrier.address(), warp.actor(instruction, first_lane(run & ~over)),
                    warp.core.changes, goes_on ? warp.awaited->tries + 1 : 1};
    constexpr std::uint64_t many_tries = 64;
    if (warp.awaited->tries == many_tries) barrier.history().long_wait = warp.awaited->actor;
    // This try has failed, so a program that does not try again goes on without its bytes.
    barrier.land_copies();
  };
  for_each_run_at_mbarrier(instruction, warp, lanes, std::nullopt, test);
}

/// A thread that announces a second phase while the first still waits for its copies faults on a
/// GPU only if those are late. So they land here, and the run goes on to show what the next copy
/// does.
void check_for_early_announcement(const Actor& actor, const MbarrierAt& barrier) {
  const std::optional<Actor>& earlier = barrier.history().announcer;
  if (barrier.state().pending != 0 || !earlier || earlier->block != actor.block ||
      earlier->thread != actor.thread)
    return;
  report_excess_arrival(barrier.owner(), barrier.address(), actor,
                        {.count = 1, .is_repeated = true});
  barrier.land_copies();
}

void count_bytes(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const auto variant = static_cast<MbarrierVariant>(memory_options(instruction).operation);
  const bool expects = variant != MbarrierVariant::plain;
  ++warp.core.changes;
  for_each_mbarrier(instruction, warp, lanes, SignalAccess{.orders = !expects, .continues = true},
                    [&](const MbarrierAt& barrier, unsigned lane) {
                      const std::uint64_t bytes = warp.get(instruction.source(1), lane);
                      MbarrierHistory& history = barrier.history();
                      if (variant == MbarrierVariant::expects_and_arrives) {
                        check_for_early_announcement(warp.actor(instruction, lane), barrier);
                        history.announcer = warp.actor(instruction, lane);
                      }
                      (expects ? history.announced : history.delivered) += bytes;
                      (expects ? history.announced_at : history.copied_at) =
                          warp.site(instruction, lane);
                      barrier.state().bytes += expects ? bytes : -bytes;
                      barrier.advance_if_done();
                    });
}

/// Follows the store that initializes an mbarrier.
void start_history(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  for_each_lane(lanes, [&](unsigned lane) {
    MbarrierHistory& history = warp.block.mbarriers[warp.get(instruction.source(0), lane)];
    const std::uint64_t count = warp.get(instruction.source(1), lane);
    history = {.init_site = warp.site(instruction, lane),
               .has_bad_count = count == 0 || count > largest_mbarrier_count,
               .copies_begun = history.copies_begun,
               .copies_landed = history.copies_landed};
  });
}

/// Emits code that tells an mbarrier to wait for that many bytes more, or that they have come.
void emit_byte_count(Decoder& decoder, const ptx::Operand& barrier, Space space, Slot bytes,
                     MbarrierVariant variant) {
  MemoryOptions options{.space = space};
  options.operation = static_cast<std::uint8_t>(variant);
  emit_access(decoder, count_bytes, {}, decode_address(decoder, barrier, space), {bytes}, options);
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
    const Slot count = decoder.source(1, Type::u32);
    decoder.emit(make_mbarrier, {state}, {count});
    const Pointer barrier = decode_pointer(decoder, 0);
    emit_store(decoder, {state}, Type::b64, barrier);
    decoder.emit(start_history, {}, {barrier.address, count});
    return;
  }
  const bool relaxed = decoder.has("relaxed");
  const bool has_scope = decoder.has("cta") || decoder.has("cluster");
  MemoryOptions options = take_memory_modifiers(decoder);
  if (!has_scope) options.scope = Scope::block;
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
    const MbarrierVariant variant = *transfer != 0 ? MbarrierVariant::plain
                                    : first == 0   ? MbarrierVariant::expects_bytes
                                                   : MbarrierVariant::expects_and_arrives;
    emit_byte_count(decoder, decoder.operand(first), options.space,
                    decoder.source(first + 1, Type::u32), variant);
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
  const SignalAccess write{.scope = memory_options(instruction).scope,
                           .orders = memory_options(instruction).releases,
                           .continues = true};
  ++warp.core.changes;
  for_each_mbarrier(instruction, warp, lanes, write, [&](const MbarrierAt& at, unsigned lane) {
    Mbarrier& barrier = at.state();
    const std::uint64_t count = warp.get(instruction.source(1), lane);
    warp.set(instruction.result(), lane, std::bit_cast<std::uint64_t>(barrier));
    if (count > barrier.pending) {
      report_excess_arrival(at.owner(), at.address(), warp.actor(instruction, lane),
                            {.count = static_cast<std::uint32_t>(count)});
      throw Abort{Fault::trap};
    }
    if (drops) barrier.expected -= count;
    barrier.pending -= count;
    at.advance_if_done();
  });
}

bool attach_to_mbarrier(Warp& warp, AsyncOperation& operation, std::uint32_t address) {
  const unsigned lane = first_lane(operation.lanes);
  AddressResolver resolver(
      warp, operation.instruction,
      request_for_library(warp, lane, shared_window + address, Operation::atomic, sizeof(Mbarrier)),
      operation.lanes);
  if (!resolver.next()) return false;
  check_mbarrier_access(warp, operation.instruction, resolver.group);
  const MbarrierAt barrier(warp, resolver.group, lane);
  MbarrierHistory& history = barrier.history();
  history.copied_at = operation.access.actor.site;
  operation.access.barrier = barrier.address();
  operation.access.done = {barrier.counter(), history.copies_begun++, 0};
  return true;
}

void add_mbarrier_opcodes(OpcodeTable& table) { table["mbarrier"] = decode_mbarrier; }

}  // namespace course::sim
