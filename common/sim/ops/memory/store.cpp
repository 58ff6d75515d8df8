// st.

#include "sim/checks/races.hpp"
#include "sim/checks/uninitialized.hpp"
#include "sim/compile/function_compiler.hpp"
#include "sim/ops/memory/load_store.hpp"
#include "sim/ops/memory/opcodes.hpp"

namespace course::sim {
namespace {

[[gnu::noinline]] void store_bytes(const Instruction& instruction, Warp& warp, LaneMask lanes,
                                   const std::byte* bytes, std::uint32_t per_lane) {
  const MemoryOptions options = memory_options(instruction);
  const std::span values(instruction.operands + 1, instruction.sources - 1U);
  for (AddressResolver resolver(warp, instruction,
                                request_of(instruction, Operation::store, per_lane), lanes);
       resolver.next();) {
    const AccessGroup group = resolver.group;
    // No other thread can wait for a change in local memory.
    if (group.region().place.space != Space::local) ++warp.core.changes;
    store_and_signal(warp, instruction, group, bytes);
    note_stored(warp, instruction, group, values, options.aggregate);
  }
}

/// The fast path for an ordinary store of one T for each lane. W is the type of the address. If the
/// look-up that `How` names misses, the next more general one is tried.
template <class T, class W, Offsets How>
[[gnu::noinline, gnu::flatten]] void store_plain(const Instruction& instruction,
                                                 Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const auto bytes = [&] {
    return reinterpret_cast<const std::byte*>(warp.read<T>(instruction.source(1)));
  };
  AccessGroup group;
  if (!hits_pattern_cache<W, How>(instruction, warp, lanes, group)) {
    if constexpr (How == Offsets::compared) {
      return store_bytes(instruction, warp, lanes, bytes(), sizeof(T));
    } else {
      return store_plain<T, W, Offsets::compared>(instruction, warp, lanes);
    }
  }
  if (warp.core.observers.want_accesses()) [[unlikely]]
    observe_hit(instruction, warp, group);
  ++warp.core.changes;
  store_checked(warp, instruction, group, AccessKind::write, bytes());
  if (may_be_unwritten(group.region())) note_written(group);
}

template <class T, Offsets How>
Handler plain_store_handler(Slot address) {
  return address.wide ? store_plain<T, std::uint64_t, How> : store_plain<T, std::uint32_t, How>;
}

/// With a `Count` that the compiler knows, this becomes vector code.
template <class T, unsigned Count>
void interleave(const Instruction& instruction, const Warp& warp, T* __restrict packed) {
  std::array<const Word<T>*, Count> values;
  for (unsigned part = 0; part < Count; ++part)
    values[part] = warp.read<T>(instruction.source(1 + part));
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (unsigned part = 0; part < Count; ++part)
      packed[lane * Count + part] = static_cast<T>(values[part][lane]);
  }
}

/// Lays the values side by side, as they will be in memory.
template <class T>
[[gnu::noinline]] void store_packed(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const unsigned count = instruction.sources - 1U;
  alignas(64) std::array<T, widest_access / sizeof(T) * warp_size> packed;
  if (count == 1) {
    interleave<T, 1>(instruction, warp, packed.data());
  } else if (count == 2) {
    interleave<T, 2>(instruction, warp, packed.data());
  } else if (count == 4) {
    interleave<T, 4>(instruction, warp, packed.data());
  } else {
    for (unsigned part = 0; part < count; ++part) {
      const auto* values = warp.read<T>(instruction.source(1 + part));
      for (unsigned lane = 0; lane < warp_size; ++lane)
        packed[lane * count + part] = static_cast<T>(values[lane]);
    }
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

template <class T>
Handler store_handler(bool plain, Slot address) {
  if constexpr (sizeof(T) >= 4) {
    constexpr Offsets likeliest = sizeof(T) == 4 ? Offsets::adjacent_words : Offsets::compared;
    if (plain) return plain_store_handler<T, likeliest>(address);
  }
  return store<T>;
}

void emit_typed_store(Decoder& decoder, const std::vector<Slot>& values, const Displaced& to,
                      MemoryOptions options) {
  check_width(decoder, options.type, values.size());
  constexpr std::array by_size{store_handler<std::uint8_t>, store_handler<std::uint16_t>,
                               store_handler<std::uint32_t>, store_handler<std::uint64_t>};
  const auto choose = by_size[std::countr_zero(ptx::size_of(options.type))];
  const Handler run = choose(values.size() == 1 && is_plain(decoder, options), to.base);
  emit_access(decoder, run, {}, to, values, options);
  if (run != store_handler<std::uint32_t>(true, to.base)) return;
  use_if_address_repeats(decoder, to.base,
                         plain_store_handler<std::uint32_t, Offsets::same_register>(to.base));
}

void decode_st(Decoder& decoder) {
  const MemoryOptions options = take_load_store_modifiers(decoder);
  const Displaced to = decode_address(decoder, decoder.operand(0), options.space);
  emit_typed_store(decoder, decoder.sources(1, options.type), to, options);
  if (options.strength != Strength::plain) emit_pause(decoder, options);
}

}  // namespace

void emit_store(Decoder& decoder, const std::vector<Slot>& values, ptx::Type type,
                const Pointer& to) {
  emit_typed_store(decoder, values, {to.address}, options_for(to, type));
}

void add_store_opcodes(OpcodeTable& table) { table["st"] = decode_st; }

}  // namespace course::sim
