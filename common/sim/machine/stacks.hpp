/// @file
/// The local memory and the calls in progress of each thread of a warp.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/shadow/region.hpp"

namespace course::sim {

class Warp;

class Stacks {
 public:
  explicit Stacks(Warp& warp) : warp_(warp) {}

  /// Enters the kernel.
  void start(LaneMask lanes);
  /// Enters the function that the call instruction at `pc` names, and returns where it starts.
  std::uint32_t call(std::uint32_t pc, unsigned lane);
  /// Leaves the current function, and returns where to go on.
  std::uint32_t ret(unsigned lane);

  /// Takes room that lasts until the lane's function returns, and gives its offset in the stack.
  std::uint32_t allocate(const Instruction& instruction, unsigned lane, std::uint64_t bytes);
  /// The lane's ranges from allocate(), oldest first.
  [[nodiscard]] std::vector<FrameRange>& allocations(unsigned lane) { return allocations_[lane]; }

  /// The innermost of the lane's calls that is in the program's own source, or else `site`.
  [[nodiscard]] std::uint32_t own_site(unsigned lane, std::uint32_t site) const;
  /// The pc of each call that the lane is inside, outermost first.
  [[nodiscard]] std::vector<std::uint32_t> calls(unsigned lane) const;
  /// Where the frame starts from which the lane made each of those calls.
  [[nodiscard]] std::uint32_t caller_frame(unsigned lane, std::size_t call) const {
    return calls_[lane][call].caller_frame;
  }
  /// The values of Routine::saved that those calls have put aside, one call after the other.
  [[nodiscard]] const std::vector<std::uint64_t>& saved(unsigned lane) const {
    return saved_[lane];
  }

  /// All the warp's stacks. That of lane n starts at n times the stride.
  [[nodiscard]] Region& region() { return region_; }
  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] std::uint32_t stride() const { return stride_; }
  /// Where bytes of the lane's current frame are in the region.
  [[nodiscard]] std::uint32_t offset(unsigned lane, FrameRange range) const {
    return lane * stride_ + frame(lane) + range.offset;
  }

 private:
  struct Activation {
    std::uint32_t call_pc = 0, caller_frame = 0;
    const Routine* callee = nullptr;
    std::uint32_t gpu_bytes = 0;  ///< What the frames so far take on a GPU, with the callee's.
  };

  [[nodiscard]] std::uint32_t frame(unsigned lane) const;
  [[nodiscard]] const Routine& callee_of(const Instruction& instruction, unsigned lane) const;
  [[nodiscard]] std::uint32_t top(unsigned lane) const;
  [[noreturn]] void overflow(const Instruction& instruction, unsigned lane) const;
  /// The bytes that the frames of the lane's calls take on a GPU, without those from alloca.
  [[nodiscard]] std::uint32_t gpu_frames(unsigned lane) const;
  /// Ends the launch if frames of that many bytes, and the lane's allocations, overflow on a GPU.
  void check_gpu_stack(const Instruction& instruction, unsigned lane, std::uint64_t bytes) const;
  void make_room(unsigned lane, std::uint32_t start, std::uint32_t bytes);
  void open_frame(unsigned lane, std::uint32_t frame, std::uint32_t bytes);
  /// Copies a call's arguments or results from one frame to another, with their taint.
  void pass(unsigned lane, std::uint32_t to_frame, const std::vector<FrameRange>& to,
            std::uint32_t from_frame, const std::vector<FrameRange>& from);

  Warp& warp_;
  Region region_{.place = {.space = Space::local}, .undefined_bytes = 1};
  std::uint32_t stride_ = 0;
  std::vector<std::byte> data_;
  std::vector<ByteState> states_;
  Lanes<std::vector<Activation>> calls_;
  Lanes<std::vector<std::uint64_t>> saved_;
  Lanes<std::vector<FrameRange>> allocations_;
};

}  // namespace course::sim
