/// \file
/// An operand that has been found to lie inside live buffers.
#pragma once

#include "cublas/operands/operand.hpp"
#include "device/host/range_map.hpp"
#include "sim/memory.hpp"

#include <functional>
#include <optional>
#include <vector>

namespace course::cublas {

struct Placed {
  struct Member {
    sim::Allocation* buffer = nullptr;
    sim::Address address = 0;

    [[nodiscard]] std::byte* data() const { return buffer->data + (address - buffer->address); }
  };

  Operand operand;
  std::vector<Member> listed;  ///< Only the first, unless the operand is listed
  bool is_written = false;

  [[nodiscard]] Member member(Index index) const;
  [[nodiscard]] Batch batch() const;
  /// Calls `visit(member, bytes)` for each run. Adjacent runs come as one, and an input that a
  /// whole batch shares comes once.
  void for_each_range(const std::function<void(Index, device::AddressRange)>& visit) const;
};

/// An address that both use.
std::optional<sim::Address> shared_address(const Placed& one, const Placed& other);
/// An address that is part of the operand twice.
std::optional<sim::Address> repeated_address(const Placed& placed);

}  // namespace course::cublas
