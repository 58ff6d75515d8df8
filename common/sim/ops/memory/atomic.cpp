#include "sim/ops/memory/atomic.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "sim/checks/races.hpp"
#include "sim/checks/taint_propagation.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/arithmetic/opcodes.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/memory/opcodes.hpp"
#include "sim/ops/memory/ordering.hpp"
#include "sim/ops/memory/peek.hpp"
#include "sim/ops/memory/subword_atomic.hpp"
#include "sim/shadow/spin_lock.hpp"

namespace course::sim {
namespace {

template <class T>
[[gnu::always_inline]] inline T combine(AtomicOperation operation, ptx::Type type, bool in_shared,
                                        T old, T b, T c) {
  using enum AtomicOperation;
  using Signed = std::make_signed_t<T>;
  if (type >= ptx::Type::f16 && operation <= max)
    return static_cast<T>(
        atomic_float(static_cast<AtomicFloat>(operation), type, in_shared, old, b));
  const bool less = type == ptx::Type::s32 || type == ptx::Type::s64
                        ? static_cast<Signed>(old) < static_cast<Signed>(b)
                        : old < b;
  switch (operation) {
    case add:
      return old + b;
    case min:
      return less ? old : b;
    case max:
      return less ? b : old;
    case bit_and:
      return old & b;
    case bit_or:
      return old | b;
    case bit_xor:
      return old ^ b;
    case inc:
      return less ? old + 1 : 0;
    case dec:
      return old == 0 || old > b ? b : old - 1;
    case exch:
      return b;
    case cas:
      return old == b ? c : old;
  }
  return old;
}

/// Whether host threads may be making atomics of their own on the region while the kernel runs.
bool is_shared_with_host(const Region& region, const Warp& warp) {
  return region.place.space == Space::global && region.place.allocation->adopted &&
         warp.program.host_sharing.has_system_atomics;
}

/// Applies the operation for one lane after another, and returns those that changed memory.
template <class T>
LaneMask apply(const Instruction& instruction, Warp& warp, AccessGroup group) {
  const MemoryOptions options = memory_options(instruction);
  const auto operation = static_cast<AtomicOperation>(options.operation);
  const Region& region = group.region();
  const bool in_shared = region.place.space == Space::shared;
  const bool locking = region.place.space == Space::global && warp.core.grid.parallel;
  const bool host_shares = is_shared_with_host(region, warp);
  LaneMask changed = 0;
  for (unsigned part = 0; part < instruction.results; ++part) {
    const auto *b = warp.read<T>(instruction.source(1 + part)),
               *c = warp.read<T>(instruction.source(instruction.sources - 1U));
    auto* results = warp.write<T>(instruction.result(part));
    const auto lock_of = [&](unsigned lane) {
      return &warp.core.grid.atomic_lock(region.address + group.offset(lane));
    };
    for (LaneMask left = group.lanes(); left != 0;) {
      bool* const flag = lock_of(first_lane(left));
      const SpinLock lock(*flag, locking);
      for (; left != 0 && (!locking || lock_of(first_lane(left)) == flag); left &= left - 1) {
        const unsigned lane = first_lane(left);
        T& target = reinterpret_cast<T*>(region.data + group.offset(lane))[part];
        T old = target, updated = 0;
        do {
          updated = combine<T>(operation, options.type, in_shared, old, b[lane], c[lane]);
        } while (host_shares && !std::atomic_ref(target).compare_exchange_weak(old, updated));
        if (!host_shares) target = updated;
        results[lane] = old;
        changed |= LaneMask{updated != old} << lane;
      }
    }
  }
  return changed;
}

/// The commonest atomic by far: a 32-bit integer add whose result nobody wants.
LaneMask add_words(const Instruction& instruction, Warp& warp, AccessGroup group) {
  const std::uint32_t* values = warp.read<std::uint32_t>(instruction.source(1));
  if (is_shared_with_host(group.region(), warp))
    return apply<std::uint32_t>(instruction, warp, group);
  std::byte* data = warp.core.sums.target(group.region());
  if (data == nullptr) return apply<std::uint32_t>(instruction, warp, group);
  const auto word = [&](unsigned lane) {
    return reinterpret_cast<std::uint32_t*>(data + group.offset(lane));
  };
  if (group.is_one_run()) {
    std::uint32_t* run = word(0);
    for_each_vector([&](unsigned lane) {
      store_u32x8(run + lane, load_u32x8(run + lane) + load_u32x8(values + lane));
    });
  } else if (group.lanes() == all_lanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < warp_size; ++lane) *word(lane) += values[lane];
  } else {
    for_each_lane(group.lanes(), [&](unsigned lane) { *word(lane) += values[lane]; });
  }
  return group.lanes() & lanes_where([&](unsigned lane) { return values[lane] != 0; });
}

/// atom.cas.b128, which compares both halves before it replaces either.
LaneMask swap_wide(const Instruction& instruction, Warp& warp, AccessGroup group) {
  LaneMask changed = 0;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    using Halves = std::array<std::uint64_t, 2>;
    const auto source = [&](unsigned first) {
      return Halves{warp.get(instruction.source(first), lane),
                    warp.get(instruction.source(first + 1), lane)};
    };
    Halves& target = *reinterpret_cast<Halves*>(group.region().data + group.offset(lane));
    const Halves old = target;
    if (old == source(1)) target = source(3);
    if (old != target) changed |= lane_bit(lane);
    for (unsigned half = 0; half < 2; ++half) warp.set(instruction.result(half), lane, old[half]);
  });
  return changed;
}

