/// @file
/// The state of the one check that this process runs. For common/grading alone.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "grading/protocol.hpp"
#include "grading/wrong_output.hpp"

// Hidden, so that an answer cannot call it to send a verdict of its own.
#pragma GCC visibility push(hidden)
namespace course::grading::session {

/// Forgotten each time that GENERATE starts the check again.
struct CaseState {
  std::vector<std::function<std::string()>> pictures;
  std::set<std::string> allowed_findings;
  bool watching_threads = false;
  /// What one of our matchers found, which says more than Catch2's expansion would.
  std::string mismatch;
  std::optional<WrongOutput> wrong_output;
};

CaseState& current();

/// One of the variables in protocol.hpp, or empty text.
std::string setting(const char* name);

void send(protocol::Kind kind, const std::string& text);

/// Sends a last record and ends the process, without running the answer's destructors.
[[noreturn]] void end_with(protocol::Kind kind, const std::string& text);

/// Fails with the simulator's finding if there is one, since it is the cause, or else with `text`.
[[noreturn]] void fail_unless_explained(const std::string& text);

/// The first finding that this case does not allow, with its picture. Empty if there is none.
std::string first_finding();

/// Makes the random data depend on the seed and this name alone.
void reseed(const std::string& case_name);

/// Fails if `--case` named a case that the check does not have.
void require_case_was_found();

/// Catch2 replaces the handlers of SIGSEGV and SIGTERM around each case, but the simulator needs
/// its own. So they are saved before each of Catch2's changes and put back after it.
void save_signal_handlers();
void restore_signal_handlers();

}  // namespace course::grading::session
#pragma GCC visibility pop
