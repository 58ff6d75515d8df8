/// @file
/// Two accesses by different grids that may be in no order, as plain facts and in words.
#pragma once

#include <cstdint>
#include <string>

#include "sim/children/work.hpp"

namespace course::sim {

struct Conflict {
  /// What stands between the two. Only `nothing` makes a certain mistake.
  enum class Link : std::uint8_t {
    nothing,
    luck,             ///< See Kinship::Order::by_luck.
    unfenced_signal,  ///< An atomic or a flag, with no fence before it.
    hoisted_load,     ///< The compiler may have moved the read out of an `if`.
  };
  struct Side {
    const Work* work = nullptr;
    Actor actor;
    AccessKind kind{};
  };

  Side earlier, later;
  Kinship kinship;
  Link link = Link::nothing;
  Allocation* allocation = nullptr;
  std::size_t offset = 0;
  std::uint32_t bytes = 0;  ///< Of the element, or 0 if the later access is to plain bytes.
  bool later_frees = false;
};

Finding put_into_words(const Conflict& conflict);

/// "The kernel b was launched at a.cu:12 by block 0, thread 3 of a."
std::string describe_origin(const Work& work);

}  // namespace course::sim