bool only_adds(MemoryOptions options) {
  return static_cast<AtomicOperation>(options.operation) == AtomicOperation::add &&
         !options.result_used && (options.type == ptx::Type::u32 || options.type == ptx::Type::s32);
}

/// Returns the lanes that changed memory.
LaneMask update(const Instruction& instruction, Warp& warp, AccessGroup group) {
  const MemoryOptions options = memory_options(instruction);
  if (only_adds(options)) return add_words(instruction, warp, group);
  if (static_cast<AtomicOperation>(options.operation) == AtomicOperation::cas &&
      instruction.results == 2)
    return swap_wide(instruction, warp, group);
  const std::uint32_t bytes = group.bytes() / instruction.results;
  return bytes == 4   ? apply<std::uint32_t>(instruction, warp, group)
         : bytes == 8 ? apply<std::uint64_t>(instruction, warp, group)
                      : apply<std::uint16_t>(instruction, warp, group);
}

void pass_clocks(const Instruction& instruction, Warp& warp, AccessGroup group, LaneMask changed,
                 bool is_tested) {
  using enum AtomicOperation;
  const MemoryOptions options = memory_options(instruction);
  const SignalAccess write{.scope = options.scope, .orders = options.releases, .continues = true};
  if (!options.result_used) {
    if (warp.block.happens_before.writing_matters(write))
      write_signals(warp, group, group.lanes(), write);
    return;
  }
  const auto operation = static_cast<AtomicOperation>(options.operation);
  const bool counts = operation == add || operation == inc || operation == dec;
  // A failed attempt to take a lock releases nothing.
  const LaneMask writing = operation == cas || operation == exch ? changed : group.lanes();
  // A thread that never tests the result only happens to have seen the latest value.
  // And a lane has not seen it if the next one went on to change it.
  const LaneMask overtaken = (group.pattern->repeating & changed) >> 1;
  if (is_tested)
    note_observed(warp, instruction, group, group.lanes() & ~overtaken, !counts || changed == 0);
  if (!warp.block.happens_before.writing_matters(write)) return;
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const SignalAccess read{.scope = options.scope,
                            .orders = options.acquires,
                            .is_ticket = counts && !options.acquires && (changed >> lane & 1) != 0};
    read_signals(warp, group, lane_bit(lane), read);
    write_signals(warp, group, writing & lane_bit(lane), write);
  });
}

void update_checked(const Instruction& instruction, Warp& warp, AccessGroup group, bool is_tested) {
  const MemoryOptions options = memory_options(instruction);
  const auto operation = static_cast<AtomicOperation>(options.operation);
  const bool may_be_unset = may_be_unwritten(group.region());
  if (may_be_unset && (operation != AtomicOperation::exch || options.result_used))
    check_used(warp, instruction, group);
  check_access(warp, instruction, group, atomic_kind(options, operation == AtomicOperation::cas));
  const LaneMask changed = update(instruction, warp, group);
  if (may_be_unset) note_written(group);
  warp.core.changes += changed != 0 ? 1 : 0;
  if (group.region().place.space == Space::global) warp.block.signalled = true;
  if (options.result_used && changed != group.lanes()) warp.polled = true;
  pass_clocks(instruction, warp, group, changed, is_tested);
}

