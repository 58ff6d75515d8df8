/// \file
/// A graph keeps addresses, and not what lies at them. This finds those that are dead when it runs.
#pragma once

#include "device/base/report.hpp"
#include "device/host/lifetime.hpp"
#include "device/work/operation.hpp"

#include <map>
#include <memory>
#include <utility>

namespace course::device {

class GraphAddresses {
 public:
  GraphAddresses(const sim::Memory& memory, Report& report);

  /// The call at `site` is putting this task in a graph.
  void kept(const Task& task, const CallSite& site);
  /// The call at `launch` has queued a node. Ends the run if host memory that it uses is gone.
  void launched(const std::shared_ptr<Operation>& node, const CallSite& launch);
  /// Ends the run if host memory has gone while a node that uses it is still queued.
  void check_queued_nodes();
  void forget();

 private:
  /// The call that made a node, and a host address in the node.
  using Key = std::pair<CallSite, sim::Address>;
  struct QueuedNode {
    std::weak_ptr<Operation> operation;
    HostLifetime memory;
    CallSite launch;
  };
  struct StaleLaunch {
    CallSite node, launch;
  };

  void require_alive(const Operation& node, const QueuedNode& queued, bool is_being_launched);
  void explain_freed_buffer(sim::Finding& finding) const;

  const sim::Memory& memory_;
  Report& report_;
  std::map<Key, HostLifetime> lifetimes_;
  std::map<Key, QueuedNode> queued_;
  /// Freed buffers whose addresses a launched graph has. That is a mistake only if they are used.
  std::map<const sim::Allocation*, StaleLaunch> stale_buffers_;
};

}  // namespace course::device
