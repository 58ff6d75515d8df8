#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/engine/block.hpp"
#include "sim/ops/memory_access.hpp"
#include "sim/ops/opcodes.hpp"

namespace course::sim {
namespace {

constexpr std::size_t widest_access = 32;

/// Whether the access is meant to pass a signal between threads.
bool is_signal(const Program& program, MemoryOptions options, Group group) {
  if (options.strength != Strength::is_volatile) return options.strength == Strength::atomic;
  return group.region().place.space == Space::shared ? program.signals_in_shared
                                                     : program.signals_in_global;
}

/// Where a block has rows, eight lanes often read adjacent words, or all read the same one.
[[gnu::always_inline]] inline void gather_words(std::uint32_t* to, Group group) {
  const Pattern& pattern = *group.pattern;
  const std::byte* data = group.region().data;
  const LaneMask lanes = pattern.lanes, following = pattern.following,
                 repeating = pattern.repeating;
  const auto word = [&, shift = group.shift](unsigned lane) {
    return reinterpret_cast<const std::uint32_t*>(data + (pattern.offsets[lane] + shift));
  };
  for_each_octet([&](unsigned lane) {
    const LaneMask rest = 0xfeU << lane, octet = 0xffU << lane;
    if ((~following & rest) == 0) {
      store_octet(to + lane, load_octet(word(lane)));
    } else if ((~repeating & rest) == 0) {
      store_octet(to + lane, Octet{} + *word(lane));
    } else if ((~lanes & octet) == 0) {
      for (unsigned each = lane; each < lane + octet_lanes; ++each) to[each] = *word(each);
    } else {
      for_each_lane(lanes & octet, [&](unsigned each) { to[each] = *word(each); });
    }
  });
}

template <class T>
[[gnu::noinline]] void gather_elements(Registers& registers, Group group,
                                       std::span<const Slot> results) {
  const std::byte* data = group.region().data;
  for (const Slot& result : results) {
    registers.assign<T>(result, group.lanes(), [&](unsigned lane) {
      return *reinterpret_cast<const T*>(data + group.offset(lane));
    });
    data += sizeof(T);
  }
}

template <class T>
[[gnu::always_inline]] inline void gather_one(const Slot& result, Registers& registers,
                                              Group group) {
  if (group.is_one_run()) {
    const auto* run = reinterpret_cast<const T*>(group.region().data + group.offset(0));
    registers.assign<T>(result, all_lanes, [&](unsigned lane) { return run[lane]; });
  } else if (sizeof(T) == 4) {
    gather_words(registers.write<std::uint32_t>(result), group);
  } else {
    gather_elements<T>(registers, group, {&result, 1});
  }
}

template <class T>
[[gnu::flatten]] void gather(const Instruction& instruction, Registers& registers, Group group) {
  if (instruction.results == 1) return gather_one<T>(instruction.result(), registers, group);
  gather_elements<T>(registers, group, {instruction.operands, instruction.results});
}

[[gnu::noinline]] void check_load(Warp& warp, const Instruction& instruction, Group group) {
  const MemoryOptions options = memory_options(instruction);
  const std::span results(instruction.operands, instruction.results);
  if (warp.suspects.any()) warp.suspects.clear_results(instruction, group.lanes());
  if (may_be_unwritten(group.region()))
    check_loaded(warp, instruction, group, results, options.aggregate);
  if (options.strength != Strength::plain) warp.polled = true;
  if (is_signal(warp.program, options, group)) {
    check_access(warp, instruction, group, AccessKind::strong_read);
    for_each_lane(group.lanes(), [&](unsigned lane) { acquire(warp, group, lane); });
  } else if (options.speculative) {
    for (const auto& [lane, race] : check_speculative(warp, instruction, group)) {
      for (const Slot result : results)
        warp.suspects.mark(result, lane_bit(lane), warp.block.origins.add({race}));
    }
  } else {
    check_access(warp, instruction, group,
                 options.first_look ? AccessKind::strong_read : AccessKind::read);
  }
}

Request request_of(const Instruction& instruction, Operation operation, std::uint32_t bytes) {
  const MemoryOptions options = memory_options(instruction);
  return {instruction.source(0), options.space, operation, bytes,
          options.strength != Strength::plain};
}

template <class T>
[[gnu::noinline]] void load(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  Locator locator(warp, instruction,
                  request_of(instruction, Operation::load, sizeof(T) * instruction.results), lanes);
  while (locator.next()) {
    gather<T>(instruction, warp, locator.group);
    check_load(warp, instruction, locator.group);
  }
  if (locator.rejected == 0) return;
  warp.suspects.clear_results(instruction, locator.rejected);
  for (const Slot result : std::span(instruction.operands, instruction.results))
    for_each_lane(locator.rejected, [&](unsigned lane) { warp.set(result, lane, 0); });
}

/// Finds the group of an access that follows its habit, while nothing else needs to see it.
template <class W>
[[gnu::always_inline]] inline bool is_routine(const Instruction& instruction, Warp& warp,
                                              LaneMask lanes, Group& group) {
  Worker& worker = warp.worker;
  const Habit& habit = worker.habit(instruction);
  if (warp.suspects.any() || worker.is_recording() ||
      !habit.matches(warp.block, warp.read<W>(instruction.source(0)), instruction.offset, lanes,
                     group))
    return false;
  worker.global_bytes += habit.global_bytes;
  return true;
}

/// A load of one element, with no special meaning, from an address of the width of W.
template <class T, class W>
[[gnu::flatten]] void load_plainly(const Instruction& instruction, Registers& registers,
                                   LaneMask lanes) {
  Warp& warp = warp_of(registers);
  Group group;
  if (!is_routine<W>(instruction, warp, lanes, group)) return load<T>(instruction, warp, lanes);
  gather_one<T>(instruction.result(), warp, group);
  const Region& region = group.region();
  if (may_be_unwritten(region)) return check_load(warp, instruction, group);
  if (region.read_only) return;
  if (region.backlog != nullptr) {
    Ordering& ordering = warp.block.ordering;
    const Record record = Record::make(ordering.stamp(), std::countr_zero(sizeof(T)),
                                       AccessKind::read, instruction.site);
    if (region.backlog->add_more(ordering.barrier_stamp(), group, record, warp.index)) return;
  }
  check_access(warp, instruction, group, AccessKind::read);
}

[[gnu::noinline]] void store_bytes(const Instruction& instruction, Warp& warp, LaneMask lanes,
                                   const std::byte* bytes, std::uint32_t per_lane) {
  const MemoryOptions options = memory_options(instruction);
  const std::span values(instruction.operands + 1, instruction.sources - 1U);
  if (options.releases) warp.block.ordering.fence(warp.index, lanes, !options.block_scope);
  for (Locator locator(warp, instruction, request_of(instruction, Operation::store, per_lane),
                       lanes);
       locator.next();) {
    const Group group = locator.group;
    // No other thread can wait for a change in local memory.
    if (group.region().place.space != Space::local) ++warp.worker.changes;
    const bool signals = is_signal(warp.program, options, group);
    const AccessKind kind = !signals                               ? AccessKind::write
                            : options.strength == Strength::atomic ? AccessKind::atomic
                                                                   : AccessKind::strong_write;
    store_checked(warp, instruction, group, kind, bytes);
    note_stored(warp, instruction, group, values, options.aggregate);
    if (signals && warp.block.ordering.has_fenced())
      for_each_lane(group.lanes(), [&](unsigned lane) { release(warp, group, lane); });
  }
}

/// A store of one word, with no special meaning, to an address of the width of W.
template <class T, class W>
[[gnu::flatten]] void store_plainly(const Instruction& instruction, Registers& registers,
                                    LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const auto* bytes = reinterpret_cast<const std::byte*>(warp.read<T>(instruction.source(1)));
  Group group;
  if (!is_routine<W>(instruction, warp, lanes, group))
    return store_bytes(instruction, warp, lanes, bytes, sizeof(T));
  ++warp.worker.changes;
  store_checked(warp, instruction, group, AccessKind::write, bytes);
  if (may_be_unwritten(group.region())) note_written(group);
}

/// Lays the values side by side, as they will be in memory.
template <class T>
[[gnu::noinline]] void store_packed(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const unsigned count = instruction.sources - 1U;
  alignas(64) std::array<T, widest_access / sizeof(T) * warp_size> packed;
  for (unsigned part = 0; part < count; ++part) {
    const auto* values = warp.read<T>(instruction.source(1 + part));
    for (unsigned lane = 0; lane < warp_size; ++lane)
      packed[lane * count + part] = static_cast<T>(values[lane]);
  }
  store_bytes(instruction, warp, lanes, std::as_bytes(std::span(packed)).data(), count * sizeof(T));
}

template <class T>
void store(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  if (instruction.sources > 2 || sizeof(T) < 4) return store_packed<T>(instruction, warp, lanes);
  store_bytes(instruction, warp, lanes,
              reinterpret_cast<const std::byte*>(warp.read<T>(instruction.source(1))), sizeof(T));
}

void check_width(Decoder& decoder, ptx::Type type, std::size_t count) {
  const std::size_t bytes = ptx::size_of(type) * count;
  if (ptx::size_of(type) > 8 || !std::has_single_bit(bytes) || bytes > widest_access)
    decoder.unsupported();
}

/// Whether the access means nothing special, and is at the same line whoever called its function.
bool is_plain(const Decoder& decoder, MemoryOptions options) {
  return options.strength == Strength::plain && !options.speculative && !options.first_look &&
         options.space != Space::local && options.space != Space::param &&
         decoder.compiler().has_fixed_site();
}

template <class T>
Handler load_handler(bool plain, Slot address) {
  if (!plain) return load<T>;
  return address.wide ? load_plainly<T, std::uint64_t> : load_plainly<T, std::uint32_t>;
}

template <class T>
Handler store_handler(bool plain, Slot address) {
  if constexpr (sizeof(T) >= 4) {
    if (plain)
      return address.wide ? store_plainly<T, std::uint64_t> : store_plainly<T, std::uint32_t>;
  }
  return store<T>;
}

void emit_typed_load(Decoder& decoder, const std::vector<Slot>& results, const Displaced& from,
                     MemoryOptions options) {
  check_width(decoder, options.type, results.size());
  constexpr std::array by_size{load_handler<std::uint8_t>, load_handler<std::uint16_t>,
                               load_handler<std::uint32_t>, load_handler<std::uint64_t>};
  const auto choose = options.type == ptx::Type::s8 ? load_handler<std::int8_t>
                      : options.type == ptx::Type::s16
                          ? load_handler<std::int16_t>
                          : by_size[std::countr_zero(ptx::size_of(options.type))];
  const Handler run = choose(results.size() == 1 && is_plain(decoder, options), from.base);
  emit_access(decoder, run, results, from, {}, options);
}

void emit_typed_store(Decoder& decoder, const std::vector<Slot>& values, const Displaced& to,
                      MemoryOptions options) {
  check_width(decoder, options.type, values.size());
  constexpr std::array by_size{store_handler<std::uint8_t>, store_handler<std::uint16_t>,
                               store_handler<std::uint32_t>, store_handler<std::uint64_t>};
  const auto choose = by_size[std::countr_zero(ptx::size_of(options.type))];
  const Handler run = choose(values.size() == 1 && is_plain(decoder, options), to.base);
  emit_access(decoder, run, {}, to, values, options);
}

MemoryOptions options_for(const Decoder::Pointer& pointer, ptx::Type type) {
  constexpr std::array by_ptx_space{Space::global, Space::global, Space::shared, Space::local,
                                    Space::param};
  MemoryOptions options;
  if (pointer.space) options.space = by_ptx_space[static_cast<std::size_t>(*pointer.space)];
  options.type = type;
  return options;
}

MemoryOptions take_load_store_modifiers(Decoder& decoder) {
  MemoryOptions options = take_memory_modifiers(decoder);
  decoder.take_one_of({"v2", "v4", "v8"});
  options.type = decoder.take_type();
  if (options.type == ptx::Type::b128) options.type = ptx::Type::b64;
  options.aggregate = decoder.compiler().dataflow().moves_aggregate(decoder.instruction());
  if (options.strength != Strength::plain &&
      (options.space == Space::global || options.space == Space::generic)) {
    decoder.compiler().program().communicates = true;
  }
  return options;
}

/// A kernel's arguments are the same for all its threads, so they are constants of the launch.
void load_argument(Decoder& decoder, std::uint32_t offset, ptx::Type type) {
  const ptx::Operand& whole = decoder.operand(0);
  const auto bytes = static_cast<std::uint32_t>(ptx::size_of(type));
  for (const ptx::Operand& result :
       whole.elements.empty() ? std::span(&whole, 1) : whole.elements) {
    if (result.kind == ptx::Operand::Kind::reg) {
      const ptx::Type held = decoder.compiler().function().registers[result.index].type;
      if (held == ptx::Type::b128 || bytes == 0) decoder.unsupported();
      emit_move(decoder, result,
                decoder.compiler().builder().launch_constant(
                    {slot_for(held), true, type >= ptx::Type::s8 && type <= ptx::Type::s64, offset,
                     bytes}));
    }
    offset += bytes;
  }
}

void decode_ld(Decoder& decoder) {
  FunctionCompiler& compiler = decoder.compiler();
  const Dataflow& dataflow = compiler.dataflow();
  const ptx::Instruction& instruction = decoder.instruction();
  MemoryOptions options = take_load_store_modifiers(decoder);
  const ptx::Operand& address = decoder.operand(1);
  if (options.space == Space::param && compiler.function().is_kernel && !address.elements.empty()) {
    if (const auto offset = compiler.argument_offset(address.elements[0]))
      return load_argument(decoder, *offset + address.offset, options.type);
    if (address.elements[0].kind == ptx::Operand::Kind::reg) options.space = Space::global;
  }
  if (options.strength == Strength::is_volatile && dataflow.decides_branch(instruction)) {
    compiler.program().signals_in_global = true;
    compiler.program().signals_in_shared |= compiler.in_loop();
  }
  options.speculative = options.strength == Strength::plain && !compiler.module().debug &&
                        dataflow.may_be_speculative(instruction);
  options.first_look = dataflow.precedes_atomic(instruction);
  const Displaced from = decode_address(decoder, address, options.space);
  emit_typed_load(decoder, decoder.results(0, options.type), from, options);
}

void decode_st(Decoder& decoder) {
  const MemoryOptions options = take_load_store_modifiers(decoder);
  const Displaced to = decode_address(decoder, decoder.operand(0), options.space);
  emit_typed_store(decoder, decoder.sources(1, options.type), to, options);
  if (options.strength != Strength::plain) emit_pause(decoder, options);
}

void decode_cvta(Decoder& decoder) {
  const bool from_generic = decoder.take("to");
  const Space space = take_memory_modifiers(decoder).space;
  if (decoder.take_type() != ptx::Type::u64) decoder.unsupported();
  const Slot address = decoder.source(1, ptx::Type::u64);
  if (space != Space::shared) return emit_move(decoder, decoder.operand(0), address);
  decoder.emit(
      add_wide, {decoder.result(0, ptx::Type::u64)},
      {address, decoder.constant(from_generic ? -shared_window : shared_window, ptx::Type::u64)});
}

void is_in_space(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  const MemoryOptions options = memory_options(instruction);
  for_each_lane(lanes, [&](unsigned lane) {
    const Address address = registers.get(instruction.source(0), lane);
    bool inside = space_of(address) == options.space;
    if (inside && options.space == Space::global) {
      const Allocation* allocation = warp_of(registers).worker.grid.memory.find(address);
      inside = (allocation != nullptr && allocation->kind == MemoryKind::constant) ==
               (options.operation != 0);
    }
    registers.set(instruction.result(), lane, inside ? 1 : 0);
  });
}

void decode_isspacep(Decoder& decoder) {
  const bool constant = decoder.take_one_of({"const", "param"}).has_value();
  const MemoryOptions options{
      .space = constant ? Space::global : take_memory_modifiers(decoder).space,
      .operation = constant};
  decoder
      .emit(is_in_space, {decoder.result(0, ptx::Type::pred)}, {decoder.source(1, ptx::Type::u64)})
      .options = std::bit_cast<std::uint32_t>(options);
}

/// Advice to the caches, which any address may be given.
void decode_cache_advice(Decoder& decoder) {
  for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
  if (decoder.instruction().opcode == "createpolicy")
    emit_move(decoder, decoder.operand(0), decoder.constant(0, ptx::Type::b64));
}

}  // namespace

void Decoder::emit_load(const std::vector<Slot>& results, ptx::Type type, const Pointer& from) {
  emit_typed_load(*this, results, {from.address}, options_for(from, type));
}

void Decoder::emit_store(const std::vector<Slot>& values, ptx::Type type, const Pointer& to) {
  emit_typed_store(*this, values, {to.address}, options_for(to, type));
}

void add_load_store_opcodes(OpcodeTable& table) {
  table.insert({{"ld", decode_ld},
                {"ldu", decode_ld},
                {"st", decode_st},
                {"cvta", decode_cvta},
                {"isspacep", decode_isspacep}});
  for (const char* advice : {"prefetch", "prefetchu", "applypriority", "discard", "createpolicy"})
    table[advice] = decode_cache_advice;
}

}  // namespace course::sim
