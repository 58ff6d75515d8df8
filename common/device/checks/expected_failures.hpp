/// \file
/// Failures that correct programs expect: no memory, no such device, a graph that cannot be
/// updated. Each is a note, until the program goes on as if the call had worked.
#pragma once

#include "device/base/report.hpp"
#include "device/host/call_site.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace course::device {

/// What this check needs to know about a call.
struct CallFacts {
  std::string_view function;
  const CallSite& site;
  std::string_view subject;      ///< Tells one kernel's launches from another's
  const void* target = nullptr;  ///< The place for its new pointer, or the graph that it updates
  std::size_t bytes = 0;         ///< That it allocates
  Error result = Error::none;
};

class ExpectedFailures {
 public:
  explicit ExpectedFailures(Report& report);

  /// From now on no failure is expected: a lesson's checks allow only those that they provoke.
  void expect_none();

  /// Gives the failure its note and returns true, if correct programs expect it. Otherwise rewrites
  /// `finding` if it is the result of a failure that has a note.
  bool excuse(const CallFacts& call, const Failure& failure, sim::Finding& finding);
  /// For every call that has not failed.
  void succeeded(const CallFacts& call);
  void graph_launched(const void* executable, const CallSite& site);
  /// Ends the run if host code has crashed on the null pointer that a failed allocation left.
  void explain_crash(std::uintptr_t address, const sim::Location& line);
  /// The program is exiting with this status.
  void finish(int status);

 private:
  struct MissingPointer {
    model::Diagnostic note;
    CallSite site;
    const void* variable = nullptr;
    bool was_seen = false;  ///< The program has fetched the error
    bool size_overflowed = false;
  };
  struct RefusedLaunch {
    model::Diagnostic note;
    std::string kernel;
    Error error = Error::none;
    bool was_seen = false;
    bool data_was_damaged = false;  ///< Before this launch failed
  };

  void remember(const CallFacts& call, const Failure& failure, const model::Diagnostic& note);
  void pointer_stored(const CallFacts& call);
  void launched(const CallFacts& call);
  void excuse_refused_launch();
  void blame_refused_launch();
  /// Turns the finding for a bad pointer into one for the call that should have given the pointer.
  void blame_missing_pointer(sim::Finding& use);
  /// The finding for a program that has gone on to `use`, which takes the place of the note.
  sim::Finding ignored(const model::Diagnostic& note, const sim::Finding& use, std::string cure);

  Report& report_;
  bool expects_any_ = true;
  std::optional<model::Diagnostic> no_gpu_, refused_attribute_;
  std::optional<MissingPointer> missing_pointer_;
  std::optional<RefusedLaunch> refused_launch_;
  std::set<std::string, std::less<>> kernels_launched_;
  std::map<const void*, model::Diagnostic> stale_graphs_;
};

}  // namespace course::device
