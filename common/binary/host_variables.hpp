/// \file
/// The scopes and variables of a linked host program or library, from the debug information that
/// `-g` gives.
#pragma once

#include "binary/bytes.hpp"
#include "binary/debug_entries.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace course::binary {

/// A variable, or a member or an element of one.
struct HostObject {
  enum class Shape { number, pointer, array, record, other };

  std::string_view name;  ///< Empty for an element, and for a base class
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
  Shape shape = Shape::other;
  const DebugEntry* type = nullptr;

  [[nodiscard]] bool holds(std::uint64_t address) const { return address - start < bytes; }
  [[nodiscard]] std::uint64_t end() const { return start + bytes; }
};

class HostVariables {
 public:
  /// A table that finds nothing.
  HostVariables() = default;
  /// A file whose debug information is damaged gives a table that finds nothing.
  explicit HostVariables(SharedBytes file);

  /// The local variables and parameters that are in scope at the linked address `code`, and lie in
  /// the frame whose canonical frame address is `frame`.
  [[nodiscard]] std::vector<HostObject> locals(std::uint64_t code, std::uint64_t frame) const;
  /// The calls through which the code at this linked address was inlined, innermost first.
  [[nodiscard]] std::vector<InlinedCall> inlined_calls(std::uint64_t code) const;
  /// The global or static variable that holds this linked address.
  [[nodiscard]] std::optional<HostObject> static_at(std::uint64_t address) const;

  /// The member or element of `whole` that holds this address. Padding has none, nor has a union.
  [[nodiscard]] std::optional<HostObject> part_at(const HostObject& whole,
                                                  std::uint64_t address) const;
  /// What a pointer points to, under the name of its type.
  [[nodiscard]] HostObject pointee(const HostObject& pointer) const;

 private:
  [[nodiscard]] const DebugEntry* entry_at(std::uint64_t offset) const;
  [[nodiscard]] std::vector<const DebugEntry*> children(const DebugEntry& entry) const;
  /// The function that has this code, then the blocks and inlined calls in it that do.
  [[nodiscard]] std::vector<const DebugEntry*> scopes_at(std::uint64_t code) const;
  /// `depth` ends the walk through types that, in a damaged file, contain themselves.
  [[nodiscard]] HostObject object_of_type(std::uint64_t type, unsigned depth = 0) const;
  [[nodiscard]] HostObject variable(const DebugEntry& entry, std::uint64_t start) const;

  SharedBytes file_;
  std::vector<DebugEntry> entries_;
  /// Indices of entries, by the first address of a variable or of a span of a function's code.
  std::map<std::uint64_t, std::size_t> functions_, statics_;
};

}  // namespace course::binary
