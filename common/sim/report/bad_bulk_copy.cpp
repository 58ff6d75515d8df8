// The words for a bulk copy whose operands make no sense.

#include <fmt/format.h>

#include "sim/report/draft.hpp"
#include "support/text.hpp"

namespace course::sim {
namespace {

struct CopyWords {
  FindingKind kind{};
  std::string message;
  std::string deed;  ///< What follows the name of the thread.
  std::string cure;
};

constexpr const char* map_parameter_cure =
    "Pass the map by value, as a parameter that is declared const __grid_constant__ CUtensorMap, "
    "and use its address. A function that the kernel calls must take it by reference or pointer.";

std::string past_one(std::int64_t bytes) {
  return fmt::format("gave an address that is {} past one.", support::counted(bytes, "byte"));
}

CopyWords words_for_map(const BadBulkCopy& copy) {
  using enum FindingKind;
  using Why = BadBulkCopy::Why;
  switch (copy.why) {
    case Why::map_not_in_gpu_memory:
      return {invalid_pointer, "a tensor map is not in GPU memory",
              fmt::format("gave the address {:#x}.", static_cast<Address>(copy.value)),
              map_parameter_cure};
    case Why::map_copied:
      return {invalid_pointer, "a tensor map is in local or shared memory",
              "gave the address of a copy, which the tensor memory accelerator cannot read.",
              map_parameter_cure};
    case Why::map_alignment:
      return {misaligned, "a tensor map is at an address that is not a multiple of 64",
              past_one(copy.value), "Store it as a CUtensorMap, whose type has that alignment."};
    case Why::map_invalid:
      return {invalid_pointer, "these 128 bytes are not a tensor map",
              fmt::format("gave the address of byte {} of {}.", copy.value, name_of(copy.place)),
              "Check that cuTensorMapEncodeTiled returned CUDA_SUCCESS, and that the whole map was "
              "copied to where the kernel reads it."};
    case Why::map_unfenced:
      return {race, "no proxy fence between a store to a tensor map and the copy that uses it",
              "used a map that this launch has written.",
              "After the last store, run fence.proxy.tensormap::generic.release.gpu. Before the "
              "copy, let its thread run fence.proxy.tensormap::generic.acquire.gpu on the map."};
    case Why::rank:
      return {
          invalid_pointer, "a tensor copy and its map differ in their number of dimensions",
          fmt::format("gave {}, and the map has {}.", support::counted(copy.value, "coordinate"),
                      support::counted(copy.limit, "dimension")),
          "Give one coordinate for each dimension of the map, the innermost first."};
    case Why::box_alignment:
      return {
          misaligned, "a tensor copy's box does not start at a multiple of 16 bytes",
          fmt::format("gave {} as the first coordinate, with elements of {}.", copy.value,
                      support::counted(copy.limit, "byte")),
          fmt::format("The first coordinate counts elements along a row, and must be a multiple "
                      "of {}. For a halo, start that much earlier and load a wider box.",
                      16 / copy.limit)};
    case Why::negative_store:
      return {out_of_bounds, "a tensor store starts at a negative coordinate",
              fmt::format("gave {} in dimension {}.", copy.value, copy.limit),
              "A load may start before the tensor, but a store may only stick out at its far end."};
    case Why::reduction_type:
      return {
          invalid_pointer, "a tensor reduction does not exist for the map's type of element",
          "asked for it.",
          "Bitwise operations take integers of 32 or 64 bits, inc and dec take unsigned ones of "
          "32, and min and max take no float or double."};
    default:
      return {api_misuse,
              fmt::format("a swizzled tile starts at an address that is not a multiple of {}",
                          copy.limit),
              past_one(copy.value) +
                  " The swizzle goes by the address, so its pattern does not start at row 0.",
              fmt::format("Align the tile to {} bytes, unless the code that reads it allows for "
                          "that.",
                          copy.limit)};
  }
}

CopyWords words_for_copy(const BadBulkCopy& copy) {
  using enum FindingKind;
  using Why = BadBulkCopy::Why;
  const auto& [why, value, limit, place] = copy;
  switch (why) {
    case Why::size:
      return {misaligned, "the size of a bulk copy is not a multiple of 16",
              fmt::format("asked for {} bytes. On a GPU its barrier then never opens.", value),
              "Copy a multiple of 16 bytes in bulk, and the rest with plain loads."};
    case Why::not_shared:
      return {invalid_pointer, "an asynchronous copy's address is not in shared memory",
              fmt::format("gave the address {:#x}.", value),
              "PTX takes the address of a __shared__ variable as a number of 32 bits. Convert a "
              "pointer with __cvta_generic_to_shared."};
    case Why::shared_alignment:
      return {
          misaligned,
          fmt::format("an asynchronous copy's address in {} is not a multiple of {}",
                      name_of(place), limit),
          past_one(value),
          fmt::format("Declare the array with alignas({0}), and make each tile in it a multiple "
                      "of {0} bytes long.",
                      limit)};
    case Why::global_alignment:
      return {misaligned, "a bulk copy's address in global memory is not a multiple of 16",
              past_one(value),
              "Copy the aligned part in bulk, and the elements before it with plain loads."};
    case Why::shared_overrun:
    case Why::global_overrun:
      return {out_of_bounds, fmt::format("an asynchronous copy does not fit in {}", name_of(place)),
              fmt::format("copied bytes {} to {}.", value, value + limit - 1),
              why == Why::global_overrun
                  ? "A bulk copy without a tensor map knows no edges. Make the last one shorter."
                  : "Check the tile's size against the copy's, which for a tensor copy is the "
                    "whole box of its map."};
    case Why::map_overrun:
      return {out_of_bounds,
              fmt::format("a tensor map describes more than there is in {}", name_of(place)),
              fmt::format("copied a box that reaches byte {}. The map's tensor ends at byte {}.",
                          value, limit),
              "A copy stops at the edges that the map gives it. Check the sizes, which count "
              "elements with the innermost dimension first, and the strides, which count bytes."};
    case Why::freed:
      return {use_after_free,
              fmt::format("a bulk copy uses {} that has been freed", name_of(place)), "began it.",
              limit != 0 ? "A tensor map keeps the address that it was given. For another buffer, "
                           "encode it again or call cuTensorMapReplaceAddress."
                         : "Free memory once, after its last use."};
    case Why::stray:
      return {invalid_pointer,
              limit != 0 ? "a tensor map holds an address that is not in global memory"
                         : "a bulk copy's address is not in global memory",
              fmt::format("used the address {:#x}.", static_cast<Address>(value)),
              "Give it a pointer from cudaMalloc, and not a host's pointer or the address of the "
              "pointer itself."};
    case Why::multicast_mask:
      return {out_of_bounds, "a multicast names a block that is not in the cluster",
              fmt::format("gave the mask {:#x}, and the cluster has {}.", value,
                          support::counted(limit, "block")),
              "Bit n of the mask stands for the block of rank n. Check the size of the cluster in "
              "the launch."};
    case Why::barrier_elsewhere:
      return {invalid_pointer, "a copy's mbarrier is not in the block that the bytes go to",
              "gave addresses in two different blocks.",
              "Map both the destination and the mbarrier to the same rank, with mapa."};
    default:
      return words_for_map(copy);
  }
}

}  // namespace

Finding put_into_words(Draft draft, const BadBulkCopy& copy) {
  CopyWords words = words_for_copy(copy);
  draft.say(draft.who() + ' ' + words.deed);
  draft.say_origin(copy.place);
  if (copy.why == BadBulkCopy::Why::freed) {
    const Location freed = look_up(copy.place.allocation->freed_at);
    draft.blame(freed);
    if (freed.line != 0) draft.say(fmt::format("It was freed at {}.", to_string(freed)));
  }
  return draft.finish(words.kind, std::move(words.message), std::move(words.cure));
}

}  // namespace course::sim
