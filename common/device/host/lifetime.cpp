#include "device/host/lifetime.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace course::device {

pid_t thread_number() {
  thread_local const auto number = static_cast<pid_t>(syscall(SYS_gettid));
  return number;
}

std::optional<HostLifetime> HostLifetime::of(std::uintptr_t address) {
  HostLifetime lifetime;
  lifetime.address_ = address;
  if (const auto block = heap_blocks::holding(address)) {
    lifetime.block_ = heap_blocks::follow(*block);
    return lifetime;
  }
  if (!stack_of_this_thread().holds(address)) return std::nullopt;
  const std::vector<StackFrame> frames = stack_frames();
  const auto frame = std::ranges::find_if(
      frames, [&](const StackFrame& each) { return each.bytes.holds(address); });
  if (frame == frames.end()) return std::nullopt;
  lifetime.thread_ = thread_number();
  lifetime.frame_ = *frame;
  if (std::next(frame) != frames.end()) lifetime.caller_code_ = std::next(frame)->code;
  for (const binary::HostObject& local : frame->locals()) {
    if (local.holds(address)) lifetime.names_.emplace_back(local.name);
  }
  return lifetime;
}

std::optional<HostLifetime::End> HostLifetime::end() const {
  if (block_) return block_->freed ? std::optional(End::freed) : std::nullopt;
  if (thread_ != thread_number()) return std::nullopt;

  const std::vector<StackFrame> frames = stack_frames();
  const auto frame = std::ranges::find_if(
      frames, [&](const StackFrame& each) { return each.bytes.end >= frame_.bytes.end; });
  // The walk may have stopped short, or the thread may be on a coroutine's stack.
  if (frame == frames.end() || !stack_of_this_thread().holds(frames.front().bytes.begin)) {
    return std::nullopt;
  }
  if (frame->bytes.end != frame_.bytes.end) return End::function_returned;

  const auto is_the_variable = [&](const binary::HostObject& local) {
    return local.holds(address_) && std::ranges::count(names_, local.name) != 0;
  };
  // The optimizer moves a function's rarely used code away, and there it looks like another
  // function. But then the same call is still under way in the frame above.
  const auto caller = std::next(frame);
  const bool has_same_caller = caller != frames.end() && caller->code == caller_code_;
  if (frame->function != frame_.function && !has_same_caller) return End::function_returned;
  if (names_.empty() || std::ranges::any_of(frame->locals(), is_the_variable)) return std::nullopt;
  return End::scope_left;
}

}  // namespace course::device
