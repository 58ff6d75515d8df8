/// \file
/// Vector clocks, which say in one look-up whether one operation comes before another.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

namespace course::device {

/// Operations are numbered from 1 in the order of their calls. 0 stands for none.
using OperationId = std::uint64_t;

/// Operations of which each comes after the last: a stream, or a path through a graph.
using Chain = std::uint32_t;

/// An operation, by its place in a chain.
struct Epoch {
  Chain chain = 0;
  OperationId id = 0;

  auto operator<=>(const Epoch&) const = default;
};

/// For each chain, the last operation that is known to have ended.
///
/// A program can have thousands of streams. So a clock is a tree whose nodes never change and are
/// shared between clocks: a copy costs nothing, and a join costs only as much as the clocks differ.
class VectorClock {
 public:
  [[nodiscard]] bool covers(Epoch epoch) const;

  /// These two build the clock of `owner`, which ends with advance(owner). A clock that is joined
  /// must have been finished in that way.
  void join(const VectorClock& other, Epoch owner);
  void advance(Epoch owner);

  /// Visits each entry that has gone up since this clock was `earlier`.
  void for_each_change(const VectorClock& earlier, const std::function<void(Epoch)>& visit) const;

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;
  static constexpr Chain fan_out = 4;

  /// Chain n is found by reading n, digit by digit, as the way down from the root.
  struct Node {
    Epoch entry;
    /// The first owner of this node. A clock that covers the owner knows all that the node holds.
    Epoch owner;
    std::array<Link, fan_out> children;
  };

  [[nodiscard]] Link merged(const Link& ours, const Link& theirs, const VectorClock& other,
                            Epoch owner) const;
  static Link with_entry(const Link& node, Chain way, Epoch owner);
  static void visit_changes(const Node* node, const Node* earlier,
                            const std::function<void(Epoch)>& visit);

  Link root_;
};

}  // namespace course::device
