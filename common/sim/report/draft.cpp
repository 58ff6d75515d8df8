#include "sim/report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "sim/engine/stacks.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

std::string coordinates(const Dim3& shape, std::uint64_t index) {
  const Dim3 at = shape.position(index);
  if (shape.z > 1) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
  return shape.y > 1 ? fmt::format("({}, {})", at.x, at.y) : std::to_string(at.x);
}

std::string capitalized(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

/// "4000-byte buffer", "32-byte __constant__ variable weights".
std::string sized_name(const Allocation& allocation) {
  constexpr std::array kinds{
      "buffer",         "__device__ variable", "__constant__ variable", "buffer from malloc",
      "managed buffer", "pinned buffer",       "registered buffer"};
  if (allocation.name == "arguments" && allocation.kind == MemoryKind::constant)
    return fmt::format("{} bytes of the kernel's arguments", allocation.bytes);
  return fmt::format("{}-byte {}{}{}", allocation.bytes,
                     kinds.at(static_cast<std::size_t>(allocation.kind)),
                     allocation.name.empty() ? "" : " ", allocation.name);
}

std::string name_of(const Place& place) {
  if (place.variable != nullptr)
    return fmt::format("the {}-byte {}__shared__ variable {}", place.bytes,
                       place.variable->dynamic ? "extern " : "", place.variable->name);
  if (place.allocation != nullptr && !place.allocation->name.empty())
    return "the " + sized_name(*place.allocation);
  if (place.allocation == nullptr && place.bytes == 0)
    return place.space == Space::shared ? "shared memory" : "local memory";
  const std::string name = place.allocation != nullptr
                               ? sized_name(*place.allocation)
                               : fmt::format("{}-byte local array", place.bytes);
  const std::size_t digits = name.find('-');
  const bool vowel =
      name[0] == '8' || (digits % 3 == 2 && (name.starts_with("11") || name.starts_with("18")));
  return (vowel ? "an " : "a ") + name;
}

Location look_up(const LazyLocation& where) { return where ? where() : Location{}; }

class Writer {
 public:
  Writer(const Actor& actor, std::uint64_t threads, const Launch& launch)
      : actor_(actor), threads_(threads), launch_(launch) {
    finding_.culprit = {launch.kernel->name, launch.grid.position(actor.block),
                        launch.block.position(actor.thread), threads};
    // In a library's kernel, the line of the program's own is the one that started it.
    if (site(actor.site).system) blame(look_up(launch.launched_at));
    blame(site(actor.site).location);
  }

  Finding operator()(const BadAccess& access) {
    switch (access.why) {
      case BadAccess::Why::outside:
        return outside(access);
      case BadAccess::Why::stray:
        return stray(access);
      case BadAccess::Why::misaligned:
        say(fmt::format("{} used byte {} of {}.", who(), access.offset, name_of(access.place)));
        return finish(
            FindingKind::misaligned,
            fmt::format("{} at an address that is not a multiple of {}", what(access),
                        access.bytes),
            "A pointer that is cast to a wider type, such as float4, must be aligned to the size "
            "of that type. Handle the elements before and after the aligned part one by one.");
      case BadAccess::Why::freed:
        say(fmt::format("{} {} {}.{}", who(), did(access.operation),
                        element(access.place, access.offset, access.bytes), others()));
        return freed(*access.place.allocation, fmt::format("{} of {} that has been freed",
                                                           what(access), name_of(access.place)));
      case BadAccess::Why::constant:
        say(fmt::format("{} tried to change it.", who()));
        return finish(FindingKind::invalid_pointer,
                      fmt::format("write to {}", name_of(access.place)),
                      "Kernels can only read constant memory. Set it from the host, with "
                      "cudaMemcpyToSymbol.");
      case BadAccess::Why::bad_free:
        say(fmt::format("{} passed {:#x} to free.", who(), access.address));
        if (access.place.allocation != nullptr && access.place.allocation->freed)
          return freed(*access.place.allocation, "memory is freed a second time");
        return finish(FindingKind::invalid_pointer,
                      "free of a pointer that malloc in a kernel did not return",
                      "A kernel frees only what a kernel allocated. Memory from cudaMalloc is "
                      "freed on the host.");
      case BadAccess::Why::bad_call:
        say(fmt::format("{} called the address {:#x}.", who(), access.address));
        return finish(FindingKind::invalid_pointer,
                      "call through a pointer that is not that of a device function",
                      "The address of a function, and an object with virtual functions, must be "
                      "made in device code: those made on the host point to host code.");
      case BadAccess::Why::stack_overflow:
        break;
    }
    say(fmt::format("{} was {} deep. The limits are {} calls and {} KiB for each thread.", who(),
                    support::counted(access.offset, "call"), max_call_depth,
                    local_address::max_stack_bytes >> 10));
    return finish(FindingKind::out_of_bounds, "stack overflow",
                  "Check that the recursion ends. A GPU gives each thread only 1 KiB of stack "
                  "unless cudaDeviceSetLimit asks for more.");
  }

  Finding operator()(const Race& race) {
    blame(site(race.other.site).location);
    const bool one_block = race.other.block == actor_.block,
               one_warp = one_block && race.other.thread / warp_size == actor_.thread / warp_size;
    say(fmt::format("{} {} {} at {}, and {} {} it at {}. Nothing makes one wait for the other.",
                    who(), did(race.kind), element(race.place, race.offset, race.bytes),
                    line(actor_.site), name_of(race.other, launch_), did(race.other_kind),
                    line(race.other.site)));
    say_origin(race.place);
    const bool both_write =
        race.kind > AccessKind::strong_read && race.other_kind > AccessKind::strong_read;
    const bool one_line = site(actor_.site).location == site(race.other.site).location;
    std::string cure;
    if (race.kind == AccessKind::block_atomic || race.other_kind == AccessKind::block_atomic) {
      cure = "An atomic that ends in _block is atomic only among the threads of one block. ";
    } else if (one_line || both_write) {
      cure =
          "If threads update one value, use an atomic such as atomicAdd. If each should have an "
          "element of its own, check the index. ";
    }
    const auto [write, read] = race.kind <= AccessKind::strong_read
                                   ? std::pair(race.other.site, actor_.site)
                                   : std::pair(actor_.site, race.other.site);
    const Location barrier = one_block && !both_write
                                 ? barrier_between(site(write).location, site(read).location)
                                 : Location{};
    cure += barrier.line != 0 ? fmt::format(
                                    "The barrier at {} makes the read wait for the write. But the "
                                    "next time round, the write does not wait for the read: put "
                                    "another __syncthreads() after the last read.",
                                    to_string(barrier))
            : !one_block
                ? "Blocks cannot wait for each other with __syncthreads(): do the second step in "
                  "another kernel, or pass the data with __threadfence() and an atomic."
            : one_warp ? "Put __syncthreads() between the two accesses, or __syncwarp() if only "
                         "one warp is concerned: its threads need not run in step."
                       : "Put __syncthreads() between the two accesses.";
    return finish(FindingKind::race,
                  fmt::format("{} {} the same element of {}",
                              one_warp    ? "threads of one warp"
                              : one_block ? "threads of different warps"
                                          : "different blocks",
                              both_write ? "write" : "read and write", name_of(race.place)),
                  cure);
  }

  Finding operator()(const Unwritten& value) {
    if (value.in_register) {
      say(fmt::format("{} used it.{}", who(), others()));
      return finish(FindingKind::uninitialized, "use of a variable that was never given a value",
                    "Give each variable a value where it is declared, as in float sum = 0.");
    }
    const bool local = value.place.space == Space::local;
    say(fmt::format("{} read {}.{}", who(),
                    local ? "it" : element(value.place, value.offset, value.bytes), others()));
    if (site(value.used_at).location != site(actor_.site).location)
      say(fmt::format("The value is used at {}.", line(value.used_at)));
    if (value.copied_at != no_site) {
      blame(site(value.copied_at).location);
      say(fmt::format("The copy that fills it began at {}.", line(value.copied_at)));
      return finish(FindingKind::missing_wait,
                    fmt::format("read from {} before its asynchronous copy has arrived",
                                name_of(value.place)),
                    "Wait for the copy, with __pipeline_commit and __pipeline_wait_prior, and then "
                    "call __syncthreads() before other threads read it.");
    }
    say_origin(value.place);
    return finish(
        FindingKind::uninitialized,
        fmt::format("read from {} where nothing has been written", name_of(value.place)),
        local ? "Each thread has its own copy of a local array, with no values. Set it first, as "
                "in float sums[4] = {}, or declare it __shared__ if the block is to share it."
        : value.place.space == Space::shared
            ? "Shared memory starts with no values. Write every element that is read later, also "
              "those past the end of the data."
            : "New memory holds no values. Fill it first with cudaMemcpy, cudaMemset or a kernel, "
              "and check that this covers all of it.");
  }

  Finding operator()(const BadSync& sync) {
    using enum BadSync::Why;
    constexpr auto barrier_message = "not all threads of the block reach this barrier";
    constexpr auto barrier_cure =
        "Every thread of a block must reach the same __syncthreads(). Move it out of "
        "the if or the loop that only some threads enter.";
    constexpr auto mask_cure =
        "Every thread that the mask names must make the same call. Move the call out of the if, or "
        "work out the mask before it with __ballot_sync.";
    switch (sync.why) {
      case different_barriers:
        say(fmt::format("{} waits here, while {} waits at {}.", who(), name_of(sync.other, launch_),
                        line(sync.other.site)));
        blame(site(sync.other.site).location);
        return finish(FindingKind::sync, barrier_message, barrier_cure);
      case barrier_skipped:
        say(fmt::format("{} waits here, while {} goes past it and on to the end of the kernel.",
                        who(), name_of(sync.other, launch_)));
        return finish(FindingKind::sync, barrier_message, barrier_cure);
      case barrier_never_fills:
        say(fmt::format("{} waits here, and no thread of its block can go on.", who()));
        return finish(
            FindingKind::sync, "deadlock: the threads that this barrier waits for never come",
            "Check that all threads use the same barrier, and the same count of threads.");
      case lanes_missing:
      case lanes_skip:
        say(fmt::format(
            "{} waits with the mask {:#010x}, but {} {}.", who(), sync.mask,
            name_of(sync.other, launch_),
            sync.why == lanes_skip ? "goes past the call" : "waits at " + line(sync.other.site)));
        return finish(FindingKind::sync,
                      fmt::format("{} that the mask names never {} this call",
                                  support::counted(std::popcount(sync.lanes), "lane"),
                                  std::has_single_bit(sync.lanes) ? "reaches" : "reach"),
                      mask_cure);
      case not_in_mask:
        say(fmt::format("{} is lane {}, and the mask is {:#010x}.{}", who(),
                        actor_.thread % warp_size, sync.mask, others()));
        return finish(FindingKind::sync,
                      "a thread makes a warp-wide call with a mask that leaves it out",
                      "The mask must have a bit for each thread that makes the call: 0xffffffff "
                      "for a whole warp.");
      case source_lane_absent:
        say(fmt::format("{} read from lane {}, which {}. The value is undefined, and it was used.",
                        who(), first_lane(sync.lanes),
                        (sync.mask & sync.lanes) != 0
                            ? "the mask names but which did not make the call"
                            : "is not in the mask"));
        return finish(FindingKind::sync, "shuffle from a lane that takes no part in it",
                      "Let all 32 lanes make the call, and give those without data a value that "
                      "does no harm, such as 0 for a sum.");
      case endless_wait:
        say(fmt::format("{} goes round this loop, and no thread can change what it waits for.{}",
                        who(), others()));
        return finish(FindingKind::sync, "deadlock: this loop never ends",
                      "Check that the condition can change. A flag must be volatile or atomic, or "
                      "it is read only once; a lock must be released; and a block cannot wait for "
                      "one that has no room to start.");
      case grid_not_cooperative:
        break;
    }
    blame(look_up(launch_.launched_at));
    say(fmt::format("{} tried to wait for the whole grid.", who()));
    return finish(FindingKind::sync, "grid sync in a kernel that was not launched for it",
                  "Launch it with cudaLaunchCooperativeKernel.");
  }

 private:
  [[nodiscard]] const Site& site(std::uint32_t index) const {
    return launch_.kernel->program->sites[index];
  }
  [[nodiscard]] std::string line(std::uint32_t index) const {
    return to_string(site(index).location);
  }
  /// The first barrier on a line between two others. Its line is 0 if there is none.
  [[nodiscard]] Location barrier_between(const Location& from, const Location& to) const {
    for (const Instruction& instruction : launch_.kernel->program->code) {
      const Location& here = site(instruction.site).location;
      if (instruction.flow == Flow::barrier && from.file == to.file && from < here && here < to)
        return here;
    }
    return {};
  }
  [[nodiscard]] std::string who() const { return capitalized(name_of(actor_, launch_)); }
  [[nodiscard]] std::string others() const {
    return threads_ > 1
               ? fmt::format(" So did {} after it.", support::counted(threads_ - 1, "thread"))
               : "";
  }

  static const char* did(Operation operation) {
    return operation == Operation::load    ? "read"
           : operation == Operation::store ? "wrote"
                                           : "updated";
  }
  static const char* did(AccessKind kind) {
    return kind <= AccessKind::strong_read    ? "read"
           : kind <= AccessKind::strong_write ? "wrote"
                                              : "atomically updated";
  }
  static std::string what(const BadAccess& access) {
    constexpr std::array nouns{"read", "write", "atomic"};
    return fmt::format("{}-byte {}", access.bytes,
                       nouns.at(static_cast<std::size_t>(access.operation)));
  }
  static std::string element(const Place& place, std::int64_t offset, std::int64_t bytes) {
    const auto size = static_cast<std::int64_t>(place.bytes);
    if (size % bytes == 0 && offset % bytes == 0)
      return fmt::format("element {} of {}", offset / bytes, size / bytes);
    return fmt::format("bytes {} to {} of {}", offset, offset + bytes - 1, size);
  }

  void blame(const Location& location) {
    if (location.line != 0 &&
        std::ranges::find(finding_.locations, location) == finding_.locations.end())
      finding_.locations.push_back(location);
  }
  void say(const std::string& sentences) {
    finding_.detail += (finding_.detail.empty() ? "" : " ") + sentences;
  }
  void say_origin(const Place& place) {
    if (place.allocation == nullptr) return;
    if (const Location where = look_up(place.allocation->allocated_at); where.line != 0)
      say(fmt::format("The buffer was allocated at {}.", to_string(where)));
  }
  Finding finish(FindingKind kind, std::string message, std::string cure) {
    finding_.kind = kind;
    finding_.message = std::move(message);
    finding_.cure = std::move(cure);
    return std::move(finding_);
  }

  Finding outside(const BadAccess& access) {
    const Place& place = access.place;
    const bool known = place.identity() != nullptr || place.bytes != 0;
    const std::int64_t beyond = access.offset - static_cast<std::int64_t>(place.bytes);
    const std::string where = !known                  ? "far outside"
                              : access.offset < 0     ? "before the start of"
                              : beyond < 0            ? "across the end of"
                              : beyond < access.bytes ? "just past"
                                                      : fmt::format("{} bytes past", beyond);
    say(fmt::format("{} {} {}.{}", who(), did(access.operation),
                    known ? element(place, access.offset, access.bytes) : "there", others()));
    say_origin(place);
    const char* cure =
        "Check the index against the size of the array, for the first and the last thread too.";
    if (place.variable != nullptr && place.variable->dynamic) {
      cure =
          "The size of extern __shared__ memory is the third value in <<<blocks, threads, "
          "bytes>>>, and it is in bytes. Check it, and the index.";
    } else if (place.allocation != nullptr && place.allocation->name.empty() &&
               access.offset >= 0) {
      cure =
          "Check the index and its guard, such as if (i < n), and that the buffer's size was given "
          "in bytes.";
    }
    return finish(FindingKind::out_of_bounds,
                  fmt::format("{} {} {}", what(access), where, name_of(place)), cure);
  }

  Finding stray(const BadAccess& access) {
    const Location launched = look_up(launch_.launched_at);
    blame(launched);
    say(fmt::format("{} used the address {:#x}.", who(), access.address));
    if (launched.line != 0)
      say(fmt::format("The kernel {} was launched at {}.", launch_.kernel->name,
                      to_string(launched)));
    constexpr Address near_null = 1 << 22;
    if (access.address + near_null < 2 * near_null) {
      return finish(FindingKind::invalid_pointer, what(access) + " through a null pointer",
                    "Check that cudaMalloc was called for this pointer, was given its address, and "
                    "succeeded.");
    }
    return finish(FindingKind::invalid_pointer,
                  what(access) + " through a pointer that is not to GPU memory",
                  "A kernel cannot use the host's memory. Pass it a pointer from cudaMalloc or "
                  "cudaGetSymbolAddress; that goes for pointers inside a struct too.");
  }

  Finding freed(const Allocation& allocation, std::string message) {
    const Location where = look_up(allocation.freed_at);
    blame(where);
    if (where.line != 0) say(fmt::format("It was freed at {}.", to_string(where)));
    return finish(FindingKind::use_after_free, std::move(message),
                  "Free memory once, after its last use. Look out for an object that frees it when "
                  "a copy or a temporary ends.");
  }

  const Actor actor_;
  const std::uint64_t threads_;
  const Launch& launch_;
  Finding finding_;
};

}  // namespace

std::string describe(const Allocation& allocation) {
  const Location where = look_up(allocation.allocated_at);
  return "the " + sized_name(allocation) +
         (where.line != 0 ? " allocated at " + to_string(where) : "");
}

std::string name_of(const Actor& actor, const Launch& launch) {
  return fmt::format("block {}, thread {}", coordinates(launch.grid, actor.block),
                     coordinates(launch.block, actor.thread));
}

Finding put_into_words(const Mistake& mistake, std::uint64_t threads, const Launch& launch) {
  return std::visit(Writer(mistake.actor, threads, launch), mistake.facts);
}

}  // namespace course::sim
