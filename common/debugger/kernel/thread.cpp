#include "debugger/kernel/thread.hpp"

#include <algorithm>

#include "debugger/error.hpp"
#include "sim/report/names.hpp"
#include "toolchain/headers.hpp"

namespace course::debugger {
namespace {

Bytes copy_of(const std::byte* data, std::size_t bytes) {
  return {{reinterpret_cast<const char*>(data), bytes}};
}

template <class IsSet>
Bytes copy_of(const std::byte* data, std::size_t bytes, IsSet is_set) {
  Bytes copy = copy_of(data, bytes);
  for (std::size_t index = 0; index < bytes; ++index) {
    if (is_set(index)) continue;
    copy.unset.resize(bytes);
    copy.unset[index] = 1;
  }
  return copy;
}

Bytes copy_of(const sim::Region& region, std::size_t offset, std::size_t bytes) {
  return copy_of(region.data + offset, bytes, [&](std::size_t index) {
    return region.states[offset + index] == sim::ByteState::written;
  });
}

bool lies_inside(std::uint64_t offset, std::size_t bytes, std::size_t size) {
  return offset <= size && bytes <= size - offset;
}

[[noreturn]] void refuse_address(Address address, const std::string& why = "") {
  throw Error("Cannot access memory at address {:#x}{}", address,
              why.empty() ? "" : ": " + why + ".");
}

Bytes read_global(const sim::Memory& memory, Address address, std::size_t bytes) {
  const sim::Allocation* const allocation = memory.nearest(address);
  constexpr Address near = 1 << 20;
  if (allocation == nullptr || address - allocation->address + near > allocation->bytes + 2 * near)
    refuse_address(address);
  if (allocation->freed) refuse_address(address, describe(*allocation) + " has been freed");
  if (!allocation->contains(address, bytes)) {
    refuse_address(
        allocation->contains(address, 0) ? allocation->address + allocation->bytes : address,
        "that is outside " + describe(*allocation));
  }
  const std::size_t offset = address - allocation->address;
  return copy_of(allocation->data + offset, bytes,
                 [&](std::size_t index) { return allocation->written.all(offset + index, 1); });
}

}  // namespace

Thread::Thread(const Timeline& of, const ThreadId& name)
    : timeline(of), id(name), warp(*of.warp_of(name)), lane(name.lane()), pc(of.now().pc) {
  if (timeline.is_active(id)) return;
  for (const sim::Path& path : warp.paths()) {
    if ((path.lanes & sim::lane_bit(lane)) == 0) continue;
    using enum sim::Path::State;
    pc = path.pc;
    is_on_its_way = path.state == ready || path.state == yielded;
    is_at_barrier = path.state == at_barrier || path.state == arrived;
  }
}

std::vector<Activation> Thread::activations() const {
  std::vector<std::uint32_t> places = warp.stacks.calls(lane);
  places.push_back(pc);
  std::vector<Activation> all;
  for (std::size_t calls = places.size(); calls-- > 0;) {
    const Spot& spot = *timeline.code.steps[places[calls]].spot;
    all.push_back({places[calls], calls, spot.scope, spot.location(), spot.is_system});
    for (const Scope* scope = spot.scope; scope != nullptr; scope = scope->parent) {
      if (scope->kind != Scope::Kind::inlined) continue;
      all.push_back({places[calls], calls, scope->parent, scope->called_at,
                     toolchain::is_system_header(scope->called_at.file)});
    }
  }
  return all;
}

std::size_t Thread::depth() const {
  std::size_t frames = 1 + step().spot->inlined_depth;
  for (const std::uint32_t call : warp.stacks.calls(lane))
    frames += 1 + timeline.code.steps[call].spot->inlined_depth;
  return frames;
}

Activation Thread::activation(int level) const {
  if (level == 0) {
    const Spot& spot = *step().spot;
    return {pc, warp.stacks.calls(lane).size(), spot.scope, spot.location(), spot.is_system};
  }
  const std::vector<Activation> all = activations();
  if (level < 0 || level >= std::ssize(all)) throw Error("No frame at level {}.", level);
  return all[level];
}

int Thread::own_level() const {
  const std::vector<Activation> all = activations();
  const auto own = std::ranges::find(all, false, &Activation::is_system);
  return own == all.end() ? 0 : static_cast<int>(own - all.begin());
}

Bytes Thread::read(Address address, std::size_t bytes) const {
  if (address >> 60 == argument_window >> 60) {
    const auto arguments = timeline.launch.arguments;
    if (!lies_inside(address - argument_window, bytes, arguments.size())) refuse_address(address);
    return copy_of(arguments.data() + (address - argument_window), bytes);
  }
  if (sim::space_of(address) == sim::Space::global)
    return read_global(timeline.memory, address, bytes);
  if (sim::space_of(address) == sim::Space::local) {
    const auto offset = static_cast<std::uint64_t>(sim::local_address::offset(address));
    if (!lies_inside(offset, bytes, warp.stacks.stride()))
      refuse_address(address, "that is outside the thread's local memory");
    return copy_of(warp.stacks.region(), std::size_t{lane} * warp.stacks.stride() + offset, bytes);
  }
  const sim::Region* const variable = warp.block.shared(address);
  if (variable == nullptr) refuse_address(address);
  const std::uint64_t offset = address - sim::shared_window - variable->address;
  if (!lies_inside(offset, bytes, variable->bytes))
    refuse_address(address, "that reaches outside " + sim::name_of(variable->place));
  return copy_of(*variable, offset, bytes);
}

Address Thread::address_in_frame(sim::FrameRange range) const {
  return sim::local_address::make(0, range.offset) + warp.get(sim::fixed::frame_pointer, lane);
}

}  // namespace course::debugger
