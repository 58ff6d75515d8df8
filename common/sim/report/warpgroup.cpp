// The words for the mistakes of wgmma and setmaxnreg.

#include <fmt/format.h>

#include "sim/machine/warpgroup.hpp"
#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

using Misuse = WarpgroupMisuse;

constexpr unsigned threads_in_group = warps_in_group * warp_size;

const char* instruction_name(const Misuse& misuse) {
  return misuse.is_setmaxnreg ? "setmaxnreg" : "wgmma instruction";
}

/// What the thread that does not take part does instead.
std::string absence(Draft& draft, const Misuse& misuse) {
  const std::uint64_t threads = draft.launch.block.count();
  if (misuse.thread >= threads)
    return fmt::format("the block has only {}", support::counted(threads, "thread"));
  const std::string name = name_of(Actor{draft.actor.block, misuse.thread}, draft.launch);
  if (misuse.other_site == no_site) return name + " has returned";
  return fmt::format("{} waits at {}", name, draft.cite(misuse.other_site));
}

Finding threads_missing(Draft& draft, const Misuse& misuse) {
  const unsigned first = draft.actor.thread / threads_in_group * threads_in_group;
  draft.say(fmt::format("{} is here, but {}. The warpgroup is threads {} to {}.", draft.who(),
                        absence(draft, misuse), first, first + threads_in_group - 1));
  return draft.finish(
      FindingKind::sync,
      fmt::format("not all 128 threads of the warpgroup reach this {}", instruction_name(misuse)),
      "A warpgroup is four warps, from a multiple of 128 threads on, and all of them must run the "
      "instruction. Choose roles by threadIdx.x / 128, and guard the loads and stores, not the "
      "wgmma.");
}

Finding disagreement(Draft& draft, const Misuse& misuse) {
  const std::string other = name_of(Actor{draft.actor.block, misuse.thread}, draft.launch);
  if (misuse.why == Misuse::Why::instructions_differ) {
    draft.say(fmt::format("{} is here, while {} is at {}, with another shape or other types.",
                          draft.who(), other, draft.cite(misuse.other_site)));
    return draft.finish(FindingKind::sync, "the warps of a warpgroup run different wgmmas",
                        "All four warps must run the same wgmmas, in the same order.");
  }
  draft.say(fmt::format("{} passed {:#x}, and {} passed {:#x}.", draft.who(),
                        static_cast<std::uint64_t>(misuse.limit), other,
                        static_cast<std::uint64_t>(misuse.value)));
  if (misuse.operand == 'd') {
    return draft.finish(FindingKind::sync,
                        "the threads of a warpgroup disagree on the scale-d of a wgmma",
                        "Give all 128 threads the same scale-d.");
  }
  return draft.finish(
      FindingKind::sync,
      fmt::format("the threads of a warpgroup give a wgmma different descriptors of {}",
                  misuse.operand),
      "A descriptor names the tile of the whole warpgroup, and each warp finds its own 16 rows of "
      "A in it. Work out its address from threadIdx.x / 128, not from the warp or the lane.");
}

Finding register_count(Draft& draft, const Misuse& misuse) {
  if (misuse.why == Misuse::Why::registers_wrong_way) {
    draft.say(fmt::format("{} has {} registers, and asked for {}.", draft.who(), misuse.limit,
                          misuse.value));
    return draft.finish(
        FindingKind::sync,
        misuse.value < misuse.limit ? "setmaxnreg.inc asks for fewer registers than the warp has"
                                    : "setmaxnreg.dec asks for more registers than the warp has",
        "Use .dec to go down and .inc to go up. A kernel starts with the count that ptxas -v "
        "prints, which follows from its __launch_bounds__.");
  }
  // A warp shares its pool only with the warps that have its place in the other warpgroups.
  const unsigned place = draft.actor.thread % threads_in_group;
  const std::uint64_t groups = (draft.launch.block.count() - 1 - place) / threads_in_group + 1;
  const std::uint32_t at_launch = draft.launch.movable_registers;
  draft.say(fmt::format(
      "{} has {} registers and waits for {}, but the other warps have not given up that many. The "
      "block began with {} for each thread.",
      draft.who(), misuse.limit, misuse.value, at_launch));
  return draft.finish(
      FindingKind::sync, "deadlock: setmaxnreg waits for registers that the block does not have",
      fmt::format(
          "The counts of the block's whole warpgroups may add up to at most {} x {} = {}. Lower "
          "one of them, and let each warpgroup that needs less run setmaxnreg.dec.",
          groups, at_launch, groups * at_launch));
}

