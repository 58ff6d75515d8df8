#include "sim/machine/stacks.hpp"

#include <algorithm>
#include <ranges>

#include "sim/machine/block.hpp"
#include "sim/machine/break_rule.hpp"

namespace course::sim {

void Stacks::start(LaneMask lanes) {
  const Routine& kernel = warp_.program.routines.back();
  for (const Slot slot : kernel.unset) {
    warp_.broadcast(slot, ~std::uint64_t{0});
    warp_.taint.mark(slot, lanes, warp_.block.taint_sources.add_unset_register());
  }
  if (!warp_.program.needs_stack) return;
  for_each_lane(lanes, [&](unsigned lane) {
    calls_[lane].clear();
    saved_[lane].clear();
    allocations_[lane].clear();
    open_frame(lane, 0, kernel.frame_bytes);
  });
}

std::uint32_t Stacks::frame(unsigned lane) const {
  return local_address::frame(warp_.get(fixed::frame_pointer, lane));
}

std::uint32_t Stacks::top(unsigned lane) const {
  const Routine& routine =
      calls_[lane].empty() ? warp_.program.routines.back() : *calls_[lane].back().callee;
  const std::uint32_t end = frame(lane) + routine.frame_bytes;
  if (allocations_[lane].empty()) return end;
  const FrameRange last = allocations_[lane].back();
  return std::max<std::uint32_t>(end, align_up(last.offset + last.bytes + 1, 32));
}

std::uint32_t Stacks::gpu_frames(unsigned lane) const {
  if (!calls_[lane].empty()) return calls_[lane].back().gpu_bytes;
  const auto& frames = warp_.core.grid.launch.stack.frames;
  return frames.empty() ? 0 : frames.back();
}

void Stacks::check_gpu_stack(const Instruction& instruction, unsigned lane,
                             std::uint64_t bytes) const {
  const StackLimit& limit = warp_.core.grid.launch.stack;
  if (limit.frames.empty()) return;
  for (const FrameRange room : allocations_[lane]) bytes += align_up(room.bytes, 8);
  if (bytes <= limit.bytes) return;
  break_rule(warp_, instruction, lane,
             {Rule::stack_size, std::ssize(calls_[lane]), static_cast<std::int64_t>(limit.bytes)},
             limit.traps ? Fault::trap : Fault::stack_overflow);
}

void Stacks::overflow(const Instruction& instruction, unsigned lane) const {
  // Frames here hold arguments too, so they can run out while the GPU's stack still has room.
  if (!warp_.core.grid.launch.stack.frames.empty() && calls_[lane].size() < max_call_depth)
    throw Unsupported("calls that are nested so deeply");
  warp_.report(
      instruction, lane,
      BadAccess{.why = BadAccess::Why::stack_overflow, .offset = std::ssize(calls_[lane])});
  throw Abort{Fault::stack_overflow};
}

std::uint32_t Stacks::allocate(const Instruction& instruction, unsigned lane, std::uint64_t bytes) {
  check_gpu_stack(instruction, lane, gpu_frames(lane) + std::min<std::uint64_t>(bytes, UINT32_MAX));
  const std::uint32_t start = top(lane);
  if (start > local_address::max_stack_bytes || bytes > local_address::max_stack_bytes - start)
    overflow(instruction, lane);
  make_room(lane, start, align_up(bytes, 32));
  allocations_[lane].push_back({start, static_cast<std::uint32_t>(bytes)});
  return start;
}

void Stacks::make_room(unsigned lane, std::uint32_t start, std::uint32_t bytes) {
  if (start + bytes > stride_) {
    const std::uint32_t stride = std::max(start + bytes, 2 * stride_);
    std::vector<std::byte> data(std::size_t{stride} * warp_size);
    std::vector<ByteState> states(data.size());
    for (std::size_t each = 0; each < warp_size; ++each) {
      std::copy_n(data_.data() + each * stride_, stride_, &data[each * stride]);
      std::copy_n(states_.data() + each * stride_, stride_, &states[each * stride]);
    }
    warp_.block.taint_sources.move_stacks(states_, stride_, states.data(), stride);
    data_.swap(data);
    states_.swap(states);
    stride_ = stride;
    region_.data = data_.data();
    region_.states = states_.data();
    region_.bytes = data_.size();
  }
  std::fill_n(region_.data + lane * stride_ + start, bytes, unwritten_byte);
  std::fill_n(region_.states + lane * stride_ + start, bytes, ByteState::unwritten);
}

void Stacks::open_frame(unsigned lane, std::uint32_t frame, std::uint32_t bytes) {
  make_room(lane, frame, bytes);
  warp_.set(fixed::frame_pointer, lane, local_address::frame_pointer(frame));
}

void Stacks::pass(unsigned lane, std::uint32_t to_frame, const std::vector<FrameRange>& to,
                  std::uint32_t from_frame, const std::vector<FrameRange>& from) {
  auto& in_memory = warp_.block.taint_sources.in_memory;
  for (std::size_t index = 0; index < std::min(to.size(), from.size()); ++index) {
    const std::size_t target = lane * stride_ + to_frame + to[index].offset,
                      source = lane * stride_ + from_frame + from[index].offset;
    for (std::size_t byte = 0; byte < std::min(to[index].bytes, from[index].bytes); ++byte) {
      data_[target + byte] = data_[source + byte];
      ByteState& state = states_[target + byte] = states_[source + byte];
      if (state != ByteState::tainted) continue;
      if (const auto found = in_memory.find(&states_[source + byte]); found != in_memory.end())
        in_memory[&state] = found->second;
    }
  }
}

const Routine& Stacks::callee_of(const Instruction& instruction, unsigned lane) const {
  const std::vector<Routine>& routines = warp_.program.routines;
  const Call& call = warp_.program.calls[instruction.target];
  if (call.callee != Call::indirect) return routines[call.callee];
  const Address address = warp_.get(instruction.source(0), lane);
  const auto found = std::ranges::find(routines, address, &Routine::address);
  if (found != routines.end()) return *found;
  warp_.report(instruction, lane, BadAccess{.why = BadAccess::Why::bad_call, .address = address});
  throw Abort{Fault::illegal_address};
}

std::uint32_t Stacks::call(std::uint32_t pc, unsigned lane) {
  const Instruction& instruction = warp_.program.code[pc];
  const Call& call = warp_.program.calls[instruction.target];
  const Routine &caller = warp_.program.routines[call.caller],
                &callee = callee_of(instruction, lane);
  const std::uint32_t from = frame(lane), to = top(lane);
  const auto& frames = warp_.core.grid.launch.stack.frames;
  const std::uint32_t gpu_bytes =
      frames.empty() ? 0 : gpu_frames(lane) + frames[&callee - warp_.program.routines.data()];
  check_gpu_stack(instruction, lane, gpu_bytes);
  if (calls_[lane].size() == max_call_depth ||
      to + callee.frame_bytes > local_address::max_stack_bytes)
    overflow(instruction, lane);
  calls_[lane].push_back({pc, from, &callee, gpu_bytes});
  for (const Slot slot : caller.saved) saved_[lane].push_back(warp_.get(slot, lane));
  open_frame(lane, to, callee.frame_bytes);
  pass(lane, to, callee.parameters, from, call.arguments);
  for (const Slot slot : callee.unset) {
    warp_.set(slot, lane, ~std::uint64_t{0});
    warp_.taint.mark(slot, lane_bit(lane), warp_.block.taint_sources.add_unset_register());
  }
  return callee.entry;
}

std::uint32_t Stacks::ret(unsigned lane) {
  const Activation done = calls_[lane].back();
  calls_[lane].pop_back();
  std::erase_if(allocations_[lane], [&](FrameRange room) { return room.offset >= frame(lane); });
  const Call& call = warp_.program.calls[warp_.program.code[done.call_pc].target];
  pass(lane, done.caller_frame, call.results, frame(lane), done.callee->results);
  warp_.set(fixed::frame_pointer, lane, local_address::frame_pointer(done.caller_frame));
  for (const Slot slot : std::views::reverse(warp_.program.routines[call.caller].saved)) {
    warp_.set(slot, lane, saved_[lane].back());
    warp_.taint.clear(slot, lane_bit(lane));
    saved_[lane].pop_back();
  }
  return done.call_pc + 1;
}

std::vector<std::uint32_t> Stacks::calls(unsigned lane) const {
  std::vector<std::uint32_t> places;
  for (const Activation& activation : calls_[lane]) places.push_back(activation.call_pc);
  return places;
}

std::uint32_t Stacks::own_site(unsigned lane, std::uint32_t site) const {
  for (const Activation& activation : std::views::reverse(calls_[lane])) {
    const std::uint32_t outer = warp_.program.code[activation.call_pc].site;
    if (!warp_.program.sites[outer].system)
      return warp_.program.sites[site].library ? warp_.program.sites[outer].in_library : outer;
  }
  return site;
}

}  // namespace course::sim
