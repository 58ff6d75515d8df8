// The words for an access to memory that is not there.

#include <fmt/format.h>

#include "sim/program/addresses.hpp"
#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

const char* did(Operation operation) {
  return operation == Operation::load    ? "read"
         : operation == Operation::store ? "wrote"
                                         : "updated";
}

std::string what(const BadAccess& access) {
  constexpr std::array nouns{"read", "write", "atomic"};
  return fmt::format("{}-byte {}", access.bytes,
                     nouns.at(static_cast<std::size_t>(access.operation)));
}

/// The cure for an offset that a 32-bit index gives once it has wrapped round. Empty for any other.
std::string cure_for_wrapped_index(const BadAccess& access) {
  if (access.place.allocation == nullptr) return "";
  constexpr std::int64_t slightly = 1 << 20;
  const auto size = static_cast<std::int64_t>(access.place.bytes);
  for (const std::int64_t element : {std::int64_t{access.bytes}, std::int64_t{1}}) {
    const std::int64_t wrap = element << 32;
    if (access.offset < -slightly && access.offset >= -wrap / 2 && access.offset + wrap < size) {
      return fmt::format(
          "This is what an overflow of int gives: an index of {} does not fit, and wraps round to "
          "{}. Compute it in size_t from the first factor on, as in size_t(row) * columns.",
          (access.offset + wrap) / element, access.offset / element);
    }
    if (access.offset < wrap && access.offset >= wrap - slightly && size < wrap / 2) {
      return fmt::format(
          "This is what an index of {} gives in an unsigned type, such as that of threadIdx.x: it "
          "wraps round, and is never below 0. Test before you subtract, or compute it in int.",
          (access.offset - wrap) / element);
    }
  }
  return "";
}

std::string cure_for_outside(const BadAccess& access) {
  if (std::string cure = cure_for_wrapped_index(access); !cure.empty()) return cure;
  const Place& place = access.place;
  if (access.offset < 0) {
    return "The index is below 0. Check it for the first thread and at the edges, as in if (i > "
           "0), "
           "and that no product in it overflows an int.";
  }
  if (place.variable != nullptr && place.variable->dynamic) {
    return "The size of extern __shared__ memory is the third value in <<<blocks, threads, "
           "bytes>>>, and it is in bytes. Check it, and the index.";
  }
  if (place.allocation != nullptr && place.allocation->rows.pitch != 0) {
    return "Check the row against the height. The pitch is in bytes, so add it to a char pointer: "
           "(float*)((char*)image + y * pitch).";
  }
  if (place.allocation != nullptr && place.allocation->name.empty()) {
    return "Check the index and its guard, such as if (i < n), and that the buffer's size was "
           "given "
           "in bytes.";
  }
  return "Check the index against the size of the array, for the first and the last thread too.";
}

const char* cure_for_misaligned(const Place& place) {
  if (place.variable != nullptr && place.variable->dynamic) {
    return "Each array that is carved from extern __shared__ memory must start at a multiple of "
           "its "
           "type's size. Put the widest type first, or round the offset up.";
  }
  return "A pointer that is cast to a wider type, such as float4, must be aligned to the size "
         "of that type. Handle the elements before and after the aligned part one by one.";
}

Finding outside(Draft& draft, const BadAccess& access) {
  const Place& place = access.place;
  const bool known = place.identity() != nullptr || place.bytes != 0;
  const std::int64_t beyond = access.offset - static_cast<std::int64_t>(place.bytes);
  const std::string where = !known                  ? "far outside"
                            : access.offset < 0     ? "before the start of"
                            : beyond < 0            ? "across the end of"
                            : beyond < access.bytes ? "just past"
                                                    : fmt::format("{} bytes past", beyond);
  draft.say(fmt::format("{} {} {}.{}", draft.who(), did(access.operation),
                        known ? element(place, access.offset, access.bytes) : "there",
                        draft.others()));
  draft.say_origin(place);
  return draft.finish(FindingKind::out_of_bounds,
                      fmt::format("{} {} {}", what(access), where, name_of(place)),
                      cure_for_outside(access));
}

