/// @file
/// Shadow memory that holds the origin of each byte of a buffer or a variable.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "replay/why/origin.hpp"

namespace course::replay {

/// A page has one origin until a part of it is written, and then one for each cell. Its cells are
/// as large as the writes to it allow.
class Shadow {
 public:
  /// It is Origin::Kind::unknown if nothing has been set there.
  [[nodiscard]] Origin at(std::size_t offset) const;
  /// How many bytes from `offset` on are sure to have the same origin. It is at least 1.
  [[nodiscard]] std::size_t run_at(std::size_t offset) const;

  void set(std::size_t offset, std::size_t bytes, Origin origin);

 private:
  static constexpr std::size_t page_bytes = 4096;

  struct Page {
    std::size_t cell_bytes = page_bytes;
    std::vector<Origin> cells{Origin{}};
  };

  std::unordered_map<std::size_t, Page> pages_;
};

}  // namespace course::replay
