/// \file
/// Finds out which buffers and handles the program can still get at, as a conservative garbage
/// collector would: any word that looks like a pointer is taken for one.
#pragma once

#include "device/host/stack_frames.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

namespace course::device {

/// Memory that the search can enter, at the address that pointers to it have.
struct Searchable {
  std::uintptr_t address = 0;
  std::size_t bytes = 0;
  std::uintptr_t data = 0;  ///< Where its bytes can be read
};

struct PointerSearch {
  /// The starts of the buffers, and the handles, that are looked for.
  std::set<std::uintptr_t> wanted;
  /// CUDA's buffer that a word points into, if there is one.
  std::function<std::optional<Searchable>(std::uintptr_t)> look_up;
  /// The search also starts from the stack, the registers and the global variables.
  std::vector<Searchable> roots;
  /// A variable that is about to be overwritten, so that what it holds does not count.
  std::uintptr_t overwritten = 0;
};

/// Those of `wanted` that no chain of pointers leads to. None, if the search cannot be finished.
std::set<std::uintptr_t> find_unreachable(PointerSearch search);

}  // namespace course::device
