/// \file
/// The list of API calls that Probe::trace() gives.
#pragma once

#include "device/work/operation.hpp"
#include "device/work/traced_call.hpp"

#include <map>
#include <memory>
#include <vector>

namespace course::device {

/// The call that a piece of work comes from.
struct Origin {
  CallSite site;
  std::shared_ptr<Call> traced;  ///< Null unless a trace is kept

  /// The call's entry in the trace. If no trace is kept, it is a spare entry that nobody reads.
  [[nodiscard]] Call& entry() const;
};

class Trace {
 public:
  /// Forgets the calls so far, and keeps those to come.
  void restart();

  /// A new entry, or null if no trace is kept or it is full.
  std::shared_ptr<Call> add(std::string_view name, const CallSite& site, double now_us);
  /// Notes that the newest entry, `operation.traced`, queued this operation.
  void link(const Operation& operation);
  /// Notes that a call's work, or the call itself, comes after these operations.
  void order_after(Call& call, const std::vector<OperationId>& operations) const;

  [[nodiscard]] std::vector<Call> calls() const;

 private:
  struct Entry {
    std::shared_ptr<Call> call;
    CallSite site;
  };

  bool kept_ = false;
  std::vector<Entry> entries_;
  std::map<OperationId, std::size_t> entry_of_;
};

}  // namespace course::device
