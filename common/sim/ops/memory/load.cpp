// ld and ldu.

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/ops/memory/load_store.hpp"
#include "sim/ops/memory/opcodes.hpp"
#include "sim/ops/memory/peek.hpp"
#include "sim/ops/memory/subword_atomic.hpp"
#include "sim/program/moves.hpp"

namespace course::sim {
namespace {

/// In a two-dimensional block, each eight lanes often read adjacent words, or each eight read the
/// same one. Either takes one vector instruction. False if the lanes lie in some other way.
[[gnu::always_inline]] inline bool try_gather_vectors(std::uint32_t* to, AccessGroup group) {
  constexpr LaneMask first_of_vectors = 0x01010101;
  const AccessPattern& pattern = *group.pattern;
  const std::byte* data = group.region().data;
  const auto word = [&, shift = group.shift](unsigned lane) {
    return reinterpret_cast<const std::uint32_t*>(data + (pattern.offsets[lane] + shift));
  };
  if ((pattern.following | first_of_vectors) == all_lanes) {
    for_each_vector([&](unsigned lane) { store_u32x8(to + lane, load_u32x8(word(lane))); });
    return true;
  }
  if ((pattern.repeating | first_of_vectors) != all_lanes) return false;
  for_each_vector([&](unsigned lane) { store_u32x8(to + lane, U32x8{} + *word(lane)); });
  return true;
}

/// Loads one word for each lane, and decides for each eight lanes whether a vector will do.
[[gnu::always_inline]] inline void gather_words(std::uint32_t* to, AccessGroup group) {
  const AccessPattern& pattern = *group.pattern;
  const std::byte* data = group.region().data;
  const LaneMask lanes = pattern.lanes, following = pattern.following,
                 repeating = pattern.repeating;
  const auto word = [&, shift = group.shift](unsigned lane) {
    return reinterpret_cast<const std::uint32_t*>(data + (pattern.offsets[lane] + shift));
  };
  for_each_vector([&](unsigned lane) {
    const LaneMask rest = 0xfeU << lane, vector = 0xffU << lane;
    if ((~following & rest) == 0) {
      store_u32x8(to + lane, load_u32x8(word(lane)));
    } else if ((~repeating & rest) == 0) {
      store_u32x8(to + lane, U32x8{} + *word(lane));
    } else if ((~lanes & vector) == 0) {
      for (unsigned each = lane; each < lane + vector_lanes; ++each) to[each] = *word(each);
    } else {
      for_each_lane(lanes & vector, [&](unsigned each) { to[each] = *word(each); });
    }
  });
}

template <class T>
[[gnu::noinline]] void gather_elements(Registers& registers, AccessGroup group,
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
                                              AccessGroup group) {
  if constexpr (sizeof(T) == 4) {
    std::uint32_t* const words = registers.write<std::uint32_t>(result);
    if (!try_gather_vectors(words, group)) gather_words(words, group);
  } else if (group.is_one_run()) {
    const auto* run = reinterpret_cast<const T*>(group.region().data + group.offset(0));
    registers.assign<T>(result, all_lanes, [&](unsigned lane) { return run[lane]; });
  } else {
    gather_elements<T>(registers, group, {&result, 1});
  }
  if constexpr (verifies_fast_paths) verify_loaded(warp_of(registers), result, group);
}

/// Loads adjacent vectors of `Count` words, such as `float4`s, for all lanes.
template <unsigned Count>
void gather_run_of_vectors(const Instruction& instruction, Registers& registers,
                           AccessGroup group) {
  const auto* run = reinterpret_cast<const std::uint32_t*>(group.region().data + group.offset(0));
  std::array<std::uint32_t*, Count> results;
  for (unsigned part = 0; part < Count; ++part)
    results[part] = registers.write<std::uint32_t>(instruction.result(part));
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (unsigned part = 0; part < Count; ++part) results[part][lane] = run[lane * Count + part];
  }
}

template <class T>
[[gnu::flatten]] void gather(const Instruction& instruction, Registers& registers,
                             AccessGroup group) {
  if (instruction.results == 1) return gather_one<T>(instruction.result(), registers, group);
  if (sizeof(T) == 4 && group.is_one_run()) {
    if (instruction.results == 2) return gather_run_of_vectors<2>(instruction, registers, group);
    if (instruction.results == 4) return gather_run_of_vectors<4>(instruction, registers, group);
  }
  gather_elements<T>(registers, group, {instruction.operands, instruction.results});
}

[[gnu::noinline]] void check_load(Warp& warp, const Instruction& instruction, AccessGroup group) {
  const MemoryOptions options = memory_options(instruction);
  const std::span results(instruction.operands, instruction.results);
  if (warp.taint.any()) warp.taint.clear_results(instruction, group.lanes());
  if (may_be_unwritten(group.region()))
    check_loaded(warp, instruction, group, results, options.aggregate);
  if (options.strength != Strength::plain) warp.polled = true;
  if (options.strength != Strength::plain) {
    check_signal_load(warp, instruction, group);
  } else if (options.speculative) {
    for (const auto& [lane, race] : check_speculative(warp, instruction, group)) {
      for (const Slot result : results)
        warp.taint.mark(result, lane_bit(lane), warp.block.taint_sources.add({race}));
    }
  } else {
    check_access(warp, instruction, group, plain_read_kind(options));
  }
}

template <class T>
[[gnu::noinline]] void load(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  AddressResolver resolver(
      warp, instruction, request_of(instruction, Operation::load, sizeof(T) * instruction.results),
      lanes);
  while (resolver.next()) {
    gather<T>(instruction, warp, resolver.group);
    check_load(warp, instruction, resolver.group);
  }
  if (resolver.rejected == 0) return;
  warp.taint.clear_results(instruction, resolver.rejected);
  for (const Slot result : std::span(instruction.operands, instruction.results))
    for_each_lane(resolver.rejected, [&](unsigned lane) { warp.set(result, lane, 0); });
}

/// Checks an ordinary load of one T for each lane.
template <class T>
[[gnu::always_inline]] inline void check_plain(const Instruction& instruction, Warp& warp,
                                               AccessGroup group) {
  const Region& region = group.region();
  if (may_be_unwritten(region)) return check_load(warp, instruction, group);
  if (region.read_only) return;
  if (region.access_log != nullptr) {
    HappensBefore& happens_before = warp.block.happens_before;
    const Record record = Record::make(happens_before.stamp(), std::countr_zero(sizeof(T)),
                                       AccessKind::read, instruction.site);
    if (region.access_log->try_add_same_pattern(happens_before.barrier_stamp(), group, record,
                                                warp.index))
      return;
  }
  check_access(warp, instruction, group, AccessKind::read);
}

template <class T>
[[gnu::noinline, gnu::flatten]] void load_group(const Instruction& instruction, Warp& warp,
                                                AccessGroup group) {
  gather_one<T>(instruction.result(), warp, group);
  check_plain<T>(instruction, warp, group);
}

/// As load_group(), with the commonest layouts of words inline.
template <class T>
[[gnu::always_inline]] inline void load_hit(const Instruction& instruction, Warp& warp,
                                            AccessGroup group) {
  if (sizeof(T) != 4 || !try_gather_vectors(warp.write<std::uint32_t>(instruction.result()), group))
    return load_group<T>(instruction, warp, group);
  if constexpr (verifies_fast_paths) verify_loaded(warp, instruction.result(), group);
  check_plain<T>(instruction, warp, group);
}

template <class T>
[[gnu::noinline]] void load_observed(const Instruction& instruction, Warp& warp,
                                     AccessGroup group) {
  observe_hit(instruction, warp, group);
  load_group<T>(instruction, warp, group);
}

/// The fast path for an ordinary load of one T for each lane. W is the type of the address.
template <class T, class W>
[[gnu::noinline, gnu::flatten]] void load_plain(const Instruction& instruction,
                                                Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  AccessGroup group;
  if (!hits_pattern_cache<W>(instruction, warp, lanes, group))
    return load<T>(instruction, warp, lanes);
  if (warp.core.observers.want_accesses()) return load_observed<T>(instruction, warp, group);
  load_hit<T>(instruction, warp, group);
}

/// The same for a word, which most often is part of a coalesced access.
template <class W>
[[gnu::noinline, gnu::flatten]] void load_word(const Instruction& instruction, Registers& registers,
                                               LaneMask lanes) {
  Warp& warp = warp_of(registers);
  AccessGroup group;
  if (!hits_pattern_cache<W, Offsets::adjacent_words>(instruction, warp, lanes, group))
    return load_plain<std::uint32_t, W>(instruction, warp, lanes);
  if (warp.core.observers.want_accesses())
    return load_observed<std::uint32_t>(instruction, warp, group);
  copy_run(reinterpret_cast<std::byte*>(warp.write<std::uint32_t>(instruction.result())),
           group.region().data + group.offset(0), warp_size * sizeof(std::uint32_t));
  if constexpr (verifies_fast_paths) verify_loaded(warp, instruction.result(), group);
  check_plain<std::uint32_t>(instruction, warp, group);
}

/// The same for a further word at the same address register.
template <class W>
[[gnu::flatten]] void load_next_word(const Instruction& instruction, Registers& registers,
                                     LaneMask lanes) {
  Warp& warp = warp_of(registers);
  AccessGroup group;
  if (!hits_pattern_cache<W, Offsets::same_register>(instruction, warp, lanes, group))
    return load_word<W>(instruction, warp, lanes);
  if (warp.core.observers.want_accesses())
    return load_observed<std::uint32_t>(instruction, warp, group);
  load_hit<std::uint32_t>(instruction, warp, group);
}

template <class T>
Handler load_handler(bool plain, Slot address) {
  if (!plain) return load<T>;
  if constexpr (sizeof(T) == 4) {
    return address.wide ? load_word<std::uint64_t> : load_word<std::uint32_t>;
  } else {
    return address.wide ? load_plain<T, std::uint64_t> : load_plain<T, std::uint32_t>;
  }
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
  if (run != load_handler<std::uint32_t>(true, from.base)) return;
  use_if_address_repeats(
      decoder, from.base,
      from.base.wide ? load_next_word<std::uint64_t> : load_next_word<std::uint32_t>);
}

/// Copies a member of a struct argument, which the host may have left unset. `offset` says where in
/// the arguments it is, and `options` is its size.
template <Handler copy>
void load_member(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  copy(instruction, registers, lanes);
  Warp& warp = warp_of(registers);
  if (!warp.core.grid.launch.unset_argument_words.empty())
    check_argument(warp, instruction.result(), lanes, instruction.offset, instruction.options);
}

bool is_in_struct(const Kernel& kernel, std::uint32_t offset) {
  return std::ranges::any_of(kernel.struct_parameters, [&](const Parameter& parameter) {
    return offset - parameter.offset < parameter.bytes;
  });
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
      ProgramBuilder& builder = decoder.compiler().builder();
      const Slot value =
          builder.launch_constant({slot_for(held), true, is_signed(type), offset, bytes});
      if (is_in_struct(builder.kernel(), offset)) {
        Instruction& load =
            decoder.emit(value.wide ? load_member<copy_wide> : load_member<copy_narrow>,
                         {decoder.result(result, held)}, {value});
        load.offset = static_cast<std::int32_t>(offset);
        load.options = bytes;
      } else {
        emit_move(decoder, result, value);
      }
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
  options.checked_by_atomic = is_peek(compiler, instruction);
  if (try_emit_subword_load(decoder, options)) return;
  const Displaced from = decode_address(decoder, address, options.space);
  emit_typed_load(decoder, decoder.results(0, options.type), from, options);
}

}  // namespace

void emit_load(Decoder& decoder, const std::vector<Slot>& results, ptx::Type type,
               const Pointer& from) {
  emit_typed_load(decoder, results, {from.address}, options_for(from, type));
}

void add_load_opcodes(OpcodeTable& table) { table.insert({{"ld", decode_ld}, {"ldu", decode_ld}}); }

}  // namespace course::sim
