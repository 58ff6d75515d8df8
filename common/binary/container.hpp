/// \file
/// The fatbin container format. NVIDIA does not document it: tests hold it to cuobjdump.
#pragma once

#include "binary/bytes.hpp"
#include "binary/fatbin.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace course::binary {

/// What the compiler puts in `.nvFatBinSegment` and passes to `__cudaRegisterFatBinary`.
struct Wrapper {
  static constexpr std::uint32_t expected_magic = 0x466243B1;
  static constexpr std::uint32_t device_linked_version = 2;

  std::uint32_t magic;
  std::uint32_t version;
  const char* container;
  const char* const* objects;  ///< After a device link: each object's container, then null
};

bool is_container(std::string_view bytes);

/// A container in the program's own memory, where only its header says how long it is.
std::string_view container_at(const char* start);

/// One container, and where it started among the bytes that were read.
struct PlacedFatbin {
  std::uint64_t offset = 0;
  Fatbin fatbin;
};

/// Reads the containers that lie one after another in a section or a .fatbin file.
std::vector<PlacedFatbin> read_containers(const SharedBytes& bytes);

}  // namespace course::binary
