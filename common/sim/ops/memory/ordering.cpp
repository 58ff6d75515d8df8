#include "sim/ops/memory/ordering.hpp"

#include "sim/compile/function_compiler.hpp"
#include "sim/machine/block.hpp"

namespace course::sim {
namespace {

std::optional<Scope> take_scope(Decoder& decoder) {
  if (decoder.take("gl")) return Scope::gpu;
  const auto scope = decoder.take_one_of({"cta", "cluster", "gpu", "sys"});
  return scope ? std::optional(static_cast<Scope>(*scope)) : std::nullopt;
}

void fence(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  const MemoryOptions options = memory_options(instruction);
  HappensBefore& happens_before = warp.block.happens_before;
  if (options.acquires) happens_before.acquire_fence(warp.index, lanes, options.scope);
  if (options.releases) happens_before.release_fence(warp.index, lanes, options.scope);
  if (spans_grid(options.scope)) return;
  ClockGraph& clocks = warp.core.checks.clocks;
  const bool reaches_peers = options.scope == Scope::cluster && warp.block.has_peers();
  (reaches_peers ? clocks.cluster_fence : clocks.block_fence) =
      warp.site(instruction, first_lane(lanes));
}

void fence_async_proxy(const Instruction& instruction, Registers& registers, LaneMask lanes) {
  Warp& warp = warp_of(registers);
  if (!warp.program.uses_async_proxy) return;
  warp.block.proxy_fences.add(warp.block.happens_before, warp.index, lanes,
                              memory_options(instruction).space);
}

/// A proxy fence orders the view that bulk copies and wgmma have of memory with that of threads.
void decode_proxy_fence(Decoder& decoder) {
  ProxyUse& use = decoder.compiler().program().proxies;
  if (decoder.has("async") || decoder.has("async::generic")) {
    const MemoryOptions options{.space = take_memory_modifiers(decoder).space};
    use.fences_shared |= options.space != Space::global;
    use.fences_global |= options.space != Space::shared;
    decoder.emit(fence_async_proxy, {}, {}).options = std::bit_cast<std::uint32_t>(options);
  }
  use.fences_tensor_maps |= decoder.has("tensormap::generic") && decoder.has("acquire");
  for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
}

}  // namespace

void take_ordering(Decoder& decoder, MemoryOptions& options) {
  const bool both = decoder.take("acq_rel");
  options.acquires = decoder.take("acquire") || both;
  options.releases = decoder.take("release") || both;
  if (decoder.take("relaxed") || options.acquires || options.releases)
    options.strength = Strength::atomic;
  options.scope = take_scope(decoder).value_or(
      options.strength == Strength::is_volatile ? Scope::system : Scope::gpu);
  options.skips_l1 = decoder.instruction().opcode == "ld" && decoder.has("cg");
  decoder.compiler().program().orders_some_threads |= options.releases;
}

void note_signals_in(Decoder& decoder, Space space) {
  Program& program = decoder.compiler().program();
  (space == Space::shared ? program.signals_in_shared : program.signals_in_global) = true;
}

void decode_fence(Decoder& decoder) {
  if (decoder.has("proxy")) return decode_proxy_fence(decoder);
  decoder.take("mbarrier_init");  // It releases only those, and is taken to release everything.
  // Which of two fence.sc comes first is up to the schedule, so that order is not relied on.
  decoder.take_one_of({"sc", "acq_rel"});
  // These order only shared memory. They are taken to order all of it.
  decoder.take_one_of({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  MemoryOptions options;
  options.releases = !decoder.take("acquire");
  options.acquires = !decoder.take("release");
  const std::optional<Scope> scope = take_scope(decoder);
  if (!scope) decoder.unsupported();
  options.scope = *scope;
  Program& program = decoder.compiler().program();
  program.signals_in_global = program.signals_in_shared = program.orders_some_threads = true;
  program.communicates |= spans_grid(*scope);
  decoder.emit(fence, {}, {}).options = std::bit_cast<std::uint32_t>(options);
}

}  // namespace course::sim