Finding in_flight(Draft& draft, const Misuse& misuse) {
  const bool is_result = misuse.why == Misuse::Why::accumulator_in_flight;
  draft.say(fmt::format("{} {} it while the wgmma at {} was in flight.{}", draft.who(),
                        is_result ? "read" : "changed", draft.cite(misuse.other_site),
                        draft.others()));
  std::string cure = "Run wgmma.wait_group 0 first.";
  if (misuse.gap == Misuse::Gap::no_commit) {
    draft.say("No wgmma.commit_group has followed it, and a wait covers only committed groups.");
    cure = "Run wgmma.commit_group and then wgmma.wait_group 0 first.";
  } else if (misuse.gap == Misuse::Gap::wait_too_weak) {
    draft.say(
        fmt::format("The wait at {} did not cover it: wgmma.wait_group N lets the N latest "
                    "groups go on.",
                    draft.cite(misuse.wait_site)));
  }
  if (!is_result) {
    return draft.finish(FindingKind::missing_wait,
                        "a register of A is overwritten while a wgmma may still read it",
                        cure + " Or load the next part of A into a second set of registers.");
  }
  draft.say("PTX leaves the value undefined. Where ptxas sees this, it adds a wait of its own.");
  return draft.finish(FindingKind::missing_wait,
                      "an accumulator is read before its wgmma has been waited for", cure);
}

Finding descriptor_outside(Draft& draft, const Misuse& misuse) {
  const char* const cure =
      "A descriptor holds the address from __cvta_generic_to_shared and its two offsets, each in "
      "bytes divided by 16. Check those, and that the tile has all 64 rows of A or N columns of B.";
  if (misuse.place.variable == nullptr) {
    draft.say(fmt::format("{} passed one that starts at byte {} of the block's shared memory.",
                          draft.who(), misuse.value));
    return draft.finish(
        FindingKind::out_of_bounds,
        fmt::format("the descriptor of {} of a wgmma points to no __shared__ variable",
                    misuse.operand),
        cure);
  }
  draft.say(fmt::format("{} passed one that reaches {}.", draft.who(),
                        element(misuse.place, misuse.value, misuse.limit)));
  return draft.finish(FindingKind::out_of_bounds,
                      fmt::format("the descriptor of {} takes a wgmma outside {}", misuse.operand,
                                  name_of(misuse.place)),
                      cure);
}

std::string swizzle_name(std::int64_t bytes) {
  return bytes == 0 ? "no swizzle" : fmt::format("the {}-byte swizzle", bytes);
}

}  // namespace

Finding put_into_words(Draft draft, const WarpgroupMisuse& misuse) {
  using enum Misuse::Why;
  switch (misuse.why) {
    case lanes_missing:
    case warp_missing:
    case warp_never_comes:
      return threads_missing(draft, misuse);
    case instructions_differ:
    case operands_differ:
      return disagreement(draft, misuse);
    case registers_wrong_way:
    case registers_never_free:
      return register_count(draft, misuse);
    case accumulator_in_flight:
    case factor_in_flight:
      return in_flight(draft, misuse);
    case unset_accumulator:
      draft.say(fmt::format("{} used the sum.{}", draft.who(), draft.others()));
      return draft.finish(
          FindingKind::uninitialized, "a wgmma adds to an accumulator that was never given a value",
          "Set the accumulators to 0, or give the first wgmma a scale-d of 0. The asm statement "
          "must name them with +, as in \"+f\", since = drops their values.");
    case tile_outside:
      return descriptor_outside(draft, misuse);
    case no_fence:
      draft.say(
          fmt::format("{} has run none. PTX requires it, though ptxas puts one in.", draft.who()));
      return draft.finish(FindingKind::api_misuse, "the first wgmma has no wgmma.fence before it",
                          "Run wgmma.fence before each batch of wgmmas.");
    case swizzle_differs:
      draft.say(fmt::format("The descriptor has {}, but the copy at {} wrote the tile with {}.",
                            swizzle_name(misuse.value), draft.cite(misuse.other_site),
                            swizzle_name(misuse.limit)));
      return draft.finish(
          FindingKind::api_misuse,
          fmt::format("the descriptor of {} of a wgmma disagrees with the tile's swizzle",
                      misuse.operand),
          "Bits 62 and 63 of a descriptor are 1 for CU_TENSOR_MAP_SWIZZLE_128B, 2 for 64B, 3 for "
          "32B and 0 for none.");
    case stride_too_short:
      draft.say(fmt::format(
          "It puts each group of 8 rows {} bytes after the one before. With {}, such a group takes "
          "{} bytes, so they overlap.",
          misuse.value, swizzle_name(misuse.limit / 8), misuse.limit));
      return draft.finish(
          FindingKind::api_misuse,
          fmt::format("the stride in the descriptor of {} of a wgmma is too short for its swizzle",
                      misuse.operand),
          fmt::format("Bits 32 to 45 hold the stride in bytes, divided by 16. For a dense tile, "
                      "that is {} / 16.",
                      misuse.limit));
    case pattern_misaligned:
      break;
  }
  draft.say(fmt::format(
      "It starts {} bytes past a multiple of {}. A swizzle goes by the bits of the address, so one "
      "that the kernel has worked out from the row's number does not match it.",
      misuse.value, misuse.limit));
  return draft.finish(
      FindingKind::api_misuse,
      fmt::format("the swizzled tile {} of a wgmma does not start where the swizzle's pattern does",
                  misuse.operand),
      fmt::format("Align the tile to {} bytes, or set the descriptor's base offset.",
                  misuse.limit));
}

}  // namespace course::sim
