/// \file
/// Finds memory that is never freed, and streams and events that are never destroyed.
#pragma once

#include "device/base/report.hpp"
#include "device/checks/lost_pointers.hpp"
#include "device/host/call_site.hpp"
#include "device/memory/buffers.hpp"
#include "sim/finding.hpp"

#include <map>
#include <set>
#include <vector>

namespace course::device {

/// How a stream, an event, an array or a texture object came to be.
struct HandleOrigin {
  const char* noun = "";           ///< "Stream", as in the names of its functions
  const void* variable = nullptr;  ///< Where the program had the handle stored
  CallSite site;
  const char* destroyer = nullptr;  ///< The function that ends it, if not as in cudaStreamDestroy
  bool is_drivers = false;          ///< The driver API made it
};

class LeakCheck {
 public:
  LeakCheck(const sim::Memory& memory, Buffers& buffers, PageWatch& watch,
            const Settings& settings);

  void buffer_allocated(const sim::Allocation& allocation, const void* variable,
                        const CallSite& site);
  void handle_created(const void* handle, const HandleOrigin& origin);
  void handle_destroyed(const void* handle) { handles_.erase(handle); }
  void all_handles_destroyed() { handles_.clear(); }
  /// What the program uses, it has not lost.
  void used(const void* handle) { lost_.used(address_of(handle)); }
  void used_by(const Task& task) { lost_.used_by(task); }
  /// From now on, nothing that exists at this moment counts as a leak.
  void excuse_existing();

  /// What a lesson demands: one finding for each line whose allocations are still live, or that has
  /// stored one live handle over another.
  [[nodiscard]] std::vector<sim::Finding> find() const;
  enum class Held { gets_a_note, is_no_matter };
  /// For a program's exit: a finding for each line that has lost what it made again and again, and
  /// a note for each other line that has left something behind.
  void report_to(Report& report, Held held) const;

 private:
  struct LeakedLine;

  [[nodiscard]] bool exists(std::uintptr_t thing) const;
  [[nodiscard]] std::map<sim::Location, LeakedLine> leaked_memory() const;
  [[nodiscard]] std::map<sim::Location, LeakedLine> leaked_handles() const;

  const sim::Memory& memory_;
  Buffers& buffers_;
  const Settings& settings_;
  LostPointers lost_;
  std::map<const void*, HandleOrigin> handles_;  ///< Those that are live
  std::set<const sim::Allocation*> excused_;     ///< Allocations by kernels, which have no Buffer
};

}  // namespace course::device