void run_atomic(const Instruction& instruction, Warp& warp, LaneMask lanes, bool is_tested) {
  const MemoryOptions options = memory_options(instruction);
  if (warp.taint.any()) {
    for (unsigned source = 1; source < instruction.sources; ++source)
      check_taint(warp, instruction, instruction.source(source), lanes);
  }

  const Request request{
      .address = instruction.source(0),
      .space = options.space,
      .operation = Operation::atomic,
      .bytes = static_cast<std::uint32_t>(ptx::size_of(options.type)) * instruction.results,
      .only_adds = only_adds(options)};
  AddressResolver resolver(warp, instruction, request, lanes);
  while (resolver.next()) update_checked(instruction, warp, resolver.group, is_tested);
  if (warp.taint.any()) warp.taint.clear_results(instruction, lanes);
  for_each_lane(resolver.rejected, [&](unsigned lane) { warp.set(instruction.result(), lane, 0); });
}

template <bool IsTested>
void atomic(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  run_atomic(instruction, warp_of(registers), lanes, IsTested);
}

void decode_atomic(Decoder& decoder) {
  const bool returns = decoder.instruction().opcode == "atom";
  MemoryOptions options = take_memory_modifiers(decoder);
  const std::optional<AtomicOperation> found = take_atomic_operation(decoder);
  decoder.take("noftz");
  decoder.take_one_of({"v2", "v4", "v8"});
  options.type = decoder.take("b128") ? ptx::Type::b64 : decoder.take_type();
  if (!found || ptx::size_of(options.type) < 2 || ptx::size_of(options.type) > 8)
    decoder.unsupported();
  const AtomicOperation operation = *found;
  options.operation = static_cast<std::uint8_t>(operation);
  options.result_used =
      returns && decoder.compiler().dataflow().result_is_used(decoder.instruction());
  // The outcome of these depends on the order of the blocks. Keeping the kernel on one core makes
  // that order the same on every machine.
  if (options.space != Space::shared &&
      (options.result_used || options.releases || operation >= AtomicOperation::exch)) {
    decoder.compiler().program().communicates = true;
  }
  if (operation >= AtomicOperation::exch) note_signals_in(decoder, options.space);
  if (operation == AtomicOperation::cas && try_emit_subword_swap(decoder, options)) return;

  const std::size_t first = returns ? 1 : 0;
  const Displaced address = decode_address(decoder, decoder.operand(first), options.space);
  std::vector<Slot> values = decoder.sources(first + 1, options.type), results;
  if (returns) results = decoder.results(0, options.type);
  while (results.size() < values.size()) results.push_back(decoder.temporary(options.type));
  if (results.size() != values.size() || !std::has_single_bit(values.size()) ||
      values.size() * ptx::size_of(options.type) > 16)
    decoder.unsupported();
  if (operation == AtomicOperation::cas) {
    for (const Slot part : decoder.sources(first + 2, options.type)) values.push_back(part);
    if (values.size() != 2 * results.size() || results.size() > 2) decoder.unsupported();
  }
  const bool is_tested =
      options.result_used && may_test_result(decoder.compiler(), decoder.instruction());
  emit_access(decoder, is_tested ? atomic<true> : atomic<false>, results, address, values, options);
  if (operation == AtomicOperation::exch && !options.result_used) emit_pause(decoder, options);
}

}  // namespace

std::optional<AtomicOperation> take_atomic_operation(Decoder& decoder) {
  const auto found =
      decoder.take_one_of({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  return found ? std::optional(static_cast<AtomicOperation>(*found)) : std::nullopt;
}

void Reduction::apply(std::byte* target, const std::byte* operands, std::uint32_t bytes) const {
  const auto apply_as = [&]<class T>(T) {
    for (std::uint32_t at = 0; at < bytes; at += sizeof(T)) {
      T &old = *reinterpret_cast<T*>(target + at), operand = 0;
      std::memcpy(&operand, operands + at, sizeof operand);
      old = combine<T>(operation, type, keeps_subnormals, old, operand, 0);
    }
  };
  const std::size_t size = ptx::size_of(type);
  if (size == 2) return apply_as(std::uint16_t{});
  if (size == 4) return apply_as(std::uint32_t{});
  apply_as(std::uint64_t{});
}

void add_atomic_opcodes(OpcodeTable& table) {
  table.insert({{"atom", decode_atomic},
                {"red", decode_atomic},
                {"membar", decode_fence},
                {"fence", decode_fence}});
}

}  // namespace course::sim
