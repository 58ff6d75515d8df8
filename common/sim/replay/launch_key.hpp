/// @file
/// Everything in a Launch that the result of a pure kernel can depend on.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/launch.hpp"

namespace course::sim {

struct LaunchKey {
  explicit LaunchKey(const Launch& launch)
      : program(launch.kernel->program),
        arguments(launch.arguments.begin(), launch.arguments.end()),
        shape{launch.grid.x,  launch.grid.y,  launch.grid.z,
              launch.block.x, launch.block.y, launch.block.z},
        cluster(launch.cluster ? std::array{launch.cluster->x, launch.cluster->y, launch.cluster->z}
                               : std::array{0U, 0U, 0U}),
        dynamic_shared_bytes(launch.dynamic_shared_bytes),
        unset_argument_words(launch.unset_argument_words),
        cooperative(launch.cooperative),
        gpu{launch.multiprocessors, launch.resident_blocks, launch.warps_per_multiprocessor},
        stack_bytes(launch.stack.bytes),
        stack_frames(launch.stack.frames.begin(), launch.stack.frames.end()),
        cores(launch.cores),
        want_footprint(launch.want_footprint),
        want_profile(launch.want_profile),
        want_activity(launch.want_activity),
        max_touches(launch.max_touches) {}

  auto operator<=>(const LaunchKey&) const = default;

  /// It is kept alive, so that no later program can have its address.
  std::shared_ptr<const Program> program;
  std::vector<std::byte> arguments;
  std::array<std::uint32_t, 6> shape;
  std::array<std::uint32_t, 3> cluster;
  std::size_t dynamic_shared_bytes;
  std::vector<std::size_t> unset_argument_words;
  bool cooperative;
  std::array<std::uint32_t, 3> gpu;
  std::size_t stack_bytes;
  std::vector<std::uint32_t> stack_frames;
  unsigned cores;
  bool want_footprint, want_profile, want_activity;
  std::size_t max_touches;
};

}  // namespace course::sim
