/// \file
/// Finds memory that is never freed, and streams and events that are made again and again.
#pragma once

#include "device/host/call_site.hpp"
#include "device/memory/buffers.hpp"
#include "sim/finding.hpp"

#include <map>
#include <set>
#include <vector>

namespace course::device {

/// How a stream or an event came to be.
struct HandleOrigin {
  const char* noun = "";           ///< "Stream", as in the names of its functions
  const void* variable = nullptr;  ///< Where the program had the handle stored
  CallSite site;
};

class LeakCheck {
 public:
  LeakCheck(const sim::Memory& memory, Buffers& buffers) : memory_(memory), buffers_(buffers) {}

  void handle_created(const void* handle, const HandleOrigin& origin) { handles_[handle] = origin; }
  void handle_destroyed(const void* handle) { handles_.erase(handle); }
  void all_handles_destroyed() { handles_.clear(); }
  /// From now on, nothing that exists at this moment counts as a leak.
  void excuse_existing();

  /// One finding for each line whose allocations are still live, or whose handles are lost.
  [[nodiscard]] std::vector<sim::Finding> find() const;

 private:
  const sim::Memory& memory_;
  Buffers& buffers_;
  std::map<const void*, HandleOrigin> handles_;  ///< The live streams and events
  std::set<const sim::Allocation*> excused_;     ///< Allocations by kernels, which have no Buffer
};

}  // namespace course::device
