// cp.async. Its bytes land as late as the rules allow, so a missing wait shows every time.

#include <algorithm>

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"
#include "sim/ops/memory/mbarrier.hpp"
#include "sim/ops/memory/memory_access.hpp"
#include "sim/ops/memory/opcodes.hpp"

namespace course::sim {
namespace {

/// A cp.async whose bytes have been read, and will be stored when its threads wait for it.
struct PendingCopy final : AsyncOperation {
  using AsyncOperation::AsyncOperation;

  void complete(Warp& waiter, LaneMask due) override {
    AccessPattern pattern = destination;
    pattern.lanes = due;
    pattern.analyze();
    const AccessGroup group{&pattern};
    // The function that began the copy may have returned, so its caller cannot be looked up now.
    Instruction as_begun = instruction;
    as_begun.site = access.actor.site;
    store_checked(waiter, as_begun, group, AccessKind::async_write, bytes.data());
    note_written(group);
    ++waiter.core.changes;
  }

  [[nodiscard]] bool will_write(const Region& region, std::uint32_t offset) const override {
    const auto holds_it = [&](unsigned lane) {
      return offset - destination.offsets[lane] < destination.bytes;
    };
    return destination.region == &region && (lanes & lanes_where(holds_it)) != 0;
  }

  AccessPattern destination;
  std::array<std::byte, std::size_t{16} * warp_size> bytes{};
};

void read_source(Warp& warp, const Instruction& instruction, AccessGroup group, std::byte* to) {
  const Region& region = group.region();
  if (region.place.allocation->written.untouched()) check_used(warp, instruction, group);
  check_access(warp, instruction, group, AccessKind::read);
  group.for_each_run([&](unsigned lane, std::uint32_t offset, std::uint32_t size) {
    std::memcpy(to + std::size_t{lane} * group.bytes(), region.data + offset, size);
  });
}

/// Sources: where to, where from, how many bytes to read, and whether to read none.
void start_copy(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const std::uint32_t bytes = memory_options(instruction).operation;
  const Slot from = instruction.source(1);
  const std::uint32_t* sizes = warp.read<std::uint32_t>(instruction.source(2));
  const LaneMask reading = lanes & ~warp.test(instruction.source(3));
  const LaneMask whole = reading & lanes_where([&](unsigned lane) { return sizes[lane] >= bytes; });

  PendingCopy copy(AsyncKind::copy, warp, instruction, lanes);
  for (AddressResolver source(warp, instruction, {from, Space::global, Operation::load, bytes},
                              whole);
       source.next();) {
    read_source(warp, instruction, source.group, copy.bytes.data());
  }
  for_each_lane(reading & ~whole, [&](unsigned lane) {
    for (std::uint32_t byte = 0; byte < sizes[lane]; ++byte)
      read_for_library(warp, instruction, lane, warp.get(from, lane) + byte,
                       &copy.bytes[lane * bytes + byte], 1);
  });

  decltype(copy.bytes) in_flight;
  in_flight.fill(unwritten_byte);
  for (AddressResolver target(warp, instruction,
                              {instruction.source(0), Space::shared, Operation::store, bytes},
                              lanes);
       target.next();) {
    store_checked(warp, instruction, target.group, AccessKind::write, in_flight.data());
    note_unwritten(target.group);
    copy.destination = *target.group.pattern;
    for (std::uint32_t& offset : copy.destination.offsets) offset += target.group.shift;
    copy.lanes = target.group.lanes();
    warp.block.pending.add(std::make_unique<PendingCopy>(copy));
  }
  // Hardware also has room for only so many pending copies.
  constexpr std::size_t most_pending = 4096;
  if (warp.block.pending.count(warp.index, AsyncKind::copy) <= most_pending) return;
  warp.block.pending.wait(warp, all_lanes, AsyncKind::copy, -1);
  warp.core.checks.mistakes.note_cut_short(RaceCheckLimit::pending_copies);
}

void commit_copies(const Instruction&, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.block.pending.commit(warp, lanes, AsyncKind::copy);
}

void wait_for_copies(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  warp.block.pending.wait(warp, lanes, AsyncKind::copy, instruction.offset);
}

void decode_copy(Decoder& decoder) {
  const bool hinted = decoder.has("L2::cache_hint");
  const Slot from = decode_pointer(decoder, 1).address;  // Takes .global, and leaves .shared.
  const Slot to = decode_pointer(decoder, 0).address;
  take_memory_modifiers(decoder);
  const std::uint64_t bytes = decoder.operand(2).bits;
  if (bytes != 4 && bytes != 8 && bytes != 16) decoder.unsupported();
  Slot size = decoder.constant(bytes, ptx::Type::u32),
       ignored = decoder.constant(0, ptx::Type::pred);
  if (decoder.operand_count() > (hinted ? 4 : 3)) {
    const ptx::Operand& limit = decoder.operand(3);
    if (limit.kind == ptx::Operand::Kind::reg && decoder.compiler().reg(limit.index).predicate) {
      ignored = decoder.source(limit, ptx::Type::pred);
    } else {
      size = decoder.source(limit, ptx::Type::u32);
    }
  }
  MemoryOptions options;
  options.operation = static_cast<std::uint8_t>(bytes);
  emit_access(decoder, start_copy, {}, {to}, {from, size, ignored}, options);
}

void decode_cp(Decoder& decoder) {
  if (!decoder.take("async")) decoder.unsupported();
  if (decoder.take("commit_group")) {
    decoder.emit(commit_copies, {}, {});
  } else if (decoder.take("wait_group")) {
    decoder.emit(wait_for_copies, {}, {}).offset =
        static_cast<std::int32_t>(decoder.operand(0).bits);
  } else if (decoder.take("wait_all")) {
    decoder.emit(wait_for_copies, {}, {}).offset = -1;
  } else if (decoder.take("mbarrier") && decoder.take("arrive")) {
    MemoryOptions options = take_memory_modifiers(decoder);
    options.releases = true;
    decoder.take_type();
    decoder.emit(wait_for_copies, {}, {}).offset = -1;
    // Without .noinc it first raises the count that it then lowers.
    const Slot count = decoder.constant(decoder.take("noinc") ? 1 : 0, ptx::Type::u32);
    emit_access(decoder, arrive_at_mbarrier, {decoder.temporary(ptx::Type::b64)},
                decode_address(decoder, decoder.operand(0), options.space), {count}, options);
  } else {
    decode_copy(decoder);
  }
}

}  // namespace

void add_async_copy_opcodes(OpcodeTable& table) { table["cp"] = decode_cp; }

}  // namespace course::sim