Finding stray(Draft& draft, const BadAccess& access) {
  const Location launched = look_up(draft.launch.launched_at);
  draft.blame(launched);
  draft.say(fmt::format("{} used the address {:#x}.", draft.who(), access.address));
  if (launched.line != 0)
    draft.say(fmt::format("The kernel {} was launched at {}.", draft.launch.kernel->name,
                          to_string(launched)));
  constexpr Address near_null = 1 << 22;
  if (access.address + near_null < 2 * near_null) {
    return draft.finish(
        FindingKind::invalid_pointer, what(access) + " through a null pointer",
        "Check that cudaMalloc was called for this pointer, was given its address, and "
        "succeeded.");
  }
  return draft.finish(FindingKind::invalid_pointer,
                      what(access) + " through a pointer that is not to GPU memory",
                      "A kernel cannot use the host's memory. Pass it a pointer from cudaMalloc or "
                      "cudaGetSymbolAddress; that goes for pointers inside a struct too.");
}

Finding freed(Draft& draft, const Allocation& allocation, std::string message) {
  const Location where = look_up(allocation.freed_at);
  draft.blame(where);
  if (where.line != 0) draft.say(fmt::format("It was freed at {}.", to_string(where)));
  return draft.finish(
      FindingKind::use_after_free, std::move(message),
      "Free memory once, after its last use. Look out for an object that frees it when "
      "a copy or a temporary ends.");
}

}  // namespace

Finding put_into_words(Draft draft, const BadAccess& access) {
  switch (access.why) {
    case BadAccess::Why::outside:
      return outside(draft, access);
    case BadAccess::Why::stray:
      return stray(draft, access);
    case BadAccess::Why::misaligned:
      draft.say(
          fmt::format("{} used byte {} of {}.", draft.who(), access.offset, name_of(access.place)));
      return draft.finish(
          FindingKind::misaligned,
          fmt::format("{} at an address that is not a multiple of {}", what(access), access.bytes),
          cure_for_misaligned(access.place));
    case BadAccess::Why::freed:
      draft.say(fmt::format("{} {} {}.{}", draft.who(), did(access.operation),
                            element(access.place, access.offset, access.bytes), draft.others()));
      return freed(
          draft, *access.place.allocation,
          fmt::format("{} of {} that has been freed", what(access), name_of(access.place)));
    case BadAccess::Why::constant:
      draft.say(fmt::format("{} tried to change it.", draft.who()));
      return draft.finish(FindingKind::invalid_pointer,
                          fmt::format("write to {}", name_of(access.place)),
                          "Kernels can only read constant memory. Set it from the host, with "
                          "cudaMemcpyToSymbol.");
    case BadAccess::Why::bad_free:
      draft.say(fmt::format("{} passed {:#x} to free.", draft.who(), access.address));
      if (access.place.allocation != nullptr && access.place.allocation->freed)
        return freed(draft, *access.place.allocation, "memory is freed a second time");
      return draft.finish(FindingKind::invalid_pointer,
                          "free of a pointer that malloc in a kernel did not return",
                          "A kernel frees only what a kernel allocated. Memory from cudaMalloc is "
                          "freed on the host.");
    case BadAccess::Why::bad_call:
      draft.say(fmt::format("{} called the address {:#x}.", draft.who(), access.address));
      return draft.finish(
          FindingKind::invalid_pointer,
          "call through a pointer that is not that of a device function",
          "The address of a function, and an object with virtual functions, must be "
          "made in device code: those made on the host point to host code.");
    case BadAccess::Why::stack_overflow:
      break;
  }
  draft.say(fmt::format("{} was {} deep. The limits are {} calls and {} KiB for each thread.",
                        draft.who(), support::counted(access.offset, "call"), max_call_depth,
                        local_address::max_stack_bytes >> 10));
  return draft.finish(FindingKind::out_of_bounds, "stack overflow",
                      "Check that the recursion ends. A GPU gives each thread only 1 KiB of stack "
                      "unless cudaDeviceSetLimit asks for more.");
}

}  // namespace course::sim
