/// @file
/// The facts of what no single access shows, but only a value's history or a launch's pattern of
/// accesses. Some become findings, and some notes.
#pragma once

#include <array>
#include <cstdint>

#include "sim/program/floats.hpp"
#include "sim/shadow/region.hpp"

namespace course::sim {

/// A NaN or an infinity that arithmetic made, and that then reached global memory.
struct NonFinite {
  FloatOperation operation{};
  FloatFormat format{};
  std::uint8_t operand_count = 0;
  std::array<double, 3> operands{};
  double result = 0;
  std::uint32_t stored_at = 0;
};

/// Bytes that a kernel reads through an argument that it takes for read-only, and writes through
/// another.
struct RestrictOverlap {
  unsigned read_parameter = 0, written_parameter = 0;  ///< Counted from 0.
};

/// Two arrays in a block's `extern __shared__` memory that are used as separate ones, and overlap.
struct SharedOverlap {
  enum class Why : std::uint8_t {
    two_names,  ///< Each was declared `extern __shared__`, so both start at the same address.
    overrun,    ///< The end of one runs into the start of the next.
    large,      ///< They share so much that they may be two views of one array.
  };
  Why why{};
  Place place;
  std::uint32_t other_site = 0;           ///< The store to the other array.
  std::uint32_t read_at = 0;              ///< A load that gets the wrong array's value.
  std::uint32_t begin = 0, end = 0;       ///< The bytes that both arrays take.
  std::uint8_t name = 0, other_name = 0;  ///< As in Instruction::shared_name.
};

/// An access to the padding at the end of a pitched row.
struct PaddingAccess {
  const Allocation* allocation = nullptr;
  std::size_t offset = 0;
  std::uint32_t bytes = 0;
  bool writes = false;
  bool ignores_pitch = false;  ///< The launch treats the rows as if they had no padding.
};

}  // namespace course::sim
