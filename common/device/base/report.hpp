/// \file
/// The findings of a run, on stderr and in the JSON report, and the ways in which a run ends.
#pragma once

#include "device/base/api.hpp"
#include "device/base/failure.hpp"
#include "device/base/settings.hpp"
#include "estimate/kernel_profile.hpp"
#include "model/ending.hpp"
#include "model/progress.hpp"
#include "sim/finding.hpp"
#include "views/finding.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace course::device {

/// What earlier mistakes and failures have spoiled, so that their after-effects are not listed.
struct Damage {
  bool any_call = false;   ///< Some call failed
  bool data = false;       ///< Some buffer may lack the values that it should hold
  std::set<Cause> failed;  ///< Why calls have failed
  std::set<Cause> found;   ///< The causes of the other findings
  /// Errors that have been reported or injected, and that any call would now fail with.
  std::set<Error> known_errors;
};

class Report {
 public:
  explicit Report(const Settings& settings);

  /// Prints and keeps a finding, unless it repeats an earlier one or is its after-effect.
  void add(sim::Finding finding);
  /// Prints and keeps a diagnostic that is no finding, unless an earlier one has the same message
  /// and lines.
  void note(model::Diagnostic note);
  /// Prints and keeps what a profiled run has learnt about its kernels.
  void add_profiles(std::vector<estimate::KernelProfile> kernels);
  /// Takes a note off the list, since it is becoming part of a finding.
  void withdraw(const model::Diagnostic& note);
  /// Lets a check that may know a finding's cause rewrite each one before it is added.
  void review_findings(std::function<void(sim::Finding&)> reviewer);
  /// Keeps source text that has no file, for findings to quote. Returns the name to compile it
  /// under: `name`, unless that stands for other text already.
  std::string keep_source(const std::string& name, std::string text);
  /// Tells which API the program is calling, so that messages name that API's functions.
  void note_call_through(const Api& api);
  /// Writes to stderr, after what the program has printed so far.
  static void print(std::string_view text);

  [[nodiscard]] const std::vector<sim::Finding>& findings() const { return findings_; }
  [[nodiscard]] const std::vector<model::Diagnostic>& notes() const { return notes_; }
  void forget();

  /// The program has reached its end. Returns the status that it should exit with.
  int close(int status);
  /// The program cannot go on, because of a finding that has been added.
  [[noreturn]] void end_at_finding();
  /// Adds a finding that the program cannot survive.
  [[noreturn]] void end_at(const sim::Finding& finding);
  /// Exits with code 3. `what` is a noun phrase: "the PTX instruction tex.2d".
  [[noreturn]] void end_unsupported(const std::string& what);
  /// Says where the program was. Then dies by `signal`, or exits with code 1 if that is 0.
  [[noreturn]] void end_stopped(const std::string& where, int signal);
  /// Ends a run that `signal` has asked to stop, or the time limit if that is 0. `where` is a
  /// clause: "host code was running".
  [[noreturn]] void end_on_request(const std::string& where, int signal);

  Damage damage;
  /// Says how far the program has come, for end_on_request().
  std::function<model::Progress()> measure_progress;

 private:
  [[nodiscard]] bool is_after_effect(const sim::Finding& finding) const;
  void fit_words_to_api(model::Diagnostic& diagnostic) const;
  void save(model::Ending ending, const std::string& message = {});

  const Settings& settings_;
  std::vector<sim::Finding> findings_;
  std::vector<model::Diagnostic> notes_;
  std::vector<estimate::KernelProfile> kernels_;
  std::set<std::string> seen_;
  std::vector<std::function<void(sim::Finding&)>> reviewers_;
  std::optional<model::Progress> progress_;
  views::SourceTexts sources_;
  bool has_called_runtime_ = false, last_called_driver_ = false;
};

/// The words that add a line to a sentence: " at a.cu:12". Empty if the line is not known.
std::string at(const sim::Location& location);

}  // namespace course::device
